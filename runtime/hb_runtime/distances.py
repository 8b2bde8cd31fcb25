"""Squared distances between rows, as accurate as the sum of squared differences that they mean."""

import numpy as np
from numpy.typing import NDArray

from hb_runtime import lanes as v
from hb_runtime import memory
from hb_runtime.blocks import cut, each
from hb_runtime.native import Reals, helper, kernel
from hb_runtime.sweeps import sweep
from hb_runtime.tiles import Tile, all_tiles, mirror, upper_tiles

Matrix = NDArray[np.float64]

FEW_COLUMNS = 16  # up to here, summing directly is as quick as BLAS
# Norms and products are trusted for a squared distance above this share of ‖x‖² + ‖y‖², where
# cancellation has cost at most 7 bits.
_TRUSTED = 1 / 128
_SAMPLE = 15, 255  # the fewest rows and the most; between them, one in 16
_TILE = 512
_BLOCK = 1 << 15  # elements of a temporary, which then stays in cache


def squared_distances(x: Matrix, y: Matrix, *, fused: bool = False) -> Matrix:
    """The matrix of Σ (x[i, c] - y[j, c])² over c. It is exactly symmetric if x is y."""
    out = memory.empty((len(x), len(y)))
    if not out.size:
        return out
    x, y = (np.ascontiguousarray(x),) * 2 if x is y else map(np.ascontiguousarray, (x, y))
    with np.errstate(all="ignore"):
        if x.shape[1] > FEW_COLUMNS:
            _fill_by_products(x, y, out, fused)
        elif fused:
            m, p = y.shape
            sweep(_fill_directly, len(x), m * (p + 2.0), m, p, x, np.ascontiguousarray(y.T), out)
        else:
            columns = np.ascontiguousarray(y.T)
            for block in cut(len(x), _BLOCK // len(y)):
                out[block] = by_columns(x[block], columns)
    return out


def middle(y: Matrix, *, fused: bool = False) -> Matrix:
    """One of each column's middle values, from a sample of rows, or 0 if that is not finite.

    Unlike the mean it ignores outliers, and subtracting it keeps whole numbers whole.
    The sample is small enough for both engines to share this code.
    """
    if not len(y):
        return np.zeros(y.shape[1])
    sample = y[:: -(-len(y) // min(max(len(y) // 16, _SAMPLE[0]), _SAMPLE[1]))]
    values = np.partition(sample, len(sample) // 2, axis=0)[len(sample) // 2]
    return np.where(np.isfinite(values), values, 0.0)


def by_columns(x: Matrix, columns: Matrix) -> Matrix:
    """Direct squared distances from the rows of x to the points whose coordinates are `columns`."""
    total = np.zeros((len(x), columns.shape[1]))
    term = np.empty_like(total)
    for own, others in zip(x.T, columns, strict=True):
        np.subtract(own[:, None], others, out=term)
        total += np.square(term, out=term)
    return total


def by_pairs(x: Matrix, y: Matrix, i: NDArray[np.intp], j: NDArray[np.intp]) -> Matrix:
    """Direct squared distances from the rows `i` of x to the matching rows `j` of y."""
    out = np.empty(len(i))
    for block in cut(len(i), _BLOCK // x.shape[1]):
        difference = x[i[block]] - y[j[block]]
        np.square(difference, out=difference).sum(axis=1, out=out[block])
    return out


@helper
def take_lane(mask: v.Mask) -> tuple[int, v.Mask]:
    """The first true lane, and the mask without it."""
    l = v.first_lane(mask)
    return l, mask & (v.iota(0) != l)


@helper
def to_lanes(p: int, point: Reals, columns: Reals, stride: int, live: int) -> v.Vector[float]:
    """Squared distances from a point to the live points of `columns`, which are `stride` apart."""
    total = v.splat(0.0)
    for c in range(p):
        difference = point[c] - v.load(columns, c * stride, live)
        total += difference * difference
    return total


@helper
def between(p: int, a: Reals, b: Reals) -> float:
    """The squared distance between two points; for few columns, to the same bits as `to_lanes`."""
    if p <= FEW_COLUMNS:
        return v.lane(to_lanes(p, a, b, 1, 1), 0)
    total = v.splat(0.0)
    for c in range(0, p, v.WIDTH):
        difference = v.load(a, c, p - c) - v.load(b, c, p - c)
        total += difference * difference
    return v.lane_sum(total)


@kernel
def _fill_directly(
    start: int, stop: int, m: int, p: int, x: Reals, columns: Reals, out: Reals
) -> int:
    for i in range(start, stop):
        for j in range(0, m, v.WIDTH):
            squares = to_lanes(p, v.shifted(x, i * p), v.shifted(columns, j), m, m - j)
            v.store(out, i * m + j, squares, m - j)
    return 0


def _fill_by_products(x: Matrix, y: Matrix, out: Matrix, fused: bool) -> None:
    """‖x‖² + ‖y‖² - 2 x·y about the middle of the data, and the direct sum where that cancels."""
    origin = middle(y)

    def centred(points: Matrix) -> tuple[Matrix, Matrix]:
        moved = points - origin
        return moved, np.einsum("ic,ic->i", moved, moved)

    x_moved, x_norms = centred(x)
    y_moved, y_norms = (x_moved, x_norms) if x is y else centred(y)

    def fill(tile: Tile) -> None:
        rows, columns = tile
        part = np.matmul(x_moved[rows], y_moved[columns].T, out=out[tile])
        points = x[rows], y[columns], x_norms[rows], y_norms[columns]
        if fused:
            corner = out.reshape(-1)[rows.start * len(y) + columns.start :]
            _finish_fused(*part.shape, x.shape[1], *points, corner, len(y))
        else:
            _finish(*points, part)
        if x is y:
            mirror(out, tile)

    each(fill, upper_tiles(len(x), _TILE) if x is y else all_tiles(len(x), len(y), _TILE), fused)


def _finish(x: Matrix, y: Matrix, x_norms: Matrix, y_norms: Matrix, part: Matrix) -> None:
    """Turn a tile of products into squared distances. No NaN or infinite norm is trusted."""
    norms = x_norms[:, None] + y_norms
    part *= -2.0
    part += norms
    norms *= _TRUSTED
    i, j = np.divmod(np.flatnonzero(~(part > norms)), len(y))
    part[i, j] = by_pairs(x, y, i, j)


@kernel
def _finish_fused(
    n: int,
    m: int,
    p: int,
    x: Reals,
    y: Reals,
    x_norms: Reals,
    y_norms: Reals,
    part: Reals,
    stride: int,
) -> int:
    for i in range(n):
        row = v.shifted(part, i * stride)
        for j in range(0, m, v.WIDTH):
            live = m - j
            norms = x_norms[i] + v.load(y_norms, j, live)
            squares = norms - 2.0 * v.load(row, j, live)
            v.store(row, j, squares, live)
            doubtful = ~(squares > _TRUSTED * norms) & v.first(live)
            while v.any_lane(doubtful):
                l, doubtful = take_lane(doubtful)
                row[j + l] = between(p, v.shifted(x, i * p), v.shifted(y, (j + l) * p))
    return 0
