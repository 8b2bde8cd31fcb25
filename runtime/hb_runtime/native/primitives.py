"""What each function of `hb_runtime.lanes`, and each operator on vectors, emits."""

import operator
from collections.abc import Callable
from typing import Any

from hb_runtime import lanes
from hb_runtime.lanes import WIDTH
from hb_runtime.native import access, elementary, gil, polling, products
from hb_runtime.native.multiply_add import fma
from hb_runtime.native.values import (
    BOOL,
    INT,
    REAL,
    Address,
    Value,
    alike,
    any_lane,
    call,
    copysign,
    fabs,
    floor,
    mask_bits,
    maximum,
    minimum,
    real_intrinsic,
    select,
    suffix,
    unless,
)

Emitter = Callable[..., Value | Address | None]


def keep(value: Value, live: Value, neutral: Value) -> Value:
    value, neutral = (each.vector() for each in alike(value, neutral))
    return unless(live < lanes.WIDTH, value, lambda: select(access.first(live), value, neutral))


def lane(vector: Value, l: Value) -> Value:
    return l.derived(l.builder.extract_element(vector.vector().llvm, l.scalar(INT).llvm))


def with_lane(vector: Value, l: Value, x: Value) -> Value:
    element = x.scalar(vector.element).llvm
    return l.derived(l.builder.insert_element(vector.vector().llvm, element, l.scalar(INT).llvm))


def first_lane(mask: Value) -> Value:
    bits = mask_bits(mask) | 1 << WIDTH
    return bits.derived(bits.builder.cttz(bits.llvm, BOOL(1)))


def _across_lanes(combine: Callable[[Value, Value], Value]) -> Emitter:
    def emit(vector: Value) -> Value:
        vector = vector.vector()
        half = WIDTH
        while half := half // 2:
            lower, upper = list(range(half)), list(range(half, 2 * half))
            vector = combine(vector.shuffled(lower), vector.shuffled(upper))
        return lane(vector, vector.derived(INT(0)))

    return emit


def absolute(x: Value) -> Value:
    return fabs(x) if x.element == REAL else select(x < 0, -x, x)


def sign(x: Value) -> Value:
    return select(x > 0, 1, select(x < 0, -1, select(x.equals(0), 0, x)))


def shift_right(a: Value, bits: Value) -> Value:
    a, bits = alike(a.widened(INT), bits & 63)
    return a.derived(a.builder.lshr(a.llvm, bits.llvm))


def to_int(x: Value) -> Value:
    if x.element != REAL:
        return x.widened(INT)
    kind = x.shaped(INT)
    name = f"llvm.fptosi.sat.{suffix(kind)}.{suffix(x.llvm.type)}"
    return x.derived(call(x.builder, name, kind, x.llvm))


def _divmod(a: Value, b: Value) -> tuple[Value, Value]:
    a, b = alike(a, b, least=INT)
    return _real_divmod(a, b) if a.element == REAL else _int_divmod(a, b)


def _int_divmod(a: Value, b: Value) -> tuple[Value, Value]:
    # The instruction traps on 0, and on -1 with the least int. For both, the quotient is a·b.
    awkward = b.equals(0) | b.equals(-1)
    divisor = select(awkward, 1, b)
    quotient = a.derived(a.builder.sdiv(a.llvm, divisor.llvm))
    rest = a - quotient * divisor
    over = rest.differs(0) & ((rest ^ b) < 0)
    return select(awkward, a * b, quotient - over), select(over, rest + b, rest)


def _real_divmod(a: Value, b: Value) -> tuple[Value, Value]:
    """The remainder is exact, and the quotient is the whole number that goes with it."""
    rest = a.derived(a.builder.frem(a.llvm, b.llvm))
    over = rest.differs(0.0) & ((b < 0.0) ^ (rest < 0.0))
    near = (a - rest) / b - over
    quotient = floor(near) + (near - floor(near) > 0.5)
    quotient = select(near.equals(0.0), copysign(0.0, a / b), quotient)
    rest = select(rest.equals(0.0), copysign(0.0, b), select(over, rest + b, rest))
    return select(b.equals(0.0), a / b, quotient), rest


FUNCTIONS: dict[Callable[..., Any], Emitter] = {
    lanes.splat: Value.vector,
    lanes.iota: access.iota,
    lanes.first: access.first,
    lanes.keep: keep,
    lanes.lane: lane,
    lanes.with_lane: with_lane,
    lanes.load: access.load,
    lanes.stream: access.stream,
    lanes.prefetch: access.prefetch,
    lanes.gather: access.gather,
    lanes.gather_pairs: access.gather_pairs,
    lanes.store: access.store,
    lanes.shifted: access.shifted,
    lanes.gemm: products.gemm,
    lanes.any_lane: any_lane,
    lanes.all_lanes: lambda mask: ~any_lane(~mask),
    lanes.first_lane: first_lane,
    lanes.lane_sum: _across_lanes(operator.add),
    lanes.lane_prod: _across_lanes(operator.mul),
    lanes.lane_min: _across_lanes(minimum),
    lanes.lane_max: _across_lanes(maximum),
    lanes.select: select,
    lanes.fma: fma,
    lanes.minimum: minimum,
    lanes.maximum: maximum,
    lanes.absolute: absolute,
    lanes.sign: sign,
    lanes.div: lambda a, b: _divmod(a, b)[0],
    lanes.mod: lambda a, b: _divmod(a, b)[1],
    lanes.shift_right: shift_right,
    lanes.sqrt: real_intrinsic("sqrt"),
    lanes.exp: elementary.exp,
    lanes.log: elementary.log,
    lanes.log2: elementary.log2,
    lanes.power: elementary.power,
    lanes.sin: real_intrinsic("sin"),
    lanes.cos: real_intrinsic("cos"),
    lanes.tanh: elementary.tanh,
    lanes.floor: floor,
    lanes.ceil: real_intrinsic("ceil"),
    lanes.rint: real_intrinsic("rint"),
    lanes.to_real: lambda x: x.widened(REAL),
    lanes.to_int: to_int,
    polling.poll: gil.emit_poll,
}

OPERATORS: dict[Callable[..., Any], Emitter] = {
    **{
        getattr(operator, spelling): getattr(operator, f"__{name}__")
        for name in ("add", "sub", "mul", "truediv", "and", "or", "xor")
        for spelling in (f"__{name}__", f"__i{name}__")
    },
    **{same: same for same in (operator.lt, operator.le, operator.gt, operator.ge)},
    operator.eq: Value.equals,
    operator.ne: Value.differs,
    operator.neg: Value.__neg__,
    operator.invert: Value.__invert__,
    operator.getitem: access.read,
    operator.setitem: access.write,
}
