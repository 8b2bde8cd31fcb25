"""Adds up scattered rows whole, rather than going through them again for each column."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence

from hb.ir import build
from hb.ir.build import op
from hb.ir.nodes import At, Cond, Index, Loop, Node, Op, Reduce, Table, bits, extent
from hb.ir.ops import OPS
from hb.ir.walk import dependents, reachable, rebuilt, substitute, transform

_BATCH = 32
_WORTH_LANES = 16  # operations, as in one `exp`


def by_whole_rows(
    indices: Sequence[Node], body: Node, fixed: Container[Node], is_short: Callable[[Node], object]
) -> Node:
    """`[c](sum[m](w(m) · y[to[m], c]))` → for each batch of m, work out `w`, then add the rows.

    Each `w(m)` is then computed once, even if their count differs from row to row and so no one
    table can hold them. `body` is the element at `indices`, of which the first counts rows.
    """

    def turned(column: Node, element: Node, outer: int) -> Node:
        if is_short(column) or extent(column).is_indexed:
            return element
        inside = outer | bits([column])
        terms = reachable([element], lambda x: x.uses(column) and not isinstance(x, Cond | Loop))
        sums = {x for x in terms if not x.free & ~inside and gathers_rows(x, column)}
        if not sums:
            return element
        return transform(
            [element], lambda x, new: _in_batches(new, column) if x in sums else new, fixed
        )[0]

    def change(_: Node, table: Node) -> Node:
        return rebuilt(table, [*table.bound, turned(table.bound[-1], table.args[-1], table.free)])

    (body,) = transform([body], change, fixed, only=Table)
    return turned(indices[-1], body, body.free) if indices[1:] else body


def gathers_rows(node: Node, column: Node) -> bool:
    if not (isinstance(node, Reduce) and node.attr == "sum") or extent(node.index).uses(column):
        return False
    terms = dependents([node.body], [column])
    if not all(isinstance(x, Op | At | Index) for x in terms):
        return False
    reads = [x for x in terms if isinstance(x, At)]
    if any(x.indices[-1] is not column or x.array.uses(column) for x in reads):
        return False
    rows = [place for read in reads for place in read.indices[:-1]]
    is_scattered = any(x.uses(node.index) and x is not node.index for x in rows)
    return is_scattered and not any(x.uses(column) for x in rows)


def _in_batches(total: Node, column: Node) -> Node:
    """The sum, with its weights in tables that each hold one batch, if they are costly."""
    step, own = total.args[0], build.index(column.name, extent(column))
    (term,) = substitute([total.args[-1]], {column: own})
    operands = [x for each in dependents([term], [own]) for x in each.args]
    weights = [x for x in operands if x.uses(step) and not x.uses(own) and x is not step]
    parts = dependents(weights, [step])
    outer = reachable(weights, lambda x: x.uses(step) and not isinstance(x, Reduce))
    sums = [x for each in outer for x in each.args if isinstance(x, Reduce) and x.uses(step)]
    has_sums = any(isinstance(x, Reduce) for x in parts)
    operations = sum(OPS[x.op].cost for x in outer if isinstance(x, Op))
    if not all(isinstance(x, Op | At | Index | Reduce) for x in parts):
        return total
    if not has_sums and not (extent(step).is_indexed and operations >= _WORTH_LANES):
        return total
    count = extent(step)
    batch = build.index("batch", op("add", op("div", op("sub", count, 1), _BATCH), 1))
    first = op("mul", _BATCH, batch)
    member = build.index(step.name, op("min", _BATCH, op("sub", count, first)))
    # With the sums in a table too, a costly function of them runs in lanes.
    kept = [*weights, *(sums if operations >= _WORTH_LANES else ())]
    term, *kept = substitute([term, *kept], {step: op("add", first, member)})

    def stored(old: Node, new: Node) -> Node:
        if old not in kept:
            return new
        return build.at(build.table([member], new).called(old.name), [member])

    part = build.reduce("sum", [member], transform([term], stored)[0])
    vector = build.scatter([batch, own], [extent(column)], [own], part)
    return build.at(vector.called(total.name), [column])
