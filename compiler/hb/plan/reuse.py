"""Lets a pass write a matrix over one that it reads for the last time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from hb.ir import build
from hb.ir.loops import updated
from hb.ir.nodes import Cond, Item, Loop, Node, Table, With
from hb.ir.primitives import PRIMITIVES, Prim
from hb.ir.walk import short_of
from hb.plan.ownership import is_fresh, may_hand_on
from hb.plan.steps import Block, Launch


class Lifetimes:
    """`reads` has the operands of each step of one block, whose results are `roots`."""

    def __init__(self, reads: Mapping[Node, Sequence[Node]], roots: Sequence[Node]) -> None:
        self.reads, self.roots = reads, roots
        self.readers: dict[Node, list[Node]] = {node: [] for node in reads}
        for node, operands in reads.items():
            for operand in self.readers.keys() & operands:
                self.readers[operand].append(node)

    def outputs(self, members: Sequence[Node]) -> list[Node]:
        """The members of a pass that are needed after it."""
        return [x for x in members if x in self.roots or set(self.readers[x]).difference(members)]

    def reusable(
        self, launch: Launch, members: Sequence[Node], done: set[Node]
    ) -> dict[Node, Node]:
        """For some outputs of a pass, the input that each replaces."""
        found: dict[Node, Node] = {}
        for array in launch.inputs:
            match [node for node in self.readers.get(array, ()) if node in members]:
                case [Table() as table] if table in launch.outputs and table.type == array.type:
                    terms = short_of(done, [table.body])
                    is_in_step = {x for x in terms if array in x.args} == {
                        build.at(array, table.bound)
                    }
                    if array.rank > 1 and is_in_step and self._ends_at(array, table, done):
                        found[table] = array
        return found

    def spent_in(self, side: Block, choice: Node, done: set[Node]) -> set[tuple[Node, Node]]:
        """The primitive that is all of one side of a choice, if it may use up its operand."""
        match side.steps:
            case [Prim(name, (array,)) as step] if PRIMITIVES[name].can_overwrite:
                if array not in side.outputs and self._ends_at(array, choice, done):
                    return {(step, array)}
        return set()

    def _ends_at(self, array: Node, last: Node, done: set[Node]) -> bool:
        """Whether the array's memory is this block's own, and nothing after `last` reads it."""
        if array not in self.readers or array in self.roots:
            return False
        for other in set(self.readers[array]) - {last}:
            is_update = isinstance(other, With) or (isinstance(other, Loop) and updated(other))
            if other not in done or is_update or may_hand_on(other, array):
                return False
        if is_fresh(array):
            return True
        if not isinstance(array, Item) or array.source.results.count(array.type) > 1:
            return False
        inputs = [x for x in self.reads[array.source] if x.type == array.type]
        return isinstance(array.source, Cond | Loop) and all(
            self._ends_at(x, array.source, done) for x in inputs
        )
