"""Recognises the shapes of terms that several passes and printers care about."""

from __future__ import annotations

import math
from collections.abc import Container, Sequence
from typing import NamedTuple

from hb.ir import build
from hb.ir.bounds import at_most
from hb.ir.nodes import At, Const, Index, Node, Op, Reduce, Table, arena, bits, extent
from hb.ir.walk import element, free_variables, short_of

_MOST_FACTORS = 12  # a product of shared products could have exponentially many


def free_indices(*nodes: Node) -> list[Node]:
    return free_variables(nodes, arena().indices)


def is_rectangular(indices: Sequence[Node]) -> bool:
    return not any(extent(index).is_indexed for index in indices)


def written_out(index: Node) -> int | None:
    """The size of a range so short that a kernel has a copy of its body for each value."""
    size = extent(index)
    return max(0, int(size.value)) if isinstance(size, Const) and size.value <= 4 else None


def factors(node: Node) -> list[Node]:
    """The operands of a chain of products."""
    found: list[Node] = []
    pending = [node]
    while pending:
        term = pending.pop()
        is_product = isinstance(term, Op) and term.op == "mul" and term.args[0] is not term.args[1]
        if is_product and len(found) + len(pending) < _MOST_FACTORS:
            pending += term.args[::-1]
        else:
            found.append(term)
    return found


def conjuncts(condition: Node) -> list[Node]:
    """The distinct operands of a chain of `and`."""
    pending, visited = [condition], {}
    while pending:
        if (node := pending.pop()) not in visited:
            visited[node] = is_conjunction = isinstance(node, Op) and node.op == "and"
            pending += node.args[::-1] if is_conjunction else ()
    return [node for node, is_conjunction in visited.items() if not is_conjunction]


def mask_value(conditions: Sequence[Node], value: Node) -> Node:
    """`value` where all the conditions hold, and 0 elsewhere."""
    test = build.folded("and", dict.fromkeys(conditions), True)
    return build.op("select", test, value, build.zero(value.dtype))


def scaled(fixed: Sequence[Node], total: Node, count: Node) -> Node:
    """A sum of `count` terms times factors taken out of it, which may be ∞ if it has none."""
    product = build.folded("mul", [*fixed, total], 1.0)
    is_finite = all(isinstance(x, Const) and math.isfinite(x.value) for x in fixed)
    if is_finite or total.dtype == "int" or at_most(build.const(1), count):
        return product
    return build.op("select", build.op("gt", count, 0), product, 0.0)


def summed(node: Node) -> tuple[list[Node], Node]:
    """The indices and the body of directly nested sums."""
    indices = []
    while isinstance(node, Reduce) and node.attr == "sum":
        indices.append(node.index)
        node = node.body
    return indices, node


def unfolded(node: Node) -> Node:
    """An element of a table as its formula."""
    while isinstance(node, At) and isinstance(node.array, Table):
        node = element(node.array, node.indices)
    return node


def as_array(indices: Sequence[Node], body: Node) -> Node:
    """The table of `body`, or the array that it merely reads."""
    if isinstance(body, At) and body.indices == tuple(indices):
        is_whole = body.array.shape == tuple(map(extent, indices))
        if is_whole and not body.array.free & bits(indices):
            return body.array
    return build.table(indices, body).called(body.name)


def nesting(roots: Sequence[Node], fixed: Container[Node] = ()) -> dict[Node, int]:
    """A number for each index, smaller for one that is bound further out."""
    order: dict[Node, int] = {}
    for node in reversed(short_of(fixed, roots)):
        for index in node.bound:
            order.setdefault(index, len(order))
    return order


class Pairing(NamedTuple):
    """A sum over `inner` that joins row `i` of one matrix with row `j` of another."""

    inner: Node
    i: Node
    j: Node
    left: Node  # the element at i and inner
    right: Node

    def swapped(self) -> Pairing:
        return Pairing(self.inner, self.j, self.i, self.right, self.left)

    def distance(self) -> Node:
        """The squared distance, written with row `i` first."""
        gap = build.op("sub", self.left, self.right)
        return build.reduce("sum", [self.inner], build.op("mul", gap, gap))

    def matrices(self) -> tuple[Node, Node]:
        return as_array([self.i, self.inner], self.left), as_array([self.j, self.inner], self.right)


def _pair_of(node: Node) -> list[Node] | None:
    if isinstance(node, Reduce) and node.attr == "sum" and node.dtype == "real":
        if (node.free & arena().indices).bit_count() == 2:
            outer = free_indices(node)
            if len(outer) == 2 and is_rectangular([*outer, node.index]):
                return outer
    return None


def as_distance(node: Node) -> Pairing | None:
    """`sum[c]((x[i, c] − y[j, c])^2)`"""
    match node:
        case Reduce("sum", inner, Op("mul", (Op("sub", (u, v)) as gap, again))) if gap is again:
            if (outer := _pair_of(node)) and u.uses(inner) and v.uses(inner):
                for i, j in (outer, outer[::-1]):
                    if not u.uses(j) and not v.uses(i):
                        return Pairing(inner, i, j, u, v)
    return None


def as_product(node: Node) -> tuple[Pairing, list[Node]] | None:
    """`sum[k](a[i, k] · b[k, j])`, and the factors that do not change with k."""
    if not (outer := _pair_of(node)):
        return None
    assert isinstance(node, Reduce)
    (i, j), inner = outer, node.index
    terms = factors(node.body)
    changing = [term for term in terms if term.uses(inner)]
    left = [term for term in changing if not term.uses(j)]
    right = [term for term in changing if term.uses(j)]
    if not right or not any(term.uses(i) for term in left) or any(t.uses(i) for t in right):
        return None
    sides = build.folded("mul", left, 1.0), build.folded("mul", right, 1.0)
    return Pairing(inner, i, j, *sides), [term for term in terms if not term.uses(inner)]


def is_plain_read(node: Node) -> bool:
    """Whether it reads an array at bare indices."""
    return isinstance(node, At) and all(isinstance(index, Index) for index in node.indices)
