"""Writes the loops of tables, reductions and scatters, in vector lanes where it can."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import replace

from hb.ir import build, nodes
from hb.ir.bounds import in_range
from hb.ir.nodes import Node, Reduce, Scatter, Table, extent
from hb.ir.ops import FOLDS, neutral
from hb.lower import code
from hb.lower.code import Apply, Constant, Expression, Local, apply, splat, whole
from hb.lower.jobs import Buffer, Job, Unroller
from hb.lower.lanes import can_use_lanes, lockstep_test
from hb.lower.memory import Interface, Lanes, Memory

Range = tuple[Expression, Expression]


class Ranges(Memory):
    """`narrow` holds the sizes too small to spread over lanes, and `long` those of rows."""

    def __init__(
        self,
        interface: Interface,
        outside: set[Node],
        scope: int,
        unroller: Unroller,
        narrow: Container[Node],
        long: Container[Node],
    ) -> None:
        super().__init__(interface, outside, scope)
        self.unroller = unroller
        self.narrow, self.long = narrow, long
        self.in_place: set[tuple[Node, Node]] = set()

    def compute(self, roots: Sequence[Node]) -> None:
        raise NotImplementedError

    def _varies(self, node: Node) -> bool:
        return self.lanes is not None and self.lanes.vary(node)

    def _start(self, hint: str, value: Expression, varies: bool) -> Local:
        return self.let(hint, splat(value) if varies else value)

    def _new_array(self, node: Node, by_lanes: bool) -> Buffer:
        room = (*node.shape, build.const(code.MOST_LANES)) if by_lanes else node.shape
        return Buffer(self.scratch(node.name, node.dtype, room), node.shape, by_lanes=by_lanes)

    def _job(self, node: Node) -> Job:
        if isinstance(node, Reduce):
            return self._reduction(node)
        buffer = self.values[node] = self._new_array(node, self._varies(node))
        if isinstance(node, Scatter):
            self.copy(build.filled(node.shape, build.const(neutral(node.fold, node.dtype))), buffer)
            return Job(node.bound, node.body, buffer, node.targets, node.fold)
        assert isinstance(node, Table)
        return Job(node.bound, node.body, buffer, node.bound)

    def _reduction(self, node: Reduce) -> Job:
        fold, dtype = node.attr, node.body.dtype
        if fold == "each":
            self.values[node] = None
            return Job(node.bound, node.body, None)
        start = Constant(neutral(fold.removeprefix("arg"), dtype), dtype)
        if fold in FOLDS:
            total = self.values[node] = self._start(node.name or "total", start, self._varies(node))
            return Job(node.bound, node.body, total, fold=fold)
        varies = self._varies(node)
        position = self.values[node] = self._start(node.name or "position", whole(0), varies)
        best = self._start("best", start, varies)
        return Job(node.bound, node.body, position, node.bound, fold, best)

    def copy(self, source: Node, buffer: Buffer, places: Sequence[Node] = ()) -> None:
        """Store an array, or a table's formula, at the leading places of a buffer."""
        if isinstance(source, Table) and source not in self:
            indices, body = source.bound, source.body
        else:
            indices = tuple(build.indices_for(source.shape))
            body = build.at(source, indices)
        lanes = self.lanes
        self.lanes = lanes if buffer.by_lanes else None
        self.run(self.unroller.jobs(Job(indices, body, buffer, (*places, *indices))))
        self.lanes = lanes

    def run(self, jobs: Sequence[Job]) -> None:
        """Write the jobs, with one loop for all whose next index has the same range."""
        self.compute([term for job in jobs for term in job.terms])
        by_range: dict[Node, list[Job]] = {}
        for job in jobs:
            if job.indices:
                by_range.setdefault(extent(job.indices[0]), []).append(job)
            else:
                self._finish(job)
        for size, together in by_range.items():
            self.loop(together, (whole(0), self.scalar(size)))

    def loop(self, jobs: Sequence[Job], ends: Range, *, is_row: bool = False) -> None:
        first = jobs[0].indices[0]
        index = first if is_row else build.index(first.name, extent(first))  # a row's is fresh
        jobs = [job.at({job.indices[0]: index}) for job in jobs]
        if is_row:
            self.row = index
        # What goes to one place all through the loop is added up first, and written once.
        held = {}
        for number, job in enumerate(jobs):
            if isinstance(job.target, Buffer) and job.fold and not job.indices:
                if not any(place.uses(index) for place in job.places):
                    dtype = job.target.pointer.dtype
                    start = Constant(neutral(job.fold, dtype), dtype)
                    total = self._start("total", start, self.lanes is not None)
                    held[total], jobs[number] = job, replace(job, target=total, places=())
        self.compute([place for job in held.values() for place in job.places])
        self._range(index, jobs, ends)
        for total, job in held.items():
            assert isinstance(job.target, Buffer)
            self.write(job.target, job.places, total, job.fold)

    def _range(self, index: Node, jobs: Sequence[Job], ends: Range) -> None:
        stores = [job for job in jobs if isinstance(job.target, Buffer)]
        if (
            self.lanes is None
            and can_use_lanes(index, jobs, self.narrow, self.long)
            and all(in_range(job.places[-1], _shape(job)[-1]) for job in stores)
        ):
            self._loop_by_lanes(index, jobs, ends)
        elif index is self.row and (test := lockstep_test(index, jobs)):
            self.body.append(choice := code.If(self.scalar(test)))
            with self.inside(choice.body):
                self._loop_by_lanes(index, jobs, ends)
            with self.inside(choice.otherwise):
                self._plain_loop(index, jobs, ends)
        else:
            self._plain_loop(index, jobs, ends)

    def _open_loop(self, index: Node, ends: Range, step: Expression) -> tuple[Local, code.For]:
        size = None if index is self.row else extent(index)
        self.body.append(loop := code.For(Local(index.name, "int"), *ends, step, size=size))
        return loop.local, loop

    def _plain_loop(self, index: Node, jobs: Sequence[Job], ends: Range) -> None:
        counter, loop = self._open_loop(index, ends, whole(1))
        with self.inside(loop.body):
            self.bind(index, counter)
            self.run(jobs)

    def _loop_by_lanes(self, index: Node, jobs: Sequence[Job], ends: Range) -> None:
        partial: dict[Local, Local] = {}  # for each total, its value so far in every lane
        for job in jobs:
            if isinstance(job.target, Local) and job.fold and job.target not in partial:
                total = job.best or job.target
                start = Constant(neutral(job.fold.removeprefix("arg"), total.dtype), total.dtype)
                partial[total] = self._start(f"{total.hint}_lanes", start, varies=True)
                if job.best:
                    partial[job.target] = self._start("places", whole(0), varies=True)
        counter, loop = self._open_loop(index, ends, code.WIDTH)
        with self.inside(loop.body):
            first = build.var(index.name, index.type)
            self.bind(first, counter)
            self.bind(index, self.let(f"{index.name}s", Apply("iota", (counter,), "int", "vector")))
            self.lanes = Lanes(index, first, self.let("live", apply("sub", ends[1], counter)))
            self._inner_ranges([job for job in jobs if job.indices], partial)
            jobs_here = [job for job in jobs if not job.indices]
            self.compute([term for job in jobs_here for term in job.terms])
            for job in jobs_here:
                if not isinstance(job.target, Local):
                    self._finish(job)
                elif job.best:
                    self._keep_better(job, partial[job.best], partial[job.target], index)
                else:
                    self._set_live(partial[job.target], self._folded(job, partial[job.target]))
        for job in {job.target: job for job in jobs}.values():
            if isinstance(job.target, Local):
                self.body.append(code.Set(job.target, _across_lanes(job, job.target, partial)))

    def _inner_ranges(self, jobs: Sequence[Job], partial: dict[Local, Local]) -> None:
        """Run jobs that have more indices. A total goes on in a copy, as idle lanes spoil it."""
        totals = {job.target: None for job in jobs if isinstance(job.target, Local)}
        copies = {total: self.let(total.hint, partial[total]) for total in totals}
        self.run(
            [
                replace(x, target=copies[x.target]) if isinstance(x.target, Local) else x
                for x in jobs
            ]
        )
        for total, copy in copies.items():
            self._set_live(partial[total], copy)

    def _set_live(self, total: Local, value: Expression) -> None:
        assert self.lanes is not None
        kept = Apply("keep", (value, self.lanes.live, total), total.dtype, "vector")
        self.body.append(code.Set(total, kept))

    def _if_live(self, mask: Expression) -> Expression:
        assert self.lanes is not None
        return apply("and", mask, Apply("first", (self.lanes.live,), "bool", "vector"))

    def _keep_better(self, job: Job, best: Local, position: Local, index: Node) -> None:
        value = self.scalar(job.body)
        is_better = _is_better(job, value, best)
        moves = (best, value), (position, self.scalar(index))
        if best.kind == "scalar":
            return self.body.append(code.If(is_better, [code.Set(*move) for move in moves]))
        better = self.let("better", self._if_live(is_better))
        self.body += [code.Set(kept, apply("select", better, new, kept)) for kept, new in moves]

    def _folded(self, job: Job, total: Local) -> Expression:
        assert job.fold is not None
        match job.body:
            case nodes.Op("mul", factors) if job.fold == "sum" and total.dtype == "real":
                if job.body not in self.outside:
                    return apply("fma", *map(self.scalar, factors), total)
        if job.fold in ("min", "max"):  # the first operand's test for NaN need not wait its turn
            return apply(job.fold, self.scalar(job.body), total)
        return apply(FOLDS[job.fold], total, self.scalar(job.body))

    def _finish(self, job: Job) -> None:
        """Send one value of a job where it goes."""
        if isinstance(job.target, Buffer):
            self.write(job.target, job.places, self.scalar(job.body), job.fold)
        elif job.target and job.best:
            self._keep_better(job, job.best, job.target, job.places[0])
        elif job.target:
            self.body.append(code.Set(job.target, self._folded(job, job.target)))


def _across_lanes(job: Job, total: Local, partial: dict[Local, Local]) -> Expression:
    assert job.fold is not None
    lanes = partial[job.best or total]
    joined = Apply(f"lane_{job.fold.removeprefix('arg')}", (lanes,), lanes.dtype)
    if not job.best:
        return apply(FOLDS[job.fold], total, joined)
    # The first place that holds the best value, which may be a NaN.
    holds = apply("or", apply("eq", lanes, joined), apply("ne", lanes, lanes))
    return Apply("lane_min", (apply("select", holds, partial[total], whole(2**63 - 1)),), "int")


def _is_better(job: Job, value: Expression, best: Local) -> Expression:
    is_better = apply("lt" if job.fold == "argmin" else "gt", value, best)
    if value.dtype != "real":
        return is_better
    # The first NaN wins, as it does in `min`.
    return apply("or", is_better, apply("and", apply("ne", value, value), apply("eq", best, best)))


def _shape(job: Job) -> tuple[Node, ...]:
    return job.target.shape if isinstance(job.target, Buffer) else ()
