# mypy: disable-error-code="empty-body"
"""The vocabulary of kernels: vectors of eight lanes, and functions on them and on scalars.

These are declarations. They have meaning only inside a `@kernel` or a `@helper`, where
`hb_runtime.native` turns each into a few machine instructions.

Where operands differ, a scalar is repeated in every lane, and bool widens to int and int to real.
`live` counts the lanes in use, from the first; it may be negative or exceed WIDTH.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, Final, Generic, NoReturn, TypeVar, cast, overload

from hb_runtime.native.pointers import Pointer, Reals

WIDTH: Final = 8

T = TypeVar("T")
P = TypeVar("P", bound=Pointer[Any])
F = TypeVar("F", bound=Callable[..., Any])


class Vector(Generic[T]):
    """WIDTH reals, ints or bools. Ints wrap, and comparisons give a mask, a Vector[bool]."""

    def __add__(self, other: Vector[T] | T) -> Vector[T]: ...
    def __radd__(self, other: T) -> Vector[T]: ...
    def __sub__(self, other: Vector[T] | T) -> Vector[T]: ...
    def __rsub__(self, other: T) -> Vector[T]: ...
    def __mul__(self, other: Vector[T] | T) -> Vector[T]: ...
    def __rmul__(self, other: T) -> Vector[T]: ...
    def __truediv__(self, other: Vector[T] | T) -> Vector[float]: ...
    def __rtruediv__(self, other: T) -> Vector[float]: ...
    def __and__(self, other: Vector[T] | T) -> Vector[T]: ...
    def __rand__(self, other: T) -> Vector[T]: ...
    def __or__(self, other: Vector[T] | T) -> Vector[T]: ...
    def __ror__(self, other: T) -> Vector[T]: ...
    def __xor__(self, other: Vector[T] | T) -> Vector[T]: ...
    def __rxor__(self, other: T) -> Vector[T]: ...
    def __neg__(self) -> Vector[T]: ...
    def __invert__(self) -> Vector[T]: ...
    def __lt__(self, other: Vector[T] | T) -> Mask: ...
    def __le__(self, other: Vector[T] | T) -> Mask: ...
    def __gt__(self, other: Vector[T] | T) -> Mask: ...
    def __ge__(self, other: Vector[T] | T) -> Mask: ...
    def __eq__(self, other: Vector[T] | T) -> Mask: ...  # type: ignore[override]
    def __ne__(self, other: Vector[T] | T) -> Mask: ...  # type: ignore[override]


Mask = Vector[bool]
Real = TypeVar("Real", float, Vector[float])
Number = TypeVar("Number", int, float, Vector[int], Vector[float])


def _native(declaration: F) -> F:
    @functools.wraps(declaration)
    def outside_kernel(*args: object) -> NoReturn:
        raise TypeError(f"lanes.{declaration.__name__} can only be called inside a kernel")

    return cast(F, outside_kernel)


# Making vectors, and taking them apart


@_native
def splat(x: T) -> Vector[T]:
    """x in every lane."""


@_native
def iota(j: int) -> Vector[int]:
    """j, j + 1, …, j + 7."""


@_native
def first(live: int) -> Mask:
    """The mask of the live lanes."""


@_native
def keep(value: Vector[T] | T, live: int, neutral: Vector[T] | T) -> Vector[T]:
    """`value` in the live lanes and `neutral` in the others."""


@_native
def lane(vector: Vector[T], l: int) -> T:
    """Lane l, for 0 ≤ l < WIDTH."""


@_native
def with_lane(vector: Vector[T], l: int, x: T) -> Vector[T]:
    """The vector with x in lane l."""


# Memory


@_native
def load(p: Pointer[T], at: int, live: int) -> Vector[T]:
    """p[at], p[at + 1], … in the live lanes. The others are 0 and touch no memory."""


@_native
def stream(p: Pointer[T], at: int, live: int) -> Vector[T]:
    """As `load`, for a row that is read once from memory: it also asks for what lies ahead."""


@_native
def prefetch(p: Pointer[T], at: int) -> None:
    """Ask for p[at] to be brought into the cache. It need not exist."""


@_native
def gather(p: Pointer[T], offsets: Vector[int], mask: Mask | bool) -> Vector[T]:
    """p[offset] in each lane of the mask. The others are 0 and touch no memory."""


@_native
def gather_pairs(p: Reals, offsets: Vector[int], mask: Mask, half: int) -> Vector[float]:
    """As `gather` at offset + half, for a half of 0 or 1. Asking for both costs no more loads."""


@_native
def store(p: Pointer[T], at: int, value: Vector[T] | T, live: int) -> None:
    """Write the live lanes to p[at], p[at + 1], …"""


@_native
def shifted(p: P, at: int) -> P:
    """The pointer to p[at]."""


@_native
def gemm(
    ta: bool,
    tb: bool,
    m: int,
    n: int,
    k: int,
    a: Reals,
    lda: int,
    b: Reals,
    ldb: int,
    c: Reals,
    ldc: int,
    add: bool,
) -> None:
    """C = op(A)·op(B), or C += op(A)·op(B) if `add`; op transposes if `ta` or `tb`.

    C is m×n and the inner size is k. Matrices are row-major, with rows lda, ldb and ldc apart.
    Sizes may be 0, and must be below 2³¹.
    """


# Across the lanes. The order is fixed: lane l meets lane l + 4, then l + 2, then l + 1.


@_native
def any_lane(mask: Mask) -> bool:
    """Whether some lane is true."""


@_native
def all_lanes(mask: Mask) -> bool:
    """Whether every lane is true."""


@_native
def first_lane(mask: Mask) -> int:
    """The number of the first true lane, or WIDTH if there is none."""


@_native
def lane_sum(vector: Vector[T]) -> T:
    """The sum of the lanes."""


@_native
def lane_prod(vector: Vector[T]) -> T:
    """The product of the lanes."""


@_native
def lane_min(vector: Vector[T]) -> T:
    """The least lane, or NaN if there is one."""


@_native
def lane_max(vector: Vector[T]) -> T:
    """The greatest lane, or NaN if there is one."""


# Lane by lane, and on scalars, which get the same bits as a lane


@_native
def select(condition: Mask | bool, a: Any, b: Any) -> Any:
    """a where the condition holds, else b."""


@_native
def fma(a: Real | float, b: Real | float, c: Real) -> Real:
    """a·b + c, rounded once if the processor has FMA."""


@_native
def minimum(a: Number, b: Number | float) -> Number:
    """The lesser, or NaN if either is."""


@_native
def maximum(a: Number, b: Number | float) -> Number:
    """The greater, or NaN if either is."""


@_native
def absolute(x: Number) -> Number:
    """x without its sign."""


@_native
def sign(x: Number) -> Number:
    """-1, 0 or 1 in the type of x. NaN stays NaN."""


@_native
def div(a: Number, b: Number | float) -> Number:
    """np.floor_divide. For ints, division by 0 gives 0 and overflow wraps."""


@_native
def mod(a: Number, b: Number | float) -> Number:
    """np.mod, which takes the sign of b. For ints, b = 0 gives 0."""


@_native
def shift_right(a: Number, bits: Vector[int] | int) -> Number:
    """The 64 bits of an int moved right by `bits` modulo 64, with zeros coming in."""


@_native
def sqrt(x: Real) -> Real:
    """The square root, correctly rounded."""


@_native
def exp(x: Real) -> Real:
    """eˣ, at the same speed where the result is subnormal or 0."""


@_native
def log(x: Real) -> Real:
    """The natural logarithm."""


@_native
def log2(x: Real) -> Real:
    """The logarithm to base 2, exact for powers of 2."""


@_native
def power(a: Real, b: Real | float) -> Real:
    """aᵇ, with the special cases of C's pow."""


@_native
def sin(x: Real) -> Real:
    """The sine, from the C library."""


@_native
def cos(x: Real) -> Real:
    """The cosine, from the C library."""


@_native
def tanh(x: Real) -> Real:
    """The hyperbolic tangent."""


@_native
def floor(x: Real) -> Real:
    """x rounded down, as a real."""


@_native
def ceil(x: Real) -> Real:
    """x rounded up, as a real."""


@_native
def rint(x: Real) -> Real:
    """x rounded to the nearest whole number, ties to even, as a real."""


@overload
def to_real(x: int) -> float: ...
@overload
def to_real(x: Vector[int] | Mask) -> Vector[float]: ...
@_native
def to_real(x: Any) -> Any:
    """An int or a bool as a real."""


@overload
def to_int(x: float) -> int: ...
@overload
def to_int(x: Vector[float] | Mask) -> Vector[int]: ...
@_native
def to_int(x: Any) -> Any:
    """A real rounded towards 0, or a bool as 0 or 1. It saturates, and NaN gives 0."""
