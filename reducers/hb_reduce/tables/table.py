"""A table as the commands use it, and as a file format first delivers it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from numpy.typing import NDArray

from hb_runtime import InputError

ROW_NAMES = "row"  # the name given to an unnamed first column


@dataclass(frozen=True, eq=False)
class Table:
    """An n×p matrix with NaN for a missing value, its column names, and text for each row."""

    values: NDArray[Any]
    columns: list[str]
    labels: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # what the reader inferred, for the user
    has_header: bool = True
    row_numbers: Sequence[int] = ()  # in the file, from 1; empty if they are 1 to n

    def get_row_number(self, index: int) -> int:
        return self.row_numbers[index] if self.row_numbers else index + 1

    def select_columns(self, names: list[str]) -> "Table":
        if names == self.columns:
            return self
        indices = {name: index for index, name in enumerate(self.columns)}
        values = self.values.take([indices[name] for name in names], 1)
        return replace(self, values=values, columns=names)


class TextColumn(NamedTuple):
    name: str
    cells: Sequence[str]
    is_label: bool = False  # by its stored type or its position, whatever the cells look like


class NumericColumn(NamedTuple):
    name: str
    values: NDArray[Any]  # n×d for a column of vectors
    format_cells: Callable[[], list[str]]  # lazy, since few numeric columns become labels


Column = TextColumn | NumericColumn


@dataclass
class RawTable:
    """Named columns that are not yet divided into data and labels."""

    columns: list[Column]
    row_numbers: Sequence[int]
    notes: list[str] = field(default_factory=list)
    has_header: bool = True
    delimiter: str | None = None


def get_cells(column: Column) -> Sequence[str]:
    return column.cells if isinstance(column, TextColumn) else column.format_cells()


def is_vector_column(column: Column) -> bool:
    return isinstance(column, NumericColumn) and column.values.ndim == 2


def check_unique_names(names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} columns are named {name!r}; give each a unique name")
