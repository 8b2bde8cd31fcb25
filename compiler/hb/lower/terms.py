"""Writes loop-IR statements for array-IR terms."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence

from hb.ir import build, nodes
from hb.ir.bounds import assuming
from hb.ir.loops import differing, updated
from hb.ir.nodes import Cond, Loop, Node, Reduce, Scatter, Table, With, bits
from hb.ir.walk import reachable
from hb.lower import code
from hb.lower.code import Apply, Expression, Local, apply, of_lane, splat, whole
from hb.lower.jobs import Buffer
from hb.lower.ranges import Ranges
from hb.plan.ownership import overwritten
from hb.plan.schedule import operands, schedule
from hb.rewrite.proofs import facts_during


class Lowering(Ranges):
    def compute(self, roots: Sequence[Node], owned: Sequence[Node] | None = None) -> None:
        """Write all that `roots` need and that can be computed here."""
        order = schedule(roots, self, self.scope)
        in_place = set() if owned is None else overwritten(order, roots, owned, self)
        lanes = self.lanes
        for group in _side_by_side(order, self, self._varies):
            self.in_place = in_place
            # What is the same in every lane is computed once, as it would be outside the loop.
            self.lanes = lanes if lanes and lanes.vary(group[0]) else None
            if isinstance(group[0], Table | Reduce | Scatter):
                self._together(group)
            else:
                self._term(group[0])
        self.lanes = lanes

    def _together(self, group: Sequence[Node]) -> None:
        """Share loops. A range that is written out may turn out to read another of the group."""
        waiting = {node: self.unroller.jobs(self._job(node)) for node in group}

        def is_ready(node: Node) -> bool:
            bodies = [job.body for job in waiting[node]]
            if bodies == [node.args[-1]]:
                return True
            return waiting.keys().isdisjoint(
                reachable(bodies, lambda x: x in waiting or x not in self)
            )

        while waiting:
            ready = list(filter(is_ready, waiting))
            self.run([job for node in ready for job in waiting.pop(node)])

    def _term(self, node: Node) -> None:
        match node:
            case nodes.Op() | nodes.At():
                self.values[node] = self.let(node.name, self.formula(node))
            case nodes.Check():
                self._check(node)
            case With():
                self._update(node)
            case Cond():
                self._branch(node)
            case Loop():
                self.repeat(node, self._starts(node), code.Forever())
        self.values.setdefault(node, None)

    def _check(self, node: Node) -> None:
        shown = iter(node.args[1:])
        message = tuple(next(shown) if text is None else text for text in node.attr)
        if message not in self.interface.messages:
            self.interface.messages.append(message)
        lane = Local("lane", "int")
        parts = tuple(x if isinstance(x, str) else of_lane(self.scalar(x), lane) for x in message)
        refusal = code.Fail(self.interface.messages.index(message) + 1, parts)
        fails = apply("not", self.scalar(node.args[0]))
        if self.lanes:
            self._for_lanes(self._if_live(fails), lane).append(refusal)
        else:
            self.body.append(code.If(fails, [refusal]))

    def _for_lanes(self, mask: Expression, lane: Local) -> list[code.Statement]:
        """A block that runs for each lane of a mask that is mostly empty."""
        mask = self.let("rare", mask)
        chosen = code.If(of_lane(mask, lane))
        each = code.For(lane, whole(0), code.WIDTH, whole(1), [chosen])
        self.body.append(code.If(Apply("any_lane", (mask,), "bool"), [each]))
        return chosen.body

    def _own(self, step: Node, array: Node, by_lanes: bool) -> Buffer:
        """A buffer that holds `array`, and that `step` may change."""
        if (step, array) in self.in_place and self.array(array).by_lanes == by_lanes:
            return self.array(array)
        self.copy(array, buffer := self._new_array(array, by_lanes))
        return buffer

    def _update(self, node: With) -> None:
        buffer = self._own(node, node.array, self._varies(node))
        self.copy(node.value, buffer, node.indices)
        self.values[node] = buffer

    def _branch(self, node: Cond) -> None:
        results = build.items(node)
        condition = self.scalar(node.condition)
        if condition.kind == "vector":
            return self._rare_lanes(node, condition)
        targets = [self._place_for(result) for result in results]
        self.body.append(choice := code.If(condition))
        for body, values in ((choice.body, node.then), (choice.otherwise, node.otherwise)):
            with self.inside(body):
                self.compute(values)
                for target, value in zip(targets, values, strict=True):
                    if isinstance(target, Buffer):
                        self.copy(value, target)
                    elif target:
                        found = self.scalar(value)
                        found = splat(found) if target.kind == "vector" else found
                        self.body.append(code.Set(target, found))
        self.values.update(zip(results, targets, strict=True))

    def _place_for(self, result: Node) -> Local | Buffer | None:
        if result.dtype == "unit":
            return None
        if result.shape:
            return self._new_array(result, self._varies(result))
        start = self.scalar(build.zero(result.dtype))
        return self._start(result.name or "chosen", start, self._varies(result))

    def _rare_lanes(self, node: Cond, mask: Expression) -> None:
        """Take the usual side in every lane, then redo the few others one by one."""
        assert self.lanes is not None
        (result,), (rare,), lanes = build.items(node), node.then, self.lanes
        self.compute(node.otherwise)
        value = self.let(result.name or "chosen", splat(self.scalar(node.otherwise[0])))
        lane = Local("lane", "int")
        with self.inside(self._for_lanes(self._if_live(mask), lane)):
            position = apply("add", self.scalar(lanes.first), lane)
            self.values = {x: held for x, held in self.values.items() if not x.uses(lanes.varying)}
            self.lanes = None
            self.bind(lanes.varying, self.let(lanes.varying.name, position))
            self.compute([rare])
            redone = Apply("with_lane", (value, lane, self.scalar(rare)), value.dtype, "vector")
            self.body.append(code.Set(value, redone))
        self.values[result] = value

    def _starts(self, loop: Loop) -> list[Local | Buffer]:
        in_place, varying = self.in_place, self._differing(loop)
        places: list[Local | Buffer] = []
        for state, start in zip(loop.bound, loop.starts, strict=True):
            self.in_place = in_place
            places.append(
                self._own(loop, start, bool(state.free & varying))
                if state.shape
                else self._start(state.name, self.scalar(start), bool(state.free & varying))
            )
        return places

    def _differing(self, loop: Loop) -> int:
        """The bits of the variables that differ from lane to lane within the loop."""
        lanes = self.lanes
        return differing(loop, lanes.state | bits([lanes.varying])) if lanes else 0

    def repeat(
        self,
        loop: Loop,
        places: Sequence[Local | Buffer],
        turns: code.For | code.Forever,
        at_end: Callable[[], None] | None = None,
    ) -> None:
        """Write a loop whose state is in `places`."""
        self.body.append(turns)
        with self.inside(turns.body):
            for state, place in zip(loop.bound, places, strict=True):
                self.bind(state, place)
            if self.lanes:
                own = self._differing(loop) & bits(loop.bound)
                self.lanes = self.lanes._replace(state=self.lanes.state | own)
            self.compute([loop.before, loop.condition])
            going, mask = self.scalar(loop.condition), None
            if going.kind == "vector":
                mask = self.let("going", self._if_live(going))
                going = Apply("any_lane", (mask,), "bool")
            self.body.append(stop := code.If(apply("not", going)))
            with self.inside(stop.body):
                if at_end:
                    at_end()
                self.body.append(code.Break())
            # A lane that has stopped still goes through the motions.
            with assuming([] if mask else facts_during(loop)):
                self.compute([loop.during, *loop.steps], owned=updated(loop))
            self._advance(loop, places, mask)
        self.values.update(zip(build.items(loop), [*places, None], strict=True))

    def _advance(self, loop: Loop, places: Sequence[Local | Buffer], mask: Local | None) -> None:
        """Move every step into the state, as if at once. Lanes outside the mask have stopped."""
        moves: list[tuple[Local | Buffer, Node, Expression | Buffer]] = []
        for place, step in zip(places, loop.steps, strict=True):
            value = self.value(step)
            assert value is not None
            if value == place:
                continue
            if isinstance(value, Buffer) and value in places:
                self.copy(step, value := self._new_array(step, value.by_lanes))
            elif not isinstance(value, Buffer) and value in places:
                value = self.let("next", value)
            moves.append((place, step, value))
        for place, step, value in moves:
            if isinstance(place, Buffer):
                held = build.var(step.name, step.type)
                self.bind(held, value)
                self.copy(held, place)
            elif not isinstance(value, Buffer):
                value = splat(value) if place.kind == "vector" else value
                self.body.append(
                    code.Set(place, apply("select", mask, value, place) if mask else value)
                )


def _side_by_side(
    order: list[Node], known: Container[Node], varies: Callable[[Node], bool]
) -> list[list[Node]]:
    """The terms in groups. Tables and reductions that do not wait for each other share one."""
    rounds: dict[Node, int] = {}
    floor = 0
    for node in order:
        waits = max([floor, *(rounds[each] for each in operands(node, rounds, known))])
        if node.dtype == "unit" or isinstance(node, With):  # these keep their place
            waits = floor = (max(rounds.values(), default=0) | 1) + 1
        elif isinstance(node, Table | Reduce | Scatter):
            waits = (waits + 1) | 1  # loops take the odd rounds
        else:
            waits += waits % 2
        rounds[node] = waits
    groups: dict[object, list[Node]] = {}
    for node in sorted(order, key=rounds.__getitem__):
        groups.setdefault((rounds[node], varies(node)) if rounds[node] % 2 else node, []).append(
            node
        )
    return list(groups.values())
