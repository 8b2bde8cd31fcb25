"""Sends sums of products over more than two axes to BLAS, a block of rows at a time.

Several axes that lie together in memory count as one side of a matrix. A factor whose axes do not
is first copied, but only for the rows in hand.
"""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

from hb.ir import build
from hb.ir.nodes import At, Cond, Item, Loop, Node, Ranged, Reduce, Table, arena, bits, extent
from hb.ir.primitives import Call, Prim, kept_axes, prim
from hb.ir.walk import dependents, reachable, rebuilt, short_of, transform
from hb.rewrite.columns import is_column_total
from hb.rewrite.patterns import (
    as_array,
    factors,
    free_indices,
    is_rectangular,
    nesting,
    scaled,
    summed,
    written_out,
)
from hb.rewrite.rules import Terms

_MOST_HELD = 2.0**22  # elements of a copy, or of what a thread holds for one row
_THINNEST = 4.0  # rows, columns or terms of a sum
_LEAST_SHARED = 16.0  # elements of a factor that serves all rows
_LEAST_OWN = 1000.0  # multiplications in one matrix of a batch, which has a call to itself


class Contraction(NamedTuple):
    """`left[batch, rows, inner] · right[batch, inner, columns]`, where each is several axes."""

    left: Node
    right: Node
    flips: tuple[bool, bool]  # whether a factor has its last two groups the other way round
    batch: tuple[Node, ...]
    rows: tuple[Node, ...]
    inner: tuple[Node, ...]
    columns: tuple[Node, ...]

    @property
    def is_total(self) -> bool:
        """Whether its pass goes along the sum, and adds to the whole result."""
        return self.flips[0] and not self.batch


def contraction_of(node: Node) -> Contraction | None:
    match node:
        case Item(Prim("contraction", (left, right)) as source):
            batch, count, left_flip, right_flip = source.options
            rows = kept_axes(left, batch, count, left_flip)
            columns = kept_axes(right, batch, count, not right_flip)
            inner = kept_axes(left, batch, len(rows), not left_flip)
            return Contraction(
                left, right, (left_flip, right_flip), node.shape[:batch], rows, inner, columns
            )
    return None


def by_contractions(outputs: Terms, known: Container[Node]) -> tuple[list[Node], Node]:
    """`[b, i, j](sum[k](x[b, i, k] · y[b, k, j]))` → BLAS, and the test that the sizes suit it.

    The planner offers a whole pass, since a choice around one array would part it from the rest.
    """
    tests: list[Node] = []

    def change(_: Node, reader: Node) -> Node:
        is_plain = reader.is_indexed or reader.dtype == "unit"
        return reader if is_plain else _within(reader, known, tests)

    if any(map(_may_contract, short_of(known, outputs))):
        outputs = transform(outputs, change, known, only=Ranged)
    return [*outputs], build.folded("and", dict.fromkeys(tests), True)


def _may_contract(node: Node) -> bool:
    if not (isinstance(node, Reduce) and node.attr == "sum" and node.dtype == "real"):
        return False
    outer = (node.free & arena().indices).bit_count()
    return outer > 2 or (outer == 2 and len(_opened(node)[0]) > 1)


def _opened(total: Node) -> tuple[list[Node], list[Node]]:
    """The indices and the factors of nested sums, where multiplying them out adds no work."""
    inner, body = summed(total)
    terms = factors(body)
    for term in terms:
        if isinstance(term, Reduce) and term.attr == "sum" and term.free == body.free:
            more, parts = _opened(term)
            terms.remove(term)
            return [*inner, *more], [*terms, *parts]
    return inner, terms


def _within(reader: Node, known: Container[Node], tests: list[Node]) -> Node:
    """The reader, with the outermost sums contracted that a pass over its rows can make."""
    if not isinstance(reader, Ranged) or reader in known:
        return reader
    found: dict[Node, Node | None] = {}

    def enter(node: Node) -> bool:
        if not node.is_indexed or isinstance(node, Cond | Loop):
            return False
        found[node] = _contracted(node, reader, known, tests) if _may_contract(node) else None
        return not found[node]

    reachable([reader.body], enter)
    if not any(found.values()):
        return reader
    (body,) = transform([reader.body], lambda old, new: found.get(old) or new, known)
    return as_array(reader.bound, body) if reader.shape else rebuilt(reader, [*reader.bound, body])


def _contracted(
    total: Node, reader: Node, known: Container[Node], tests: list[Node]
) -> Node | None:
    inner, terms = _opened(total)
    body = build.folded("mul", terms, 1.0)
    order = nesting([reader]) | {
        index: place - reader.rank for place, index in enumerate(reader.bound)
    }
    outer = sorted(free_indices(total), key=order.__getitem__)
    if outer[0] is not reader.bound[0] or not is_rectangular([*outer, *inner]):
        return None
    if total.free & ~reader.free & ~bits(outer) or all(written_out(x) is not None for x in inner):
        return None
    if any(isinstance(x, Prim | Call | Loop) for x in dependents([body], [*outer, *inner])):
        return None
    fixed = [term for term in terms if not term.free & bits(inner)]
    terms = [term for term in terms if term not in fixed]
    left, right = (
        build.folded("mul", [x for x in terms if x.uses(outer[-1]) == is_right], 1.0)
        for is_right in (False, True)
    )
    if not left.uses(outer[0]):
        left, right = right, left
    batch = [index for index in outer if left.uses(index) and right.uses(index)]
    rows = [index for index in outer if left.uses(index) and not right.uses(index)]
    columns = [index for index in outer if right.uses(index) and not left.uses(index)]
    if not rows or not columns or (batch or rows)[0] is not outer[0]:
        return None
    if not all(side.uses(index) for side in (left, right) for index in inner):
        return None
    kept = [*batch, *rows, *columns]
    is_total = not batch and set(kept) <= set(reader.bound) and _leads_reads(inner[0], body)
    if not is_total and is_column_total(reader):
        return None
    ways = [[*batch, *rows, *inner], [*batch, *inner, *rows]]
    left_flip = is_total or bool(batch and _is_stored(ways[1], left))
    left = _within(as_array(ways[left_flip], left), known, tests)
    ways = [[*batch, *inner, *columns], [*batch, *columns, *inner]]
    right_flip = not is_total and _is_stored(ways[1], right)
    right = _within(as_array(ways[right_flip], right), known, tests)
    (result,) = prim(
        "contraction", left, right, options=(len(batch), len(inner), left_flip, right_flip)
    )
    tests += _suitability(result, known)
    count = build.folded("min", map(extent, inner), 1)
    return (
        scaled(fixed, build.at(result.called(total.name), kept), count)
        if fixed
        else build.at(result, kept)
    )


def _is_stored(indices: Sequence[Node], entry: Node) -> bool:
    return isinstance(entry, At) and as_array(indices, entry) is entry.array


def _suitability(result: Node, known: Container[Node]) -> list[Node]:
    """Tests that the copies stay small, and that BLAS has enough to repay them and its call."""
    found = contraction_of(result)
    assert found is not None
    left, right, _, batch, rows, inner, columns = found
    held = [left.shape[1:]] * (isinstance(left, Table) and left not in known)
    if isinstance(right, Table) and right not in known:
        held.append(right.shape[1:] if batch or found.is_total else right.shape)
    held += [result.shape[1:]] * (not found.is_total)
    tests = [build.op("le", _count(shape), _MOST_HELD) for shape in held]
    if held:  # without, loops would go against the order of memory
        tests += [build.op("ge", _count(side), _THINNEST) for side in (rows, inner, columns)]
    if batch:
        return [*tests, build.op("ge", _count([*rows, *inner, *columns]), _LEAST_OWN)]
    return (
        tests
        if found.is_total
        else [*tests, build.op("ge", _count([*inner, *columns]), _LEAST_SHARED)]
    )


def _leads_reads(index: Node, body: Node) -> bool:
    """Whether all that changes with the index is read by its rows."""
    reads = [x for x in dependents([body], [index]) if isinstance(x, At)]
    return all(free_indices(read.indices[0]) == [index] for read in reads)


def _count(sizes: Sequence[Node]) -> Node:
    """As a real, which cannot wrap."""
    return build.folded("mul", map(build.real, sizes), 1.0)
