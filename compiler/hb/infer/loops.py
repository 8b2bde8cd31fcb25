"""Definitions with several clauses or a call to themselves, turned into choices and loops."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from hb.diagnostics import Span
from hb.infer import effects
from hb.infer.broadcast import spread
from hb.infer.effects import Effect
from hb.infer.elementwise import Operand, Side, chosen
from hb.infer.expressions import Scope
from hb.infer.values import Array, Group, Value, described, leaves, mapped, outline, refilled
from hb.ir import build
from hb.ir.bounds import difference
from hb.ir.nodes import Node, Type, arena
from hb.ir.walk import substitute
from hb.syntax import tree
from hb.syntax.modules import Definition
from hb.syntax.names import tail_expressions

if TYPE_CHECKING:
    from hb.infer.definitions import Elaborator

_KEEPS = "a loop's state keeps its shape; start with an array of the final size"


@dataclass
class _Turn:
    """What one entry to the definition does."""

    before: list[Effect]
    goes_on: Node
    again: Side | None  # the arguments of the next entry
    result: Side | None


class Clauses:
    def __init__(self, walk: Elaborator, definition: Definition, operands: list[Operand]) -> None:
        self.walk, self.context = walk, walk.context
        self.definition = definition
        self.operands = operands
        self.first_state = arena().variables + 1  # variables from this one on are the loop's own
        self.counters = {
            position: [literal for literal in literals if literal is not None]
            for position in range(len(operands))
            for literals in [[each.parameters[position].literal for each in definition.clauses]]
            if any(literal is not None for literal in literals)
        }
        self.changing = [position for position in range(len(operands)) if self._changes(position)]

    def _is_again(self, expression: tree.Expression) -> bool:
        return isinstance(expression, tree.Call) and expression.name == self.definition.name

    def _changes(self, position: int) -> bool:
        """Whether some turn passes anything but the parameter itself."""
        for clause in self.definition.clauses:
            own = clause.parameters[position].name
            hidden = any(
                own in step.names for step in clause.steps if isinstance(step, tree.Binding)
            )
            for tail in tail_expressions(clause.body):
                if isinstance(tail, tree.Call) and self._is_again(tail):
                    passed = tail.arguments[position] if position < len(tail.arguments) else None
                    if hidden or not isinstance(passed, tree.Name) or passed.name != own:
                        return True
        return False

    def value(self) -> Value:
        for position in self.counters:
            self.operands[position] = self._counted(position)
        self.walk.scope(self.definition, self.operands)  # annotations speak of the caller's values
        head = self.definition.head
        self.walk.nest(1, head.span)
        while (result := self._attempt()) is None:
            pass
        self.walk.nest(-1, head.span)
        return result

    def _counted(self, position: int) -> Operand:
        context, (value, at) = self.context, self.operands[position]
        array = context.number(value, at)
        if array.node.dtype == "int" or array.real_by:
            return Operand(Array(context.count(array, at, "a loop's count")), at)
        count = context.scalar(array, at, "a loop's count")
        whole = build.op("to_int", count)
        message = f"the count `{at.text}` must be a whole number, not "
        context.require(build.op("eq", build.real(whole), count), message, count)
        return Operand(Array(whole), at)

    def _attempt(self) -> Value | None:
        """The definition's value, or None if a start had to be widened to fit its step."""
        context = self.context
        entry = list(self.operands)
        for position in self.changing:
            name, (value, at) = self.definition.head.parameters[position].name, entry[position]
            entry[position] = Operand(_state(value, name), at)
        turn = self._clauses(self.definition.clauses, entry)
        assert turn.result is not None
        if turn.again is None:
            context.emit([*turn.before, *turn.result.effects])
            return turn.result.value
        assert isinstance(turn.again.value, Group)
        state, starts, steps = [], [], []
        with context.capture() as during:
            context.emit(turn.again.effects)
            for position, passed in zip(self.changing, turn.again.value.items, strict=True):
                if self._widen(position, passed, turn.again.span):
                    return None
                span = self.definition.head.parameters[position].span
                for old, new in zip(leaves(entry[position].value), leaves(passed), strict=True):
                    state.append(old.node)
                    step = context.conformed(new.node, turn.again.span, old.node, span, _KEEPS)
                    steps.append(step)
                starts += [start.node for start in leaves(self.operands[position].value)]
        condition = self._bounded(turn.goes_on, entry, dict(zip(state, steps, strict=True)))
        at_start = dict(zip(state, starts, strict=True))
        # A check that no turn can change is made once, ahead of the loop.
        once, before = effects.split(turn.before, state)
        once_entered, each_turn = effects.split(during, state)
        context.emit([*once, *effects.guarded(substitute([condition], at_start)[0], once_entered)])
        *finals, unit = build.loop(state, starts, condition, steps, before, each_turn)
        context.emit([effects.always(unit)])  # with no checks, it still says where the loop runs
        at_end = {old: new.called(old.name) for old, new in zip(state, finals, strict=True)}
        context.emit(effects.substituted(turn.result.effects, at_end))
        return mapped(turn.result.value, lambda x: replace(x, node=substitute([x.node], at_end)[0]))

    def _widen(self, position: int, passed: Value, span: Span) -> bool:
        """Make a start real, or an array, if its step is. Say whether anything changed."""
        context, (value, at) = self.context, self.operands[position]
        name = self.definition.head.parameters[position].name
        pairs = list(zip(leaves(value), leaves(passed), strict=False))
        mixed = any((a.node.dtype == "bool") != (b.node.dtype == "bool") for a, b in pairs)
        if outline(value) != outline(passed) or mixed:
            message = f"`{name}` starts as {described(value)} and becomes {described(passed)}"
            raise context.error(span, message, "a loop's state keeps its form")
        wider = []
        for start, step in pairs:
            node, new = start.node, step.node
            if position in self.counters:
                context.count(step, span, "a loop's count")
            if start.ranked_by:
                context.rank_at_least(start, new.rank, at, _KEEPS)
            dtype = "real" if new.dtype == "real" else node.dtype
            shape = (*new.shape[: max(0, new.rank - node.rank)], *node.shape)
            if Type(dtype, shape) != node.type:
                if any(size.free >> self.first_state for size in shape):
                    message = f"the size of `{name}` changes from turn to turn"
                    raise context.error(span, message, _KEEPS)
                node = spread(node, shape, dtype)
            wider.append(replace(start, node=node))
        self.operands[position] = Operand(refilled(value, wider), at)
        return self.operands[position].value != value

    def _bounded(self, condition: Node, entry: list[Operand], steps: dict[Node, Node]) -> Node:
        """Refuse a count that would miss its last clause, and make the loop stop anyway."""
        for position, literals in self.counters.items():
            counter = next(leaves(entry[position].value)).node
            stride = difference(steps.get(counter, counter), counter)
            if stride == 0 and condition is build.op("ne", counter, literals[0]):
                named = self.definition.head.parameters[position]
                message = f"`{named.name}` never changes, so the loop cannot end"
                hint = f"pass `{named.name} − 1` to the next turn"
                raise self.context.error(named.span, message, hint)
            if not stride:
                continue
            value, at = self.operands[position]
            start, last = next(leaves(value)).node, min(literals) if stride < 0 else max(literals)
            reaches, before, words = ("ge", "gt", "more") if stride < 0 else ("le", "lt", "less")
            count = f"the count `{at.text}` must be"
            message = f"{count} {last} or {words}, not "
            self.context.require(build.op(reaches, start, last), message, start)
            if len(literals) == 1 and abs(stride) > 1:
                lands = build.op("eq", build.op("mod", start, abs(stride)), last % abs(stride))
                message = f"{count} a multiple of {abs(stride)} away from {last}, not "
                self.context.require(lands, message, start)
            running = build.op(before, counter, last)
            is_only_test = condition is build.op("ne", counter, last)
            condition = running if is_only_test else build.op("and", running, condition)
        return condition

    def _clauses(self, clauses: Sequence[tree.Clause], entry: list[Operand]) -> _Turn:
        clause, *rest = clauses
        if not rest:
            return self._clause(clause, entry)
        differs = [
            build.op("ne", next(leaves(operand.value)).node, parameter.literal)
            for parameter, operand in zip(clause.parameters, entry, strict=True)
            if parameter.literal is not None
        ]
        ends = self._clause(clause, entry)
        test = Array(build.folded("or", differs, False))
        return self._either(test, clause.span, self._clauses(rest, entry), ends)

    def _clause(self, clause: tree.Clause, entry: list[Operand]) -> _Turn:
        def scope() -> Scope:
            return self.walk.scope(self.definition, entry, clause)

        if not any(map(self._is_again, tail_expressions(clause.body))):
            with self.context.capture() as checks:
                result = Side(self.walk.clause(clause, scope()), clause.body.span, checks)
            return _Turn([], build.const(False), None, result)
        with self.context.capture() as checks:
            inner = self.walk.steps(clause.steps, scope())
        turn = self._tail(clause.body, inner)
        if turn.result is None and turn.again:
            return replace(turn, again=turn.again._replace(effects=[*checks, *turn.again.effects]))
        return replace(turn, before=[*checks, *turn.before])

    def _tail(self, body: tree.Expression, scope: Scope) -> _Turn:
        context, walk = self.context, self.walk
        if not any(map(self._is_again, tail_expressions(body))):
            return _Turn([], build.const(False), None, walk.side(body, scope))
        with context.capture() as checks:
            if isinstance(body, tree.Call):
                given = [walk.operand(argument, scope) for argument in body.arguments]
                passed = walk.completed(self.definition, given)
                state = Group(tuple(passed[position].value for position in self.changing))
                return _Turn([], build.const(True), Side(state, body.span, checks), None)
            assert isinstance(body, tree.Choice)
            test, at = context.condition(*walk.operand(body.condition, scope)), body.condition.span
            hint = "run the loop under an index, or test one number, such as `max(x)`"
            context.scalar(test, at, "the test that ends a loop", hint)
        turn = self._either(
            test, at, self._tail(body.then, scope), self._tail(body.otherwise, scope)
        )
        return replace(turn, before=[*checks, *turn.before])

    def _either(self, test: Array, at: Span, then: _Turn, otherwise: _Turn) -> _Turn:
        def merged(first: Side | None, second: Side | None) -> Side | None:
            if first is None or second is None:
                return first or second
            with self.context.capture() as checks:
                return Side(chosen(self.context, test, at, first, second), first.span, checks)

        before = effects.guarded(test.node, then.before)
        before += effects.guarded(build.op("not", test.node), otherwise.before)
        return _Turn(
            before,
            build.select(test.node, then.goes_on, otherwise.goes_on),
            merged(then.again, otherwise.again),
            merged(then.result, otherwise.result),
        )


def _state(value: Value, name: str) -> Value:
    """Variables in the place of a value's arrays. A record's are named after their fields."""
    if isinstance(value, Array):
        return replace(value, node=build.var(name, value.node.type))
    names = [name] * len(value.items)
    if value.record:
        names = [f"{name}.{field}" for field in value.record.field_names]
    return Group(tuple(map(_state, value.items, names)), value.record)
