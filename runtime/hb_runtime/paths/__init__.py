"""Shortest paths between all pairs: the limit of repeated min-plus squaring."""

import numpy as np

from hb_runtime.blocks import cut, each
from hb_runtime.memory import Reals, empty
from hb_runtime.paths import dense, sparse
from hb_runtime.paths.graph import Graph
from hb_runtime.tiles import mirror, upper_tiles

_BLOCK = 1 << 17  # elements
_TILE = 256
_DENSE = 0.2  # the share of pairs with an edge above which Floyd–Warshall is quicker


def is_graph(d: Reals, *, fused: bool = False) -> bool:
    """Whether d is square, with a zero diagonal and no negative entry or NaN."""
    if d.ndim != 2 or d.shape[0] != d.shape[1] or d.diagonal().any():
        return False
    return all(each(lambda rows: d[rows].min() >= 0, _row_blocks(d), fused))


def shortest_paths(d: Reals, *, overwrite: bool = False, fused: bool = False) -> Reals:
    """The least length of a path from i to j, where d[i, j] is the length of a direct step.

    d must satisfy `is_graph`. If it is symmetric then so is the result, exactly. With `overwrite`,
    the result takes the place of d.
    """
    out = d if overwrite else empty(d.shape)
    if not fused or not out.size:
        out[:] = d
        dense.close(out)
        return out

    # A path through the longest entry beats no direct step, so that entry marks "no edge".
    longest, edges = _survey(d)
    if edges > _DENSE * d.size:
        symmetric = np.array_equal(d, d.T)
        out[:] = d
        dense.close_fused(out)
    else:
        graph = Graph.below(longest, d, _row_blocks(d))
        symmetric = sparse.fill_paths(graph, longest, out)
    if symmetric:  # the two directions of a path were added up in different orders
        each(lambda tile: mirror(out, tile), upper_tiles(len(d), _TILE), fused)
    return out


def _row_blocks(d: Reals) -> list[slice]:
    return cut(len(d), _BLOCK // max(len(d), 1))


def _survey(d: Reals) -> tuple[float, int]:
    """The largest entry and the number of smaller ones, from one pass over memory."""

    def survey(rows: slice) -> tuple[float, int]:
        top = float(d[rows].max())
        return top, int(np.count_nonzero(d[rows] == top))

    blocks = each(survey, _row_blocks(d), fused=True)
    longest = max(top for top, _ in blocks)
    return longest, d.size - sum(count for top, count in blocks if top == longest)
