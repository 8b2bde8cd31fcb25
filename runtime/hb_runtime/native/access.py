"""Reading and writing memory through pointers, by element and by vector."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir

from hb_runtime.lanes import WIDTH
from hb_runtime.native.values import (
    BOOL,
    BYTE,
    INT,
    INT32,
    REAL,
    SINGLE,
    Address,
    Value,
    call,
    select,
    suffix,
)

_SIZES = {BYTE: 1, SINGLE: 4, INT: 8, REAL: 8}
_AHEAD = 2048  # bytes


def iota(j: Value) -> Value:
    steps = ir.Constant(ir.VectorType(INT, WIDTH), list(range(WIDTH)))
    return j.scalar(INT) + j.derived(steps)


def first(live: Value) -> Value:
    return iota(live.derived(INT(0))) < live.scalar(INT)


def shifted(p: Address, at: Value) -> Address:
    return Address(p.builder, p.builder.gep(p.llvm, [at.scalar(INT).llvm]), p.stored)


def read(p: Address, at: Value) -> Value:
    return _from_stored(at.derived(p.builder.load(shifted(p, at).llvm)))


def write(p: Address, at: Value, value: Value) -> None:
    p.builder.store(_to_stored(value.scalar(value.element), p.stored).llvm, shifted(p, at).llvm)


def load(p: Address, at: Value, live: Value) -> Value:
    kind = ir.VectorType(p.stored, WIDTH)
    start = p.builder.bitcast(shifted(p, at).llvm, kind.as_pointer())

    def masked(mask: Value) -> Any:
        name = f"llvm.masked.load.{suffix(kind)}.p0"
        return call(p.builder, name, kind, start, _alignment(p), mask.llvm, kind(None))

    return _from_stored(at.derived(_in_live_lanes(live, masked)))


def stream(p: Address, at: Value, live: Value) -> Value:
    prefetch(p, at.scalar(INT) + _AHEAD // _SIZES[p.stored])
    return load(p, at, live)


def prefetch(p: Address, at: Value) -> None:
    place = p.builder.bitcast(shifted(p, at).llvm, BYTE.as_pointer())
    for_reading, all_caches, data = INT32(0), INT32(3), INT32(1)
    call(p.builder, "llvm.prefetch.p0", ir.VoidType(), place, for_reading, all_caches, data)


def store(p: Address, at: Value, value: Value, live: Value) -> None:
    data = _to_stored(value.vector(), p.stored).llvm
    start = p.builder.bitcast(shifted(p, at).llvm, data.type.as_pointer())

    def masked(mask: Value) -> Any:
        name = f"llvm.masked.store.{suffix(data.type)}.p0"
        return call(p.builder, name, ir.VoidType(), data, start, _alignment(p), mask.llvm)

    _in_live_lanes(live, masked)


def gather(p: Address, offsets: Value, mask: Value) -> Value:
    kind = ir.VectorType(p.stored, WIDTH)
    base = offsets.derived(p.builder.ptrtoint(p.llvm, INT))
    places = (base + offsets.widened(INT).vector() * _SIZES[p.stored]).cast("inttoptr", p.llvm.type)
    name = f"llvm.masked.gather.{suffix(kind)}.v{WIDTH}p0"
    args = places.llvm, _alignment(p), mask.widened(BOOL).vector().llvm, kind(None)
    return _from_stored(offsets.derived(call(p.builder, name, kind, *args)))


def gather_pairs(p: Address, offsets: Value, mask: Value, half: Value) -> Value:
    """Plain loads of two neighbours, which are quicker than a processor's own gather."""
    builder, pair = p.builder, ir.VectorType(REAL, 2)
    if (zeros := builder.module.globals.get("zero_pair")) is None:
        zeros = ir.GlobalVariable(builder.module, pair, "zero_pair")
        zeros.initializer, zeros.global_constant, zeros.linkage = pair(None), True, "private"
    base, spare = (offsets.derived(builder.ptrtoint(each, INT)) for each in (p.llvm, zeros))
    places = select(mask, base + offsets * _SIZES[REAL], spare).llvm
    lanes = (builder.extract_element(places, INT32(lane)) for lane in range(WIDTH))
    parts = [
        builder.load(builder.inttoptr(x, pair.as_pointer()), align=_SIZES[REAL]) for x in lanes
    ]

    def picked(a: Any, b: Any, positions: range) -> Any:
        return builder.shuffle_vector(a, b, ir.VectorType(INT32, len(positions))(list(positions)))

    while len(parts) > 2:
        joined = range(2 * parts[0].type.count)
        parts = [picked(a, b, joined) for a, b in zip(parts[::2], parts[1::2], strict=True)]
    even, odd = (
        offsets.derived(picked(parts[0], parts[1], range(x, 2 * WIDTH, 2))) for x in (0, 1)
    )
    return select(half.scalar(INT) > 0, odd, even)


def _in_live_lanes(live: Value, masked: Callable[[Value], Any]) -> Any:
    """Emit a masked access. Full vectors branch to one with no mask, which is always quicker."""
    builder = live.builder
    outcomes = []
    with builder.if_else((live >= WIDTH).llvm, likely=True) as branches:
        for branch, count in zip(branches, (live.derived(INT(WIDTH)), live), strict=True):
            with branch:
                outcomes.append((masked(first(count)), builder.block))
    kind = outcomes[0][0].type
    if kind == ir.VoidType():
        return None
    merged = builder.phi(kind)
    for outcome in outcomes:
        merged.add_incoming(*outcome)
    return merged


def _alignment(p: Address) -> Any:
    return INT32(_SIZES[p.stored])


def _from_stored(value: Value) -> Value:
    if value.element == BYTE:
        return value.cast("zext", INT).differs(0)
    return value.cast("fpext", REAL) if value.element == SINGLE else value


def _to_stored(value: Value, stored: Any) -> Value:
    if stored == BYTE:
        return value.widened(BOOL).cast("zext", BYTE)
    return (
        value.widened(REAL).cast("fptrunc", SINGLE) if stored == SINGLE else value.widened(stored)
    )
