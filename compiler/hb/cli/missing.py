"""Applies `--missing` to the tables that `hb run` passes to an entry point."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hb.infer.signature import Doorway, Slot
from hb.infer.values import Array, Value
from hb.ir.nodes import Node
from hb.sources import UsageError
from hb_reduce.tables import Table, missing
from hb_reduce.tables.messages import prefix_errors

RowMasks = dict[Node, missing.Mask]  # the rows that were passed, by the size that counts them


@dataclass
class TableArgument:
    file: Path
    slot: Slot
    table: Table

    @property
    def row_size(self) -> Node | None:
        """The size that the table's rows run along; None for a scalar or a row vector."""
        rank, shape = len(self.slot.axes), self.table.values.shape
        return self.slot.axes[0] if rank == 2 or (rank == 1 and shape[1] == 1) else None


def handle_missing(
    entry_point: Doorway, arguments: Sequence[TableArgument], policy: str | None
) -> RowMasks:
    """Replace each table by one with no missing values. Tables that share rows stay aligned."""
    masks: RowMasks = {}
    for argument in arguments:
        table, size = argument.table, argument.row_size
        if (is_complete := missing.find_complete_rows(table)).all():
            continue
        if policy == "impute":
            with prefix_errors(argument.file):
                argument.table = missing.impute_means(table)
            continue
        error = f"{argument.file}: {missing.describe_first_missing(table)}"
        if policy == "error":
            raise UsageError(error)
        if size is None or not _can_drop_rows(entry_point, arguments, argument):
            raise UsageError(
                f"{error}, and dropping its row would misalign the arguments of "
                f"{entry_point.name}; fill it, or pass --missing impute"
            )
        if policy is None and any(x.dtype == "int" for x in _iterate_nodes(entry_point.result)):
            raise UsageError(
                f"{error}, and the integers that {entry_point.name} returns may be row indices; "
                "pass --missing drop or --missing impute"
            )
        masks[size] = is_complete & masks.get(size, True)
        if not masks[size].any():
            raise UsageError(f"{error}, and no row is complete; pass --missing impute")
        table.notes.append(
            f"{missing.describe_incomplete_rows(table)}: not passed to {entry_point.name}; "
            "to fill them, pass --missing impute"
        )
    for argument in arguments:
        if (size := argument.row_size) is not None and size in masks:
            argument.table = missing.select_rows(argument.table, masks[size])
    return masks


def _can_drop_rows(
    entry_point: Doorway, arguments: Sequence[TableArgument], argument: TableArgument
) -> bool:
    """Whether every axis of this size is the rows of a table, with the same count."""
    size, row_count = argument.row_size, len(argument.table.values)
    axis_count = sum(axis is size for slot in entry_point.slots for axis in slot.axes)
    peers = [x for x in arguments if x.row_size is size and len(x.table.values) == row_count]
    return axis_count == len(peers)


def _iterate_nodes(form: Value) -> Iterator[Node]:
    if isinstance(form, Array):
        yield form.node
    else:
        for item in form.items:
            yield from _iterate_nodes(item)
