"""Sums over all pairs compute a costly symmetric term once for each pair, not twice."""

from __future__ import annotations

from collections.abc import Container
from functools import cache

from hb.ir import build
from hb.ir.build import at, const, op
from hb.ir.nodes import Node, Op, Reduce, bits, extent
from hb.ir.walk import dependents, rebuilt, substitute
from hb.rewrite.cost import cost
from hb.rewrite.patterns import as_distance, free_indices, is_rectangular
from hb.rewrite.rules import Terms, apply, apply_down

_COMMUTATIVE = ("add", "mul", "min", "max", "eq", "ne", "and", "or")
_WORTH_SHARING = 12  # operations; each term is then added to memory as well as to a register


def by_halves(roots: Terms, fixed: Container[Node]) -> list[Node]:
    """`sum[j](f(i, j))` → one pass over `j < i`, which adds `f(i, j)` at i and `f(j, i)` at j."""
    return apply_down(roots, _halved, fixed)


class _Pair:
    """Two indices over the same range."""

    def __init__(self, i: Node, j: Node) -> None:
        self.i, self.j, self.both = i, j, bits([i, j])
        self.is_symmetric = cache(self._is_symmetric)
        self.mirrored = cache(self._mirrored)

    def _mirrored(self, node: Node) -> Node:
        """The term with the indices exchanged. Its symmetric parts stay the very same terms."""
        if node in (self.i, self.j):
            return self.j if node is self.i else self.i
        return node if self.is_symmetric(node) else rebuilt(node, [*map(self.mirrored, node.args)])

    def _is_symmetric(self, node: Node) -> bool:
        match node:
            case _ if node.free & self.both != self.both:
                return not node.free & self.both
            case Op("mul" | "abs", (Op("sub", (a, b)), *_)) if len(set(node.args)) == 1:
                if self.mirrored(a) is b:
                    return True
            case Op(name, (a, b)) if name in _COMMUTATIVE and self.mirrored(a) is b:
                return True
        return isinstance(node, Op | Reduce) and all(map(self.is_symmetric, node.args))

    def is_worth_halving(self, body: Node) -> bool:
        terms = dependents([body], [self.i, self.j])
        pairs = [term for term in terms if term.free & self.both == self.both]
        if not all(isinstance(term, Op | Reduce) for term in pairs):
            return False  # a matrix would be read down its columns
        if any(x.is_costly and not self.is_symmetric(x) for x in terms):
            return False
        shared = [term for term in pairs if self.is_symmetric(term)]
        return any(cost(x, [self.i, self.j]).operations >= _WORTH_SHARING for x in shared)

    def lower_half(
        self, others: list[Node], body: Node, places: list[Node], shape: list[Node]
    ) -> Node:
        (body,) = apply([body], self._row_first, only=Reduce)
        row = build.index(self.i.name, extent(self.i))
        column = build.index(self.j.name, row)
        body, *places = substitute([body, *places], {self.i: row, self.j: column})
        return build.scatter([row, *others, column], shape, places, body)

    def _row_first(self, node: Node) -> Node | None:
        """All the sums of a pass then share one distance."""
        found = as_distance(node)
        return found.swapped().distance() if found and found[1:3] == (self.j, self.i) else None

    def diagonal(self, body: Node) -> Node:
        return substitute([body], {self.j: self.i})[0]


def _halved(node: Node) -> Node | None:
    if not (isinstance(node, Reduce) and node.attr == "sum" and node.dtype == "real"):
        return None
    outer = free_indices(node)
    match node.body:
        case Reduce("sum", j, body) if not outer and extent(j) is extent(node.index):
            pair, first = _Pair(node.index, j), [const(0)]
            if pair.is_symmetric(body) and pair.is_worth_halving(body):
                half = at(pair.lower_half([], body, first, [const(1)]).called("half"), first)
                diagonal = build.reduce("sum", [pair.i], pair.diagonal(body))
                return op("add", op("mul", 2.0, half), diagonal)
    rows = [index for index in outer if extent(index) is extent(node.index)]
    if len(rows) != 1 or len(outer) > 2 or not is_rectangular(outer):
        return None
    pair, body = _Pair(rows[0], node.index), node.body
    if not pair.is_worth_halving(body):
        return None
    # The rows come last, so that a vector of them lies in one piece.
    others = [index for index in outer if index is not pair.i]
    shape = [*map(extent, others), extent(pair.i)]
    lower = pair.lower_half(others, body, [*others, pair.i], shape).called("lower")
    upper = pair.lower_half(others, pair.mirrored(body), [*others, pair.j], shape).called("upper")
    halves = (at(half, [*others, pair.i]) for half in (lower, upper))
    return op("add", op("add", *halves), pair.diagonal(body))
