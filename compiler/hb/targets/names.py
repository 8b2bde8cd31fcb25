"""Turns the source's names into identifiers of a target language, and keeps them distinct."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

_LETTERS = ("Lu", "Ll", "Lt", "Lm", "Lo", "Nl")


@lru_cache(4096)
def identifier(name: str) -> str:
    """A spelling that both Python and C# accept, and that Python will not normalise further."""
    kept = "".join(
        char
        if (unicodedata.category(char) in _LETTERS and ord(char) < 2**16 and char.isidentifier())
        or char in "0123456789"
        else "_"
        for char in unicodedata.normalize("NFKC", name)
    ).lstrip("_")
    return kept if kept[:1].isalpha() else f"x{kept}"


@lru_cache(4096)
def snake_case(name: str) -> str:
    """`mdsCoords` → `mds_coords`. A single letter keeps its case, as in the formula."""
    name = identifier(name)
    parted = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name)
    return identifier(parted.lower()) if len(name) > 1 else name


def pascal_case(name: str) -> str:
    return identifier("".join(word[:1].upper() + word[1:] for word in identifier(name).split("_")))


def camel_case(name: str) -> str:
    first, *rest = identifier(name).split("_")
    return first + (pascal_case("x_" + "_".join(rest))[1:] if rest else "")


class Names:
    """The identifiers of one scope."""

    def __init__(self, style: Callable[[str], str], reserved: Iterable[str]) -> None:
        self.style = style
        self.taken = set(reserved)
        self.counts: dict[str, int] = {}

    def public(self, names: Iterable[str]) -> dict[str, str]:
        """Names that callers write. One that is taken gains `_`; those spelt as given go first."""
        chosen = {}
        for name in sorted(names, key=lambda name: self.style(name) != name or name in self.taken):
            chosen[name] = self.style(name)
            while chosen[name] in self.taken:
                chosen[name] += "_"
            self.taken.add(chosen[name])
        return chosen

    def fresh(self, hint: str) -> str:
        name = stem = self.style(hint or "t")
        while name in self.taken:
            self.counts[stem] = self.counts.get(stem, 1) + 1
            name = f"{stem}{'_' * stem[-1].isdigit()}{self.counts[stem]}"
        self.taken.add(name)
        return name
