"""Repeated products of a symmetric matrix with a few columns, at half the traffic from memory."""

import numpy as np

from hb_runtime import lanes as v
from hb_runtime import memory
from hb_runtime.native import Reals, helper, kernel
from hb_runtime.products import matmul
from hb_runtime.sweeps import Scratch, Total, sweep

_CACHED = 1200  # a smaller matrix is not read from memory again
_ASYMMETRY = 1e-14  # as a share of an image's norm
_BAND = 8  # rows
_AHEAD = 96  # columns

Four = tuple[v.Vector[float], v.Vector[float], v.Vector[float], v.Vector[float]]


class NotSymmetric(Exception):
    """The matrix differs from its transpose by more than rounding."""


class Symmetric:
    """The first columns given must be random. They test the symmetry, which costs no extra pass."""

    def __init__(self, matrix: memory.Reals, fused: bool) -> None:
        self._matrix, self._fused, self._tested = matrix, fused, False

    def times(self, x: memory.Reals) -> memory.Reals:
        b, n = self._matrix, len(x)
        is_large = self._fused and n > _CACHED and b.flags.c_contiguous
        if self._tested and is_large and x.shape[1] == v.WIDTH:
            lined = Scratch(x.size).allocate().reshape(x.shape)
            lined[:] = x
            pairs, total = -(-n // (2 * _BAND)), Total("sum", x.shape)
            return sweep(_upper_times, pairs, 1.0 * _BAND * n, n, b, lined, total)[0]
        image = matmul(b, x, fused=self._fused)
        if not self._tested:
            scaled = image / (np.abs(image).max() or 1.0)
            overlaps = x.T @ scaled
            if np.abs(overlaps - overlaps.T).max() > _ASYMMETRY * np.linalg.norm(scaled):
                raise NotSymmetric
            self._tested = True
        return image


@helper
def _row(x: Reals, i: int) -> v.Vector[float]:
    return v.load(x, i * v.WIDTH, v.WIDTH)


@helper
def _add(y: Reals, i: int, term: v.Vector[float]) -> None:
    v.store(y, i * v.WIDTH, _row(y, i) + term, v.WIDTH)


@helper
def _four_rows(x: Reals, i: int) -> Four:
    return _row(x, i), _row(x, i + 1), _row(x, i + 2), _row(x, i + 3)


@helper
def _both_ways(
    column: Reals, n: int, own: Four, other: v.Vector[float], sums: Four
) -> tuple[Four, v.Vector[float]]:
    """Four entries of a column serve their own rows, and as their mirror images the other row."""
    a, b, c, d = column[0], column[n], column[2 * n], column[3 * n]
    return (
        v.fma(a, other, sums[0]),
        v.fma(b, other, sums[1]),
        v.fma(c, other, sums[2]),
        v.fma(d, other, sums[3]),
    ), v.fma(a, own[0], v.fma(b, own[1], v.fma(c, own[2], d * own[3])))


@kernel
def _upper_times(start: int, stop: int, n: int, b: Reals, x: Reals, y: Reals) -> int:
    """Bands of rows are taken from each end in turn, so that every pair costs the same."""
    bands, zero = (n + _BAND - 1) // _BAND, v.splat(0.0)
    for turn in range(2 * start, v.minimum(2 * stop, bands)):
        top = _BAND * (bands - 1 - turn // 2 if turn & 1 else turn // 2)
        bottom = v.minimum(top + _BAND, n)
        for i in range(top, bottom):
            for j in range(top, bottom):
                _add(y, i, b[i * n + j] * _row(x, j))
        if bottom == n:
            continue
        upper, lower = _four_rows(x, top), _four_rows(x, top + 4)
        high = low = zero, zero, zero, zero
        for j in range(bottom, n):
            column, other = v.shifted(b, top * n + j), _row(x, j)
            v.prefetch(column, j % _BAND * n + _AHEAD)  # each row asks ahead once in a cache line
            high, first = _both_ways(column, n, upper, other, high)
            low, second = _both_ways(v.shifted(column, 4 * n), n, lower, other, low)
            _add(y, j, first + second)
        for i in range(4):
            _add(y, top + i, high[i])
            _add(y, top + 4 + i, low[i])
    return 0
