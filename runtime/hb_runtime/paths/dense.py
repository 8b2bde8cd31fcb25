"""Floyd–Warshall, in place."""

import numpy as np

from hb_runtime import lanes as v
from hb_runtime import memory
from hb_runtime.blocks import cut
from hb_runtime.native import Reals, kernel
from hb_runtime.paths import strips
from hb_runtime.paths.strips import STRIP
from hb_runtime.sweeps import sweep

_BLOCK = 1 << 16  # elements of a temporary
_VIAS = 64  # points let into paths at a time: their rows of one strip fill half of a small L1 cache
_ROWS = 32  # rows that share a strip of those while it is there


def close(d: memory.Reals) -> None:
    blocks = [d[rows] for rows in cut(len(d), _BLOCK // max(len(d), 1))]
    with np.errstate(over="ignore"):
        for via, onward in enumerate(d):
            for block in blocks:
                np.minimum(block, block[:, via, None] + onward, out=block)


def close_fused(d: memory.Reals) -> None:
    """For each block of points: close it, extend its own rows through it, then every row."""
    n = len(d)
    for first in range(0, n, _VIAS):
        vias = slice(first, first + _VIAS)
        close(d[vias, vias])
        count = len(d[vias])
        for rows in (d[vias], d):
            onward = _in_strips(d[vias])
            sweep(_extend, len(rows), count * n / 2, n, first, count, onward, rows, grain=_ROWS)


def _in_strips(rows: memory.Reals) -> memory.Reals:
    """A copy in which each strip of columns is contiguous."""
    padded = np.pad(rows, ((0, 0), (0, -rows.shape[1] % STRIP)))
    return np.ascontiguousarray(padded.reshape(len(rows), -1, STRIP).swapaxes(0, 1))


@kernel
def _extend(start: int, stop: int, n: int, first: int, count: int, onward: Reals, d: Reals) -> int:
    for top in range(start, stop, _ROWS):
        for j in range(0, n, STRIP):
            for i in range(top, v.minimum(stop, top + _ROWS)):
                best = strips.load(d, i * n + j, n - j)
                for via in range(count):
                    step = d[i * n + first + via]
                    best = strips.relaxed(best, step, onward, j * count + via * STRIP)
                strips.store(d, i * n + j, best, n - j)
    return 0
