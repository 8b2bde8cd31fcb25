"""Dense products: BLAS does the arithmetic, and this file chooses the order and the split."""

from functools import lru_cache
from typing import TypeAlias

import numpy as np

from hb_runtime.blocks import cut, each, total
from hb_runtime.memory import UNCHECKED_BYTES, Reals, empty, require_memory
from hb_runtime.tiles import Tile, mirror, upper_strips

# Work is counted in multiplications.
_TASK_WORK = 1 << 23  # enough to be worth handing to a thread
_UNPACKED_WORK = 1 << 19  # up to about this, BLAS reads its operands in place instead of packing
_NARROW = 16  # so few columns that packing the other operand costs more than multiplying it
_STRIP = 8  # the fewest rows that fill the registers of an unpacked product
_PANEL = 512  # the rows that repay packing the other operand once more
_BAND = 384  # rows of a symmetric product; the usual BLAS kernels take whole shares of it
_TASKS = 32
_HOLDS_GIL = 500  # NumPy's `matmul` keeps the GIL for a result of up to this many elements

# A matrix's position in a chain, or the product of two runs of them.
Order: TypeAlias = "int | tuple[Order, Order]"


def matmul(a: Reals, b: Reals, *, fused: bool = False) -> Reals:
    """The matrix product. Either matrix may be a transposed view."""
    (rows, inner), columns = a.shape, b.shape[1]
    # A narrow product is bound by reading its operands, however few its multiplications.
    work = max(rows, _STRIP) * inner * max(columns, _STRIP)
    if not fused or work <= _TASK_WORK or not rows * columns:
        if 8 * rows * columns > UNCHECKED_BYTES:
            require_memory((8, rows, columns))
        return a @ b
    if inner >= 2 * max(rows, columns):
        return _split_inner(a, b, _task_length(inner, work, _PANEL))
    out = empty((rows, columns))
    short, long = sorted(out.shape)
    length = _task_length(long, work, max(min(short, _PANEL), 2 * _HOLDS_GIL // short))
    if _is_transpose(a, b):
        _fill_symmetric(a, out)
    elif rows < columns:
        each(lambda block: np.matmul(a, b[:, block], out=out[:, block]), cut(long, length), fused)
    elif 1 < columns <= _NARROW and _STRIP * b.size <= _UNPACKED_WORK and a.flags.c_contiguous:
        _fill_by_strips(a, b, out, max(length, _STRIP))
    else:
        each(lambda block: np.matmul(a[block], b, out=out[block]), cut(long, length), fused)
    return out


def chain(*matrices: Reals, fused: bool = False) -> Reals:
    """The product of one or more matrices, in the order that takes the fewest multiplications."""
    if len(matrices) == 1:
        return matrices[0].copy()

    def product(order: Order) -> Reals:
        if isinstance(order, int):
            return matrices[order]
        return matmul(product(order[0]), product(order[1]), fused=fused)

    return product(best_order(len(matrices[0]), *[matrix.shape[1] for matrix in matrices]))


@lru_cache(maxsize=256)
def best_order(*sizes: int) -> Order:
    """How to bracket a chain whose matrix `i` is `sizes[i]` × `sizes[i + 1]`."""
    count = len(sizes) - 1
    best: dict[tuple[int, int], tuple[int, Order]] = {(i, i + 1): (0, i) for i in range(count)}
    for length in range(2, count + 1):
        for start in range(count - length + 1):
            stop = start + length
            choices = []
            for middle in range(stop - 1, start, -1):  # left to right wins a tie
                (left_work, left), (right_work, right) = best[start, middle], best[middle, stop]
                work = left_work + right_work + sizes[start] * sizes[middle] * sizes[stop]
                choices.append((work, (left, right)))
            best[start, stop] = min(choices, key=lambda choice: choice[0])
    return best[0, count][1]


def inner_product(a: Reals, b: Reals) -> Reals:
    """`a @ b` for a task of the pool, where the shared axis is the long one."""
    # `dot` always releases the GIL, but it copies strided views.
    product: Reals = np.dot(a, b) if len(a) * b.shape[1] <= _HOLDS_GIL else a @ b
    return product


def _task_length(size: int, work: int, efficient: int) -> int:
    """How much of an axis one task takes; there are always at least two tasks."""
    return min(max(size * _TASK_WORK // work, size // _TASKS + 1, efficient), -(-size // 2))


def _is_transpose(a: Reals, b: Reals) -> bool:
    return a.shape == b.T.shape and a.strides == b.T.strides and a.ctypes.data == b.ctypes.data


def _split_inner(a: Reals, b: Reals, length: int) -> Reals:
    """Sum the products of blocks. For AᵀA each is symmetric too, and NumPy computes half of it."""
    blocks = cut(len(b), max(length, min(4 * len(a), len(b) // 2 + 1)))
    elements = len(a) * b.shape[1]
    return total(lambda block: inner_product(a[:, block], b[block]), blocks, elements, fused=True)


def _fill_symmetric(a: Reals, out: Reals) -> None:
    """A·Aᵀ from the tiles on and above the diagonal."""

    def fill(tile: Tile) -> None:
        rows, columns = tile
        np.matmul(a[rows], a[columns].T, out=out[tile])
        if rows != columns:  # NumPy makes a tile on the diagonal symmetric itself
            mirror(out, tile)

    each(fill, upper_strips(len(a), min(_BAND, -(-len(a) // 2)), 8 * _BAND), fused=True)


def _fill_by_strips(a: Reals, b: Reals, out: Reals, length: int) -> None:
    """With a narrow `b`, each task multiplies a stack of strips that are too small to be packed."""
    inner, columns = b.shape
    strip = min(_UNPACKED_WORK // b.size, length) // _STRIP * _STRIP
    done = len(a) - len(a) % strip
    strips, results = a[:done].reshape(-1, strip, inner), out[:done].reshape(-1, strip, columns)
    blocks = cut(len(strips), length // strip)
    each(lambda block: np.matmul(strips[block], b, out=results[block]), blocks, fused=True)
    np.matmul(a[done:], b, out=out[done:])
