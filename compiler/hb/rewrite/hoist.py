"""Tabulates work that a nest of loops would repeat, when moving it outward cannot save it."""

from __future__ import annotations

from collections.abc import Container, Sequence

from hb.ir import build
from hb.ir.loops import row_loops
from hb.ir.nodes import (
    At,
    Cond,
    Index,
    Item,
    Loop,
    Node,
    Op,
    Ranged,
    Reduce,
    Scatter,
    arena,
    bits,
    extent,
)
from hb.ir.walk import dependents, rebuilt
from hb.rewrite.cost import cost
from hb.rewrite.patterns import free_indices, is_rectangular, nesting, written_out
from hb.rewrite.rules import Terms

_WORTH_A_VECTOR = 5  # operations
_WORTH_A_MATRIX = 40


def hoist(roots: Terms) -> list[Node]:
    """`[i, j](a[i, j] · exp(b[j]))` → `[i, j](a[i, j] · e[j]) where e[j] ≔ exp(b[j])`"""
    hoister = _Hoister(roots, fixed=(), by_rows=False)
    return [hoister.visit(root) for root in roots]


def hoist_loops(roots: Terms) -> list[Node]:
    """`[c](sum[i](loop(i)[c]))` → `[c](sum[i](s[i, c])) where s[i] ≔ loop(i)`, on any engine."""
    if not row_loops(roots):
        return list(roots)
    hoister = _Hoister(roots, fixed=(), by_rows=False, only_loops=True)
    return [hoister.visit(root) for root in roots]


def hoist_by_rows(indices: Sequence[Node], body: Node, fixed: Container[Node]) -> Node:
    """The same for one nest, where a table may be made anew for each value of an outer index."""
    hoister = _Hoister([body], fixed, by_rows=True)
    return hoister.visit(hoister.under(indices, body, body.free & ~bits(indices)))


class _Hoister:
    def __init__(
        self, roots: Terms, fixed: Container[Node], by_rows: bool, only_loops: bool = False
    ) -> None:
        self.only_loops = only_loops
        self.depth = nesting(roots, fixed)
        self.fixed = fixed
        self.by_rows = by_rows
        self.done: dict[Node, Node] = {}

    def visit(self, node: Node) -> Node:
        if node in self.fixed:
            return node
        if node not in self.done:
            args = list(node.args)
            if isinstance(node, Ranged | Scatter):
                args[-1] = self.under(node.bound, args[-1], node.free)
            self.done[node] = rebuilt(node, [self.visit(arg) for arg in args])
        return self.done[node]

    def under(self, indices: Sequence[Node], body: Node, outside: int) -> Node:
        for position, index in enumerate(indices):
            # The copies of a range that is written out share work.
            if self.only_loops or written_out(index) is None:
                body = self._without_repeats(body, index, outside | bits(indices[:position]), {})
        return body

    def _without_repeats(
        self, node: Node, index: Node, outside: int, done: dict[Node, Node]
    ) -> Node:
        """Tabulate the largest parts of `node` that ignore `index` but not the indices inside."""
        # What stands under a branch may be rare, or may not end where it is not needed.
        if not node.free & ~outside or isinstance(node, (Cond, Loop) if self.only_loops else Cond):
            return node
        if node not in done:
            is_wanted = not node.uses(index) and (
                isinstance(node, Item) and isinstance(node.source, Loop)
                if self.only_loops
                else isinstance(node, Op | Reduce | Item)
            )
            done[node] = (self._tabulated(node, outside) if is_wanted else None) or rebuilt(
                node, [self._without_repeats(arg, index, outside, done) for arg in node.args]
            )
        return done[node]

    def _tabulated(self, node: Node, outside: int) -> Node | None:
        inner_bits, indices = node.free & ~outside, arena().indices
        if inner_bits & ~indices or node.dtype == "unit":
            return None
        if node.shape and (not self.only_loops or any(size.is_indexed for size in node.shape)):
            return None
        if not self.by_rows and node.free & outside & indices:
            return None
        inner = [each for each in free_indices(node) if inner_bits & bits([each])]
        is_row_of_half = self.by_rows and len(inner) == 1 and isinstance(extent(inner[0]), Index)
        if not (is_rectangular(inner) or is_row_of_half):
            return None
        # A table may have more than two axes only if what it is made from has as many.
        if len(inner) > max([2, *(x.array.rank for x in _stored_reads(node, inner))]):
            return None
        if cost(node, inner).operations < (_WORTH_A_MATRIX if inner[1:] else _WORTH_A_VECTOR):
            return None
        inner.sort(key=lambda each: self.depth.get(each, 0))
        rest = build.indices_for(node.shape)
        return build.part(
            build.table([*inner, *rest], build.at(node, rest)).called(node.name), inner
        )


def _stored_reads(node: Node, indices: Sequence[Node]) -> list[At]:
    return [each for each in dependents([node], indices) if isinstance(each, At)]
