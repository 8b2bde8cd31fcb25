"""Totals down the columns of a matrix, which are added up row by row."""

from __future__ import annotations

from collections.abc import Sequence

from hb.ir import build
from hb.ir.loops import rows_of_state
from hb.ir.nodes import At, Node, Reduce, Table, arena, bits
from hb.ir.walk import dependents
from hb.rewrite.patterns import as_array, free_indices, is_rectangular
from hb.rewrite.rules import Terms, apply


def is_column_total(table: Node) -> bool:
    """Whether a table reduces down the columns of a matrix, and so is best added up row by row."""
    return isinstance(table, Table) and _runs_down_columns(table.body, table.bound)


def _runs_down_columns(node: Node, outer: Sequence[Node]) -> bool:
    if not isinstance(node, Reduce) or node.attr in ("argmin", "argmax", "each"):
        return False
    if not outer or not is_rectangular([node.index, *outer]):
        return False
    reads = [
        each
        for each in dependents([node.body], [node.index])
        if isinstance(each, At) and each.free & bits(outer) and each.uses(node.index)
    ]
    if not all(any(read.uses(index) for read in reads) for index in outer):
        return False
    return all(read.indices[0] is node.index and read.indices[-1] is outer[-1] for read in reads)


def split_column_totals(roots: Terms) -> list[Node]:
    """`[j](sum[i](x[i, j]) / n)` → `[j](total[j] / n) where total[j] ≔ sum[i](x[i, j])`"""

    own_rows = rows_of_state(roots)

    def split(node: Node) -> Node | None:
        if isinstance(node, Reduce) and (node.free & arena().indices).bit_count() == 1:
            outer = free_indices(node)
            if _runs_down_columns(node, outer) and not node.free & own_rows(node):
                return build.at(build.table(outer, node).called(node.name or "total"), outer)
        return as_array(node.bound, node.body) if isinstance(node, Table) else None

    return apply(roots, split, only=(Reduce, Table))
