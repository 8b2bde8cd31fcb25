"""Runs the loops of all rows as one, a turn at a time."""

from __future__ import annotations

from hb.ir import build
from hb.ir.loops import differing
from hb.ir.nodes import (
    Cond,
    Loop,
    Node,
    Ranged,
    Reduce,
    Seq,
    Table,
    Type,
    With,
    arena,
    bits,
    extent,
)
from hb.ir.primitives import Call
from hb.ir.walk import dependents, element, reachable, rebuilt, transform
from hb.rewrite.patterns import free_indices
from hb.rewrite.rules import Terms, apply_down
from hb.rewrite.sequence import Test
from hb.rewrite.simplify import simplify


def in_lockstep(roots: Terms, is_beyond: Test) -> list[Node]:
    """`[i](loop(s))` → one loop, whose state holds an `s` for each `i`.

    That serves an engine that cannot run the loop under an index, and would go row by row.
    """
    changed = False

    def as_one(node: Node) -> Node | None:
        nonlocal changed
        if not isinstance(node, Ranged) or node.is_indexed:
            return None
        index = node.bound[0]
        views: dict[Node, Node] = {}
        reached = reachable([node.body], lambda x: x.uses(index) and not isinstance(x, Cond))
        inner = {x for each in reached if isinstance(each, Loop) for x in reachable(each.turn)}
        for loop in reached:
            if isinstance(loop, Loop) and free_indices(loop) == [index] and loop not in inner:
                changing = {loop, *dependents(loop.turn, [index, *loop.bound])}
                if any(is_beyond(each, changing) for each in changing):
                    views |= _joined(loop, index, changing)
                if views:
                    break
        if not views:
            return None
        changed = True
        (body,) = transform([node.body], lambda old, new: views.get(old, new))
        if not (isinstance(node, Reduce) and node.attr == "each"):
            return as_one(same := rebuilt(node, [*node.bound, body])) or same
        units = body.args if isinstance(body, Seq) else (body,)
        rest = build.seq(*(each for each in units if each not in views.values()))
        own = [each for each in units if each in views.values()]
        return build.seq(*own, build.reduce("each", [index], rest))

    results = apply_down(roots, as_one)
    return simplify(results) if changed else results


def _joined(loop: Loop, index: Node, changing: set[Node]) -> dict[Node, Node]:
    """For each result of the loop, the same as a part of a result of the joint loop."""
    varying = differing(loop, bits([index]))
    is_uneven = bool(loop.condition.free & varying)
    if any(size in changing for x in changing for size in x.shape):
        return {}
    if is_uneven and any(isinstance(x, Loop | Call) for x in changing - {loop}):
        return {}
    if (depths := _depths(loop, varying, changing)) is None:
        return {}

    def stacked(value: Node, depth: int) -> Node:
        rest = build.indices_for(value.shape)
        return build.table([*rest[:depth], index, *rest[depth:]], element(value, rest))

    def own_part(whole: Node, depth: int) -> Node:
        rest = build.indices_for([*whole.shape[:depth], *whole.shape[depth + 1 :]])
        return build.table(rest, build.at(whole, [*rest[:depth], index, *rest[depth:]]))

    wholes: dict[Node, Node] = {}
    in_turn = loop.free | bits(loop.bound)
    for state in loop.bound:
        if state in depths:
            shape = (*state.shape[: depths[state]], extent(index), *state.shape[depths[state] :])
            wholes[state] = build.var(state.name, Type(state.dtype, shape))

    def change(old: Node, new: Node) -> Node:
        if isinstance(old, With) and old in depths:
            wholes[old] = With.make((wholes[old.array], *new.args[1:-1], stacked(new.args[-1], 0)))
        if old in depths:
            return own_part(wholes[old], depths[old])
        # A stored table serves several steps, each of which now makes a pass of its own.
        if isinstance(old, Table) and old.free & varying and not old.free & ~in_turn:
            if not old.costly & arena().loops:
                return own_part(stacked(new, 0).called(old.name), 0)
        return new

    def joint_step(state: Node, old: Node, new: Node) -> Node:
        if state not in depths:
            return new
        is_whole = depths.get(old) == depths[state] and not is_uneven
        return wholes[old] if is_whole else stacked(new, depths[state])

    # A guard within the turn may hold a copy of this very loop, with the same variables.
    apart = {x for x in reachable(loop.turn) if isinstance(x, Loop) and x.bound == loop.bound}
    before, condition, during, *steps = transform(loop.turn, change, apart)
    if is_uneven:  # a row that has stopped keeps its state
        going = build.at(build.table([index], condition).called("going"), [index])
        condition, during = build.reduce("any", [index], going), build.when(going, during)
        kept = [own_part(wholes[state], 0) for state in loop.bound]
        steps = [_chosen(going, *pair) for pair in zip(steps, kept, strict=True)]
    *results, unit = build.loop(
        [wholes.get(state, state) for state in loop.bound],
        [
            stacked(start, depths[state]) if state in depths else start
            for state, start in zip(loop.bound, loop.starts, strict=True)
        ],
        build.op("and", condition, build.op("gt", extent(index), 0)),
        list(map(joint_step, loop.bound, loop.steps, steps)),
        *(build.reduce("each", [index], each) for each in (before, during)),
    )
    parts = [
        own_part(result, depths[state]) if state in depths else result
        for state, result in zip(loop.bound, results, strict=True)
    ]
    return dict(zip(build.items(loop), [*parts, unit], strict=True))


def _chosen(test: Node, then: Node, otherwise: Node) -> Node:
    places = build.indices_for(then.shape)
    return build.table(
        places, build.select(test, element(then, places), build.at(otherwise, places))
    )


def _depths(loop: Loop, varying: int, changing: set[Node]) -> dict[Node, int] | None:
    """Where the new axis goes in each state that differs, and in its updates: after their places.

    None, if some update would no longer be made in place.
    """
    depths = {state: 0 for state in loop.bound if state.free & varying}
    others = {each for each in changing if isinstance(each, With) and each.free & varying}
    for state, step in zip(loop.bound, loop.steps, strict=True):
        updates = []
        while isinstance(step, With) and state in depths:
            updates.append(step)
            step = step.array
        if updates and step is state:
            if loop.condition.free & varying:
                return None
            if any(place.free & varying for update in updates for place in update.indices):
                return None
            if len({len(update.indices) for update in updates}) > 1:
                return None
            depths |= dict.fromkeys([state, *updates], len(updates[0].indices))
    return None if others.difference(depths) else depths
