"""Built-ins on a matrix that is given as a list of entries, and convolution."""

from __future__ import annotations

from hb.diagnostics import Span
from hb.infer import effects
from hb.infer.broadcast import spread
from hb.infer.context import Context
from hb.infer.elementwise import Operand, Operands, mapping
from hb.infer.sizes import Axis, axis_of
from hb.infer.values import Array, Group, Value
from hb.ir.build import op
from hb.ir.nodes import Node
from hb.ir.primitives import prim


def _points(context: Context, operand: Operand, count: Node, span: Span) -> Array:
    """Ints that are checked to be positions among `count` points."""

    def checked(index: Node) -> Node:
        inside = op("and", op("ge", index, 0), op("lt", index, count))
        message = f"`{operand.span.text}` holds ", index, ", which is not one of ", count, " points"
        context.require(inside, *message)
        return index

    points = context.whole(*operand, "a position")
    with context.capture() as checks:
        mapping(context, [operand], span, checked)
    context.emit(effects.closed(checks))
    return points


def _entries(context: Context, operands: Operands, span: Span) -> list[Node]:
    """Rows, columns and values, spread to one shape, and the order of their square matrix."""
    order = context.count(*operands[3], "a size")
    context.require(op("ge", order, 0), "a size must be 0 or more, not ", order)
    ends = [_points(context, operand, order, span).node for operand in operands[:2]]
    values = context.number(*operands[2])
    context.rank_at_least(values, 1, operands[2].span, "pass one value for each entry")
    shape = mapping(context, operands[:3], span, lambda *parts: parts[-1]).node.shape
    return [*(spread(x, shape, "int") for x in ends), spread(values.node, shape, "real"), order]


def lowest_eigen(context: Context, operands: Operands, span: Span) -> Value:
    *entries, order = _entries(context, operands, span)
    count = context.count_up_to(*operands[4], order, "the order of the matrix")
    return Group(tuple(map(Array, prim("lowest_eigen", *entries, order, count))))


def paths_from(context: Context, operands: Operands, span: Span) -> Value:
    *entries, order = _entries(context, operands, span)
    sources = _points(context, operands[4], order, span)
    vector = context.rank_exactly(sources, 1, operands[4].span, "list the points to start from")
    return Array(prim("paths_from", *entries, order, vector, options=(False,))[0])


def convolve(context: Context, operands: Operands, span: Span) -> Value:
    hint = "convolve matrices, or a batch of them, with one matrix"
    signal = context.rank_at_least(context.number(*operands[0]), 2, operands[0].span, hint)
    kernel = context.rank_exactly(context.number(*operands[1]), 2, operands[1].span, hint)
    offsets = [op("max", op("sub", op("mul", 2, size), 1), 0) for size in signal.shape[-2:]]
    for axis, size in enumerate(offsets):
        context.same_size(Axis(size, span), axis_of(kernel, axis, operands[1].span), span)
    both = spread(signal, signal.shape, "real"), spread(kernel, offsets, "real")
    return Array(prim("convolve", *both)[0])
