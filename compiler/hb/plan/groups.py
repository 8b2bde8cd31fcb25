"""Groups the arrays that can share one pass over blocks of rows.

An array joins a group if it is built row by row, or added up over the rows, and reads the other
members only at its own row. Members that nothing else reads then never exist whole.
"""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from hb.ir.nodes import At, Item, Loop, Node, Reduce, Scatter, Table, With, extent
from hb.ir.primitives import Prim, sides
from hb.ir.walk import short_of
from hb.plan.schedule import operands
from hb.rewrite.columns import is_column_total
from hb.rewrite.contractions import contraction_of
from hb.rewrite.products import chain_of, is_gram

_MOST_MEMBERS = 32  # more would gain little, and the time to compile a group grows as its square


@dataclass(frozen=True)
class Member:
    node: Node
    role: Literal["rows", "total", "whole"]
    rows: Node | None
    index: Node | None = None  # the index over the rows; a product has none

    @property
    def shared(self) -> Node | None:
        """What a product reads or adds to whole, for each block of rows."""
        if self.index or ((found := contraction_of(self.node)) and found.batch):
            return None
        return self.node if self.role == "total" else self.node.args[0].args[-1]

    @property
    def fold(self) -> str | None:
        """How a total is accumulated."""
        if self.role != "total":
            return None
        if isinstance(self.node, Scatter):
            return self.node.fold
        reduction = self.node.body if isinstance(self.node, Table) else self.node
        return str(reduction.attr) if isinstance(reduction, Reduce) else "sum"


Group = list[Member]


def member(node: Node) -> Member | None:
    """How `node` can take part in a pass, if it can."""
    if isinstance(node, Table):
        if is_column_total(node):
            index = node.body.bound[0]
            return Member(node, "total", extent(index), index)
        return Member(node, "rows", node.shape[0], node.bound[0])
    if isinstance(node, Reduce) and node.attr.startswith("arg"):
        return Member(node, "whole", None)
    if isinstance(node, Reduce | Scatter):
        return Member(node, "total", extent(node.bound[0]), node.bound[0])
    if found := contraction_of(node):
        return Member(node, "total" if found.is_total else "rows", found.left.shape[0])
    match chain_of(node):
        case [(left, False), _]:
            return Member(node, "rows", left.shape[0])
        case [(left, True), (right, False)] if sides(right, False)[0] is left.shape[0]:
            return Member(node, "total", left.shape[0])
    return None


def grouped(
    order: list[Node], known: set[Node], roots: Sequence[Node], long: Container[Node]
) -> list[Node | Group]:
    """The steps of `order`, with those that need a kernel gathered into groups.

    A product goes by blocks only over a size in `long`. Alone, it can split any of its axes.
    """
    # A product is known by its result.
    order = [x for x in order if not (isinstance(x, Prim) and x.op in ("product", "contraction"))]
    grouping = _Grouping(order, known)
    alone = {x for x, found in grouping.members.items() if chain_of(x) and found.rows not in long}
    grouping.gather(alone)
    if halved := grouping.symmetric_products(roots):
        grouping.gather(alone | halved)
    return grouping.steps()


class _Grouping:
    def __init__(self, order: list[Node], known: set[Node]) -> None:
        self.order = order
        self.among = known.union(order)
        self.members = {node: found for node in order if (found := member(node))}
        self.reads = {node: operands(node, self.among) for node in order}
        self.waits = self._waits()
        self.groups: dict[Node, tuple[Node, ...]] = {}

    def gather(self, alone: set[Node]) -> None:
        self.members |= {node: replace(self.members[node], rows=None) for node in alone}
        self.groups = {node: (node,) for node in self.members}
        # Readers first join what they read, which may then never be stored. After that, passes
        # over the same matrix join up.
        for by_input in (False, True):
            for node in self.members:
                self._join(node, by_input)

    def symmetric_products(self, roots: Sequence[Node]) -> set[Node]:
        """Each A·Aᵀ that feeds a stored array as large. Made whole, it costs half."""
        found = set()
        for node, group in self.groups.items():
            if is_gram(chain_of(node)) and self.members[node].role == "rows":
                outside = {x for each in self.order if each not in group for x in self.reads[each]}
                if any(x.shape == node.shape and (x in outside or x in roots) for x in group):
                    found.add(node)
        return found

    def _waits(self) -> dict[Node, list[Node]]:
        """What must come before each step: its operands, and the order of checks and updates."""
        waits: dict[Node, list[Node]] = {}
        barrier: list[Node] = []
        for node in self.order:
            before = [each for each in self.reads[node] if each in waits]
            if node.dtype == "unit" or isinstance(node, With):
                before = [*(waits if isinstance(node, With | Loop) else barrier), *before]
                barrier = [node]
            waits[node] = before
        return waits

    def _join(self, node: Node, by_input: bool) -> None:
        rows, arrays = self.members[node].rows, {x for x in self.reads[node] if x.shape}
        others = list(dict.fromkeys(self.groups.values()))
        for other in others if by_input else reversed(others):
            if (
                rows is None
                or self.members[other[0]].rows is not rows
                or other[0] in self.groups[node]
            ):
                continue
            inputs = (x for each in other for x in self.reads[each] if x.rank > 1)
            if not arrays.isdisjoint(inputs if by_input else other):
                both = {*other, *self.groups[node]}
                if len(both) > _MOST_MEMBERS:
                    continue
                if self._can_share(joined := tuple(each for each in self.members if each in both)):
                    self.groups.update(dict.fromkeys(joined, joined))

    def _can_share(self, group: tuple[Node, ...]) -> bool:
        inside = set(group)
        pending = []
        for node in group:
            for earlier in self.waits[node]:
                if earlier not in inside:
                    pending.append(earlier)
                elif not self._reads_own_row(self.members[node], self.members[earlier]):
                    return False
        seen = set(pending)
        while pending:  # nothing that the group waits for may wait for the group
            for each in self.groups.get(node := pending.pop(), (node,)):
                if not inside.isdisjoint(self.waits[each]):
                    return False
                pending += [earlier for earlier in self.waits[each] if earlier not in seen]
                seen.update(self.waits[each])
        return True

    def _reads_own_row(self, reader: Member, read: Member) -> bool:
        if read.role != "rows":
            return False
        if reader.index is None:
            return read.node is not reader.shared
        terms = short_of(self.among, reader.node.args)
        return all(
            isinstance(term, At) and term.indices[0] is reader.index
            for term in terms
            if read.node in term.args
        )

    def steps(self) -> list[Node | Group]:
        steps: list[Node | Group] = []
        self._place(self.order, steps, set())
        return steps

    def _place(self, nodes: list[Node], steps: list[Node | Group], done: set[Node]) -> None:
        for node in nodes:
            if node in done:
                continue
            group = self.groups.get(node, (node,))
            done.update(group)
            for each in group:
                self._place(self.waits[each], steps, done)
            if all(isinstance(each, Item) and chain_of(each) for each in group):
                steps.extend(part for each in group for part in (each.args[0], each))
            else:
                steps.append([self.members[x] for x in group] if node in self.members else node)
