"""Keeps a loop, a branch or a call from running where the program does not reach it.

Values move freely, but computing one of these also makes its checks, and a loop may never end.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from hb.ir import build
from hb.ir.nodes import Cond, Item, Loop, Node, Reduce, Seq, arena, bits, extent
from hb.ir.primitives import Prim
from hb.ir.walk import reachable, rebuilt, transform
from hb.rewrite.patterns import free_indices
from hb.rewrite.rules import Terms, apply


class _Reach(NamedTuple):
    condition: Node
    is_loose: bool  # on some way there, only its unit stands under the condition, not its values


def guard_values(roots: Terms) -> list[Node]:
    """`f(a)`, whose unit runs only if `c` → `if c then f(a) else zeros`, for all its results."""

    def within(node: Node) -> Node | None:
        if node.is_indexed:
            return None
        if isinstance(node, Cond) and node.results[1:]:
            return rebuilt(node, [node.condition, *_guarded(node.then), *_guarded(node.otherwise)])
        if isinstance(node, Loop):
            test, body = _guarded(node.turn[:2]), _guarded(node.turn[2:])
            return rebuilt(node, [*node.bound, *node.starts, *test, *body])
        return None

    return _guarded(apply(roots, within, only=(Cond, Loop)))


def _guarded(region: Sequence[Node]) -> list[Node]:
    """`region` holds some values, and the units that stand for all their checks."""
    found = _merged(_reached(each) for each in region if each.dtype == "unit")
    pending = [
        part
        for source, (condition, is_loose) in found.items()
        if is_loose and condition is not build.const(True)
        for part in (source, condition)
    ]
    terms = [*region, *pending]
    while terms[len(region) :]:
        *terms, source, condition = terms
        zeros = _zeros(results := build.items(source))
        # A test that reads the results is reached only where an earlier test has asked for them.
        (condition,) = _replaced([condition], source, zeros)
        terms = _replaced(terms, source, build.cond(condition, results, zeros))
    return terms


def _zeros(terms: Terms) -> list[Node]:
    return [build.filled(each.shape, build.zero(each.dtype)) for each in terms]


def _replaced(roots: Terms, source: Node, results: Sequence[Node]) -> list[Node]:
    pairs = dict(zip(build.items(source), results, strict=True))
    return transform(roots, lambda was, node: pairs.get(was, node))


def _reached(root: Node) -> dict[Node, _Reach]:
    """When a unit runs each term that has values too, of those that no index changes."""

    @cache
    def reached(unit: Node) -> dict[Node, _Reach]:
        match unit:
            case Seq():
                return _merged(map(reached, unit.args))
            case Reduce(_, index, body):
                return {
                    source: each._replace(condition=build.reduce("any", [index], each.condition))
                    if each.condition.uses(index)
                    else each._replace(condition=_both(_has_turns(index), each.condition))
                    for source, each in reached(body).items()
                }
            case Item(source, position):
                found = inside(source, position)
                if source.is_indexed or not source.results[1:]:
                    return found
                kept = {inner: each._replace(is_loose=False) for inner, each in found.items()}
                return {**kept, source: _Reach(build.const(True), is_loose=True)}
        return {}

    def inside(source: Node, position: int) -> dict[Node, _Reach]:
        if isinstance(source, Cond):
            test = source.condition
            sides = (test, source.then), (build.op("not", test), source.otherwise)
            return _merged(
                {
                    inner: each._replace(condition=_both(taken, each.condition))
                    for inner, each in reached(side[position]).items()
                }
                for taken, side in sides
            )
        if isinstance(source, Loop):  # what a turn decides cannot be known out here
            state = bits(source.bound)
            return {
                inner: each._replace(condition=build.const(True))
                if each.condition.free & state
                else each
                for inner, each in reached(build.seq(source.before, source.during)).items()
                if not inner.free & state
            }
        return {}

    return reached(root)


def _has_turns(index: Node) -> Node:
    return build.op("gt", extent(index), 0)


def _both(first: Node, second: Node) -> Node:
    return first if second is build.const(True) else build.select(first, second, build.const(False))


def _merged(parts: Iterable[dict[Node, _Reach]]) -> dict[Node, _Reach]:
    merged: dict[Node, _Reach] = {}
    for part in parts:
        for source, new in part.items():
            if (old := merged.setdefault(source, new)) != new:
                either = build.op("or", old.condition, new.condition)
                merged[source] = _Reach(either, old.is_loose or new.is_loose)
    return merged


def guard_rows(roots: Terms) -> list[Node]:
    """`if c[i, j] then f(i) else …` → the same, with `if any[j](c[i, j]) then f(i)` for `f(i)`.

    This is for what `guard_values` cannot follow: loops under an index, and primitives.
    """
    return apply(roots, _guarded_sides, _checks_apart, _guarded_checks, only=(Cond, Item, Reduce))


def _guarded_checks(node: Node) -> Node | None:
    """A solver will move out of a range of checks, and so keeps the branch that it stands in."""

    def under(taken: Node, side: Terms) -> Terms:
        for solver in reachable(side, lambda x: x.costly & arena().loops):
            if isinstance(solver, Prim) and solver.may_fail() and solver not in tested:
                results = build.items(solver)
                side = _replaced(side, solver, build.cond(taken, results, _zeros(results)))
        return side

    def rule(choice: Node) -> Node | None:
        assert isinstance(choice, Cond)
        if choice.is_indexed or any(each.dtype != "unit" for each in choice.results):
            return None
        test = choice.condition
        tested.update(reachable([test]))
        sides = under(test, choice.then), under(build.op("not", test), choice.otherwise)
        return rebuilt(choice, [test, *sides[0], *sides[1]])

    tested: set[Node] = set()
    if isinstance(node, Reduce) and node.attr == "each" and node.costly & arena().loops:
        return None if node.is_indexed else apply([node], rule, only=Cond)[0]
    return None


def needed_where(taken: Node, term: Node) -> Node:
    """Whether a side is taken for any value of the indices that a term in it ignores."""
    return build.reduce("any", [x for x in free_indices(taken) if not term.uses(x)], taken)


def _guarded_sides(node: Node) -> Node | None:
    return on_risky_sides(node, _only_where)


def on_risky_sides(node: Node, change: Callable[[Node, Terms, Cond], Terms]) -> Node | None:
    """Change each side, given when it is taken, of a choice under an index that may fail."""
    if not (isinstance(node, Cond) and node.is_indexed and node.costly & arena().loops):
        return None
    test = node.condition
    sides = (test, node.then), (build.op("not", test), node.otherwise)
    then, otherwise = (change(taken, values, node) for taken, values in sides)
    return rebuilt(node, [test, *then, *otherwise])


def _only_where(taken: Node, values: Sequence[Node], choice: Cond) -> Sequence[Node]:
    home, tested = arena(), set(reachable([taken]))

    def is_unguarded(node: Node) -> bool:
        terms = reachable([node], lambda each: each.costly & home.loops and each not in tested)
        return any(x.may_fail() and (x.is_indexed or isinstance(x, Prim)) for x in terms)

    def moves_out(node: Node) -> bool:
        is_outer = not node.free & ~choice.free and choice.free & home.indices & ~node.free
        return bool(is_outer) and node.dtype != "unit"

    staying = reachable(values, lambda node: node.costly & home.loops and not moves_out(node))
    moving: dict[tuple[Node, int], list[Node]] = {}
    for node in dict.fromkeys([*values, *(arg for each in staying for arg in each.args)]):
        if moves_out(node) and is_unguarded(node) and not any(x.costly for x in node.shape):
            needed = needed_where(taken, node)
            moving.setdefault((needed, node.free & home.indices), []).append(node)
    kept: dict[Node, Node] = {}
    for (needed, _), terms in moving.items():
        chosen = Cond.make((needed, *terms, *_zeros(terms)), "")
        kept |= zip(terms, build.items(_guarded_sides(chosen) or chosen), strict=True)
    return transform(values, lambda old, new: kept.get(old, new)) if kept else values


def _checks_apart(node: Node) -> Node | None:
    """Under an index, the pass that makes a branch's checks does not compute its values."""
    match node:
        case Item(Cond() as choice, position) if node.is_indexed and choice.results[1:]:
            if node.dtype == "unit" or choice.results[0].dtype == "unit":
                kept = [
                    n
                    for n, x in enumerate(choice.results)
                    if (x.dtype == "unit") == (node.dtype == "unit")
                ]
                sides = ([side[n] for n in kept] for side in (choice.then, choice.otherwise))
                return build.cond(choice.condition, *sides, rare=choice.attr)[kept.index(position)]
    return None
