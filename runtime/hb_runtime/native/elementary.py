"""exp, log, power and tanh as inlined code, the same for a scalar as for a lane."""

import math
from collections.abc import Sequence
from fractions import Fraction

from hb_runtime.native.multiply_add import compute_residual, fma
from hb_runtime.native.values import (
    INT,
    INT32,
    REAL,
    Operand,
    Value,
    alike,
    any_lane,
    copysign,
    fabs,
    floor,
    select,
    unless,
)

_MANTISSA_BITS = 52
_BIAS = 1023
_BITS_OF_ONE = _BIAS << _MANTISSA_BITS
_BITS_OF_ROOT_HALF = 0x3FE6A09E667F3BCD
# Adding this rounds a real to a whole number, and leaves that number in the low bits.
_ROUNDER = 1.5 * 2.0**_MANTISSA_BITS

# ln 2 in two parts. The first has 32 bits, so its product with an exponent is exact.
_LN2 = Fraction("0.693147180559945309417232121458176568")
_LN2_HIGH = round(_LN2 * 2**32) / 2**32
_LN2_LOW = float(_LN2 - Fraction(_LN2_HIGH))
_LOG2_E = float(1 / _LN2)

# Safe bounds on x: exp is 0 below the first, infinite above the second, and normal for a size
# below the third.
_EXP_VANISHES, _EXP_OVERFLOWS, _EXP_IS_NORMAL = -746.0, 710.0, 708.0


def _economised(series: list[Fraction], low: float, high: float, terms: int) -> list[float]:
    """A power series cut to `terms` terms, with nearly the least possible error on [low, high].

    Each highest term is cancelled by a multiple of the interval's Chebyshev polynomial.
    """
    slope = 2 / (Fraction(high) - Fraction(low))
    offset = -1 - slope * Fraction(low)
    chebyshev = [[Fraction(1)], [offset, slope]]
    zero = Fraction(0)
    while len(chebyshev) < len(series):
        before, last = chebyshev[-2:]
        parts = zip([*last, zero], [zero, *last], [*before, zero, zero], strict=True)
        chebyshev.append([2 * (offset * a + slope * b) - c for a, b, c in parts])
    while len(series) > terms:
        cancelling = chebyshev[len(series) - 1]
        scale = series[-1] / cancelling[-1]
        series = [a - scale * b for a, b in zip(series, cancelling, strict=True)][:-1]
    return [float(term) for term in series]


# (eʳ - 1 - r) / r² for |r| ≤ ½ ln 2
_EXP_TAIL = _economised([Fraction(1, math.factorial(i + 2)) for i in range(15)], -0.347, 0.347, 10)
# (2 atanh(s) - 2s) / s³ in powers of s², for |s| ≤ (√2 - 1) / (√2 + 1)
_LOG_TAIL = _economised([Fraction(2, 2 * i + 3) for i in range(13)], 0.0, 0.0295, 8)


def exp(x: Value) -> Value:
    x = x.widened(REAL)
    k, shift = _doublings(x)
    return _doubled(_expm1_of_rest(x, k) + 1.0, shift, x)


def tanh(x: Value) -> Value:
    """t / (t + 2), where t = e²ˣ - 1 is formed without cancellation."""
    size = fabs(x)
    twice = 2.0 * select(size > 20.0, 20.0, size)
    k, shift = _doublings(twice)
    scale = _real(shift + _BITS_OF_ONE)
    t = fma(_expm1_of_rest(twice, k), scale, scale - 1.0)
    return copysign(t / (t + 2.0), x)


def log(x: Value) -> Value:
    x = x.widened(REAL)
    exponent, log_mantissa = _log_parts(x)
    return _with_log_limits(x, fma(exponent, _LN2_HIGH, fma(exponent, _LN2_LOW, log_mantissa)))


def log2(x: Value) -> Value:
    x = x.widened(REAL)
    exponent, log_mantissa = _log_parts(x)
    return _with_log_limits(x, fma(log_mantissa, _LOG2_E, exponent))


def power(a: Value, b: Value) -> Value:
    """exp(b · log |a|) in pairs of reals, since exp magnifies an error in its argument 700-fold."""
    a, b = alike(a, b, least=REAL)
    size = fabs(a)
    high, low = _log_pair(size)
    x = b * _with_log_limits(size, high)
    x_low = fma(b, low, compute_residual(b, high, -x))
    result = select(b.equals(0.0) | size.equals(1.0) & b.equals(b), 1.0, _exp_pair(x, x_low))

    whole = floor(b).equals(b)
    odd = whole & floor(0.5 * b).differs(0.5 * b)
    result = select(odd, copysign(result, a), result)
    result = select((a < 0.0) & (a > -math.inf) & ~whole, math.nan, result)
    return select(a.equals(1.0), 1.0, result)


def _bits(x: Value) -> Value:
    return x.cast("bitcast", INT)


def _real(bits: Value) -> Value:
    return bits.cast("bitcast", REAL)


def _polynomial(x: Value, coefficients: Sequence[Operand]) -> Value:
    """Estrin's scheme, whose chain of dependent steps is far shorter than Horner's."""
    terms = list(coefficients)
    while len(terms) > 2:
        pairs = [fma(x, terms[i + 1], terms[i]) for i in range(0, len(terms) - 1, 2)]
        terms = [*pairs, *terms[2 * len(pairs) :]]
        x = x * x
    return fma(x, terms[1], terms[0])


def _doublings(x: Value) -> tuple[Value, Value]:
    """The whole k nearest to x / ln 2, and what to add to a real's bits to multiply it by 2ᵏ."""
    rounded = fma(x, _LOG2_E, _ROUNDER)
    return rounded - _ROUNDER, _bits(rounded) << _MANTISSA_BITS


def _expm1_of_rest(x: Value, k: Value) -> Value:
    """exp(x - k ln 2) - 1."""
    r = fma(k, -_LN2_LOW, fma(k, -_LN2_HIGH, x))
    return fma(r * r, _polynomial(r, _EXP_TAIL), r)


def _doubled(mantissa: Value, shift: Value, x: Value) -> Value:
    """exp(x) from its parts, with no arithmetic on subnormals, which can be very slow."""
    bits = _bits(mantissa) + shift
    vanishes = x < _EXP_VANISHES

    def near_the_limits() -> Value:
        # For y < 1, the mantissa of y + 1 is that of the subnormal y / 2¹⁰²², correctly rounded.
        y = _real(bits + (1022 << _MANTISSA_BITS))
        small = _real(_bits(y + select(y < 1.0, 1.0, y)) - _BITS_OF_ONE)
        large = 2.0 * _real(bits - (1 << _MANTISSA_BITS))
        return select(x < 0.0, small, select(x < _EXP_OVERFLOWS, large, x + math.inf))

    awkward = ~(fabs(x) < _EXP_IS_NORMAL) & ~vanishes
    return select(vanishes, 0.0, unless(any_lane(awkward), _real(bits), near_the_limits))


def _exp_pair(x: Value, x_low: Value) -> Value:
    """exp(x + x_low), so close before its last rounding that 10² is exactly 100."""
    k, shift = _doublings(x)
    high, low = fma(k, -_LN2_HIGH, x), fma(k, -_LN2_LOW, x_low)
    r = high + low
    head, rest = _sum_and_error(1.0, high)
    return _doubled(head + fma(r * r, _polynomial(r, _EXP_TAIL), rest + low), shift, x)


def _sum_and_error(larger: Value | float, smaller: Value) -> tuple[Value, Value]:
    total = larger + smaller
    return total, smaller - (total - larger)


def _decomposed(x: Value) -> tuple[Value, Value, Value]:
    """e, f and s with x = 2ᵉ (1 + f) and log(1 + f) = 2 atanh(s), for positive finite x."""
    subnormal = x < 2.0**-1022
    bits = _bits(select(subnormal, x * 2.0**_MANTISSA_BITS, x))
    exponent = (bits - _BITS_OF_ROOT_HALF) >> _MANTISSA_BITS
    f = _real(bits - (exponent << _MANTISSA_BITS)) - 1.0
    # Most processors convert vectors of 32-bit ints, but not of 64-bit ones.
    e = exponent.cast("trunc", INT32).cast("sitofp", REAL)
    return select(subnormal, e - _MANTISSA_BITS, e), f, f / (f + 2.0)


def _log_parts(x: Value) -> tuple[Value, Value]:
    """The exponent of x, and the logarithm of its mantissa."""
    e, f, s = _decomposed(x)
    square = s * s
    # 2s = f - sf, which puts the rounding of s in a small term.
    return e, fma(s, fma(square, _polynomial(square, _LOG_TAIL), -f), f)


def _log_pair(x: Value) -> tuple[Value, Value]:
    """log x as the sum of two reals, to about 60 bits."""
    e, f, s = _decomposed(x)
    square = s * s
    # What s lost to rounding, times the slope of 2 atanh: the remainder of f / (f + 2) over 1 + s
    lost = compute_residual(-s, f, f - 2.0 * s) * fma(s, s - 1.0, 1.0)
    head, rest = _sum_and_error(e * _LN2_HIGH, 2.0 * s)
    tail = fma(s * square, _polynomial(square, _LOG_TAIL), fma(e, _LN2_LOW, lost))
    return _sum_and_error(head, rest + tail)


def _with_log_limits(x: Value, logarithm: Value) -> Value:
    limit = select(x.equals(0.0), -math.inf, select(x < 0.0, math.nan, x))
    return select((x > 0.0) & (x < math.inf), logarithm, limit)
