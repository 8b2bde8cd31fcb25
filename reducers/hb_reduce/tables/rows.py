"""The rows of a text file or a worksheet, before any is known to be the header."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

# Enough to infer a layout.
SAMPLE_ROW_COUNT, SAMPLE_COLUMN_COUNT = 200, 100


class Row(NamedTuple):
    number: int  # in the file, from 1
    cells: list[str]  # stripped, and not all empty

    @property
    def width(self) -> int:
        """The number of cells up to the last non-empty one."""
        return next(i for i in range(len(self.cells), 0, -1) if self.cells[i - 1])

    @property
    def filled_count(self) -> int:
        return len(self.cells) - self.cells.count("")


def iterate_rows(grid: Iterable[Iterable[str]], first_number: int = 1) -> Iterator[Row]:
    """The non-blank rows."""
    for number, cells in enumerate(grid, first_number):
        if any(stripped := list(map(str.strip, cells))):
            yield Row(number, stripped)
