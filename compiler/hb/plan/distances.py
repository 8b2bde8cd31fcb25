"""Finds the squared distances in a pass, whose best method depends on their count of columns."""

from __future__ import annotations

from collections.abc import Sequence

from hb.ir.nodes import Cond, Node, bits, extent
from hb.ir.walk import reachable, transform
from hb.plan.groups import Group
from hb.rewrite.distances import filtered
from hb.rewrite.patterns import Pairing, as_distance, nesting


class Distances:
    """Those of one group, at a place where `known` has been computed."""

    def __init__(self, group: Group, known: set[Node], scope: int) -> None:
        self.members, self.rows = [each.node for each in group], {each.index for each in group}
        self.known, self.scope = known, scope

    def widths(self) -> list[Node]:
        rare: set[Node] = set()

        def is_usual(node: Node) -> bool:
            if isinstance(node, Cond) and node.attr == "then":
                rare.update(node.then)
            return node not in self.known and node not in rare

        found = map(self._plain, reachable(self.members, is_usual))
        return [extent(distance.inner) for distance in found if distance]

    def by_product(self, outputs: Sequence[Node], width: Node) -> list[Node]:
        """The outputs, with the distances over `width` columns estimated from a product."""
        order = nesting(self.members)

        def change(_: Node, node: Node) -> Node:
            if (found := self._plain(node)) and extent(found.inner) is width:
                i, j = ((x not in self.rows, order.get(x, 0)) for x in (found.i, found.j))
                return filtered(node, found if i <= j else found.swapped())
            return node

        return transform(outputs, change, self.known)

    def _plain(self, node: Node) -> Pairing | None:
        found = as_distance(node)
        return None if found and node.free & ~self.scope & ~bits([found.i, found.j]) else found
