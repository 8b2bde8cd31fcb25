"""Pieces of MathML that know how tightly they bind. All text in them is escaped."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from enum import IntEnum, auto
from html import escape
from typing import NamedTuple


class Level(IntEnum):
    CASES = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    RELATION = auto()
    SUM = auto()
    SIGNED = auto()  # a product that starts with a minus
    REDUCTION = auto()  # a Σ takes in the factors to its right, but not the terms
    PRODUCT = auto()
    FRACTION = auto()
    POWER = auto()
    ATOM = auto()


class Box(NamedTuple):
    xml: str  # one element
    level: Level = Level.ATOM

    def within(self, level: Level) -> Box:
        return self if self.level >= level else fenced("(", self, ")")


_TALL = re.compile("<m(frac|under|table|sqrt)")
_LETTERS = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_GREEK = {"eps": "ε"} | {
    (name.capitalize() if letter.isupper() else name): letter
    for letter in _LETTERS
    for name in [unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")]
}


def leaf(tag: str, text: str, attributes: str = "") -> Box:
    return Box(f"<{tag}{attributes and ' ' + attributes}>{escape(text)}</{tag}>")


def node(tag: str, *parts: Box, level: Level = Level.ATOM, attributes: str = "") -> Box:
    inside = "".join(part.xml for part in parts)
    return Box(f"<{tag}{attributes and ' ' + attributes}>{inside}</{tag}>", level)


def row(*parts: Box, level: Level = Level.ATOM) -> Box:
    return node("mrow", *parts, level=level)


def operator(symbol: str) -> Box:
    return leaf("mo", symbol, 'stretchy="false"' if symbol == "←" else "")


def space(ems: float) -> Box:
    return node("mspace", attributes=f'width="{ems}em"')


def word(text: str) -> Box:
    return leaf("mtext", text)


def fenced(left: str, inside: Box, right: str) -> Box:
    """Brackets grow only around what is tall, as a typesetter would have it."""
    grows = f'stretchy="{str(bool(_TALL.search(inside.xml))).lower()}" lspace="0" rspace="0"'
    return row(leaf("mo", left, grows), inside, leaf("mo", right, grows))


def listed(items: Iterable[Box], separator: str = ",") -> Box:
    return row(*[part for item in items for part in (operator(separator), item)][1:])


def cases(rows: Iterable[tuple[Box, Box]]) -> Box:
    lines = [node("mtr", *(node("mtd", cell) for cell in cells)) for cells in rows]
    table = node("mtable", *lines, attributes='displaystyle="true"')
    return row(operator("{"), table, level=Level.CASES)


def letter(name: str) -> tuple[Box, list[Box]]:
    """A name's symbol and its subscript: `sigma2` is σ with a 2 below."""
    stem = name.rstrip("0123456789")
    symbol = _GREEK.get(stem, stem)
    if len(symbol) > 1:
        return leaf("mi", name, 'class="word"'), []
    return leaf("mi", symbol), [leaf("mn", name[len(stem) :])] if stem != name else []


def scripted(base: Box, below: list[Box], above: Box | None = None) -> Box:
    """Subscripts of one letter each stand side by side; any others are parted by commas."""
    is_short = all(re.fullmatch("<mi>.</mi>", each.xml) for each in below)
    scripts = [row(*below) if is_short else listed(below)] if below else []
    if above:
        return node("msubsup" if below else "msup", base, *scripts, above, level=Level.POWER)
    return node("msub", base, *scripts) if below else base


def number(value: float) -> Box:
    if value == float("inf"):
        return leaf("mi", "∞", 'mathvariant="normal"')
    exact = Decimal(repr(value)).normalize()
    if isinstance(value, int) or -4 <= exact.adjusted() < 6:
        return leaf("mn", f"{exact:f}")
    digits, exponent = f"{exact:e}".split("e")
    power = scripted(leaf("mn", "10"), [], leaf("mn", str(int(exponent)).replace("-", "−")))
    if digits == "1":
        return power
    return row(leaf("mn", digits), operator("×"), power, level=Level.PRODUCT)
