"""Matrix products inside a kernel."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core.cgutils import alloca_once_value, for_range_slice

from hb_runtime.lanes import WIDTH
from hb_runtime.native import access, machine
from hb_runtime.native.multiply_add import fma
from hb_runtime.native.values import (
    BOOL,
    BYTE,
    INT,
    INT32,
    REAL,
    Address,
    Mismatch,
    Value,
    call,
    maximum,
    select,
)

_NARROW = 32  # columns
_FEWEST_TERMS = 8  # with fewer, storing part of a vector takes longer than summing it
_TILE_ROWS = 6  # their sums take twelve of the sixteen registers


class _Matrix(NamedTuple):
    start: Address
    stride: Value


def gemm(
    ta: Value,
    tb: Value,
    m: Value,
    n: Value,
    k: Value,
    a: Address,
    lda: Value,
    b: Address,
    ldb: Value,
    c: Address,
    ldc: Value,
    add: Value,
) -> None:
    """BLAS copies both factors unless it has AVX-512, and a narrow product cannot repay that."""
    if any(matrix.stored != REAL for matrix in (a, b, c)):
        raise Mismatch("gemm takes pointers to reals")
    product = m, n, k, _Matrix(a, lda), _Matrix(b, ldb), _Matrix(c, ldc), add.scalar(BOOL)
    if not machine.stops_at_avx2():
        return _by_blas(ta, tb, *product)
    is_narrow = ~ta & ~tb & (n <= _NARROW) & (k >= _FEWEST_TERMS)
    with m.builder.if_else(is_narrow.llvm) as (narrow, wide):
        with narrow:
            _in_place(*product)
        with wide:
            _by_blas(ta, tb, *product)


def _in_place(m: Value, n: Value, k: Value, a: _Matrix, b: _Matrix, c: _Matrix, add: Value) -> None:
    """Each tile of the result stays in registers until its sums are complete."""
    builder = m.builder
    with _range(m, _TILE_ROWS) as i, _range(n, WIDTH) as j:
        rows = [i + below for below in range(_TILE_ROWS)]
        starts = [select(row < m, row, i) * a.stride for row in rows]
        sums = [alloca_once_value(builder, m.constant(0.0, REAL).vector().llvm) for _ in rows]
        with _range(k, 1) as inner:
            right = access.load(b.start, inner * b.stride + j, n - j)
            for start, total in zip(starts, sums, strict=True):
                left = access.read(a.start, start + inner)
                builder.store(fma(left, right, m.derived(builder.load(total))).llvm, total)
        for row, total in zip(rows, sums, strict=True):
            with builder.if_then((row < m).llvm):
                at, found = row * c.stride + j, m.derived(builder.load(total))
                found = select(add, access.load(c.start, at, n - j) + found, found)
                access.store(c.start, at, found, n - j)


@contextmanager
def _range(stop: Value, step: int) -> Iterator[Value]:
    with for_range_slice(stop.builder, INT(0), stop.scalar(INT).llvm, INT(step)) as (index, _):
        yield stop.derived(index)


def _by_blas(
    ta: Value,
    tb: Value,
    m: Value,
    n: Value,
    k: Value,
    a: _Matrix,
    b: _Matrix,
    c: _Matrix,
    add: Value,
) -> None:
    """BLAS is column-major, so it is asked for Cᵀ = op(B)ᵀ·op(A)ᵀ."""
    builder = m.builder

    def by_reference(value: Value) -> Any:
        return alloca_once_value(builder, value.llvm)

    def letter(transposed: Value) -> Any:
        return by_reference(select(transposed, ord("T"), ord("N")).cast("trunc", BYTE))

    def size(count: Value) -> Any:
        return by_reference(count.scalar(INT).cast("trunc", INT32))

    def matrix(x: _Matrix, row: Value) -> tuple[Any, Any]:
        # BLAS rejects a stride below 1 or below the row's length, even when it has no use for it.
        return x.start.llvm, size(maximum(x.stride, select(row > 0, row, 1)))

    call(
        builder,
        machine.DGEMM,
        ir.VoidType(),
        *(letter(tb), letter(ta), size(n), size(m), size(k)),
        by_reference(m.constant(1.0, REAL)),
        *matrix(b, select(tb, k, n)),
        *matrix(a, select(ta, m, k)),
        by_reference(add.widened(REAL)),
        *matrix(c, n),
    )
