"""Interval analysis: constant bounds on a scalar, or on every element of an array."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from hb.ir.nodes import (
    At,
    Cond,
    Const,
    Index,
    Item,
    Loop,
    Marker,
    Node,
    Op,
    Reduce,
    Table,
    With,
    extent,
    is_size,
)
from hb.ir.ops import neutral
from hb.ir.primitives import Prim

INT_MIN, INT_MAX = -(2**63), 2**63 - 1
MAX_COUNT = 2**48  # of an array's elements or a loop's iterations: more exceeds memory or time


class Interval(NamedTuple):
    low: float
    high: float

    @property
    def fits_int64(self) -> bool:
        return self.low >= INT_MIN and self.high <= INT_MAX

    @property
    def magnitude(self) -> float:
        return max(-self.low, self.high)


UNBOUNDED = Interval(-math.inf, math.inf)  # a real in this interval may also be NaN
ANY_INT = Interval(INT_MIN, INT_MAX)
_COUNT = Interval(0, MAX_COUNT)

# For each state variable of a loop, its initial and next value in each loop that binds it.
LoopUpdates = Mapping[Node, Sequence[tuple[Node, Node]]]


def _join(intervals: Iterable[Interval]) -> Interval:
    lows, highs = zip(*intervals, strict=True)
    return Interval(min(lows), max(highs))


def _add(a: Interval, b: Interval) -> Interval:
    return Interval(a.low + b.low, a.high + b.high)


def _negate(a: Interval) -> Interval:
    return Interval(-a.high, -a.low)


def _multiply(a: Interval, b: Interval) -> Interval:
    if UNBOUNDED in (a, b):
        return UNBOUNDED
    products = [x * y for x in a for y in b]
    return Interval(min(products), max(products))


class Intervals:
    """Assumes that the overflow check of each `Marker` passes. Other int operations may wrap."""

    def __init__(self, updates: LoopUpdates | None = None) -> None:
        self._updates = updates or {}
        self._cache: dict[Node, Interval] = {}
        # A next value depends on its own state, so it is bounded with every state unknown.
        self._stateless = Intervals() if updates else self

    def get_interval(self, node: Node) -> Interval:
        if node not in self._cache:
            interval = self.get_exact_interval(node)
            if node.dtype == "bool":
                interval = Interval(0, 1)
            elif node.dtype == "real":
                interval = interval if interval.magnitude < 1e100 else UNBOUNDED
            elif isinstance(node, Marker) and node.is_checked:
                interval = Interval(*(min(max(end, INT_MIN), INT_MAX) for end in interval))
            elif not interval.fits_int64:
                interval = ANY_INT
            self._cache[node] = interval
        return self._cache[node]

    def get_exact_interval(self, node: Node) -> Interval:
        """Bounds on the mathematical result of the outermost operation, before it wraps."""
        get = self.get_interval
        match node:
            case _ if node.dtype == "bool":
                return Interval(0, 1)
            case Const(value):
                return Interval(value, value) if math.isfinite(value) else UNBOUNDED
            case Marker() if node.is_checked:
                return self.get_exact_interval(node.operation)
            case Index():
                return Interval(0, max(min(get(extent(node)).high, MAX_COUNT) - 1, 0))
            case Op():
                return self._bound_operation(node)
            case At(operand) | Table(_, operand) | Item(Prim("sort", (operand,))):
                return get(operand)
            case With():
                return _join([get(node.array), get(node.value)])
            case Reduce("sum", index, body):
                return _multiply(Interval(0, get(index).high + 1), get(body))
            case Reduce("prod", _, body) if get(body).magnitude <= 1:
                return Interval(-1 if get(body).low < 0 else 0, 1)
            case Reduce("min" | "max" as fold, _, body):
                identity = neutral(fold, node.dtype)
                return _join([get(body), Interval(identity, identity)])
            case Reduce("argmin" | "argmax") | Item(Prim("argsort" | "smallest")):
                return _COUNT
            case Item(Cond() as choice, position):
                return _join([get(choice.then[position]), get(choice.otherwise[position])])
            case Item(Loop() as loop, position):
                return get(loop.bound[position])
            case _ if node in self._updates:
                return _join(self._bound_state(node, *pair) for pair in self._updates[node])
        return _COUNT if is_size(node) else UNBOUNDED

    def _bound_operation(self, node: Op) -> Interval:
        operands = [*map(self.get_interval, node.args)]
        a, b = operands[0], operands[-1]
        if UNBOUNDED in operands:
            return UNBOUNDED
        match node.op:
            case "add":
                return _add(a, b)
            case "sub":
                return _add(a, _negate(b))
            case "neg":
                return _negate(a)
            case "mul":
                return _multiply(a, b)
            case "divide" if b.low > 0 or b.high < 0:
                return _multiply(a, Interval(1 / b.high, 1 / b.low))
            case "abs":
                return Interval(0, a.magnitude)
            case "sign":
                return Interval(-1, 1)
            case "min" | "max":
                choose = min if node.op == "min" else max
                return Interval(choose(a.low, b.low), choose(a.high, b.high))
            case "select":
                return _join(operands[1:])
            case "div" if node.dtype == "int":
                return self._bound_quotient(a, b)
            case "mod" if node.dtype == "int":
                return Interval(min(b.low + 1, 0), max(b.high - 1, 0))
            case "shift" if b.low > 0:
                return Interval(0, 2 ** (64 - b.low) - 1)
            case "to_real":
                return Interval(float(a.low), float(a.high))
            case "sqrt" | "log" | "log2" if a.low > 0 or (a.low == 0 and node.op == "sqrt"):
                return Interval(*map(getattr(math, node.op), a))
            case "floor" | "ceil" | "rint":
                return Interval(math.floor(a.low), math.ceil(a.high))
            case "to_int" if a.magnitude < 2**62:  # the margin covers rounding in the bounds
                return Interval(math.floor(a.low), math.ceil(a.high))
        return UNBOUNDED

    @staticmethod
    def _bound_quotient(a: Interval, b: Interval) -> Interval:
        if b.low < 0:
            return Interval(-a.magnitude, a.magnitude)
        divisor = max(b.low, 1)
        return Interval(min(a.low, 0) // divisor, max(a.high, 0) // divisor)

    def _bound_state(self, state: Node, start: Node, step: Node) -> Interval:
        if state.dtype != "int":
            return UNBOUNDED
        initial = self.get_interval(start)
        if increment := self._stateless._bound_increment(state, step, depth=8):
            reachable = _add(initial, _multiply(_COUNT, increment))
            if reachable.fits_int64:
                return reachable
        return _join([initial, self._stateless.get_interval(step)])

    def _bound_increment(self, state: Node, step: Node, depth: int) -> Interval | None:
        """Bounds on `step − state`, if `step` is `state` plus something."""
        match step:
            case _ if step is state:
                return Interval(0, 0)
            case _ if not depth or not step.uses(state):
                return None
            case Marker():
                return self._bound_increment(state, step.operation, depth)
            case Op("add" | "sub" as name, (left, right)):
                if name == "add" and not left.uses(state):
                    left, right = right, left
                if increment := self._bound_increment(state, left, depth - 1):
                    term = self.get_interval(right)
                    return _add(increment, term if name == "add" else _negate(term))
            case Op("select", (_, *branches)):
                increments = [self._bound_increment(state, x, depth - 1) for x in branches]
                if all(increments):
                    return _join(filter(None, increments))
        return None
