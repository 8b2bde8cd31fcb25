"""Drops the checks that follow from the test of the loop or the branch in which they stand."""

from __future__ import annotations

from collections.abc import Sequence

from hb.ir import build
from hb.ir.bounds import LOGIC_DEPTH, assuming, decided, difference, facts_in, is_modest
from hb.ir.nodes import Check, Cond, Item, Loop, Node, Op, Reduce, Seq, arena, bits
from hb.ir.walk import reachable, rebuilt, transform


def proved_in_context(node: Node) -> Node | None:
    """`if a < n then loop(a + 1, f[a])`, from `a = 0`, needs no check of `a`."""
    if isinstance(node, Check):
        return _remaining(node)
    if isinstance(node, Loop) and node.during is not build.seq():
        with assuming(facts_during(node)):
            during, *steps = _proved_in_branches(node)
            during = _remaining(during)
        return rebuilt(node, [*node.bound, *node.starts, *node.turn[:2], during, *steps])
    if isinstance(node, Cond):
        return _by_side(node)
    return None


def _proved_in_branches(loop: Loop) -> Sequence[Node]:
    """The body of a turn, where a branch with values too is the same term for all its readers."""
    state, body = bits(loop.bound), loop.turn[2:]
    checked = reachable([loop.during], lambda node: node.dtype == "unit" and node.free & state)
    tested = set(reachable(loop.turn[:2], lambda node: node.free & state))
    mixed = {x for x in checked if isinstance(x, Cond) and x.results[1:] and x not in tested}
    if not mixed:
        return body
    return transform(body, lambda old, new: _by_side(new) if old in mixed else new)


def facts_during(loop: Loop) -> list[Node]:
    """Ints that are not negative in a turn that is taken."""
    moved = []
    for state, start, step in zip(loop.bound, loop.starts, loop.steps, strict=True):
        stride = difference(step, state) if state.type == ("int", ()) else None
        # From a modest start, no run is long enough for small steps to wrap.
        if stride and abs(stride) < 2**10 and is_modest(start):
            arena().counts.add(state)
            moved.append(build.op("sub", *(state, start)[:: 1 if stride > 0 else -1]))
    return [*facts_in(loop.condition), *moved]


def _by_side(choice: Node) -> Node:
    assert isinstance(choice, Cond)
    sides = []
    for test, values in (
        (choice.condition, choice.then),
        (build.op("not", choice.condition), choice.otherwise),
    ):
        with assuming(facts_in(test)):
            sides += [_remaining(x) if x.dtype == "unit" else x for x in values]
    return rebuilt(choice, [choice.condition, *sides])


def _remaining(unit: Node) -> Node:
    """Values stay as they are, since code that cannot assume as much may share them."""
    nothing = build.seq()
    match unit:
        case Check():
            return build.like(unit, _unproved(unit.args[0]), unit.args[1:])
        case Seq():
            return build.seq(*map(_remaining, unit.args))
        case Reduce("each", index, body):
            body = _remaining(body)
            return nothing if body is nothing else build.reduce("each", [index], body)
        case Item(Cond() as choice, place) if choice.then[place] is choice.otherwise[place]:
            return choice.then[place]
        case Item(Cond() as choice) if not choice.results[1:]:
            if decided(choice.condition):
                return _remaining(choice.then[0])
            changed = _by_side(choice)
            return nothing if set(changed.args[1:]) == {nothing} else build.items(changed)[0]
    return unit


def _unproved(test: Node, depth: int = LOGIC_DEPTH) -> Node:
    if isinstance(test, Op) and test.op == "and" and depth:
        return build.op("and", *(_unproved(each, depth - 1) for each in test.args))
    if isinstance(test, Op) and test.op == "or" and depth:
        with assuming(facts_in(build.op("not", test.args[0]))):
            return build.op("or", test.args[0], _unproved(test.args[1], depth - 1))
    return build.const(True) if decided(test) else test
