"""Calls of definitions: written out in place, or past a budget, kept as calls."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from dataclasses import replace

from hb.diagnostics import Span
from hb.infer import effects
from hb.infer.annotations import bind
from hb.infer.context import Context
from hb.infer.effects import Effects
from hb.infer.elementwise import Operand
from hb.infer.expressions import Expressions, Scope, label
from hb.infer.indicators import lower_indicators
from hb.infer.loops import Clauses
from hb.infer.values import NOBODY, Array, Group, Value, leaves, mapped, outline, refilled
from hb.ir import build
from hb.ir.nodes import Function, Node, Type, arena
from hb.ir.primitives import Call
from hb.overflow import resolve_overflow
from hb.syntax import tree
from hb.syntax.modules import Definition, Record

_LARGEST_INLINED = 150  # expressions, once the budget has been passed


class OverBudgetError(Exception):
    """Writing out every call would make the program much larger than its source."""


def used_by(definition: Definition) -> list[Definition]:
    """The definition and all that it uses, callees first."""
    found: dict[Definition, None] = {}

    def visit(each: Definition) -> None:
        for used, _ in each.uses:
            if used is not each and used not in found:
                visit(used)
        found[each] = None

    visit(definition)
    return list(found)


def too_large_to_inline(definition: Definition) -> set[Definition]:
    sizes: dict[Definition, int] = {}
    large = set()
    for each in used_by(definition):
        sizes[each] = each.size + sum(sizes.get(used, 0) for used, _ in each.uses)
        if sizes[each] > _LARGEST_INLINED and each is not definition:
            large.add(each)
            sizes[each] = 1
    return large


class Elaborator(Expressions):
    def __init__(self, context: Context, outlined: Collection[Definition], budget: float) -> None:
        super().__init__(context)
        self.outlined = outlined
        self.budget = budget
        self.results: dict[Hashable, tuple[Value, Effects]] = {}
        self.functions: dict[Hashable, tuple[Function, Value]] = {}

    def call(self, callee: Definition | Record, operands: list[Operand], span: Span) -> Value:
        context = self.context
        if isinstance(callee, Record):
            fields = callee.declared.fields
            names = bind(context, callee.module, list(zip(fields, operands, strict=True)))
            return Group(tuple(names[field.name].value for field in fields), callee)
        key = (callee, *(operand.value for operand in operands))
        if key not in self.results:
            mark = arena().count
            context.calls.append((callee, span))
            with context.capture() as checks:
                enter = self._outlined if callee in self.outlined else self.inlined
                value = label(enter(callee, operands), callee.name, mark)
            context.calls.pop()
            self.results[key] = value, checks
        value, checks = self.results[key]
        context.emit(checks)
        return value

    def completed(self, definition: Definition, operands: list[Operand]) -> list[Operand]:
        """The operands, with the defaults of those left out."""
        parameters = definition.head.parameters
        operands = list(operands)
        for parameter in parameters[len(operands) :]:
            assert parameter.default is not None
            operands.append(self.operand(parameter.default, self.scope(definition, operands)))
        return operands

    def scope(
        self, definition: Definition, operands: list[Operand], clause: tree.Clause | None = None
    ) -> Scope:
        pairs = list(zip((clause or definition.head).parameters, operands, strict=False))
        return Scope(definition.module, bind(self.context, definition.module, pairs))

    def inlined(self, definition: Definition, operands: list[Operand]) -> Value:
        self.budget -= definition.size
        if self.budget < 0:
            raise OverBudgetError
        operands = self.completed(definition, operands)
        if definition.is_loop or len(definition.clauses) > 1:
            return Clauses(self, definition, operands).value()
        return self.clause(definition.head, self.scope(definition, operands))

    def clause(self, clause: tree.Clause, scope: Scope) -> Value:
        return self.tabulated(
            clause.indices, scope, lambda s: self.value(clause.body, self.steps(clause.steps, s))
        )

    def _outlined(self, definition: Definition, operands: list[Operand]) -> Value:
        """A call of a function that is built once for each pattern of types."""
        given = Group(tuple(operand.value for operand in operands))
        arrays = list(leaves(given))
        sizes = list(dict.fromkeys(size for array in arrays for size in array.node.shape))
        types = [(each.node.dtype, *map(sizes.index, each.node.shape)) for each in arrays]
        key = (definition, outline(given), *types)
        if key not in self.functions:
            symbols: dict[Node, Node] = {size: build.size("n") for size in sizes}
            self.functions[key] = self._function(definition, operands, symbols)
        function, form = self.functions[key]
        call = Call.make([*sizes, *(array.node for array in arrays)], function)
        unit, *results = build.items(call)
        self.context.emit([effects.always(unit)])
        blamed = NOBODY.union(*(array.ranked_by for array in arrays))
        return refilled(form, [Array(node, blamed) for node in results])

    def _function(
        self, definition: Definition, operands: list[Operand], sizes: dict[Node, Node]
    ) -> tuple[Function, Value]:
        parameters = list(sizes.values())

        def abstract(array: Array, name: str) -> Array:
            shape = tuple(sizes[size] for size in array.node.shape)
            parameters.append(build.var(name, Type(array.node.dtype, shape)))
            return replace(array, node=parameters[-1])

        formal = [
            Operand(mapped(value, lambda array: abstract(array, each.name)), at)  # noqa: B023
            for each, (value, at) in zip(definition.head.parameters, operands, strict=False)
        ]
        with self.context.capture() as checks:
            result = self.inlined(definition, formal)
        results = (effects.as_unit(checks), *(array.node for array in leaves(result)))
        lowered = lower_indicators(resolve_overflow(results, parameters))
        return Function(definition.name, tuple(parameters), tuple(lowered)), result
