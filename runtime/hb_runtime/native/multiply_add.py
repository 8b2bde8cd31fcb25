"""Multiply-add, with or without an FMA instruction. libm's emulation is 60 times slower."""

from hb_runtime.native import machine
from hb_runtime.native.values import INT, REAL, Operand, Value, alike, real_intrinsic

_fused_multiply_add = real_intrinsic("fma")
_LOW_BITS = 27


def fma(a: Operand, b: Operand, c: Operand) -> Value:
    """a·b + c, rounded once if the processor has FMA, and otherwise twice."""
    if machine.has_fma():
        return _fused_multiply_add(a, b, c)
    a, b, c = alike(a, b, c, least=REAL)
    return a * b + c


def compute_residual(a: Value, b: Value, c: Value) -> Value:
    """a·b + c where the two nearly cancel, so that the product's rounding error matters."""
    if machine.has_fma():
        return _fused_multiply_add(a, b, c)
    # Dekker's product: the halves multiply exactly.
    (a_high, a_low), (b_high, b_low) = _split_mantissa(a), _split_mantissa(b)
    return a_high * b_high + c + a_high * b_low + a_low * b_high + a_low * b_low


def _split_mantissa(x: Value) -> tuple[Value, Value]:
    """The leading 26 bits of `x`, and the rest. Unlike a multiplication, a mask cannot overflow."""
    high = (x.cast("bitcast", INT) & -(1 << _LOW_BITS)).cast("bitcast", REAL)
    return high, x - high
