"""`sum[j]([b[j] = i] · w[j])` → element i of one pass that adds each `w[j]` at `b[j]`."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from hb.ir import build
from hb.ir.loops import rows_of_state
from hb.ir.nodes import Const, Loop, Node, Op, Reduce, arena, bits, extent
from hb.ir.ops import neutral
from hb.ir.primitives import Call, Prim
from hb.ir.walk import dependents, reachable, substitute, transform
from hb.rewrite.patterns import conjuncts, factors, free_indices, is_rectangular, nesting
from hb.rewrite.rules import Rule, Terms, apply_down


def use_scatters(roots: Terms) -> list[Node]:
    # From the outside in, since the outermost of nested sums gives the smallest result.
    order, own_rows = nesting(roots), rows_of_state(roots)
    return apply_down(roots, lambda node: _scatter(node, order, own_rows))


class _Summand(NamedTuple):
    """The product of `terms` where all `conditions` hold, for each value of `indices`."""

    indices: list[Node]
    conditions: list[Node]
    terms: list[Node]


def _get_equated_ints(condition: Node) -> tuple[Node, ...]:
    """The two ints of `a = b`."""
    match condition:
        case Op("eq", sides) if sides[0].dtype == "int":
            return sides
    return ()


def _flatten_sums(node: Node) -> _Summand:
    """Open nested sums, masks and products, as far in as they hold a condition `a = b`."""
    indices: list[Node] = []
    conditions: list[Node] = []
    terms: list[Node] = []
    match node:
        case Reduce("sum", index, body):
            indices, conditions, terms = _flatten_sums(body)
            if conditions:
                fresh = build.index(index.name, extent(index))  # two factors may bind the same one
                renamed = substitute([*indices, *conditions, *terms], {index: fresh})
                first, second = len(indices), len(indices) + len(conditions)
                return _Summand([fresh, *renamed[:first]], renamed[first:second], renamed[second:])
        case Op("to_real", (test,)) if test.dtype == "bool":
            conditions = conjuncts(test)
        case Op("select", (test, value, Const(0))):
            indices, conditions, terms = _flatten_sums(value)
            conditions = [*conjuncts(test), *conditions]
        case Op("mul") if len(parts := factors(node)) > 1:
            for part in parts:
                inner = _Summand([], [], [part]) if factors(part)[1:] else _flatten_sums(part)
                indices += inner.indices
                conditions += inner.conditions
                terms += inner.terms
    if any(map(_get_equated_ints, conditions)):
        return _Summand(indices, conditions, terms)
    return _Summand([], [], [node])


def _flatten_extreme(node: Reduce) -> _Summand:
    """As `_flatten_sums`, for `max[j](if a = b then … else −∞)` and the same with `min`."""
    match node.attr, node.body:
        case ("max" | "min") as fold, Op("select", (test, value, Const(rest))):
            if node.dtype == "real" and rest == neutral(fold, "real"):
                return _Summand([node.index], conjuncts(test), [value])
    return _Summand([], [], [])


def _outermost(roots: Terms, rule: Rule) -> list[Node]:
    """Replace the largest terms that the rule takes."""
    found: dict[Node, Node | None] = {}
    reachable(roots, lambda node: node.is_indexed and not found.setdefault(node, rule(node)))
    return transform(roots, lambda old, new: found.get(old) or new)


def _scatter(node: Node, order: dict[Node, int], own_rows: Callable[[Node], int]) -> Node | None:
    if not (isinstance(node, Reduce) and node.is_indexed):
        return None
    inner, conditions, terms = (_flatten_sums if node.attr == "sum" else _flatten_extreme)(node)
    if not any(map(_get_equated_ints, conditions)):
        return None
    outer = [each for each in free_indices(node) if not bits([each]) & own_rows(node)]
    targets: dict[Node, Node] = {}
    rest: list[Node] = []
    for condition in dict.fromkeys(conditions):
        sides = _get_equated_ints(condition)
        for index, target in (sides, sides[::-1]) if sides else ():
            if index in outer and index not in targets:
                if target.free & bits(inner) and not target.uses(index) and target not in inner:
                    targets[index] = target
                    break
        else:
            rest.append(condition)
    outer.sort(key=lambda index: order.get(index, 0))
    if not targets or not is_rectangular(outer) or any(x.free & bits(outer) for x in inner):
        return None
    if any(target.free & bits(list(targets)) for target in targets.values()):
        return None
    varying = dependents([*conditions, *terms], outer + inner)
    if any(isinstance(each, Prim | Call | Loop) for each in varying):
        return None

    def for_each_bin(term: Node) -> Node | None:
        """A bin's own pass over the terms, as for its mean, is not made again for each term."""
        if not (isinstance(term, Reduce) and term.free & bits([*targets])):
            return None
        if extent(term.index) not in map(extent, inner):
            return None  # there may be far more bins than terms
        own = [index for index in outer if term.uses(index)]
        is_of_bin = not term.free & arena().indices & ~bits(own)
        return build.at(build.table(own, term).called(term.name), own) if is_of_bin else None

    mask, product = build.folded("and", rest, True), build.folded("mul", terms, 1.0)
    value = build.op("select", mask, product, neutral(node.attr, node.dtype))
    (value,) = substitute(_outermost([value], for_each_bin), targets)
    indices = [*inner, *(index for index in outer if index not in targets)]
    places = [targets.get(index, index) for index in outer]
    return build.at(
        build.scatter(indices, list(map(extent, outer)), places, value, node.attr), outer
    )
