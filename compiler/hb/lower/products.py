"""Writes the calls of BLAS that make one block of rows of a product, or add one to a total."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce

from hb.ir.nodes import Node
from hb.ir.primitives import sides
from hb.lower import code
from hb.lower.code import Apply, Constant, Expression, Local, apply, whole
from hb.lower.ranges import Ranges
from hb.plan.groups import Member
from hb.rewrite.contractions import Contraction, contraction_of
from hb.rewrite.products import chain_of


def multiply(memory: Ranges, member: Member, first: Expression, last: Expression) -> None:
    if found := contraction_of(member.node):
        return _contract(memory, member.node, found, first, last)
    (left, left_flipped), (right, right_flipped) = chain_of(member.node)
    count, is_total = apply("sub", last, first), member.role == "total"
    if right_flipped and right in memory.outside and right.shape[0] not in memory.long:
        # BLAS multiplies a block by a narrow matrix in place, if that lies by rows.
        right, right_flipped = memory.transposed(right), False

    def matrix(node: Node, by_rows: bool) -> tuple[Expression, Expression]:
        return _start(memory, node, first if by_rows else None), memory.scalar(node.shape[1])

    outer, inner = map(memory.scalar, sides(left, left_flipped))
    columns = memory.scalar(member.node.shape[1])
    sizes = (outer, columns, count) if is_total else (count, columns, inner)
    flips = Constant(left_flipped, "bool"), Constant(right_flipped, "bool")
    factors = *matrix(left, True), *matrix(right, is_total), *matrix(member.node, not is_total)
    memory.body.append(code.Multiply((*flips, *sizes, *factors, Constant(is_total, "bool"))))


def _contract(
    memory: Ranges, node: Node, found: Contraction, first: Expression, last: Expression
) -> None:
    def count(sizes: Sequence[Node], start: Expression) -> Expression:
        return reduce(partial(apply, "mul"), map(memory.scalar, sizes), start)

    one, block, is_total = whole(1), apply("sub", last, first), found.is_total
    m = count(found.rows, one) if found.batch or is_total else count(found.rows[1:], block)
    k = count(found.inner[1:], block) if is_total else count(found.inner, one)
    n = count(found.columns, one)
    a = _start(memory, found.left, first)
    b = _start(memory, found.right, first if found.batch or is_total else None)
    c = _start(memory, node, None if is_total else first)
    body = memory.body
    if found.batch:
        own = Local("matrix", "int")
        body.append(each := code.For(own, whole(0), count(found.batch[1:], block), one))
        a, b, c = (
            _shifted(start, apply("mul", own, apply("mul", *sizes)))
            for start, sizes in ((a, (m, k)), (b, (k, n)), (c, (m, n)))
        )
        body = each.body
    *flips, adds = (Constant(each, "bool") for each in (*found.flips, is_total))
    factors = a, m if found.flips[0] else k, b, k if found.flips[1] else n, c, n
    body.append(code.Multiply((*flips, m, n, k, *factors, adds)))


def _start(memory: Ranges, array: Node, row: Expression | None) -> Expression:
    """Where an array begins, or else the block that begins at `row`."""
    buffer = memory.array(array)
    if row is None or buffer.origin is not None:
        return buffer.pointer
    return _shifted(buffer.pointer, memory.offset(buffer, [row]))


def _shifted(pointer: Expression, offset: Expression) -> Expression:
    return Apply("shifted", (pointer, offset), "real", "pointer")
