"""Writes the body of a sweep: for each block of rows, its products and its loops in turn."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from hb.ir import build
from hb.ir.nodes import At, Node, Scatter, Table, Type, extent
from hb.ir.walk import substitute, transform
from hb.lower import code
from hb.lower.code import Apply, Local, apply, whole
from hb.lower.jobs import Buffer, Job
from hb.lower.products import multiply
from hb.lower.ranges import Range
from hb.lower.terms import Lowering
from hb.plan.groups import Group, Member
from hb.plan.schedule import operands
from hb.rewrite.hoist import hoist_by_rows
from hb.rewrite.interchange import by_whole_rows


class RowPass:
    def __init__(
        self,
        lowering: Lowering,
        group: Group,
        results: dict[Node, Buffer],
        grain: Node,
        turned: Sequence[Node],
    ) -> None:
        """`turned` are the matrices of which each row of the pass reads a column."""
        self.strips = {
            each: build.var(f"{each.name} strip", Type(each.dtype, each.shape[::-1]))
            for each in turned
        }
        self.lowering, self.group, self.results, self.grain = lowering, group, results, grain
        self.among = lowering.outside.union(each.node for each in group)
        self.reads = {each.node: operands(each.node, self.among) for each in group}

    def write(self, ends: Range) -> None:
        lowering = self.lowering
        lowering.values.update(self.results)
        if self.group[0].role == "whole":
            node = self.group[0].node
            del lowering.values[node]
            lowering.compute([node])
            return lowering.write(self.results[node], (), lowering.scalar(node), None)
        stages = self._stages()
        if len(stages) == 1 and stages[0][0].index and not self.strips:
            return self._loops(stages[0], ends)
        grain, first = lowering.scalar(self.grain), Local("first", "int")
        lowering.body.append(blocks := code.For(first, *ends, grain))
        with lowering.inside(blocks.body):
            last = lowering.let("last", apply("min", apply("add", first, grain), ends[1]))
            for matrix, strip in self.strips.items():
                self._turn(matrix, strip, first, last)
            for number, stage in enumerate(stages):
                later = {
                    x for rest in stages[number + 1 :] for y in rest for x in self.reads[y.node]
                }
                for node in [each.node for each in stage if each.node in later]:
                    if node not in self.results:
                        pointer = lowering.scratch(
                            node.name, node.dtype, (self.grain, *node.shape[1:])
                        )
                        lowering.values[node] = Buffer(pointer, node.shape, first)
                if stage[0].index is None:
                    multiply(lowering, stage[0], first, last)
                else:
                    self._loops(stage, (first, last))

    def _turn(self, matrix: Node, strip: Node, first: Local, last: Local) -> None:
        """Copy the block's columns into rows, reading each cache line of the matrix once."""
        lowering = self.lowering
        source = lowering.array(matrix)
        pointer = lowering.scratch(strip.name, strip.dtype, (self.grain, strip.shape[1]))
        lowering.bind(strip, target := Buffer(pointer, strip.shape, first))
        i, j = Local("i", "int"), Local("j", "int")
        read = Apply("read", (source.pointer, lowering.offset(source, [j, i])), strip.dtype)
        copy = code.Write(pointer, lowering.offset(target, [i, j]), read)
        across = code.For(i, first, last, whole(1), [copy])
        length = lowering.scalar(strip.shape[1])
        lowering.body.append(code.For(j, whole(0), length, whole(1), [across]))

    def _stages(self) -> list[Group]:
        """Each product alone, and between them the formulas that can share a loop."""
        levels: dict[Node, int] = {}
        for each in self.group:
            level = max((levels.get(read, 0) for read in self.reads[each.node]), default=0)
            levels[each.node] = (level + 1) | 1 if each.index is None else level + level % 2
        stages: dict[object, Group] = {}
        for each in sorted(self.group, key=lambda each: levels[each.node]):
            stages.setdefault(levels[each.node] if each.index else each, []).append(each)
        return list(stages.values())

    def _loops(self, stage: Group, ends: Range) -> None:
        lowering, unroller = self.lowering, self.lowering.unroller
        assert stage[0].index is not None
        row = build.index(stage[0].index.name, extent(stage[0].index))
        this_row: dict[Node, Node] = {}  # of each member that another in the stage reads

        def own_row(_: Node, node: Node) -> Node:
            if isinstance(node, At) and node.array in this_row:
                return build.at(this_row[node.array], node.indices[1:])
            if isinstance(node, At) and node.array in self.strips and node.indices[1] is row:
                return build.at(self.strips[node.array], node.indices[::-1])
            return node

        jobs = []
        for each in stage:
            job = self._job(each, row)
            body, *places = unroller.terms(
                transform([job.body, *job.places], own_row, self.among, only=At)
            )
            loops = [index for index in job.indices if index is row or not unroller.count(index)]
            body = by_whole_rows(job.indices, body, self.among, unroller.count)
            job = replace(job, body=hoist_by_rows(loops, body, self.among), places=tuple(places))
            if any(each.node in self.reads[other.node] for other in stage):
                part = this_row[each.node] = build.table(job.indices[1:], job.body)
                job = replace(job, body=build.at(part.called(each.node.name), job.indices[1:]))
            if job.target or job.body.dtype == "unit":
                jobs += unroller.jobs(job, keep=1)
        lowering.compute([term for job in jobs for term in job.terms])
        if jobs:
            lowering.loop(jobs, ends, is_row=True)

    def _job(self, member: Member, row: Node) -> Job:
        node, target = member.node, self.lowering.values.get(member.node)
        assert member.index is not None and (target is None or isinstance(target, Buffer))
        fold = member.fold
        if isinstance(node, Scatter):
            indices, places, body = node.bound[1:], node.targets, node.body
        elif isinstance(node, Table):
            indices, places = node.bound[fold is None :], node.bound
            body = node.body.args[-1] if fold else node.body
        else:
            indices, places, body = (), (), node.args[-1]
        body, *others = substitute([body, *indices, *places], {member.index: row})
        return Job(
            (row, *others[: len(indices)]), body, target, tuple(others[len(indices) :]), fold
        )
