"""The run-time tests that an int operation does not overflow."""

from __future__ import annotations

import math
from functools import cache

from hb.ir import build
from hb.ir.build import op
from hb.ir.intervals import INT_MAX, INT_MIN
from hb.ir.nodes import (
    At,
    Const,
    Index,
    Marker,
    Node,
    NoOverflow,
    Op,
    Reduce,
    Table,
    arena,
    extent,
)
from hb.overflow.promotion import Promotion, build_agreement_test
from hb.overflow.uses import Demand, IntUses, is_conversion

_MAX_CONSTANT_BOUND = 2**32  # a larger static bound is replaced by a run-time one, if there is one
_SAFE_MAGNITUDE = 2.0**62  # the margin covers rounding in the bound


class OverflowConditions:
    def __init__(self, uses: IntUses, parameters: set[Node]) -> None:
        self._uses = uses
        self._parameters = parameters
        self.promotion = Promotion(uses, self._build_test)
        self._bound = cache(self._bound_uncached)

    def _build_test(self, marker: Node) -> Node:
        """True, an exact test, or a `NoOverflow` of that and a sufficient test with no index."""
        assert isinstance(marker, Marker)
        demand = self._uses.get_demand(marker)
        if Demand.NOT_NAN not in demand or not self._uses.may_overflow(marker):
            return build.const(True)
        if is_conversion(marker):
            exact = self._build_conversion_test(marker, demand)
        else:
            exact = self._build_arithmetic_test(marker)
        if marker.is_indexed and (bound := self._bound_magnitude(marker.operation, is_root=True)):
            sufficient = op("lt", bound, _SAFE_MAGNITUDE)
            if sufficient is not build.const(False):
                return NoOverflow.make((exact, sufficient))
        return exact

    def _build_conversion_test(self, marker: Marker, demand: Demand) -> Node:
        value = self.promotion.lower(marker.operation.args[0])
        low = INT_MIN if Demand.NOT_BELOW in demand else -math.inf
        is_not_below = op("ge", value, float(low))  # which is false for NaN
        if Demand.NOT_ABOVE not in demand:
            return is_not_below
        return op("and", is_not_below, op("lt", value, 2.0**63))

    def _build_arithmetic_test(self, marker: Marker) -> Node:
        lower, operation = self.promotion.lower, marker.operation
        match operation:
            case Op("neg" | "abs", (operand,)):
                return op("gt", lower(operand), INT_MIN)
            case Op("add" | "sub" as name, operands):
                a, b = map(lower, operands)
                if name == "add" and isinstance(a, Const):
                    a, b = b, a
                positive, negative = op("max", b, 0), op("min", b, 0)
                if name == "add":
                    least, greatest = op("sub", INT_MIN, negative), op("sub", INT_MAX, positive)
                else:
                    least, greatest = op("add", INT_MIN, positive), op("add", INT_MAX, negative)
                interval = self._uses.intervals.get_exact_interval(marker)
                return op(
                    "and",
                    interval.low >= INT_MIN or op("ge", a, least),
                    interval.high <= INT_MAX or op("le", a, greatest),
                )
        return build_agreement_test(lower(marker), self.promotion.compute_as_real(marker))

    def _bound_magnitude(self, node: Node, is_root: bool = False) -> Node | None:
        bound = self._bound_by_operands if is_root else self._bound
        return _combine("max", bound(node, True), bound(node, False))

    def _bound_uncached(self, node: Node, is_upper: bool) -> Node | None:
        """A real ≥ 0 with no free index, that is at least `node`, or else at least `−node`."""
        interval = self._uses.intervals.get_interval(node)
        constant = max(interval.high if is_upper else -interval.low, 0)
        if constant <= _MAX_CONSTANT_BOUND:
            return build.const(float(constant))
        if not node.is_indexed and not node.shape and not node.costly & arena().loops:
            magnitude = build.real(self.promotion.lower(node))
            return magnitude if interval.low >= 0 else op("abs", magnitude)
        bound = self._bound_by_operands(node, is_upper)
        return bound or (build.const(float(constant)) if constant < _SAFE_MAGNITUDE else None)

    def _bound_by_operands(self, node: Node, is_upper: bool) -> Node | None:
        bound, magnitude = self._bound, self._bound_magnitude
        match node:
            case Marker() if node.is_checked:
                return self._bound_by_operands(node.operation, is_upper)
            case Index():
                return bound(extent(node), True) if is_upper else build.const(0.0)
            case Op("add" | "sub" as name, (a, b)):
                return _combine("add", bound(a, is_upper), bound(b, is_upper == (name == "add")))
            case Op("neg", (a,)):
                return bound(a, not is_upper)
            case Op("mul", (a, b)):
                return _combine("mul", magnitude(a), magnitude(b))
            case Op("divide", (a, b)) if not b.is_indexed:
                return _combine("divide", magnitude(a), self._get_exact_magnitude(b))
            case Op("min" | "max" as name, (a, b)):
                if (name == "min") == is_upper and node.dtype == "int":
                    a, b = sorted((a, b), key=lambda operand: operand.is_indexed)
                    return bound(a, is_upper) or bound(b, is_upper)
                return _combine("max", bound(a, is_upper), bound(b, is_upper))
            case Op("select", (_, a, b)):
                return _combine("max", bound(a, is_upper), bound(b, is_upper))
            case Op("abs" | "div" | "mod" as name, operands) if node.dtype == "int":
                return magnitude(operands[name == "mod"])
            case Op("floor" | "ceil" | "rint", (a,)):
                return _combine("add", bound(a, is_upper), build.const(1.0))
            case Op("to_int" | "to_real", (a,)) if a not in self._uses.promoted:
                return bound(a, is_upper)
            case Reduce("sum", index, body):
                return _combine("mul", bound(extent(index), True), bound(body, is_upper))
            case At(array):
                return bound(array, is_upper) or self._build_max_magnitude(node)
            case Table(_, body):
                return bound(body, is_upper)
        return None

    def _build_max_magnitude(self, read: At) -> Node | None:
        """A pass over an array, if that costs no more than the checks or the argument's own."""
        if read.array.is_indexed or read.array.costly & arena().loops:
            return None
        is_sequential = all(
            isinstance(index, Index) and not extent(index).is_indexed for index in read.indices
        )
        if is_sequential:
            entry = self.promotion.lower(read)
            indices = [*dict.fromkeys(entry.args[1:])]
        elif read.array in self._parameters:
            array = self.promotion.lower(read.array)
            indices = build.indices_for(array.shape)
            entry = build.at(array, indices)
        else:
            return None
        return op("max", build.reduce("max", indices, op("abs", build.real(entry))), 0.0)

    def _get_exact_magnitude(self, node: Node) -> Node | None:
        return None if node.costly & arena().loops else op("abs", self.promotion.lower(node))


def _combine(name: str, a: Node | None, b: Node | None) -> Node | None:
    if a is None or b is None:
        return None
    identity = build.const(1.0 if name == "mul" else 0.0)
    if name != "divide" and identity in (a, b):
        return b if a is identity else a
    return a if name == "max" and a is b else op(name, a, b)
