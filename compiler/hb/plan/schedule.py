"""Decides which terms are computed at one level of a program, and in what order."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence

from hb.ir.loops import updated
from hb.ir.nodes import Cond, Const, Loop, Node, Variable, With
from hb.ir.primitives import Call, Prim
from hb.ir.walk import reachable

_LEAVES = (Const, Variable)


def schedule(roots: Sequence[Node], known: Container[Node], scope: int) -> list[Node]:
    """The terms to compute now for `roots`, given the variables whose bits are in `scope`.

    Values move out of every loop that they do not depend on. They move out of a branch only if
    they are needed without it, and checks never move.
    """
    walk = _Walk(roots, known, scope, None)
    if walk.has_branches:
        walk = _Walk(roots, known, scope, walk.ready)
    return _updates_last(walk.order)


class _Walk:
    """`needed` has the terms that an earlier walk found to be needed outside any branch."""

    def __init__(
        self, roots: Sequence[Node], known: Container[Node], scope: int, needed: set[Node] | None
    ) -> None:
        self.known, self.scope, self.needed = known, scope, needed
        self.order: list[Node] = []
        self.ready: set[Node] = set()
        self.looked_at: tuple[set[Node], set[Node]] = set(), set()  # by whether it was certain
        self.passed: set[Node] = set()
        self.has_branches = False
        for root in roots:
            if root.free & ~scope:
                self.offer([root], certain=True)
            else:
                self.compute([root])

    def is_given(self, node: Node) -> bool:
        return type(node) is Const or node in self.ready or node in self.known

    def compute(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            if isinstance(node, _LEAVES) or node in self.ready or node in self.known:
                continue
            self.ready.add(node)
            if node.shape:
                self.compute(node.shape)
            if type(node) is Cond:
                self.has_branches = True
                self.compute([node.condition])
                self.offer(_on_both_sides(node, self.known, self.scope), certain=True)
                if self.needed is not None:
                    self.only_if_needed(node.args[1:], self.needed)
            elif type(node) is Loop:
                self.compute(node.starts)
                self.offer(node.turn, certain=False)
            elif node.is_binder:
                self.offer(node.args, certain=True)
            else:
                self.compute(node.args)
            self.order.append(node)

    def offer(self, nodes: Sequence[Node], certain: bool) -> None:
        """Compute the parts of inner terms that can be computed now."""
        looked_at = self.looked_at[certain]
        for node in nodes:
            if node in looked_at:
                continue
            looked_at.add(node)
            if self.is_given(node):
                continue
            is_inner = node.free & ~self.scope
            is_check = node.dtype == "unit" and all(each.dtype == "unit" for each in node.results)
            if is_check and type(node) is Cond and not is_inner:
                # Its branches keep their own work, unless a kernel could not do it.
                is_whole = certain and _has_calls(node, self.is_given)
                self.offer(node.args if is_whole else [node.condition], certain)
            elif not (is_inner or is_check or (not certain and _may_refuse(node, self.is_given))):
                self.compute([node])
            elif not certain and type(node) is Cond and _has_fallback(node):
                self.offer([node.condition, *node.then], certain)
            elif certain and type(node) is Loop:
                for arg in node.args:
                    # Under an index nothing can be called, so a call cannot wait for its turn.
                    is_early = arg not in node.turn or (
                        node.is_indexed and _has_calls(arg, self.is_given)
                    )
                    self.offer([arg], is_early)
            else:
                self.offer(node.args, certain)

    def only_if_needed(self, nodes: Sequence[Node], needed: set[Node]) -> None:
        for node in nodes:
            if node not in self.passed and not self.is_given(node):
                self.passed.add(node)
                if node in needed and (node.dtype != "unit" or node.results):
                    self.compute([node])
                else:
                    self.only_if_needed(node.args, needed)


def _has_fallback(choice: Cond) -> bool:
    """Whether its second side is rarely taken, so that its work had better stay in the loop."""
    return choice.attr == "otherwise" and not choice.is_indexed


def _has_calls(node: Node, is_given: Callable[[Node], bool]) -> bool:
    return any(isinstance(x, Prim | Call) for x in reachable([node], lambda x: not is_given(x)))


def _may_refuse(node: Node, is_given: Callable[[Node], bool]) -> bool:
    """Whether something that is not yet computed, on the way to `node`, makes a check."""
    if not node.costly:
        return False
    inside = reachable([node], lambda each: not is_given(each))
    return any(
        each.may_fail()
        if isinstance(each, Prim)
        else each.dtype == "unit" and each.args and not each.results
        for each in inside
    )


def _on_both_sides(choice: Cond, known: Container[Node], scope: int) -> list[Node]:
    """The values that both branches certainly compute."""

    def certain(values: Sequence[Node]) -> list[Node]:
        return reachable(values, lambda x: x not in known and not isinstance(x, Cond))

    otherwise = set(certain(choice.otherwise))
    return [x for x in certain(choice.then) if x in otherwise and not x.free & ~scope]


def operands(node: Node, among: Container[Node], known: Container[Node] = ()) -> list[Node]:
    """The terms of `among` that computing `node` reads, given those that are `known`."""
    found, seen = [], set()
    pending = [*node.args, *node.shape][::-1]
    while pending:
        if (each := pending.pop()) not in seen:
            seen.add(each)
            if each in among:
                found.append(each)
            elif each.args and each not in known:
                pending += each.args[::-1]
    return found


def _updates_last(order: list[Node]) -> list[Node]:
    """Put each update after all that does not wait for it, so the old array is dead by then."""
    if not any(isinstance(x, With) or (isinstance(x, Loop) and updated(x)) for x in order):
        return order
    rounds: dict[Node, int] = {}
    last_check = 0
    for node in order:
        waits = max((rounds[each] for each in operands(node, rounds)), default=0)
        if isinstance(node, With) or (isinstance(node, Loop) and updated(node)):
            waits += 1
        elif node.dtype == "unit" and not node.results:
            waits = last_check = max(waits, last_check)
        rounds[node] = waits
    return sorted(order, key=rounds.__getitem__)
