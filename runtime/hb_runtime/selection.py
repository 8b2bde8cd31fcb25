"""Sorting and selection along the last axis. NaN sorts last, and ties go by position."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hb_runtime.blocks import cut, each
from hb_runtime.memory import empty

Positions = NDArray[np.int64]

_BLOCK = 1 << 16  # elements; this bounds every temporary, unless one row is longer
_SMALL = 512  # elements that a plain stable sort orders before anything cleverer has started


def sort(a: NDArray[Any], *, fused: bool = False) -> NDArray[Any]:
    """The values in ascending order."""
    return _by_rows(np.sort, a, a.shape[-1], float if a.dtype.kind == "f" else int, fused)


def argsort(a: NDArray[Any], *, fused: bool = False) -> Positions:
    """The positions that put the values in ascending order."""
    return smallest(a, a.shape[-1], fused=fused)


def smallest(a: NDArray[Any], k: int, *, fused: bool = False) -> Positions:
    """The positions of the `k` smallest values, smallest first."""
    if not 0 <= k <= a.shape[-1]:
        return unread(*a.shape[:-1], k)
    if a.size <= _SMALL:
        return np.ascontiguousarray(a.argsort(kind="stable")[..., :k], dtype=np.int64)
    if 2 * k > a.shape[-1]:
        return _by_rows(lambda rows: _stable_order(rows)[:, :k], a, k, int, fused)
    return _by_rows(lambda rows: _select(rows, k), a, k, int, fused)


def unread(*shape: int) -> Positions:
    """Stands in where the count is impossible, as on the side of an `if` that is not taken."""
    positions = empty([max(size, 0) for size in shape], int)
    positions[...] = 0
    return positions


def _by_rows(
    task: Callable[[NDArray[Any]], NDArray[Any]],
    a: NDArray[Any],
    width: int,
    dtype: type,
    fused: bool,
) -> NDArray[Any]:
    out = empty((*a.shape[:-1], width), dtype)
    if out.size:
        rows, results = a.reshape(-1, a.shape[-1]), out.reshape(-1, width)

        def fill(block: slice) -> None:
            results[block] = task(np.ascontiguousarray(rows[block]))

        each(fill, cut(len(rows), _BLOCK // a.shape[-1]), fused)
    return out


def _stable_order(rows: NDArray[Any]) -> Positions:
    """NumPy's vector sort is several times quicker than its stable one, so use it and mend ties."""
    order = rows.argsort()
    values = np.take_along_axis(rows, order, axis=1)
    rises = (values[:, 1:] != values[:, :-1]) & (values[:, :-1] == values[:, :-1])
    if rises.all():
        return order
    # Adding a multiple of the width to each run of equal values lets one sort order every run.
    offsets = np.zeros(rows.shape, np.int64)
    np.cumsum(rises, axis=1, out=offsets[:, 1:])
    offsets *= rows.shape[1]
    return np.sort(order + offsets) - offsets


def _select(rows: NDArray[Any], k: int) -> Positions:
    """Find each row's k-th value, keep what is not above it, and order only those."""
    bounds = np.partition(rows, k - 1)[:, k - 1 : k]
    if np.isnan(bounds).any():
        return _stable_order(rows)[:, :k]
    flat = np.flatnonzero(rows <= bounds)
    row, positions = np.divmod(flat, rows.shape[1])
    if len(flat) > k * len(rows):
        # Ties with the bound: each row keeps as many of its first ones as it has places left.
        tied = rows.reshape(-1)[flat] == bounds[row, 0]
        ties = np.bincount(row[tied], minlength=len(rows))
        places = k - np.bincount(row[~tied], minlength=len(rows))
        positions = positions[~tied | (tied.cumsum() <= (ties.cumsum() - ties + places)[row])]
    positions = positions.reshape(-1, k)
    order = _stable_order(np.take_along_axis(rows, positions, axis=1))
    return np.take_along_axis(positions, order, axis=1)
