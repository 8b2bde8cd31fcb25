"""Builds int operations that may overflow: each gets a `Marker` and a pending check.

`hb.overflow` later decides, from how the result is used, which of those checks are made.
"""

from __future__ import annotations

from collections.abc import Sequence

from hb.diagnostics import Span
from hb.infer import effects
from hb.infer.context import Context
from hb.ir import build
from hb.ir.intervals import INT_MAX, INT_MIN, MAX_COUNT
from hb.ir.nodes import Const, Index, Marker, Node, NoOverflow, Op, arena, extent, is_size

OVERFLOWING_OPERATIONS = ("add", "sub", "mul", "neg", "abs")
_OVERFLOW_MESSAGE = "overflows int64; use reals, or wrappingAdd and wrappingMul"


def build_checked(context: Context, name: str, operands: Sequence[Node], span: Span) -> Node:
    """An int operation from `OVERFLOWING_OPERATIONS`, or `to_int`."""
    operation = Op.make(operands, (name, "int"))  # not folded, since constants may overflow too
    if context.intervals.get_exact_interval(operation).fits_int64:
        return build.op(name, *operands)
    if name == "to_int":
        is_constant = isinstance(operands[0], Const) and INT_MIN <= operands[0].value <= INT_MAX
        if is_constant:
            return build.op(name, *operands)
        return _mark(context, operation, span, "is NaN or outside the range of int64")
    return _mark(context, operation, span, _OVERFLOW_MESSAGE)


def build_checked_reduction(
    context: Context, fold: str, indices: Sequence[Node], body: Node, span: Span
) -> Node:
    """Any reduction. A sum or a product of ints gets a check."""
    total = build.reduce(fold, indices, body)
    if not indices or fold not in ("sum", "prod") or total.dtype != "int":
        return total
    if context.intervals.get_exact_interval(total).fits_int64:
        return total
    return _mark(context, total, span, _OVERFLOW_MESSAGE)


def build_sum_of_products(
    context: Context,
    outer: Sequence[Node],
    inner: Sequence[Node],
    factors: Sequence[Node],
    span: Span,
) -> Node:
    """The table over `outer` of the sum over `inner` of the factors' product."""
    if factors[0].dtype == "real":
        return build.table(outer, build.reduce("sum", inner, build.folded("mul", factors, 1)))
    with context.capture() as checks:
        with context.capture() as product_checks:
            product = factors[0]
            for factor in factors[1:]:
                product = build_checked(context, "mul", (product, factor), span)
        context.emit(effects.over(inner, product_checks))
        total = build_checked_reduction(context, "sum", inner, product, span)
    context.emit(effects.at_each(outer, checks))
    return build.table(outer, total)


def check_quotient(context: Context, dividend: Node, divisor: Node, span: Span) -> None:
    """`div` overflows only for the least int and −1."""
    a, b = map(context.intervals.get_interval, (dividend, divisor))
    if a.low == INT_MIN and b.low <= -1 <= b.high:
        fits = build.op("or", build.op("ne", divisor, -1), build.op("ne", dividend, INT_MIN))
        context.require(fits, f"`{span.text}` overflows int64")


def strip_index_marker(context: Context, index: Node) -> Node:
    """An index needs no overflow check if it can only wrap to a value that is out of range."""
    if isinstance(index, Marker) and index.is_checked:
        if context.intervals.get_exact_interval(index).magnitude < 2**64 - 2 * MAX_COUNT:
            if not all(isinstance(operand, Const) for operand in index.operation.args):
                return index.operation
    return index


def _mark(context: Context, operation: Node, span: Span, problem: str) -> Node:
    marker = Marker.make((operation,), _get_structure_id(operation))
    context.require(NoOverflow.make((marker,)), f"`{span.text}` {problem}")
    return marker


def _get_structure_id(node: Node) -> int:
    """Equal for terms that differ only in their indices, so that equal checks stay one term."""
    cache = arena().terms
    if not node.is_indexed:
        return node.id
    if (_get_structure_id, node) not in cache:
        key: tuple[object, ...]
        if isinstance(node, Index):
            is_open_range = is_size(extent(node)) and not extent(node).name
            key = (node.name, None if is_open_range else _get_structure_id(extent(node)))
        else:
            key = (type(node), node.attr, *map(_get_structure_id, node.args))
        cache[_get_structure_id, node] = cache.setdefault((_get_structure_id, key), node.id)
    return int(cache[_get_structure_id, node])
