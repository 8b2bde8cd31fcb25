"""A matrix in compressed rows, and how a list of entries becomes one."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hb_runtime import memory
from hb_runtime.native import Ints, Reals, kernel

Indices = NDArray[np.int64]


class Sparse:
    """Row i has the entries from starts[i] to starts[i + 1], in ascending columns, each once."""

    def __init__(
        self, shape: tuple[int, int], starts: Indices, columns: Indices, values: memory.Reals
    ) -> None:
        self.shape, self.starts, self.columns, self.values = shape, starts, columns, values
        self._transposed: Sparse | None = None

    @classmethod
    def of(
        cls,
        rows: Indices,
        columns: Indices,
        values: memory.Reals,
        shape: tuple[int, int],
        fused: bool,
        merge: np.ufunc = np.add,
    ) -> Sparse:
        """From entries in arrays of one shape, which must lie inside the matrix."""
        memory.room(max(shape) + 1)
        entries = map(np.ravel, (columns, rows, values))
        a = grouped(shape[::-1], *entries, fused=fused).transposed(fused)
        is_new = np.ones(len(a.values) + 1, bool)
        np.not_equal(a.columns[1:], a.columns[:-1], out=is_new[1:-1])
        is_new[a.starts] = True
        if is_new.all():
            return a
        kept = np.flatnonzero(is_new[:-1])
        with np.errstate(all="ignore"):
            merged = merge.reduceat(a.values, kept)
        return cls(shape, kept.searchsorted(a.starts), a.columns[kept], merged)

    def rows(self) -> Indices:
        """The row of each entry."""
        return np.arange(self.shape[0]).repeat(np.diff(self.starts))

    def transposed(self, fused: bool) -> Sparse:
        """The transpose, which is built once."""
        if self._transposed is None:
            entries = self.columns, self.rows(), self.values
            self._transposed = grouped(self.shape[::-1], *entries, fused=fused)
        return self._transposed

    def dense(self) -> memory.Reals:
        memory.room(*self.shape)
        out = np.zeros(self.shape)
        out[self.rows(), self.columns] = self.values
        return out


def sparse_entries(a: Sparse, *, fused: bool = False) -> tuple[Indices, Indices, memory.Reals]:
    """The rows, columns and values of the entries, in row order, as new arrays."""
    return a.rows(), a.columns.copy(), a.values.copy()


def grouped(shape: tuple[int, int], *entries: NDArray[Any], fused: bool) -> Sparse:
    """Entries gathered by row, keeping their order within each."""
    rows, columns, values = entries
    starts = np.zeros(shape[0] + 1, np.int64)
    np.cumsum(np.bincount(rows, minlength=shape[0]), out=starts[1:])
    if not fused:
        order = rows.argsort(kind="stable")
        return Sparse(shape, starts, columns[order], values[order])
    a = Sparse(shape, starts, np.empty_like(columns), np.empty_like(values))
    _deal(len(rows), rows, columns, values, starts.copy(), a.columns, a.values)
    return a


@kernel
def _deal(
    count: int, rows: Ints, columns: Ints, values: Reals, free: Ints, to_columns: Ints, to: Reals
) -> int:
    for entry in range(count):
        at = free[rows[entry]]
        free[rows[entry]] = at + 1
        to_columns[at], to[at] = columns[entry], values[entry]
    return 0
