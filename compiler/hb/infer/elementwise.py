"""Operators and choices, element by element, with shapes lined up from the last axis."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from hb.diagnostics import Span
from hb.infer import effects
from hb.infer.broadcast import aligned, spread, widened
from hb.infer.checked import OVERFLOWING_OPERATIONS, build_checked, check_quotient
from hb.infer.context import Context
from hb.infer.effects import Effect
from hb.infer.sizes import SCALING_HINT, axis_of
from hb.infer.values import Array, Value, derived, described, leaves, outline, refilled
from hb.ir import build
from hb.ir.nodes import Node


class Operand(NamedTuple):
    value: Value
    span: Span


Operands = Sequence[Operand]


class Side(NamedTuple):
    """One branch of a choice."""

    value: Value
    span: Span
    effects: Iterable[Effect]


def _joint_shape(
    context: Context, nodes: Sequence[Node], spans: Sequence[Span], span: Span
) -> tuple[Node, ...]:
    widest, widest_span = max(zip(nodes, spans, strict=True), key=lambda pair: pair[0].rank)
    for node, at in zip(nodes, spans, strict=True):
        for axis in range(-node.rank, 0):
            left, right = axis_of(widest, axis, widest_span), axis_of(node, axis, at)
            context.same_size(left, right, span, node.rank != widest.rank, _hint(widest, node))
    return widest.shape


def _hint(widest: Node, other: Node) -> str:
    if widest.rank == other.rank == 2 and widest.shape[1] is other.shape[0]:
        return "operators work element by element; the matrix product is `mul(a, b)`"
    if (widest.rank, other.rank) == (2, 1):
        return SCALING_HINT
    if widest.rank != other.rank:
        return "shapes line up from the last axis; index both sides to say which axes meet"
    return ""


def mapping(
    context: Context, operands: Operands, span: Span, element: Callable[..., Node]
) -> Array:
    """Apply `element` at each position. Its checks run there too."""
    arrays = [context.array(*operand) for operand in operands]
    nodes = [array.node for array in arrays]
    indices = build.indices_for(_joint_shape(context, nodes, [at for _, at in operands], span))
    with context.capture() as checks:
        body = element(*[aligned(node, indices) for node in nodes])
    context.emit(effects.at_each(indices, checks))
    return derived(build.table(indices, body), *arrays)


def arithmetic(context: Context, name: str, operands: Operands, span: Span) -> Array:
    """An operation that keeps ints if all its operands are ints."""
    dtypes = {context.number(*operand).node.dtype for operand in operands}
    dtype = "real" if "real" in dtypes else "int"

    def element(*scalars: Node) -> Node:
        scalars = tuple(widened(scalar, dtype) for scalar in scalars)
        if name in ("div", "mod") and dtype == "int":
            message = f"`{span.text}` divides by zero"
            context.require(build.op("ne", scalars[1], 0), message)
        if name == "div" and dtype == "int":
            check_quotient(context, scalars[0], scalars[1], span)
        if name in OVERFLOWING_OPERATIONS and dtype == "int":
            return build_checked(context, name, scalars, span)
        return build.folded(name, scalars, 0) if scalars[1:] else build.op(name, *scalars)

    return mapping(context, operands, span, element)


def real_function(context: Context, name: str, operands: Operands, span: Span) -> Array:
    for operand in operands:
        context.number(*operand)
    result = mapping(context, operands, span, lambda *xs: build.op(name, *map(build.real, xs)))
    return Array(result.node, result.ranked_by)


def compared(context: Context, name: str, left: Operand, right: Operand, span: Span) -> Array:
    if name in ("eq", "ne") and all(context.array(*x).node.dtype == "bool" for x in (left, right)):
        return mapping(context, (left, right), span, lambda a, b: build.op(name, a, b))
    return arithmetic(context, name, (left, right), span)


def chosen(context: Context, test: Array, at: Span, then: Side, otherwise: Side) -> Value:
    """`if test then … else …`, with the checks of a side made only where it is taken."""
    span = context.own_span(at).to(otherwise.span) if at.source is otherwise.span.source else at
    if outline(then.value) != outline(otherwise.value):
        message = f"this is {described(otherwise.value)}, but `then` gives {described(then.value)}"
        raise context.error(otherwise.span, message, "give both sides the same form")
    pairs = list(zip(leaves(then.value), leaves(otherwise.value), strict=True))
    for a, b in pairs:
        if (a.node.dtype == "bool") != (b.node.dtype == "bool"):
            message = "one side of this choice is a condition and the other a number"
            raise context.error(otherwise.span, message, "`[condition]` is its 1 or 0")
    condition = test.node
    spans = at, then.span, otherwise.span
    shapes = [_joint_shape(context, (condition, a.node, b.node), spans, span) for a, b in pairs]
    dtypes = ["real" if "real" in (a.node.dtype, b.node.dtype) else a.node.dtype for a, b in pairs]

    def side(which: int, number: int, indices: Sequence[Node]) -> Node:
        return widened(aligned(pairs[number][which].node, indices), dtypes[number])

    def whole(which: int) -> list[Node]:
        return [
            pair[which].node
            if pair[which].node.type == (dtypes[number], shapes[number])
            else spread(pair[which].node, shapes[number], dtypes[number])
            for number, pair in enumerate(pairs)
        ]

    sides = [[pair[which].node for pair in pairs] for which in (0, 1)]
    is_plain = condition.rank == 0 and not condition.is_indexed
    if is_plain and build.needs_branch(condition, *sides):
        # One branch serves the checks and the values, so what they share is computed once.
        units = effects.as_unit(then.effects), effects.as_unit(otherwise.effects)
        unit, *results = build.cond(condition, [units[0], *whole(0)], [units[1], *whole(1)])
        context.emit([effects.always(unit)])
    else:
        negated = build.tabulate(condition.shape, lambda i: build.op("not", build.at(condition, i)))
        for taken, branch in ((condition, then), (negated, otherwise)):
            context.emit(effects.masked(taken, branch.effects))
        results = []
        for number, shape in enumerate(shapes):
            i = build.indices_for(shape)
            body = build.select(aligned(condition, i), side(0, number, i), side(1, number, i))
            results.append(build.table(i, body))
    arrays = [derived(node, test, *pair) for node, pair in zip(results, pairs, strict=True)]
    return refilled(then.value, arrays)


def check_index(context: Context, index: Node, size: Node, written: Span, array: Span) -> None:
    inside = build.op("and", build.op("ge", index, 0), build.op("lt", index, size))
    where = f" is out of range in `{array.text}`, whose size there is "
    check = context.require(inside, f"the index `{written.text}` = ", index, where, size)
    if check and (inside is build.const(False) or index is size):
        message = f"the index `{written.text}` is out of range in `{array.text}`"
        hint = "indices count from 0, and the last row of `x` is `x[rows(x) − 1]`"
        context.doomed[check] = context.error(written, message, hint)
