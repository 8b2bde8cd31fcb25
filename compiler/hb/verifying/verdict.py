"""Tries one doorway at each scale, and judges the targets against the interpreter."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from hb.limits import with_deep_stack
from hb.pipeline import Compiled
from hb.runners import difference
from hb.verifying.inputs import SCALES, Drawer, Scale, thinned
from hb.verifying.targets import UNFINISHED, Failure, Targets
from hb_runtime import InputError

_DRAWS = 25  # at each scale, to find arguments that are accepted
_MOST_UNFINISHED = 2
_LOOSER = (1e-11, 1e-8, 1e-5)  # how far rounding may move a result that is still worth comparing


@dataclass
class Disagreement:
    target: str
    words: str
    arguments: list[Any]


@dataclass
class Verdict:
    results: int = 0  # calls whose results were compared
    refusals: Counter[str] = field(default_factory=Counter)  # calls whose refusals were
    unfinished: int = 0
    unstable: int = 0  # calls whose outcome rounding decides
    disagreements: list[Disagreement] = field(default_factory=list)


def verified(compiled: Compiled, targets: Targets, seed: int) -> Verdict:
    trial = _Trial(compiled, targets, seed)
    for scale in SCALES if compiled.doorway.parameters else SCALES[:1]:
        if trial.verdict.unfinished < _MOST_UNFINISHED and trial.remaining:
            trial.at_scale(scale)
    return trial.verdict


class _Trial:
    def __init__(self, compiled: Compiled, targets: Targets, seed: int) -> None:
        self.doorway, self.targets = compiled.doorway, targets
        self.drawer = Drawer(self.doorway, seed)
        self.verdict = Verdict()
        self.remaining = list(targets.compiled)  # a target is reported once

        def sparse() -> list[int]:
            with self.doorway.arena.entered():
                return [
                    n for n, x in enumerate(self.doorway.parameters) if x.name in compiled.sparse
                ]

        self.sparse = with_deep_stack(sparse)

    def at_scale(self, scale: Scale) -> None:
        """Compare the first refusal at this scale, and the first result."""
        refusal = ""
        for _ in range(_DRAWS if self.doorway.parameters else 1):
            if (arguments := self.drawer.draw(scale, refusal)) is None:
                continue
            expected = self._on("interpreter", arguments)
            if not isinstance(expected, InputError):
                self.drawer.accept()
                self._compare(arguments, expected)
                for position in self.sparse if not isinstance(expected, Failure) else ():
                    varied = [thinned(x) if n == position else x for n, x in enumerate(arguments)]
                    self._compare(varied, self._on("interpreter", varied))
                return
            if not refusal:
                self._compare(arguments, expected)
            refusal = str(expected)

    def _on(self, target: str, arguments: list[Any], shake: int = 0) -> Any:
        return self.targets.call(target, self.doorway.name, arguments, shake)

    def _compare(self, arguments: list[Any], expected: Any) -> None:
        verdict = self.verdict
        if expected is UNFINISHED:
            verdict.unfinished += 1
            return
        if isinstance(expected, Failure):
            verdict.disagreements.append(Disagreement("interpreter", expected.words, arguments))
            self.remaining = []
            return
        outcomes = {target: self._on(target, arguments) for target in self.remaining}
        if all(isinstance(each, InputError) for each in (expected, *outcomes.values())):
            # Compiled code checks numbers before arrays, so it may name another of two faults.
            reference = next(iter(outcomes.values()), expected)
        else:
            reference = expected
        found = {target: _difference(got, reference) for target, got in outcomes.items()}
        is_stable = True
        if any(found.values()):
            drift = self._drift(arguments, expected)
            is_stable = drift is not None
            for target, got in outcomes.items():
                if not isinstance(got, Failure):
                    found[target] = difference(got, reference, 100 * drift) if drift else None
        for target, words in found.items():
            if words:
                verdict.disagreements.append(Disagreement(target, words, arguments))
                self.remaining.remove(target)
        if not is_stable:
            verdict.unstable += 1
        elif isinstance(expected, InputError):
            verdict.refusals[str(expected)] += 1
        else:
            verdict.results += 1

    def _drift(self, arguments: list[Any], expected: Any) -> float | None:
        """How far the interpreter's own result moves with the last digits of its numbers."""
        others = [self._on("interpreter", arguments, shake) for shake in (1, 2, 3)]
        if any(isinstance(other, Failure) for other in others):
            return None
        return next(
            (x for x in _LOOSER if not any(difference(y, expected, x) for y in others)), None
        )


def _difference(got: Any, expected: Any) -> str | None:
    return got.words if isinstance(got, Failure) else difference(got, expected)
