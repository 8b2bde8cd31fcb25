"""Square linear systems, alone or in a batch."""

import math

import numpy as np

from hb_runtime.axes import noise_share
from hb_runtime.blocks import cut, each
from hb_runtime.errors import InputError
from hb_runtime.memory import Reals, empty

_BLOCK = 1 << 16  # elements
_PROBES = 4


def solve(a: Reals, b: Reals, *, fused: bool = False) -> Reals:
    """The x with a·x = b, where `a` is (…, n, n) and `b` is (…, n, m).

    A matrix that is singular to rounding is refused, whatever the units of its rows and columns.
    One that holds a NaN or an infinity gives NaN.
    """
    out = empty(b.shape)
    if out.size:
        n, m = b.shape[-2:]
        matrices, sides, solutions = a.reshape(-1, n, n), b.reshape(-1, n, m), out.reshape(-1, n, m)
        blocks = cut(len(matrices), _BLOCK // (n * (n + m)))
        each(lambda block: _fill(matrices[block], sides[block], solutions[block]), blocks, fused)
    return out


def _fill(a: Reals, b: Reals, out: Reals) -> None:
    """Solve a stack of systems, each with a few more right-hand sides that measure its inverse.

    LAPACK notices only a pivot of exactly 0, which rounding makes a matter of luck.
    """
    count, n, m = b.shape
    row_sizes = np.abs(a).max(axis=2, keepdims=True)
    if not math.isfinite(row_sizes.max()):
        finite = np.isfinite(row_sizes).all(axis=1, keepdims=True)
        _fill(np.where(finite, a, np.eye(n)), np.where(finite, b, np.nan), out)
        return
    # Powers of two scale the rows without rounding, so that their units cannot choose the pivots.
    exponents = -np.frexp(row_sizes)[1]
    scaled = np.ldexp(a, exponents)
    sides = np.empty((count, n, m + _PROBES))
    np.ldexp(b, exponents, out=sides[:, :, :m])
    # The probes follow no pattern that a null vector would share.
    sides[:, :, m:] = np.cos(np.arange(n * _PROBES) ** 2).reshape(n, _PROBES)
    try:
        solutions = np.linalg.solve(scaled, sides)
        growth = (np.abs(solutions[:, :, m:]) * np.abs(scaled).max(axis=1)[:, :, None]).max()
    except np.linalg.LinAlgError:
        growth = math.inf
    if not growth * noise_share(n) < 0.25:
        raise InputError("solve: the matrix is singular, so the system has no single solution")
    out[...] = solutions[:, :, :m]
