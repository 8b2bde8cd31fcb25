"""The search for NaN and infinity, at the speed of reading the array once.

A sum of squares is finite only if every term is, and BLAS forms one with no temporary. It can also
overflow on finite values, so a block that fails is then searched element by element.
"""

import math

import numpy as np

from hb_runtime.memory import Reals
from hb_runtime.pool import spread

# BLAS wakes its own threads for a longer dot product, and they would compete with the pool's.
_LONGEST_DOT = 8192
_ROW = 1024
_BLOCK = 1024 * _ROW


def first_not_finite(a: Reals) -> int | None:
    """The flat position of the first NaN or infinity, if there is one."""
    if a.size <= _LONGEST_DOT:
        return None if math.isfinite(np.vdot(a, a)) else _search(a.reshape(-1), 0)
    flat = a.reshape(-1)

    def scan(index: int) -> int | None:
        start = index * _BLOCK
        block = flat[start : start + _BLOCK]
        whole = block.size - block.size % _ROW
        rows, rest = block[:whole].reshape(-1, _ROW), block[whole:]
        with np.errstate(all="ignore"):
            squares = np.vecdot(rows, rows).sum() + np.vdot(rest, rest)
        return None if math.isfinite(squares) else _search(block, start)

    found = spread(scan, -(-flat.size // _BLOCK))
    return next((position for position in found if position is not None), None)


def _search(block: Reals, start: int) -> int | None:
    finite = np.isfinite(block)
    return None if finite.all() else start + int(finite.argmin())
