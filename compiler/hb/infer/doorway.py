"""Finds the least types of a doorway's parameters that fit, and builds its function."""

from __future__ import annotations

import math
from dataclasses import replace

from hb import limits
from hb.diagnostics import CompileError
from hb.infer import effects
from hb.infer.context import Context, RetryError
from hb.infer.definitions import Elaborator, OverBudgetError, too_large_to_inline, used_by
from hb.infer.indicators import lower_indicators
from hb.infer.parameters import Guess, Parameters
from hb.infer.signature import Doorway, Fields, Slot, slots
from hb.infer.sizes import Sizes
from hb.infer.values import Array, leaves, refilled
from hb.ir.nodes import Arena, Function, Node
from hb.overflow import resolve_overflow
from hb.syntax.modules import Definition

Guesses = dict[str, Guess]
_ATTEMPTS = 200


def infer(definition: Definition) -> Doorway:
    """Start with every parameter a real scalar, and raise those that the body objects to."""
    return _Search(definition).least()


class _Search:
    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.outlined: set[Definition] = set()
        self.budget: float = 2_000 + 10 * sum(each.size for each in used_by(definition))
        self.attempts = _ATTEMPTS + 4 * len(definition.head.parameters)
        self.doubtful: set[str] = set()  # raised along with others, so perhaps for nothing

    def least(self) -> Doorway:
        guesses, doorway = self._raised({}, None)
        lower = {}
        for name in sorted(self.doubtful & guesses.keys()):
            for rank in range(guesses[name].rank):
                if self._fits(guesses | {name: guesses[name]._replace(rank=rank)}):
                    lower[name] = guesses[name]._replace(rank=rank)
                    break
        # If each could be lower but not all at once, as in `(a − b)[i]`, none is preferred.
        return (self._fits(guesses | lower) if lower else None) or doorway

    def _fits(self, guesses: Guesses) -> Doorway | None:
        try:
            return self._attempt(guesses)
        except (RetryError, CompileError):
            return None

    def _raised(self, guesses: Guesses, last: RetryError | None) -> tuple[Guesses, Doorway]:
        try:
            return guesses, self._attempt(guesses)
        except RetryError as retry:
            self.attempts -= 1
            repeats = last and last.mistake.diagnostics == retry.mistake.diagnostics
            if self.attempts < 0 or (last and repeats and last.blamed == retry.blamed):
                raise retry.mistake from None
            need = retry
        names = sorted(need.blamed)
        choices = [names]
        if need.more_axes and len(names) > 1:
            self.doubtful.update(names)
            choices += [[name] for name in names]
        mistakes = []
        for choice in choices:
            changed = {name: _raised(guesses.get(name, Guess()), need) for name in choice}
            if all(guess.rank <= limits.RANK for guess in changed.values()):
                try:
                    return self._raised(guesses | changed, need)
                except CompileError as mistake:
                    mistakes.append(mistake)
        raise (mistakes or [need.mistake])[0]

    def _attempt(self, guesses: Guesses) -> Doorway:
        try:
            with Arena().entered() as arena:
                return self._built(guesses, arena)
        except OverBudgetError:
            self.outlined, self.budget = too_large_to_inline(self.definition), math.inf
            return self._attempt(guesses)

    def _built(self, guesses: Guesses, arena: Arena) -> Doorway:
        definition, context = self.definition, Context(self.definition.name)
        walk = Elaborator(context, self.outlined, self.budget)
        given = Parameters(walk, definition, guesses)
        value = walk.inlined(definition, given.operands)
        for check, mistake in context.doomed.items():
            if check in context.effects:
                raise mistake
        sizes = context.sizes
        results = sizes.final([effects.as_unit(context.effects), *(x.node for x in leaves(value))])
        parameters = [replace(each, form=_final(each.form, sizes)) for each in given.declared]
        passed = [slot for each in parameters for slot in slots(each.form)]
        symbols = list(dict.fromkeys(size for slot in passed for size in slot.axes))
        _name_sizes(symbols, passed)
        flags = [each.given for each in parameters if each.given]
        variables = (*symbols, *(slot.node for slot in passed), *flags)
        results = lower_indicators(resolve_overflow(results, variables))
        return Doorway(
            name=definition.name,
            span=definition.head.span,
            doc=definition.doc,
            parameters=tuple(parameters),
            result=refilled(value, map(Array, results[1:])),
            function=Function(definition.name, variables, tuple(results)),
            arena=arena,
            warnings=tuple(sizes.warnings()),
        )


def _raised(guess: Guess, need: RetryError) -> Guess:
    return Guess(guess.rank + need.more_axes, guess.is_int or not need.more_axes)


def _final(form: Slot | Fields, sizes: Sizes) -> Slot | Fields:
    if isinstance(form, Fields):
        return replace(form, items=tuple(_final(item, sizes) for item in form.items))
    node, *axes = sizes.final([form.node, *form.axes])
    return replace(form, node=node, axes=tuple(axes))


def _name_sizes(symbols: list[Node], passed: list[Slot]) -> None:
    """Give each size a name of its own: the source's, or else a usual letter."""
    taken = {slot.label for slot in passed}
    for size in sorted(symbols, key=lambda size: not size.name):
        counts_rows = any(slot.axes[:1] == (size,) for slot in passed)
        letters = [size.name] if size.name else "nmrs" if counts_rows else "pqduv"
        numbered = (f"{letters[0]}{number}" for number in range(2, len(symbols) + len(passed) + 3))
        size.name = next(name for name in (*letters, *numbered) if name not in taken)
        taken.add(size.name)
