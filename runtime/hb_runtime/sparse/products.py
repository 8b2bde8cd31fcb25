"""A sparse matrix times a dense one."""

import numpy as np

from hb_runtime import lanes as v
from hb_runtime import memory
from hb_runtime.blocks import cut
from hb_runtime.native import Ints, Reals, helper, kernel
from hb_runtime.sparse.matrix import Sparse
from hb_runtime.sweeps import Scratch, Total, sweep

_BLOCK = 1 << 16  # elements of a temporary
_CACHE_LINE = 64
_AHEAD, _SOON = 256, 32  # entries, for the matrix itself and for the vector


def sparse_product(
    a: Sparse, b: memory.Reals, transposed: bool = False, *, fused: bool = False
) -> memory.Reals:
    """a·b, or aᵀ·b."""
    if transposed and fused and b.shape[1] == 1:  # one column would not repay the transpose
        cost, total = (len(a.values) / max(len(b), 1) + 2) * v.WIDTH, Total("sum", (a.shape[1], 1))
        rows = a.starts, a.columns, a.values, np.ascontiguousarray(b)
        return sweep(_add_rows, len(b), cost, *rows, total)[0]
    if transposed:
        a = a.transposed(fused)
    out = lined((a.shape[0], b.shape[1]))
    multiply(a, b, out, fused)
    return out


def lined(shape: tuple[int, ...]) -> memory.Reals:
    """An unset matrix that starts on a cache line, so that its rows touch the fewest of them."""
    memory.room(*shape)
    return Scratch(shape[0] * shape[1]).allocate().reshape(shape)


def multiply(
    a: Sparse,
    b: memory.Reals,
    out: memory.Reals,
    fused: bool,
    step: tuple[float, float] | None = None,
) -> None:
    """out = a·b. With a `step` (s, c), out = s·(a·b − c·b) − out, as in Chebyshev's recurrence."""
    if not fused:
        with np.errstate(all="ignore"):
            product = _by_blocks(a, b)
            out[:] = step[0] * (product - step[1] * b) - out if step else product
        return
    if not b.flags.c_contiguous or (b.ctypes.data % _CACHE_LINE and b.shape[1] % v.WIDTH == 0):
        b, given = lined(b.shape), b
        b[:] = given
    width = b.shape[1]
    cost = (len(a.values) / max(len(out), 1) + 2) * max(width, v.WIDTH)
    recurrence = step is not None, *(step or (0.0, 0.0))
    sweep(_multiply, len(out), cost, width, a.starts, a.columns, a.values, b, *recurrence, out)


def _by_blocks(a: Sparse, b: memory.Reals) -> memory.Reals:
    out = np.zeros((a.shape[0], b.shape[1]))
    rows = a.rows()
    for block in cut(len(rows), _BLOCK // max(b.shape[1], 1)):
        firsts = np.flatnonzero(np.diff(rows[block], prepend=-1))
        terms = a.values[block, None] * b[a.columns[block]]
        out[rows[block][firsts]] += np.add.reduceat(terms, firsts)
    return out


@kernel
def _add_rows(
    start: int, stop: int, starts: Ints, columns: Ints, values: Reals, weights: Reals, total: Reals
) -> int:
    last = starts[stop] - 1
    for i in range(start, stop):
        weight = weights[i]
        for entry in range(starts[i], starts[i + 1]):
            v.prefetch(total, columns[v.minimum(entry + _SOON, last)])
            total[columns[entry]] = v.fma(values[entry], weight, total[columns[entry]])
    return 0


@helper
def _two_vectors(
    first: int, last: int, columns: Ints, values: Reals, b: Reals, width: int, live: int
) -> tuple[v.Vector[float], v.Vector[float]]:
    """A row times the first `live` columns of b, up to two vectors of them."""
    low = high = v.splat(0.0)
    if live > v.WIDTH:
        for entry in range(first, last):
            at = columns[entry] * width
            low = v.fma(values[entry], v.load(b, at, v.WIDTH), low)
            high = v.fma(values[entry], v.load(b, at + v.WIDTH, live - v.WIDTH), high)
        return low, high
    for entry in range(first, last - 1, 2):  # two sums, so that neither waits for the other
        low = v.fma(values[entry], v.load(b, columns[entry] * width, live), low)
        high = v.fma(values[entry + 1], v.load(b, columns[entry + 1] * width, live), high)
    if (last - first) & 1:
        low = v.fma(values[last - 1], v.load(b, columns[last - 1] * width, live), low)
    return low + high, high


@kernel
def _multiply(
    start: int,
    stop: int,
    width: int,
    starts: Ints,
    columns: Ints,
    values: Reals,
    b: Reals,
    recurs: bool,
    scale: float,
    centre: float,
    out: Reals,
) -> int:
    for i in range(start, stop):
        for entry in range(starts[i], starts[i + 1], v.WIDTH):
            v.prefetch(columns, entry + _AHEAD)
            v.prefetch(values, entry + _AHEAD)
        if width == 1 and not recurs:
            dot = 0.0
            for entry in range(starts[i], starts[i + 1]):
                v.prefetch(b, columns[v.minimum(entry + _SOON, starts[stop] - 1)])
                dot = v.fma(values[entry], b[columns[entry]], dot)
            out[i] = dot
            continue
        for j in range(0, width, 2 * v.WIDTH):
            part = v.shifted(b, j)
            sums = _two_vectors(starts[i], starts[i + 1], columns, values, part, width, width - j)
            for half in range(2):
                total = sums[half]
                at, live = i * width + j + half * v.WIDTH, width - j - half * v.WIDTH
                if live > 0:
                    if recurs:
                        total -= centre * v.load(b, at, live)
                        total = scale * total - v.load(out, at, live)
                    v.store(out, at, total, live)
    return 0
