"""Inserts cancellation polls into the loops of a kernel whose run time its caller cannot bound.

The caller bounds the rows of one kernel call. Within a row, a loop nest that is no larger than one
of the kernel's arrays is bounded by memory, so the usual kernels have no poll.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass

from hb.ir.bounds import at_most
from hb.ir.build import const
from hb.ir.nodes import Node
from hb.ir.ops import OPS
from hb.lower import code
from hb.lower.code import Apply, Constant, Expression, Local, Statement, apply, whole
from hb.lower.tidy import get_blocks, get_operands, locals_in

_MAX_SHORT_TRIP_COUNT = 64

# The operations in one iteration: a weight for each product of trip counts.
Cost = Counter[tuple[Expression, ...]]


@dataclass
class PollInserter:
    shapes: Collection[tuple[Node, ...]]  # of the arrays that the kernel receives
    narrow: Container[Node]  # sizes known to be small
    parameters: Container[Local]
    has_polls: bool = False

    def insert_polls(self, body: list[Statement]) -> None:
        for statement in body:
            if self._is_unbounded(statement):
                self._insert_loop_polls(statement)
            else:
                for block in get_blocks(statement):
                    self.insert_polls(block)

    def _is_unbounded(self, statement: Statement) -> bool:
        if isinstance(statement, code.For) and statement.size is not None:
            return not self._is_nest_bounded(statement, ())
        return isinstance(statement, code.Forever)

    def _is_nest_bounded(self, statement: Statement, sizes: tuple[Node, ...]) -> bool:
        """Whether each nest in `statement`, under loops of these sizes, fits in one array."""
        if isinstance(statement, code.Forever):
            return False
        if isinstance(statement, code.For) and (size := statement.size) is not None:
            if size not in self.narrow and not at_most(size, const(_MAX_SHORT_TRIP_COUNT)):
                sizes = (*sizes, size)
                if not any(_fits_in_shape(sizes, shape) for shape in self.shapes):
                    return False
        blocks = get_blocks(statement)
        return all(self._is_nest_bounded(inner, sizes) for block in blocks for inner in block)

    def _insert_loop_polls(self, loop: Statement) -> None:
        self.has_polls = True
        (body,) = get_blocks(loop)
        body.append(_build_poll(self._count_operations(body) + Counter({(): 1})))

    def _count_operations(self, body: list[Statement]) -> Cost:
        """The cost of `body`, less that of the inner loops, which this gives polls of their own."""
        cost: Cost = Counter()
        for statement in list(body):
            cost[()] += _count_expression_operations(tuple(get_operands(statement).values()))
            if self._is_unbounded(statement):
                self._insert_loop_polls(statement)
            elif isinstance(statement, code.For):
                loop_cost = _multiply_by_trip_count(
                    self._count_operations(statement.body), statement
                )
                if all(x in self.parameters for x in locals_in(tuple(loop_cost))):
                    cost += loop_cost
                else:  # the trip count is local to the enclosing iteration
                    index = next(i for i, other in enumerate(body) if other is statement)
                    body.insert(index, _build_poll(loop_cost))
            else:
                for block in get_blocks(statement):
                    cost += self._count_operations(block)
        return cost


def _fits_in_shape(sizes: Sequence[Node], shape: Sequence[Node]) -> bool:
    """Whether each size is at most a different axis of `shape`."""
    return not sizes or any(
        at_most(sizes[0], axis) and _fits_in_shape(sizes[1:], [*shape[:i], *shape[i + 1 :]])
        for i, axis in enumerate(shape)
    )


def _count_expression_operations(part: object) -> int:
    if isinstance(part, tuple):
        return sum(map(_count_expression_operations, part))
    if isinstance(part, Apply):
        return (OPS[part.op].cost if part.op in OPS else 1) + _count_expression_operations(
            part.args
        )
    return 0


def _multiply_by_trip_count(cost: Cost, loop: code.For) -> Cost:
    stop = whole(code.MOST_LANES) if loop.size is None else loop.stop  # None: a loop over lanes
    step = 1 if loop.step == whole(1) else code.MOST_LANES
    scale, counts = (max(int(stop.value), 0), ()) if isinstance(stop, Constant) else (1, (stop,))
    return Counter({(*counts, *inner): -(-scale * x // step) for inner, x in cost.items()})


def _build_poll(cost: Cost) -> code.Poll:
    total: Expression = whole(0)
    for counts, weight in cost.items():
        term: Expression = whole(weight)
        for count in counts:
            term = apply("mul", term, apply("max", count, whole(0)))
        total = apply("add", total, term)
    return code.Poll(total)
