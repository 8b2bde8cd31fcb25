"""Nearest neighbours among finite points with few columns, by a k-d tree.

The tree is complete: node 1 is the root, node a has the children 2a and 2a + 1, and all leaves
hold equally many points. Points of NaN make up the number; no comparison ever admits one.
"""

import math

import numpy as np

from hb_runtime import heap
from hb_runtime import lanes as v
from hb_runtime.distances import Matrix, take_lane, to_lanes
from hb_runtime.native import Ints, Reals, helper, kernel
from hb_runtime.neighbours.shortlist import NOBODY, has_room, offer, write_in_order
from hb_runtime.selection import Positions
from hb_runtime.sweeps import Scratch, sweep

_LEAF = 64  # points, at most
_DEEPEST = 64


def search(x: Matrix, y: Matrix, skip_self: bool, out: Positions) -> None:
    (m, p), k = y.shape, out.shape[1]
    leaves = 1 << ((m - 1) // _LEAF).bit_length()
    columns, positions, boxes, earliest = _build(y, leaves)
    # Queries from one leaf walk the same nodes, which are then in cache.
    queries = positions[positions < m] if x is y else np.arange(len(x), dtype=np.int64)
    cost = min(m * p, 2.0**p * 1000) + 200 * k
    tree = leaves, len(positions) // leaves, columns, positions, boxes, earliest
    room = Scratch(k), Scratch(k, int), Scratch(_DEEPEST), Scratch(_DEEPEST, int)
    sweep(_search, len(x), cost, p, k, skip_self, x, queries, *tree, *room, out)


def _build(y: Matrix, leaves: int) -> tuple[Matrix, Positions, Matrix, Positions]:
    """The points' columns and positions in tree order; each node's box and least position.

    All the nodes of a level are split at once, each at the median of its widest column.
    """
    m, p = y.shape
    size = -(-m // leaves) * leaves
    columns = np.full((p, size), np.nan)
    columns[:, :m] = y.T
    positions = np.arange(size, dtype=np.int64)
    boxes, earliest = np.empty((2 * leaves, p, 2)), np.empty(2 * leaves, np.int64)
    for depth in range(leaves.bit_length()):
        count = 1 << depth
        level, nodes = slice(count, 2 * count), columns.reshape(p, count, -1)
        low, high = np.fmin.reduce(nodes, axis=2), np.fmax.reduce(nodes, axis=2)
        boxes[level] = np.stack([low, high]).T
        earliest[level] = positions.reshape(count, -1).min(axis=1)
        if count < leaves:
            widest = nodes[(high - low).argmax(axis=0), np.arange(count)]
            order = widest.argpartition(size // count // 2)
            order += np.arange(0, size, size // count)[:, None]
            columns, positions = columns.take(order.ravel(), axis=1), positions[order.ravel()]
    return columns, positions, boxes, earliest


@helper
def _gap(p: int, point: Reals, boxes: Reals, node: int) -> float:
    """The squared distance to a node's box. Rounding is monotonic, so no point in it is nearer."""
    total = 0.0
    for c in range(p):
        below = boxes[2 * (node * p + c)] - point[c]
        above = point[c] - boxes[2 * (node * p + c) + 1]
        outside = v.maximum(0.0, v.select(below > above, below, above))
        total += outside * outside
    return total


@kernel
def _search(
    start: int,
    stop: int,
    p: int,
    k: int,
    skip_self: bool,
    x: Reals,
    queries: Ints,
    leaves: int,
    leaf: int,
    columns: Reals,
    positions: Ints,
    boxes: Reals,
    earliest: Ints,
    squares: Reals,
    found: Ints,
    gaps: Reals,
    pending: Ints,
    out: Ints,
) -> int:
    for query in range(start, stop):
        i = queries[query]
        point = v.shifted(x, i * p)
        for place in range(k):
            squares[place], found[place] = math.inf, NOBODY
        gaps[0], pending[0], depth = 0.0, 1, 1
        while depth:
            depth -= 1
            node = pending[depth]
            # Positions count too, or every copy of a repeated point would be visited.
            if not has_room(squares, found, gaps[depth], earliest[node]):
                continue
            if node < leaves:
                left, right = 2 * node, 2 * node + 1
                left_gap, right_gap = _gap(p, point, boxes, left), _gap(p, point, boxes, right)
                swap = int(heap.precedes(right_gap, earliest[right], left_gap, earliest[left]))
                gaps[depth + 1 - swap], pending[depth + 1 - swap] = left_gap, left
                gaps[depth + swap], pending[depth + swap] = right_gap, right
                depth += 2
                continue
            end = (node - leaves + 1) * leaf
            for j in range(end - leaf, end, v.WIDTH):
                direct = to_lanes(p, point, v.shifted(columns, j), leaves * leaf, end - j)
                near = (direct <= squares[0]) & v.first(end - j)
                while v.any_lane(near):
                    l, near = take_lane(near)
                    other = positions[j + l]
                    offer(squares, found, k, v.lane(direct, l), other, skip_self and other == i)
        write_in_order(squares, found, k, v.shifted(out, i * k))
    return 0
