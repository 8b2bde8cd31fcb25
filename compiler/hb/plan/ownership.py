"""Finds the arrays that an update or a loop may change in place."""

from __future__ import annotations

from collections.abc import Container, Sequence

from hb.ir.loops import updated
from hb.ir.nodes import At, Cond, Item, Loop, Node, Scatter, Table, With
from hb.ir.primitives import Call, Prim
from hb.ir.walk import reachable
from hb.plan.schedule import operands


def overwritten(
    order: Sequence[Node],
    outputs: Sequence[Node],
    owned: Sequence[Node],
    known: Container[Node] = (),
) -> set[tuple[Node, Node]]:
    """The pairs of a step and an array that it may change in place, since nothing later reads it.

    `owned` are the arrays from outside that belong to these steps alone.
    """
    own = {*owned, *filter(is_fresh, order)}
    pairs: set[tuple[Node, Node]] = set()
    live = set(outputs)
    if not any(isinstance(node, With | Loop) for node in order):
        return pairs
    # An element that was read before these steps no longer needs its array.
    read = (x for x in reachable(order) if isinstance(x, At) and x in known)
    among = {*order, *owned, *read}
    for node in reversed(order):
        if isinstance(node, With) and node.value is not node.array:
            wanted = [node.array]
        elif isinstance(node, Loop):
            inside = {each for part in node.turn for each in (part, *operands(part, among))}
            wanted = [
                start
                for state, start in zip(node.bound, node.starts, strict=True)
                if state in updated(node) and node.starts.count(start) == 1 and start not in inside
            ]
        else:
            wanted = []
        pairs |= {(node, array) for array in wanted if array in own and array not in live}
        read_now = operands(node, among)
        live.update(read_now)
        if any(each.shape for each in node.results):
            own -= {array for array in read_now if may_hand_on(node, array)}
            pairs = {pair for pair in pairs if pair[1] in own}
    return pairs


def is_fresh(node: Node) -> bool:
    if isinstance(node, Item):
        source = node.source
        if isinstance(source, Loop):
            return bool(node.shape) and source.bound[node.attr] in updated(source)
        return isinstance(source, Prim)
    return isinstance(node, Table | With | Scatter)


def may_hand_on(step: Node, array: Node) -> bool:
    """Whether a result of `step` could be `array` itself, as from a loop of no turns."""
    if isinstance(step, Loop):
        return any(state.type == array.type for state in step.bound if state not in updated(step))
    return isinstance(step, Cond | Call) and array.type in step.results
