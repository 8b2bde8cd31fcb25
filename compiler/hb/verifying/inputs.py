"""Draws arguments that have a fair chance of passing a doorway's `require`s."""

from __future__ import annotations

import math
import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hb.infer.signature import Doorway, Fields, Parameter, Slot
from hb.ir.nodes import Const, Node
from hb.limits import with_deep_stack
from hb.plan.work import work


class Scale(NamedTuple):
    """The lengths that the doorway's first axis may take, and those of the other axes."""

    first: tuple[int, ...]
    others: tuple[int, ...]


# A vector has 4 or 8 lanes and a block up to 64 rows. Distances over 16 columns go through BLAS.
SCALES = (
    Scale((5, 6, 7), (2, 3)),
    Scale((0,), (0, 2)),
    Scale((1,), (1, 2)),
    Scale((2, 3), (0, 1, 2)),
    Scale((9, 11, 13), (3, 4, 5)),
    Scale((5, 9), (17, 19)),
    Scale((67,), (1, 2, 3)),
)
_AFFORDABLE = 3e5  # operations; the interpreter does about that many in a second


class Drawer:
    """Each argument is drawn in some style. Those that a refusal names try another."""

    def __init__(self, doorway: Doorway, seed: int, affordable: float = _AFFORDABLE) -> None:
        self.doorway, self._affordable = doorway, affordable
        self._random = np.random.default_rng([seed, *doorway.name.encode()])
        self._accepted: dict[str, int] = {}
        self._styles: dict[str, int] = {}
        self._numbers: dict[Node, float] = {}
        self._lengths: list[int] = []

        def estimate() -> Any:
            with doorway.arena.entered():
                return work(doorway.function.results, doorway.function.parameters.__contains__)

        self._work = with_deep_stack(estimate)

    def accept(self) -> None:
        self._accepted = self._styles

    def draw(self, scale: Scale, refusal: str = "") -> list[Any] | None:
        """An argument for each parameter, or None if the interpreter would take too long.

        `refusal` is the message that the last draw got.
        """
        axes = [size for slot in self.doorway.slots for size in slot.axes]
        self._numbers = {}
        for size in axes:
            is_long = size is axes[0] or (self._random.random() < 0.15 and scale in SCALES)
            self._numbers.setdefault(size, self._pick(scale.first if is_long else scale.others))
        self._lengths = [int(length) for length in self._numbers.values()] or [*scale.others]
        self._styles = self._kept(scale, refusal)
        arguments = [self._argument(parameter) for parameter in self.doorway.parameters]
        operations = sum(
            weight * math.prod(self._numbers.get(size, 30) for size in sizes)
            for weight, sizes in self._work
        )
        return arguments if operations <= self._affordable or scale is SCALES[0] else None

    def _kept(self, scale: Scale, refusal: str) -> dict[str, int]:
        """The styles that the next draw keeps."""
        chance = self._random.random()
        if not refusal:
            is_plain = scale is SCALES[0] or chance < 0.5  # the first styles have mixed signs
            return {slot.label: 0 for slot in self.doorway.slots if is_plain}
        if chance < 0.25:
            return dict(self._accepted)
        words = set(re.findall(r"\w+", refusal))
        named = {label for label in self._styles if label.rpartition(".")[2] in words}
        return {
            label: style
            for label, style in self._styles.items()
            if label not in named and self._random.random() < (0.9 if named else 0.5)
        }

    def _pick(self, choices: Any) -> Any:
        return choices[self._random.integers(len(choices))]

    def _styled(self, slot: Slot, choices: list[Any]) -> Any:
        return choices[self._styles.setdefault(slot.label, self._pick(range(len(choices))))]

    def _argument(self, parameter: Parameter) -> Any:
        is_long_count = isinstance(parameter.default, int) and parameter.default > 20
        has_default = parameter.given or (parameter.default is not None and not is_long_count)
        if has_default and self._random.random() < 0.5:
            return None
        return self._value(parameter.form)

    def _value(self, form: Slot | Fields) -> Any:
        if isinstance(form, Fields):
            return tuple(map(self._value, form.items))
        shape = tuple(
            int(size.value if isinstance(size, Const) else self._numbers[axis])
            for size, axis in zip(form.node.shape, form.axes, strict=True)
        )
        if form.node.dtype == "bool":
            flags = self._random.random(shape) < 0.5
            return flags if shape else bool(flags)
        if form.node.dtype == "real":
            return self._reals(form, shape) if shape else self._real(form)
        return self._ints(form, shape) if shape else self._int(form)

    def _real(self, slot: Slot) -> float:
        share = round(self._random.uniform(0.05, 0.95), 3)
        return float(self._styled(slot, [share, share, 1 + share, 1 + 3 * share, -share, 1.0]))

    def _int(self, slot: Slot) -> int:
        length = self._pick(self._lengths)
        count = self._styled(slot, [2, 1, 2, 3, self._pick([0, 4, 9]), length, max(length - 1, 0)])
        self._numbers[slot.node] = count
        return int(count)

    def _ints(self, slot: Slot, shape: tuple[int, ...]) -> NDArray[Any]:
        bound = self._styled(slot, [shape[0], 2, min(self._lengths), shape[0], None, 0])
        if bound is None:  # each row lists other rows, as neighbours do
            steps = np.arange(math.prod(shape[1:])) + (len(shape) > 1)
            return (np.add.outer(np.arange(shape[0]), steps) % max(shape[0], 1)).reshape(shape)
        low, high = (0, int(bound)) if bound else (-3, 9)
        return self._random.integers(low, high, size=shape)

    def _reals(self, slot: Slot, shape: tuple[int, ...]) -> NDArray[Any]:
        styles = ["any", "positive", "shares", "positive"]
        if len(shape) == 2 and slot.node.shape[0] is slot.node.shape[1]:
            styles += ["distances", "definite"]
        values = self._random.normal(size=shape)
        match self._styled(slot, styles):
            case "positive":
                values = np.abs(values) + 0.1
            case "shares":
                return np.asarray(np.abs(values) / np.abs(values).sum())
            case "distances":
                values = np.linalg.norm(values[:, None] - values, axis=2)
            case "definite":
                values = values @ values.T + np.eye(shape[0])
        return values.round(5)  # short enough to print


def thinned(matrix: NDArray[Any]) -> Any:
    """A sparse matrix with two thirds of the entries. A symmetric one stays so."""
    from scipy.sparse import csr_array

    return csr_array(matrix * (np.add(*np.indices(matrix.shape)) % 3 != 1))
