"""Builds the term of each kind of expression."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from hb import limits
from hb.diagnostics import Span, counted, did_you_mean
from hb.infer import effects
from hb.infer.broadcast import reals
from hb.infer.builtins import BUILTINS, not_empty
from hb.infer.checked import build_checked_reduction, strip_index_marker
from hb.infer.context import Context
from hb.infer.effects import Effect
from hb.infer.einsum import einsum
from hb.infer.elementwise import (
    Operand,
    Side,
    arithmetic,
    check_index,
    chosen,
    compared,
    mapping,
    real_function,
)
from hb.infer.elementwise_definitions import close_unaligned_checks, is_elementwise_call
from hb.infer.indicators import build_indicator, mask_effects
from hb.infer.sizes import Axis, axis_of
from hb.infer.values import Array, Group, Value, derived, leaves, mapped, refilled
from hb.ir import build
from hb.ir.bounds import at_most
from hb.ir.nodes import Const, Node, Variable, With, arena, bits, extent
from hb.ir.walk import substitute
from hb.syntax import tree
from hb.syntax.modules import Definition, Module, Record
from hb.syntax.parser import REDUCTIONS

_ATTRIBUTES = {
    "T": "write `transpose(a)`, from `open Prelude.LinearAlgebra`",
    "shape": "write `rows(a)` or `columns(a)`, or name the sizes: `a: n×p`",
}


class Named(NamedTuple):
    """What a local name means. Its checks are made wherever it is used, so only if it is."""

    value: Value
    effects: tuple[Effect, ...] = ()
    infers_range: bool = False  # an index with no stated bound


@dataclass(frozen=True)
class Scope:
    module: Module
    names: dict[str, Named] = field(default_factory=dict)

    def plus(self, names: dict[str, Named]) -> Scope:
        return Scope(self.module, self.names | names)


def label(value: Value, name: str, newer_than: int) -> Value:
    """Give the source's name to the terms that were made for it."""
    if isinstance(value, Array):
        if value.node.id > newer_than and not isinstance(value.node, Variable | Const):
            value.node.name = name
    return value


class Expressions:
    """The walk over expressions. Calls of definitions are left to a subclass."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.open_ranges = 0
        self.scaled_from_left: set[tree.Expression] = set()  # a vector times a matrix

    def call(self, callee: Definition | Record, operands: list[Operand], span: Span) -> Value:
        raise NotImplementedError

    def operand(self, expression: tree.Expression, scope: Scope) -> Operand:
        """A value that is needed whole."""
        side = self.side(expression, scope)
        if side.effects:
            self.context.emit(effects.closed(side.effects))
        return Operand(side.value, side.span)

    def elements(self, expression: tree.Expression, scope: Scope) -> Operand:
        """A value of which each element is needed only for the same element of the result."""
        return Operand(self.value(expression, scope), expression.span)

    def side(self, expression: tree.Expression, scope: Scope) -> Side:
        with self.context.capture() as checks:
            return Side(self.value(expression, scope), expression.span, checks)

    def value(self, expression: tree.Expression, scope: Scope) -> Value:
        context, span = self.context, expression.span
        match expression:
            case tree.Number(value=number):
                return Array(build.const(number))
            case tree.Name(name=name) if name in scope.names:
                context.emit(scope.names[name].effects)
                return scope.names[name].value
            case tree.Name(name=name):
                return self._apply(name, (), scope, span)
            case tree.Call(name=name, arguments=arguments):
                return self._apply(name, arguments, scope, span)
            case tree.Operation():
                return self._operation(expression, scope)
            case tree.Comparison():
                return self._comparison(expression, scope)
            case tree.Choice(condition=condition, then=then, otherwise=otherwise):
                test = context.condition(*self.elements(condition, scope))
                sides = self.side(then, scope), self.side(otherwise, scope)
                return chosen(context, test, condition.span, *sides)
            case tree.Element(array=written, indices=indices):
                array, positions = self._positions(written, indices, scope)
                return replace(array, node=build.part(array.node, positions))
            case tree.Update():
                return self._update(expression, scope)
            case tree.Reduction():
                return self._reduction(expression, scope)
            case tree.Tuple(items=items):
                return Group(tuple([self.operand(item, scope).value for item in items]))
            case tree.Field():
                return self._field(expression, scope)
        hint = "text stands only in `einsum` and in the message of a `require`"
        raise context.error(span, "a text is not a value", hint)

    def _apply(
        self, name: str, arguments: Sequence[tree.Expression], scope: Scope, span: Span
    ) -> Value:
        callee = scope.module.find(name, span)
        if callee is None and name == "einsum":
            if not arguments or not isinstance(arguments[0], tree.Text):
                hint = 'write it as `einsum("ij,jk->ik", a, b)`'
                raise self.context.error(span, "`einsum` takes a pattern first", hint)
            operands = [self.operand(argument, scope) for argument in arguments[1:]]
            return einsum(self.context, arguments[0], operands, span)
        is_elementwise = is_elementwise_call(callee, name, len(arguments))
        read = self.elements if is_elementwise else self.operand
        if callee is not None:
            with self.context.capture() as checks:
                result = self.call(callee, [read(x, scope) for x in arguments], span)
            if is_elementwise:
                self.context.emit(close_unaligned_checks(checks, result, self.context.sizes))
            else:
                self.context.emit(effects.close_requirements(checks))
            return result
        operands = [read(argument, scope) for argument in arguments]
        apply, parameters = BUILTINS[name]
        least = len([word for word in parameters.split(", ") if word.isalpha()])
        if len(operands) < least or (len(operands) > least and "…" not in parameters):
            message = f"`{name}` takes {counted(least, 'argument')}, not {len(operands)}"
            hint = f"write `{name}({parameters})`" if parameters else f"write `{name}` alone"
            if name in REDUCTIONS:
                hint += f", or for one axis `{name}[i](a[i, j])`"
            raise self.context.error(span, message, hint)
        return apply(self.context, operands, span)

    def _operation(self, expression: tree.Operation, scope: Scope) -> Value:
        context, name, span = self.context, expression.operator, expression.span
        if name in ("and", "or"):
            left, right = expression.operands
            return self._joined(name, self.elements(left, scope), self.side(right, scope))
        if name in ("mul", "divide"):
            operands = self._build_factors(expression, scope)
        else:
            operands = [self.elements(operand, scope) for operand in expression.operands]
        if name in ("not", "indicator"):
            context.condition(*operands[0])
            element = partial(build.op, "not") if name == "not" else build_indicator
            return mapping(context, operands, span, element)
        if name == "mul" and not span.source.in_prelude:
            ranks = [context.array(*operand).node.rank for operand in operands]
            if ranks == [1, 2]:
                self.scaled_from_left.add(expression)
            elif ranks == [2, 1] and expression.operands[0] in self.scaled_from_left:
                context.sizes.scaled_twice.append(span)
        apply = real_function if name in ("divide", "power") else arithmetic
        return apply(context, name, operands, span)

    def _build_factors(self, product: tree.Operation, scope: Scope) -> list[Operand]:
        """The operands of `·` or `/`. A false indicator in one skips the checks of the other."""
        context = self.context
        left, right = (self.side(operand, scope) for operand in product.operands)
        left_node, right_node = (context.array(x.value, x.span).node for x in (left, right))
        right_checks = mask_effects(left_node, right.effects)
        # Each operand must not mask the other: both could be reading out of range.
        if product.operator == "mul" and right_checks == list(right.effects):
            context.emit(mask_effects(right_node, left.effects))
        else:
            context.emit(left.effects)
        context.emit(right_checks)
        return [Operand(x.value, x.span) for x in (left, right)]

    def _joined(self, name: str, left: Operand, right: Side) -> Value:
        """`and` and `or`, as choices."""
        test = self.context.condition(*left)
        self.context.condition(right.value, right.span)
        settled = Side(Array(build.const(name == "or")), right.span, ())
        sides = (right, settled) if name == "and" else (settled, right)
        return chosen(self.context, test, left.span, *sides)

    def _comparison(self, expression: tree.Comparison, scope: Scope) -> Value:
        left = self.elements(expression.operands[0], scope)
        result: Value | None = None
        for relation, written in zip(expression.relations, expression.operands[1:], strict=True):
            with self.context.capture() as checks:
                right = self.elements(written, scope)
                link = compared(self.context, relation, left, right, expression.span)
            if result is None:
                self.context.emit(checks)
                result = link
            else:
                so_far = Operand(result, left.span)
                result = self._joined("and", so_far, Side(link, right.span, checks))
            left = right
        assert result is not None
        return result

    def _field(self, expression: tree.Field, scope: Scope) -> Value:
        value, at = self.operand(expression.record, scope)
        if not isinstance(value, Group) or value.record is None:
            records = [x for x in scope.module.own.values() if isinstance(x, Record)]
            example = records[0].name if records else "Reducer"
            hint = f"annotate the parameter with its record, as in `r: {example}`"
            hint = _ATTRIBUTES.get(expression.name, hint)
            raise self.context.wrong_kind(value, at, "a record", hint)
        names = value.record.field_names
        if expression.name not in names:
            hint = did_you_mean(expression.name, names) or f"its fields are {', '.join(names)}"
            message = f"a {value.record.name} has no field `{expression.name}`"
            raise self.context.error(expression.span, message, hint)
        return value.items[names.index(expression.name)]

    def _positions(
        self, written: tree.Expression, indices: Sequence[tree.Expression], scope: Scope
    ) -> tuple[Array, list[Node]]:
        """An array and indices into it, each either tied to its axis or checked against it."""
        context, at = self.context, written.span
        array = context.array(*self.operand(written, scope))
        hint = f"it is read with {counted(len(indices), 'index', 'indices')}; use one for each axis"
        node = context.rank_at_least(array, len(indices), at, hint)
        positions = []
        for axis, index in enumerate(indices):
            position = strip_index_marker(context, self._index(self.operand(index, scope), at))
            named = scope.names.get(index.name) if isinstance(index, tree.Name) else None
            if named and named.infers_range:
                own = Axis(extent(position), index.span)
                context.same_size(own, axis_of(node, axis, at), at.to(index.span))
            else:
                check_index(context, position, node.shape[axis], index.span, at)
            positions.append(position)
        return array, positions

    def _index(self, operand: Operand, array: Span) -> Node:
        context, at = self.context, operand.span
        if context.array(*operand).node.dtype == "bool":
            hint = (
                "hb has no masks; weigh a sum by `[condition]`, or choose with `if … then … else …`"
            )
            raise context.wrong_kind(*operand, "an index", hint)
        hint = f"gather one element at a time, as in `picked[m] ≔ {array.text}[{at.text}[m]]`"
        return context.scalar(context.whole(*operand, "an index"), at, "an index", hint)

    def _update(self, expression: tree.Update, scope: Scope) -> Value:
        context = self.context
        array, positions = self._positions(expression.array, expression.indices, scope)
        value, at = self.operand(expression.value, scope)
        new = (context.condition if array.node.dtype == "bool" else context.number)(value, at)
        hint = "the new value has the shape of the part that it replaces"
        old = context.rank_at_least(
            array, len(positions) + new.node.rank, expression.array.span, hint
        )
        if new.node.dtype == "real" and old.dtype == "int":
            old = reals(old)
        like = build.part(old, positions)
        replacement = context.conformed(new.node, at, like, expression.array.span)
        return derived(With.make((old, *positions, replacement)), array, new)

    def _reduction(self, expression: tree.Reduction, scope: Scope) -> Value:
        context, fold, span = self.context, expression.operator, expression.span
        if fold.startswith("arg") and len(expression.indices) > 1:
            raise context.error(span, f"`{fold}` takes one index", "reduce the others with `min`")

        def body(inner: Scope) -> Value:
            return context.number(*self.operand(expression.body, inner))

        indices, value = self.under(expression.indices, scope, body, ragged=True)
        array = context.array(value, span)
        if fold.startswith("arg"):
            not_empty(context, extent(indices[0]), span)
        rest = build.indices_for(array.node.shape)
        with context.capture() as checks:
            total = build_checked_reduction(
                context, fold, indices, build.at(array.node, rest), span
            )
        context.emit(effects.at_each(rest, checks))
        return derived(build.table(rest, total), array)

    def tabulated(
        self, written: Sequence[tree.Index], scope: Scope, body: Callable[[Scope], Value]
    ) -> Value:
        """The arrays whose elements, or rows, `body` gives."""
        if not written:
            return body(scope)
        indices, value = self.under(written, scope, body, ragged=False)

        def closed(array: Array) -> Array:
            rest = build.indices_for(array.node.shape)
            self.context.rank_allowed(len(indices) + len(rest), written[0].span)
            return replace(array, node=build.table([*indices, *rest], build.at(array.node, rest)))

        return mapped(value, closed)

    def nest(self, count: int, span: Span) -> None:
        """Note that `count` more indices or loops are open, or with a negative count, fewer."""
        self.open_ranges += count
        if self.open_ranges > limits.NESTED_RANGES:
            message = f"more than {limits.NESTED_RANGES} indices and loops are nested here"
            raise self.context.error(span, message, "compute an inner part first, as an array")

    def under(
        self,
        written: Sequence[tree.Index],
        scope: Scope,
        body: Callable[[Scope], Value],
        ragged: bool,
    ) -> tuple[list[Node], Value]:
        """Build `body` under new indices, and find the ranges of those that state none."""
        context, sizes = self.context, self.context.sizes
        self.nest(len(written), written[0].span)
        indices: list[Node] = []
        first_inner, of_bounds = arena().variables + 1, []
        with context.capture() as checks:
            for each in written:
                with context.capture() as own:
                    bound = self._bound(each, scope, ragged) if each.bound else sizes.open_range()
                of_bounds.append(own)
                context.emit(() if ragged else own)
                if ragged and each.bound and not at_most(build.const(0), bound):
                    bound = build.op("max", bound, 0)  # rewrites may make it the size of a table
                indices.append(build.index(each.name, bound))
                scope = scope.plus({each.name: Named(Array(indices[-1]), (), not each.bound)})
            value = body(scope)
        self.nest(-len(written), written[0].span)
        ranges = {}
        for each, index in zip(written, indices, strict=True):
            if not each.bound:
                found = ranges[extent(index)] = sizes.ranged(extent(index))
                if found.free >> first_inner:
                    hint = f"use `{each.name}` alone as an index, or write `{each.name} < …`"
                    raise context.error(each.span, f"`{each.name}` has no range", hint)
        arrays = list(leaves(value))
        flat = substitute([*indices, *(array.node for array in arrays)], ranges)
        for symbol in ranges:
            del sizes.ranges[symbol]
        indices, nodes = flat[: len(indices)], flat[len(indices) :]
        shapes = [size for node in nodes for size in node.shape]
        if any(
            size.free & bits(indices) for size in shapes + [*map(extent, indices)] * (not ragged)
        ):
            hint = "rows have one length; use the longest, and fill with `if … then … else 0`"
            raise context.error(written[0].span, "a size here depends on an index", hint)
        inner = effects.substituted(checks, ranges)
        if ragged:
            for each, index, own in reversed(list(zip(written, indices, of_bounds, strict=True))):
                if each.bound and extent(index) not in sizes.symbols:
                    inner = effects.unless_empty(index, inner)
                # A bound's own checks hold even if its range is empty.
                inner = [*effects.substituted(own, ranges), *effects.over([index], inner)]
        elif isinstance(value, Array) and not shapes:
            inner = effects.at_each(indices, inner)
        else:
            inner = effects.over(indices, inner)
        context.emit(inner)
        rebuilt = (replace(array, node=node) for array, node in zip(arrays, nodes, strict=True))
        return indices, refilled(value, rebuilt)

    def _bound(self, index: tree.Index, scope: Scope, may_be_negative: bool) -> Node:
        assert index.bound is not None
        bound = self.context.count(*self.operand(index.bound, scope), "a bound")
        if not may_be_negative:
            message = f"the size `{index.bound.span.text}` must be 0 or more, not "
            self.context.require(build.op("ge", bound, 0), message, bound)
        return bound

    def steps(self, steps: Sequence[tree.Binding | tree.Requirement], scope: Scope) -> Scope:
        """Name the values of a `where`, and make the checks of each `require`."""
        for step in steps:
            if isinstance(step, tree.Binding):
                scope = scope.plus(self._binding(step, scope))
                continue
            context = self.context
            test = context.condition(*self.operand(step.condition, scope))
            with context.capture():  # a message is worked out only to be shown
                message = [
                    part
                    if isinstance(part, str)
                    else context.scalar(
                        context.array(*self.operand(part, scope)), part.span, "a part of a message"
                    )
                    for part in step.message
                ]
            context.require_everywhere(test.node, *message)
        return scope

    def _binding(self, binding: tree.Binding, scope: Scope) -> dict[str, Named]:
        mark = arena().count
        with self.context.capture() as checks:
            value = self.tabulated(binding.indices, scope, lambda s: self.value(binding.value, s))
        values: Sequence[Value] = [value]
        if len(binding.names) > 1:
            if not isinstance(value, Group) or len(value.items) != len(binding.names):
                wanted, hint = f"a tuple of {len(binding.names)}", "give one name for each part"
                raise self.context.wrong_kind(value, binding.value.span, wanted, hint)
            values = value.items
        return {
            name: Named(label(each, name, mark), tuple(checks))
            for name, each in zip(binding.names, values, strict=True)
        }
