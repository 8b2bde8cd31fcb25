"""Sizes, and sums of their products, as formulas in the source's names and as figures."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from hb.infer.signature import Doorway
from hb.ir.interpret import interpret
from hb.ir.nodes import Const, Function, Node, Variable, bits
from hb.ir.ops import NUMPY_TYPES
from hb.ir.walk import free_variables
from hb.plan.work import Work
from hb.targets.describe import size_text

_TERMS_SHOWN = 4
_SHARE_SHOWN = 0.1


def scalars(doorway: Doorway) -> dict[str, Node]:
    """The sizes and numbers that a caller chooses, by name."""
    sizes = {size.name: size for slot in doorway.slots for size in slot.axes}
    return sizes | {slot.label: slot.node for slot in doorway.slots if not slot.axes}


class Figures:
    """The values of the terms that follow from the given sizes and from the defaults."""

    def __init__(self, doorway: Doorway, given: Mapping[str, float]) -> None:
        named = scalars(doorway)
        numbers: dict[Node, float] = {}
        for each in doorway.parameters:
            if each.default is not None and each.name in named:
                numbers[named[each.name]] = each.default
            elif each.given and each.name in named:
                numbers |= {each.given: each.name in given, named[each.name]: 0}
        numbers |= {named[name]: value for name, value in given.items()}
        self._values = {node: NUMPY_TYPES[node.dtype](x) for node, x in numbers.items()}
        self._unset = set(named.values()) - numbers.keys()

    def value(self, node: Node) -> float | None:
        known = tuple(self._values)
        if node.free & ~bits(known) or node.costly:
            return None
        return float(interpret(Function("", known, (node,)), list(self._values.values()))[0])

    def wanted(self, terms: Work) -> list[str]:
        """The names that must still be given for a total."""
        used = free_variables([size for _, sizes in terms for size in sizes])
        return sorted(each.name for each in self._unset.intersection(used))

    def total(self, terms: Work) -> float | None:
        factors = [[weight, *map(self.value, sizes)] for weight, sizes in terms]
        if any(None in each for each in factors):
            return None
        return sum(math.prod(max(x or 0, 0) for x in each) for each in factors)


def size_name(size: Node) -> str:
    """A computed size goes by the name that the source gives it, or else is `?`."""
    text = size_text(size)
    return (
        size.name if size.name and not isinstance(size, Const | Variable) and text == "?" else text
    )


def shape_text(node: Node) -> str:
    return "×".join(map(size_name, node.shape))


def formula(terms: Work, figures: Figures) -> str:
    """The leading terms: `8·n^2 + 16·n·k`.

    One that divides another is left out, unless the figures make it a good share of the total.
    """
    weights: dict[tuple[str, ...], float] = defaultdict(float)
    amounts: dict[tuple[str, ...], float] = defaultdict(float)
    for weight, sizes in terms:
        names = tuple(sorted(size_name(size) for size in sizes if not isinstance(size, Const)))
        weights[names] += weight * math.prod(x.value for x in sizes if isinstance(x, Const))
        amounts[names] += figures.total([(weight, sizes)]) or 0
    enough = _SHARE_SHOWN * (figures.total(terms) or math.inf)
    leading = [
        x
        for x in weights
        if amounts[x] >= enough or not any(Counter(x) < Counter(other) for other in weights)
    ]
    leading.sort(key=lambda names: (-max(Counter(names).values(), default=0), -len(names), names))
    texts = [_term(weights[names], names) for names in leading[:_TERMS_SHOWN]]
    return " + ".join(texts + ["…"] * (len(leading) > _TERMS_SHOWN)) or "0"


def _term(weight: float, names: Sequence[str]) -> str:
    factors = [x + f"^{n}" * (n > 1) for x, n in Counter(names).most_common()]
    number = f"{float(f'{weight:.2g}'):,.10g}"
    return "·".join([number] * (number != "1" or not factors) + factors)


def in_words(count: float) -> str:
    return _scaled(count, ["", "thousand", "million", "billion", "trillion"])


def in_bytes(count: float) -> str:
    return _scaled(count, ["bytes", "kB", "MB", "GB", "TB"])


def _scaled(count: float, units: Sequence[str]) -> str:
    count = float(f"{count:.2g}")
    step = min(int(math.log10(max(count, 1)) // 3), len(units) - 1)
    return f"{count / 1000**step:,.10g} {units[step]}".strip()
