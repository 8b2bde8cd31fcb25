"""What can be told of a loop: how it counts, what it updates, and which rows it belongs to."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_

from hb.ir import build
from hb.ir.nodes import Const, Item, Loop, Node, Op, With, arena, bits
from hb.ir.walk import reachable


def turns(loop: Loop) -> Node | None:
    """How many turns a loop takes at most, if it counts them."""
    found = counting(loop)
    return found and found[2]


def counting(loop: Loop) -> tuple[Node, Node, Node] | None:
    """A loop's counter, its start, and the most turns that it allows."""
    tests = [loop.condition]
    while isinstance(tests[0], Op) and tests[0].op == "and":
        tests[:1] = tests[0].args
    for counter, start, step in zip(loop.bound, loop.starts, loop.steps, strict=True):
        for test in tests:
            match test, step:
                case Op("gt", (x, end)), Op("sub", (y, Const(1))) if x is y is counter:
                    span = start if end is build.const(0) else build.op("sub", start, end)
                case Op("lt", (x, end)), Op("add", (y, Const(1))) if x is y is counter:
                    span = end if start is build.const(0) else build.op("sub", end, start)
                case _:
                    continue
            if counter.dtype == "int" and not end.free & bits(loop.bound):
                return counter, start, span
    return None


def updated(loop: Loop) -> list[Node]:
    """The arrays of a loop's state that its turns update, and that the loop therefore owns."""
    return [
        state
        for state, step in zip(loop.bound, loop.steps, strict=True)
        if step is not state and _origin(step) is state and loop.steps.count(step) == 1
    ]


def _origin(node: Node) -> Node:
    if isinstance(node, With):
        return _origin(node.array)
    if isinstance(node, Item) and isinstance(inner := node.source, Loop):
        if node.shape and inner.bound[node.attr] in updated(inner):
            return _origin(inner.starts[node.attr])
    return node


def differing(loop: Loop, varying: int) -> int:
    """The bits of `varying`, and of the state that changes with those variables."""
    if loop.condition.free & varying:
        return varying | bits(loop.bound)
    triples = zip(loop.bound, loop.starts, loop.steps, strict=True)
    wider = varying | bits([x for x, start, step in triples if (start.free | step.free) & varying])
    return varying if wider == varying else differing(loop, wider)


def row_loops(roots: Sequence[Node]) -> list[Loop]:
    """The loops that run under an index, or within such a loop, from the outside in."""
    found, changing, home = [], 0, arena()
    for loop in reversed(reachable(roots, lambda node: node.costly & home.loops)):
        if isinstance(loop, Loop) and loop.free & (home.indices | changing):
            changing |= bits(loop.bound)
            found.append(loop)
    return found


def rows_of_state(roots: Sequence[Node]) -> Callable[[Node], int]:
    """For a term, the bits of the indices that it depends on by way of a row's own loop.

    Such a state exists for one row at a time, so no table may run over those indices.
    """
    rows: dict[int, int] = {}

    def found(node: Node) -> int:
        return reduce(or_, (indices for state, indices in rows.items() if node.free & state), 0)

    for loop in row_loops(roots):
        state = bits(loop.bound)
        rows[state] = found(loop) | loop.free & arena().indices | rows.get(state, 0)
    return found
