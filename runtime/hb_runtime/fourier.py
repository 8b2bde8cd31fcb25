"""Fourier transforms for kernels, of eight sequences at once, in place.

A point is eight real parts followed by eight imaginary parts. `forward` leaves the frequencies in
a scrambled order, which `backward` expects, so a convolution never has to sort them.
"""

from functools import lru_cache

import numpy as np

from hb_runtime import lanes as v
from hb_runtime import memory
from hb_runtime.native import Reals, helper

POINT = 2 * v.WIDTH
_SINE = 0.75**0.5  # of a third of a turn

Complex = tuple[v.Vector[float], v.Vector[float]]
Parts = tuple[Reals, Reals]


def good_length(least: int) -> int:
    """The first length from `least` on that has no prime factor but 2 and 3."""
    return min(odd << (-(-least // odd) - 1).bit_length() for odd in (1, 3, 9, 27, 81))


@lru_cache(maxsize=32)
def roots(count: int, order: int) -> memory.Reals:
    """The real and imaginary parts of exp(−2πi·t/order), for each t below `count`."""
    return np.asarray(np.exp(-2j * np.pi / order * np.arange(count)).view(np.float64))


@helper
def load(z: Parts, t: int) -> Complex:
    return v.load(z[0], t * POINT, v.WIDTH), v.load(z[1], t * POINT, v.WIDTH)


@helper
def store(z: Parts, t: int, value: Complex) -> None:
    v.store(z[0], t * POINT, value[0], v.WIDTH)
    v.store(z[1], t * POINT, value[1], v.WIDTH)


@helper
def parts(points: Reals) -> Parts:
    return points, v.shifted(points, v.WIDTH)


@helper
def times(a: Complex, b: Complex) -> Complex:
    return v.fma(a[0], b[0], -(a[1] * b[1])), v.fma(a[0], b[1], a[1] * b[0])


@helper
def turned(a: Complex, table: Reals, t: int) -> Complex:
    return times(a, (v.splat(table[2 * t]), v.splat(table[2 * t + 1])))


@helper
def forward(z: Parts, length: int, table: Reals) -> None:
    """`table` is roots(length, length)."""
    span = length
    while span > 1:
        radix = 3 if span % 3 == 0 else 4 if span % 4 == 0 else 2
        _stage(z, length, span, radix, table, False)
        span //= radix


@helper
def backward(z: Parts, length: int, table: Reals) -> None:
    """Undoes `forward`, but for a factor of `length`. Swapping the parts conjugates the roots."""
    span, twos = 1, length & -length
    while span < length:
        radix = 3 if span >= twos else 4 if (twos // span) & 0x5555555555555555 else 2
        span *= radix
        _stage((z[1], z[0]), length, span, radix, table, True)


@helper
def _sum_and_difference(a: Complex, b: Complex) -> tuple[Complex, Complex]:
    return (a[0] + b[0], a[1] + b[1]), (a[0] - b[0], a[1] - b[1])


@helper
def _stage(z: Parts, length: int, span: int, radix: int, table: Reals, back: bool) -> None:
    """Short transforms within each run of `span` points, turned before if `back`, else after."""
    gap, step = span // radix, length // span
    for first in range(0, length, span):
        for j in range(gap):
            t, root = first + j, j * step
            a, b = load(z, t), load(z, t + gap)
            if radix == 2:  # only ever the shortest stage, whose one root is 1
                a, b = _sum_and_difference(a, b)
            else:
                c = load(z, t + 2 * gap)
                if back:
                    b, c = turned(b, table, root), turned(c, table, 2 * root)
                if radix == 3:
                    b, c = _sum_and_difference(b, c)
                    middle = v.fma(-0.5, b[0], a[0]), v.fma(-0.5, b[1], a[1])
                    a = a[0] + b[0], a[1] + b[1]
                    b, c = _sum_and_difference(middle, (_SINE * c[1], -_SINE * c[0]))
                else:
                    d = load(z, t + 3 * gap)
                    a, c = _sum_and_difference(a, c)
                    b, d = _sum_and_difference(b, turned(d, table, 3 * root) if back else d)
                    a, even = _sum_and_difference(a, b)
                    b, d = _sum_and_difference(c, (d[1], -d[0]))
                    c = even
                    store(z, t + 3 * gap, d if back else turned(d, table, 3 * root))
                if not back:
                    b, c = turned(b, table, root), turned(c, table, 2 * root)
                store(z, t + 2 * gap, c)
            store(z, t, a)
            store(z, t + gap, b)
