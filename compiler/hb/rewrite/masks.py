"""Rewrites for sums whose terms are masked: `sum[j](if c then … else 0)`."""

from __future__ import annotations

import math
from collections.abc import Sequence

from hb.ir import build
from hb.ir.nodes import Cond, Const, Loop, Node, Op, Ranged, Reduce, arena, bits
from hb.ir.walk import dependents, reachable, rebuilt, transform
from hb.rewrite.patterns import conjuncts, factors, free_indices, is_rectangular, mask_value
from hb.rewrite.rules import Terms

_MAX_NESTING_DEPTH = 4  # of the arithmetic searched for a repeated mask


def hoist_invariant_mask(node: Node) -> Node | None:
    """`sum[j](if c then a[j] else 0)` → `if c then sum[j](a[j]) else 0`"""
    match node:
        case Reduce("sum", index, Op("select", (test, value, Const(0)))):
            conditions = conjuncts(test)
            if invariant := [x for x in conditions if not x.uses(index)]:
                body = mask_value([x for x in conditions if x.uses(index)], value)
                return mask_value(invariant, build.reduce("sum", [index], body))
    return None


def drop_nested_masks(node: Node) -> Node | None:
    """`if c then a · (if c then b else 0) else 0` → `if c then a · b else 0`"""
    match node:
        case Op("select", (test, value, Const(0) as zero)):
            unmasked = _drop_masks(value, {*conjuncts(test)}, _MAX_NESTING_DEPTH)
            return rebuilt(node, [test, unmasked, zero])
    return None


def _drop_masks(node: Node, true_conditions: set[Node], depth: int) -> Node:
    match node:
        case Op("select", (test, value, Const(0))) if true_conditions.issuperset(conjuncts(test)):
            return value
        case Op("add" | "sub" | "mul" | "divide" | "neg", operands) if depth:
            return rebuilt(node, [_drop_masks(x, true_conditions, depth - 1) for x in operands])
    return node


def factor_masked_sums(roots: Terms) -> list[Node]:
    """`sum[j](if c[i, j] then a[i, j] · b[j, k] else 0)` → a product of masked `a` with `b`.

    BLAS then multiplies the masked zeros by `b`, so the original runs unless `b` is finite.
    """

    def factor_within(_: Node, reader: Node) -> Node:
        if reader.is_indexed or reader.dtype == "unit":
            return reader
        products: dict[Node, Node] = {}
        tests: list[Node] = []

        def visit(node: Node) -> bool:
            if not node.is_indexed or isinstance(node, Cond | Loop):
                return False
            if factored := _factor_sum(node):
                products[node] = factored[0]
                tests.extend(factored[1])
            return not factored

        reachable(reader.args[-1:], visit)
        if not products:
            return reader
        fast = transform([reader], lambda old, new: products.get(old, new))
        is_finite = build.folded("and", dict.fromkeys(tests), True)
        return build.cond(is_finite, fast, [reader], rare="otherwise")[0]

    return transform(roots, factor_within, only=Ranged)


def _flatten_sum(total: Reduce) -> tuple[list[Node], list[Node], list[Node]]:
    """The indices, the mask's conditions and the factors of directly nested masked sums."""
    indices, conditions, body = [total.index], [], total.body
    while True:
        match body:
            case Op("select", (test, body, Const(0))):
                conditions += conjuncts(test)
            case Reduce("sum", index, body):
                indices.append(index)
            case _:
                return indices, conditions, factors(body)


def _factor_sum(total: Node) -> tuple[Node, list[Node]] | None:
    """The sum with each condition on one side of a product, and the tests that this needs."""
    if not (isinstance(total, Reduce) and total.attr == "sum" and total.dtype == "real"):
        return None
    if (total.free & arena().indices).bit_count() < 2:
        return None
    inner, conditions, terms = _flatten_sum(total)
    outer, inner_bits = free_indices(total), bits(inner)
    if not conditions or not is_rectangular([*outer, *inner]):
        return None
    if any(x.may_fail() for x in dependents([total], outer)):
        return None
    invariant = [term for term in terms if not term.free & inner_bits]
    terms = [term for term in terms if term.free & inner_bits]
    for column in outer:
        left, right = (
            (
                [x for x in conditions if x.uses(column) == is_right],
                build.folded("mul", [x for x in terms if x.uses(column) == is_right], 1.0),
            )
            for is_right in (False, True)
        )
        left_side, right_side = mask_value(*left), mask_value(*right)
        has_rows = any(left_side.uses(row) and not right_side.uses(row) for row in outer)
        if has_rows and right_side.uses(column):
            multiplied_by_zero = [right_side] * bool(left[0]) + [left_side] * bool(right[0])
            product = build.folded("mul", [*invariant, left_side, right_side], 1.0)
            return build.reduce("sum", inner, product), _test_finite(
                [*multiplied_by_zero, *invariant]
            )
    return None


def _test_finite(terms: Sequence[Node]) -> list[Node]:
    """For each term that could be ∞ or NaN, the test that it is finite at all its indices."""
    tests = []
    for term in terms:
        match term:
            case Op("select", (_, Const(value), Const(0))) if math.isfinite(value):
                continue
        is_finite = build.op("lt", build.op("abs", term), math.inf)
        tests.append(build.reduce("all", _order_by_storage(term), is_finite))
    return tests


def _order_by_storage(term: Node) -> list[Node]:
    """The free indices of `term`, in the order of the axes of its widest read."""
    indices = free_indices(term)
    widest = max(
        dependents([term], indices), key=lambda x: len({*x.args} & {*indices}), default=term
    )
    return [*dict.fromkeys([*(x for x in widest.args if x in indices), *indices])]
