"""Nearest neighbours, exactly as direct distances order them, in memory proportional to n·k."""

import numpy as np

from hb_runtime.blocks import cut, each
from hb_runtime.distances import FEW_COLUMNS, Matrix, by_columns
from hb_runtime.memory import empty
from hb_runtime.neighbours import screen, tree
from hb_runtime.selection import Positions, smallest, unread

_TREE_COLUMNS = 8  # beyond this, a tree over scattered points prunes too little
_BLOCK = 1 << 16  # distances held at a time by a thread


def nearest(x: Matrix, y: Matrix, k: int, skip_self: bool, *, fused: bool = False) -> Positions:
    """For each row of x, the positions of its k nearest rows of y, nearest first.

    Ties go by position, and NaN comes last. With `skip_self`, row i of y counts as infinitely far
    from row i of x.
    """
    if not 0 <= k <= len(y):
        return unread(len(x), k)
    out = empty((len(x), k), int)
    if not out.size:
        return out
    columns = x.shape[1]
    with np.errstate(all="ignore"):
        if fused and 0 < columns <= _TREE_COLUMNS and np.isfinite(x).all() and np.isfinite(y).all():
            tree.search(x, y, skip_self, out)
        elif columns > (_TREE_COLUMNS if fused else FEW_COLUMNS) and (s := screen.prepare(x, y)):
            (screen.search_fused if fused else screen.search)(x, y, s, skip_self, out)
        else:
            _search_directly(x, y, skip_self, out, fused)
    return out


def _search_directly(x: Matrix, y: Matrix, skip_self: bool, out: Positions, fused: bool) -> None:
    columns = np.ascontiguousarray(y.T)

    def fill(rows: slice) -> None:
        squares = by_columns(x[rows], columns)
        if skip_self:
            np.fill_diagonal(squares[:, rows], np.inf)
        out[rows] = smallest(squares, out.shape[1])

    each(fill, cut(len(x), _BLOCK // len(y)), fused)
