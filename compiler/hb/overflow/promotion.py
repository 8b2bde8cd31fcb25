"""Removes the markers, and computes in real arithmetic the ints that are only used as reals."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from hb.ir import build
from hb.ir.nodes import (
    At,
    Cond,
    Const,
    Item,
    Loop,
    Marker,
    Node,
    NoOverflow,
    Op,
    Reduce,
    Table,
    Type,
    Var,
    Variable,
    With,
)
from hb.ir.walk import rebuilt
from hb.overflow.uses import IntUses, is_conversion, is_ring_operation

_MAX_EXACT_REAL = 2**52


def build_agreement_test(wrapped: Node, approximation: Node) -> Node:
    """Whether an int that is right modulo 2⁶⁴ is right outright, given it as a rounded real."""
    error = build.op("abs", build.op("sub", approximation, build.real(wrapped)))
    return build.op("lt", error, 2.0**63)


class Promotion:
    def __init__(self, uses: IntUses, lower_test: Callable[[Node], Node]) -> None:
        self._uses = uses
        self._lower_test = lower_test  # gives the condition of a `NoOverflow`, from its marker
        self.lower = cache(self._lower)
        self._convert = cache(self._convert_uncached)
        self._approximate = cache(self._approximate_uncached)
        self._test_modular = cache(self._test_modular_uncached)
        self._may_cancel = cache(self._may_cancel_uncached)

    def _lower(self, node: Node) -> Node:
        """`node` without markers. A promoted result of a loop or a branch becomes a real."""
        promoted = self._uses.promoted
        match node:
            case Marker(operation=Op(name, operands)):
                result = build.op(name, *map(self.lower, operands))
            case Marker():
                result = self.lower(node.operation)
            case NoOverflow():
                return self._lower_test(node.args[0])
            case Op("to_real", (operand,)) if operand in promoted:
                result = self._convert(operand)
                if self._uses.intervals.get_interval(operand).low < 0:
                    result = build.op("add", result, 0.0)  # no int is −0.0
            case Var() if node in promoted:
                return build.var(node.name, Type("real", (*map(self.lower, node.shape),)))
            case Loop():
                is_real = [state in promoted for state in node.bound]
                return self._lower_operands(node, [*is_real, *is_real, *[False] * 3, *is_real])
            case Cond():
                is_real = [result in promoted for result in build.items(node)]
                return self._lower_operands(node, [False, *is_real, *is_real])
            case _:
                return rebuilt(node, [*map(self.lower, node.args)])
        return _copy_name(node, result)

    def _lower_operands(self, node: Node, is_real: list[bool]) -> Node:
        pairs = zip(node.args, is_real, strict=True)
        return rebuilt(node, [self._convert(x) if real else self.lower(x) for x, real in pairs])

    def _convert_uncached(self, node: Node) -> Node:
        """The int as a real, with no wrapping."""
        if node in self._uses.promoted and isinstance(node, Table):
            table = build.table([*map(self.lower, node.bound)], self._convert(node.body))
            return _copy_name(node, table)
        result = self._approximate(node)
        if node not in self._uses.promoted or isinstance(node, With | Item | Var):
            return result
        if self._may_cancel(node) and (is_modular := self._test_modular(node)):
            # The difference of two timestamps is exact as an int, but not as a real.
            wrapped = self.lower(node)
            is_exact = build.op("and", is_modular, build_agreement_test(wrapped, result))
            return build.op("select", is_exact, build.real(wrapped), result)
        return result

    def _approximate_uncached(self, node: Node) -> Node:
        if node in self._uses.promoted and not isinstance(node, Item | Var):
            return _copy_name(node, self.compute_as_real(node))
        lowered = self.lower(node)
        if lowered.dtype == "real":
            return lowered
        return build.tabulate(lowered.shape, lambda i: build.real(build.at(lowered, i)))

    def compute_as_real(self, node: Node) -> Node:
        """The outermost operation of an int, in real arithmetic."""
        lower = self.lower
        match node:
            case Marker():
                return self.compute_as_real(node.operation)
            case Op("to_int", (operand,)):
                return lower(operand)
            case Op("select", (test, *branches)):
                return build.op("select", lower(test), *map(self._approximate, branches))
            case Op(name, operands):
                to_real = self._approximate if name in ("add", "sub", "neg") else self._convert
                return build.op(name, *map(to_real, operands))
            case At(array, indices):
                return build.at(self._approximate(array), [*map(lower, indices)])
            case Table(bound, body):
                to_real = self._approximate if self._test_modular(node) else self._convert
                return build.table([*map(lower, bound)], to_real(body))
            case Reduce(fold, index, Reduce(inner_fold) as body) if fold == inner_fold:
                return build.reduce(fold, [lower(index)], self.compute_as_real(body))
            case Reduce(fold, index, body):
                to_real = self._approximate if fold == "sum" else self._convert
                return build.reduce(fold, [lower(index)], to_real(body))
            case With():
                array, value = self._convert(node.array), self._convert(node.value)
                return With.make((array, *map(lower, node.indices), value))
        return self._approximate(node)

    def _get_modular_operands(self, node: Node) -> tuple[Node, ...] | None:
        """The int operands of a promoted operation that preserves values modulo 2⁶⁴."""
        operation = node.operation if isinstance(node, Marker) else node
        match operation:
            case Op("select", (_, then, otherwise)):
                return then, otherwise
            case At(operand) | Table(_, operand) | Reduce("sum" | "prod", _, operand):
                return (operand,)
        return operation.args if is_ring_operation(operation) else None

    def _test_modular_uncached(self, node: Node) -> Node | None:
        """The condition that the int is right modulo 2⁶⁴, or None if only the real is computed."""
        if node not in self._uses.promoted:
            return build.const(True)
        operation = node.operation if isinstance(node, Marker) else node
        if is_conversion(node):
            return build.op("lt", build.op("abs", self._approximate(node)), 2.0**63)
        modular_operands = self._get_modular_operands(node)
        if modular_operands is None and not isinstance(operation, Op | Reduce):
            return None
        tests = []
        for operand in modular_operands or operation.args:
            if (test := self._test_modular(operand)) is None:
                return None
            tests.append(test)
            if modular_operands is None and operand in self._uses.promoted:
                # `abs`, `min` and `max` need their operands right outright.
                tests.append(build_agreement_test(self.lower(operand), self._approximate(operand)))
        test = build.folded("and", tests, True)
        if isinstance(test, Const):
            return test
        match operation:
            case At(_, indices):
                return build.at(test, [*map(self.lower, indices)])
            case Table(bound):
                return build.table([*map(self.lower, bound)], test)
            case Reduce(_, index):
                return build.reduce("all", [self.lower(index)], test)
        return test

    def _may_cancel_uncached(self, node: Node) -> bool:
        """Whether real arithmetic could subtract two large, rounded numbers."""
        if node not in self._uses.promoted:
            return False
        operation = node.operation if isinstance(node, Marker) else node
        operands = self._get_modular_operands(node) or ()
        bounds = [*map(self._uses.intervals.get_interval, operands)]
        signs = [(x.low < -_MAX_EXACT_REAL, x.high > _MAX_EXACT_REAL) for x in bounds]
        match operation:
            case Op("mul") | Reduce("prod"):
                return False  # each factor is converted by itself
            case Op("add" | "sub" as name):
                left, right = signs[0], signs[1][::-1] if name == "add" else signs[1]
                if (left[0] and right[0]) or (left[1] and right[1]):
                    return True
            case Reduce("sum") if bounds[0].low < 0 < bounds[0].high:
                return True
        return any(map(self._may_cancel, operands))


def _copy_name(source: Node, result: Node) -> Node:
    return result if isinstance(result, Variable | Const) else result.called(source.name)
