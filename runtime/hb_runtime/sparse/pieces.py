"""The connected pieces of a symmetric matrix, numbered so that entries lie near the diagonal."""

import numpy as np

from hb_runtime.native import Ints, kernel
from hb_runtime.sparse.matrix import Indices, Sparse


def in_pieces(a: Sparse, fused: bool) -> tuple[Indices, Indices]:
    """The rows in their new order, and where each piece starts in it, and then the end.

    Pieces come in the order of their first rows.
    """
    n = a.shape[0]
    order, bounds = np.empty(n, np.int64), np.zeros(n + 1, np.int64)
    search = _breadth_first if fused else _breadth_first.interpreted
    count = search(n, a.starts, a.columns, np.zeros(n, np.int64), order, bounds)
    return order, bounds[: count + 1]


@kernel
def _breadth_first(
    n: int, starts: Ints, ends: Ints, visits: Ints, order: Ints, bounds: Ints
) -> int:
    """Search each piece twice. The first search ends at its rim, from where levels are narrow."""
    count = 0
    for seed in range(n):
        if visits[seed]:
            continue
        root, stop = seed, 0
        for visit in range(1, 3):
            at = bounds[count]
            order[at], visits[root], stop = root, visit, at + 1
            while at < stop:
                for edge in range(starts[order[at]], starts[order[at] + 1]):
                    if visits[ends[edge]] < visit:
                        order[stop], visits[ends[edge]] = ends[edge], visit
                        stop += 1
                at += 1
            root = order[stop - 1]
        count += 1
        bounds[count] = stop
    return count
