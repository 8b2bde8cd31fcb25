"""The state of building one doorway, and the demands that one value can make of another."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from hb import limits
from hb.diagnostics import CompileError, Span, error
from hb.infer.broadcast import spread
from hb.infer.effects import Effect, Effects, always
from hb.infer.sizes import Axis, Sizes, axis_of
from hb.infer.values import NOBODY, Array, Blame, Value, described, rank_name
from hb.ir import build
from hb.ir.bounds import decided
from hb.ir.intervals import Intervals
from hb.ir.nodes import Node
from hb.syntax.modules import Definition


@dataclass
class RetryError(Exception):
    """The doorway's parameters need a higher rank, or to be ints. Failing that, `mistake`."""

    blamed: Blame
    more_axes: int  # 0: make them ints
    mistake: CompileError


class NeedsAnnotationError(CompileError):
    """A parameter is used as a condition, a tuple or a record, which is never inferred."""


@dataclass
class Context:
    doorway: str
    sizes: Sizes = field(default_factory=Sizes)
    effects: Effects = field(default_factory=dict)
    # Checks that cannot pass. They are mistakes if the doorway always reaches them.
    doomed: dict[Effect, CompileError] = field(default_factory=dict)
    intervals: Intervals = field(default_factory=Intervals)
    calls: list[tuple[Definition, Span]] = field(default_factory=list)

    # Errors

    def own_span(self, span: Span) -> Span:
        """`span`, or if that is in the Prelude, the user's call that led there."""
        places = [span, *(call for _, call in reversed(self.calls))]
        return next((place for place in places if not place.source.in_prelude), span)

    def error(self, span: Span, message: str, hint: str, *notes: str) -> CompileError:
        shown = self.own_span(span)
        trail = []
        if shown is not span:
            head = next(called.head for called, call in self.calls if call is shown)
            declared = f"{head.name}({', '.join(each.name for each in head.parameters)})"
            message = f"in this call of `{declared}`, {message}"
            trail.append(f"`{head.name}` needs that for `{span.text}` at {span}")
        for called, call in reversed(self.calls):
            if call is not shown and not call.source.in_prelude:
                trail.append(f"`{called.name}` is called at {call}")
        return error(shown, message, hint, *notes, *trail[:6])

    def wrong_kind(self, value: Value, span: Span, wanted: str, hint: str) -> CompileError:
        mistake = self.error(span, f"`{span.text}` is {described(value)}, not {wanted}", hint)
        if isinstance(value, Array) and value.ranked_by:
            return NeedsAnnotationError(*mistake.diagnostics)
        return mistake

    # Effects

    def emit(self, effects: Iterable[Effect]) -> None:
        self.effects.update(dict.fromkeys(effects))

    @contextmanager
    def capture(self) -> Iterator[Effects]:
        """Collect the effects of a piece of code instead of emitting them."""
        outer, self.effects = self.effects, {}
        try:
            yield self.effects
        finally:
            self.effects = outer

    def require(self, condition: Node, *message: str | Node) -> Effect | None:
        if decided(condition):
            return None
        effect = always(build.check(condition, f"{self.doorway}: ", *message))
        self.emit([effect])
        return effect

    def require_everywhere(self, conditions: Node, *message: str | Node) -> None:
        """Check an array of conditions, in a form that an `if` on an array can mask."""
        indices = build.indices_for(conditions.shape)
        condition = build.at(conditions, indices)
        with self.capture():
            combined = self.require(build.reduce("all", indices, condition), *message)
            single = self.require(condition, *message)
        if combined and single:
            per_element = Effect(single.guard, single.unit, tuple(indices), combined.unit)
            self.emit([per_element if indices else combined])

    # Demands

    def array(self, value: Value, span: Span) -> Array:
        if isinstance(value, Array):
            return value
        hint = "read a field, as in `r.mean`" if value.record else "use `where (a, b) ≔ …`"
        raise self.wrong_kind(value, span, "a number or an array", hint)

    def number(self, value: Value, span: Span) -> Array:
        array = self.array(value, span)
        if array.node.dtype == "bool":
            raise self.wrong_kind(value, span, "a number", f"`[{span.text}]` is its 1 or 0")
        return array

    def condition(self, value: Value, span: Span) -> Array:
        array = self.array(value, span)
        if array.node.dtype != "bool":
            hint = f"compare it, as in `{span.text} ≠ 0`, or annotate a parameter as `bool`"
            raise self.wrong_kind(value, span, "a condition", hint)
        return array

    def whole(self, value: Value, span: Span, role: str) -> Array:
        array = self.number(value, span)
        if array.node.dtype == "int":
            return array
        hint = "`/`, `^` and `[…]` give reals; use `div`, `floor` or `round`, or annotate `int`"
        mistake = self.error(span, f"{role} must be an int, but `{span.text}` is real", hint)
        raise RetryError(array.real_by, 0, mistake) if array.real_by else mistake

    def scalar(self, array: Array, span: Span, role: str, hint: str = "") -> Node:
        if array.node.rank:
            message = f"{role} must be a single value, but `{span.text}` is {described(array)}"
            hint = hint or "index it, or reduce it with `sum`, `min` or `max`"
            raise self.error(span, message, hint)
        return array.node

    def count(self, value: Value, span: Span, role: str) -> Node:
        return self.scalar(self.whole(value, span, role), span, role)

    def count_up_to(self, value: Value, span: Span, size: Node, of: str) -> Node:
        """A count from 0 to `size`, which `of` describes."""
        count = self.count(value, span, "a count")
        inside = build.op("and", build.op("ge", count, 0), build.op("le", count, size))
        if span.text.isdigit():
            self.require(inside, f"{of} must be at least {span.text}, not ", size)
        else:
            self.require(inside, f"`{span.text}` must be from 0 to ", size, f" ({of}), not ", count)
        return count

    def rank_at_least(self, array: Array, rank: int, span: Span, hint: str) -> Node:
        if array.node.rank >= rank:
            return array.node
        message = f"`{span.text}` is {rank_name(array.node.rank)}, but must be {rank_name(rank)}"
        mistake = self.error(span, message, hint)
        if array.ranked_by == NOBODY:
            raise mistake
        raise RetryError(array.ranked_by, rank - array.node.rank, mistake)

    def rank_exactly(self, array: Array, rank: int, span: Span, hint: str) -> Node:
        if self.rank_at_least(array, rank, span, hint).rank > rank:
            message = f"`{span.text}` is {described(array)}, but must be {rank_name(rank)}"
            raise self.error(span, message, hint)
        return array.node

    def rank_allowed(self, rank: int, span: Span) -> None:
        if rank > limits.RANK:
            message = f"this array has more than {limits.RANK} axes"
            raise self.error(span, message, "merge some of its axes")

    def same_size(
        self, left: Axis, right: Axis, span: Span, broadcast: bool = False, hint: str = ""
    ) -> None:
        outcome = self.sizes.unify(left, right, span if broadcast else None)
        if outcome == "equal":
            return
        first, second = self.sizes.traced(left), self.sizes.traced(right)
        if outcome == "clash":
            hint = hint or "check the order of indices and arguments, or give both sizes one name"
            notes = map(self.sizes.explained, (left, right))
            raise self.error(span, f"{first} and {second} must be equal", hint, *notes)
        message = f"{first} (", left.size, f") and {second} (", right.size, ") must be equal"
        self.require(build.op("eq", left.size, right.size), *message)

    def conformed(
        self, node: Node, span: Span, like: Node, like_span: Span, hint: str = ""
    ) -> Node:
        """`node`, whose rank is at most that of `like`, widened and spread to the type of that."""
        for axis in range(-node.rank, 0):
            self.same_size(
                axis_of(like, axis, like_span), axis_of(node, axis, span), span, hint=hint
            )
        if node.type == like.type:
            return node
        return spread(node, like.shape, like.dtype)
