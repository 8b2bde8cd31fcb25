"""Turns an index into a loop where an engine cannot run its body for all values at once."""

from __future__ import annotations

from collections.abc import Callable

from hb.ir import build
from hb.ir.nodes import Loop, Node, Ranged, Reduce, Scatter, Table, Type, With, extent
from hb.ir.primitives import Call, Prim
from hb.ir.walk import dependents, substitute
from hb.rewrite.rules import Terms, apply_down

Test = Callable[[Node, set[Node]], bool]  # of a term, among all that change with an index


def beyond_kernels(node: Node, changing: set[Node]) -> bool:
    """A kernel calls nothing, and its working memory is set aside before it starts."""
    return isinstance(node, Prim | Call) or any(size in changing for size in node.shape)


def beyond_numpy(node: Node, changing: set[Node]) -> bool:
    has_arrays = isinstance(node, Loop) and any(state.shape for state in node.bound)
    return beyond_kernels(node, changing) or has_arrays or isinstance(node, With | Scatter)


def sequence(roots: Terms, is_beyond: Test) -> list[Node]:
    def in_turns(node: Node) -> Node | None:
        if isinstance(node, Ranged) and not node.is_indexed:
            changing = set(dependents([node.body], node.bound))
            if any(is_beyond(each, changing) for each in changing):
                return _stepwise(node)
        return None

    return apply_down(roots, in_turns)


def _stepwise(node: Ranged) -> Node:
    index, *rest = node.bound
    if isinstance(node, Reduce) and node.attr != "each":
        terms = _stepwise(Table.make(node.args))
        return build.reduce(node.attr, [index], build.at(terms, [index]))
    turn = build.var(index.name, Type("int"))
    (part,) = substitute([build.table(rest, node.body)], {index: turn})
    goes_on, following = build.op("lt", turn, extent(index)), build.op("add", turn, 1)
    if isinstance(node, Reduce):
        return build.loop([turn], [build.const(0)], goes_on, [following], during=part)[-1]
    state = build.var(node.name, node.type)
    starts = [build.const(0), build.filled(node.shape, build.zero(node.dtype))]
    return build.loop([turn, state], starts, goes_on, [following, With.make((state, turn, part))])[
        1
    ]
