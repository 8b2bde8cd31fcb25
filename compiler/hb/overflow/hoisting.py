"""Replaces the overflow checks of all elements by one test of a bound on their magnitude."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hb.ir import build
from hb.ir.nodes import Check, Cond, Item, Node, NoOverflow, Op, Reduce, Seq
from hb.ir.walk import rebuilt, transform
from hb.rewrite.rules import apply_down


def hoist_overflow_checks(roots: Sequence[Node]) -> list[Node]:
    """`each[i < n](check(i · k fits))` → the same, but only if `n · |k|` might not fit."""
    hoisted = apply_down(roots, _hoist_from_range)
    return transform(hoisted, lambda _, test: test.args[0], only=NoOverflow)


def _hoist_from_range(checks: Node) -> Node | None:
    if not (isinstance(checks, Reduce) and checks.attr == "each"):
        return None
    sufficient_tests: dict[Node, None] = {}

    def keep_exact(check: Node) -> Node:
        test = _find_overflow_test(check.args[0])
        if test is None:
            return build.seq()
        sufficient_tests[test.args[1]] = None
        condition = _replace_disjunct(check.args[0], test, test.args[0])
        return rebuilt(check, [condition, *check.args[1:]])

    def drop_hoisted(check: Node) -> Node:
        return build.seq() if _find_overflow_test(check.args[0]) else check

    exact = _map_checks(checks, keep_exact, keep_others=False)
    if not sufficient_tests:
        return None
    is_safe = build.folded("and", sufficient_tests, True)
    (fallback,) = build.cond(is_safe, [build.seq()], [exact], rare="otherwise")
    return build.seq(fallback, _map_checks(checks, drop_hoisted, keep_others=True))


def _find_overflow_test(condition: Node) -> Node | None:
    """The `NoOverflow` of `test`, or of `not guard or test`."""
    while isinstance(condition, Op) and condition.op == "or":
        condition = condition.args[1]
    return condition if isinstance(condition, NoOverflow) else None


def _replace_disjunct(condition: Node, old: Node, new: Node) -> Node:
    if condition is old:
        return new
    return build.op("or", condition.args[0], _replace_disjunct(condition.args[1], old, new))


def _map_checks(unit: Node, change: Callable[[Node], Node], keep_others: bool) -> Node:
    """Change each check outside loops and calls. Those are dropped unless `keep_others`."""
    nothing = build.seq()
    match unit:
        case Check():
            return change(unit)
        case Seq():
            return build.seq(*(_map_checks(x, change, keep_others) for x in unit.args))
        case Reduce("each", index, body):
            body = _map_checks(body, change, keep_others)
            return nothing if body is nothing else build.reduce("each", [index], body)
        case Item(Cond() as choice) if not choice.results[1:]:
            then, otherwise = (_map_checks(x, change, keep_others) for x in choice.args[1:])
            if then is otherwise:
                return then
            return build.cond(choice.condition, [then], [otherwise], rare=choice.attr)[0]
    return unit if keep_others else nothing
