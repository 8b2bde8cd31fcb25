"""Nearest neighbours among points with many columns.

Products in float32 give a strict lower bound on each squared distance. Only a pair whose bound
does not rule it out is measured directly, so the low precision never shows in the result.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hb_runtime import lanes as v
from hb_runtime.blocks import cut, each
from hb_runtime.distances import Matrix, between, by_pairs, middle, take_lane
from hb_runtime.memory import empty
from hb_runtime.native import Ints, Reals, Singles, kernel
from hb_runtime.neighbours.shortlist import NOBODY, has_room, offer, write_in_order
from hb_runtime.selection import Positions, smallest
from hb_runtime.sweeps import sweep
from hb_runtime.tiles import Tile

_TILE = 512
_BLOCK = 1 << 20  # bounds held at a time without kernels
_GOLDEN = (math.sqrt(5) - 1) / 2


class Sketch(NamedTuple):
    """Points, centred and scaled into [-1, 1], and their squared norms less a margin for error."""

    points: NDArray[np.float32]
    norms: Matrix


class Screen(NamedTuple):
    """No squared distance is below x.norms[i] + y.norms[j] - unit · (x.points[i] · y.points[j])."""

    x: Sketch
    y: Sketch
    unit: float


def prepare(x: Matrix, y: Matrix) -> Screen | None:
    """The screen, unless the data is not finite, or so extreme that its squares may not be."""
    origin, p = middle(y), x.shape[1]
    ends = [
        end(points, axis=0) for points in ([x] if x is y else [x, y]) for end in (np.min, np.max)
    ]
    reach = float(np.abs(np.array(ends) - origin).max()) or 1.0
    if not 1e-100 < reach < 1e100:
        return None
    # Twice the worst rounding of a float32 product, relative to the norms; and its underflow.
    relative, absolute = (p + 8) * 2.0**-23, p * 2.0**-120 * reach**2

    def sketch(points: Matrix) -> Sketch:
        rough, norms = np.empty(points.shape, np.float32), np.empty(len(points))
        for rows in cut(len(points), _BLOCK // 16 // p):
            moved = points[rows] - origin
            norms[rows] = np.einsum("ic,ic->i", moved, moved)
            rough[rows] = np.multiply(moved, 1 / reach, out=moved)
        return Sketch(rough, (1 - relative) * norms - absolute)

    of_x = sketch(x)
    return Screen(of_x, of_x if x is y else sketch(y), 2 * reach**2)


def search(x: Matrix, y: Matrix, screen: Screen, skip_self: bool, out: Positions) -> None:
    """The k pairs of least bound give a radius, and all pairs that may lie within it compete."""
    k = out.shape[1]
    for rows in cut(len(x), _BLOCK // len(y)):
        products = screen.x.points[rows] @ screen.y.points.T
        bounds = np.multiply(products, -screen.unit, dtype=np.float64)
        bounds += screen.x.norms[rows, None]
        bounds += screen.y.norms
        if skip_self:
            np.fill_diagonal(bounds[:, rows], np.inf)
        likely = bounds.argpartition(k - 1)[:, :k]
        own = np.arange(len(bounds)).repeat(k)
        radius = by_pairs(x[rows], y, own, likely.ravel()).reshape(-1, k).max(axis=1)
        i, j = np.divmod(np.flatnonzero(bounds <= radius[:, None]), len(y))
        # What keeps its bound lies beyond the radius, and so cannot be chosen.
        bounds[i, j] = by_pairs(x[rows], y, i, j)
        out[rows] = smallest(bounds, k)


class _Side(NamedTuple):
    """The points of one side of a search, in the order in which tiles take them."""

    rough: NDArray[np.float32]
    norms: Matrix
    positions: Positions

    @classmethod
    def shuffled(cls, sketch: Sketch) -> "_Side":
        """In sorted data, each point would displace the one before from every shortlist."""
        order = (np.arange(len(sketch.norms)) * _GOLDEN % 1).argsort().astype(np.int64)
        return cls(sketch.points[order], sketch.norms[order], order)


def search_fused(x: Matrix, y: Matrix, screen: Screen, skip_self: bool, out: Positions) -> None:
    """Pass over tiles of products, keeping a shortlist for each row of x."""
    (n, p), k = x.shape, out.shape[1]
    own = _Side.shuffled(screen.x)
    other = own if x is y else _Side.shuffled(screen.y)
    squares, found, radii = empty((n, k)), empty((n, k), int), np.full(n, np.inf)
    squares[:], found[:] = np.inf, NOBODY

    def scan(tile: Tile) -> None:
        rows, columns = tile
        products = own.rough[rows] @ other.rough[columns].T
        _scan(
            *(rows.start, rows.stop, columns.start, columns.stop, x is y and rows != columns),
            *(p, k, skip_self, screen.unit, products),
            *(x, own.norms, own.positions, y, other.norms, other.positions),
            *(squares, found, radii),
        )

    for tiles in _rounds(n, len(y), symmetric=x is y):
        each(scan, tiles, fused=True)
    sweep(_write_out, n, 100.0 * k, k, squares, found, own.positions, out)


def _rounds(n: int, m: int, symmetric: bool) -> Iterator[list[Tile]]:
    """All the tiles needed, in rounds within which no two tiles touch the same shortlist."""
    rows = cut(n, min(_TILE, -(-n // 2)))
    if not symmetric:
        return ([(own, other) for own in rows] for other in cut(m, _TILE))
    # As in a tournament: in round r, block a meets block r - a.
    count = len(rows)
    return (
        [(rows[a], rows[b]) for a in range(count) if a <= (b := (r - a) % count)]
        for r in range(count)
    )


@kernel
def _scan(
    top: int,
    bottom: int,
    left: int,
    right: int,
    mutual: bool,
    p: int,
    k: int,
    skip_self: bool,
    unit: float,
    products: Singles,
    x: Reals,
    x_norms: Reals,
    x_positions: Ints,
    y: Reals,
    y_norms: Reals,
    y_positions: Ints,
    squares: Reals,
    found: Ints,
    radii: Reals,
) -> int:
    """Offer a tile's pairs to the shortlists of its rows and, if `mutual`, of its columns.

    `radii` repeats the worst square on each shortlist, where a vector can read it.
    """
    for a in range(top, bottom):
        row = v.shifted(products, (a - top) * (right - left) - left)
        own_squares, own_found = v.shifted(squares, a * k), v.shifted(found, a * k)
        i, norm = x_positions[a], x_norms[a]
        for start in range(left, right, v.WIDTH):
            live = right - start
            bounds = v.fma(v.load(row, start, live), -unit, norm + v.load(y_norms, start, live))
            near = bounds <= own_squares[0]
            if mutual:
                near |= bounds <= v.load(radii, start, live)
            near &= v.first(live)
            while v.any_lane(near):
                l, near = take_lane(near)
                b, bound = start + l, v.maximum(v.lane(bounds, l), 0.0)
                j = y_positions[b]
                its_squares, its_found = v.shifted(squares, b * k), v.shifted(found, b * k)
                for_column = mutual and has_room(its_squares, its_found, bound, i)
                if for_column or has_room(own_squares, own_found, bound, j):
                    square = between(p, v.shifted(x, i * p), v.shifted(y, j * p))
                    offer(own_squares, own_found, k, square, j, skip_self and i == j)
                    if for_column:
                        offer(its_squares, its_found, k, square, i, False)
                        radii[b] = its_squares[0]
        radii[a] = own_squares[0]
    return 0


@kernel
def _write_out(
    start: int, stop: int, k: int, squares: Reals, found: Ints, positions: Ints, out: Ints
) -> int:
    for a in range(start, stop):
        row = v.shifted(out, positions[a] * k)
        write_in_order(v.shifted(squares, a * k), v.shifted(found, a * k), k, row)
    return 0
