"""Classifies the text of one cell."""

import math
import re
from collections.abc import Iterable
from enum import Enum, auto


class CellType(Enum):
    MISSING = auto()
    NUMBER = auto()  # also what is meant as one but may not parse, such as (3) or inf
    QUANTITY = auto()  # a number with a unit
    BOOLEAN = auto()
    VECTOR = auto()
    TEXT = auto()


def _list_spellings(words: str) -> list[str]:
    return [form for word in words.split() for form in (word, word.upper(), word.title())]


MISSING_MARKERS = frozenset(
    [
        *("", "NaN", "-nan", "?", "-", "--", "–", "—", ".", "..", "...", "…", ":", "\\N"),
        *_list_spellings("na n/a n.a. nan null none <na> #n/a #div/0! #value! #num! #ref! #null!"),
    ]
)
_BOOLEAN_PAIRS = [("true", "false"), ("yes", "no"), ("t", "f"), ("y", "n")]
BOOLEAN_VALUES = {
    spelling: float(word == pair[0])
    for pair in _BOOLEAN_PAIRS
    for word in pair
    for spelling in _list_spellings(word)
}
PLAIN_NUMBER = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?")

_DIGITS = (
    r"(?:\d{1,3}(?:[.,'’\s]\d{2,3})*[.,'’\s]\d{3}(?:[.,]\d++)?|\d++[.,]?\d*+|[.,]\d++)"
    r"(?:[eE][-+−]?\d++)?"
)
_NUMBER = re.compile(rf"[-+−–(\s]*+(?:{_DIGITS}|(?i:inf(?:inity)?))[-)]?")
_QUANTITY = re.compile(
    rf"(?P<sign>[-+−(]?)(?P<currency>[$€£¥₹]?)\s?(?P<number>[-+−]?{_DIGITS})(?P<space>\s?)"
    r"(?P<unit>[%‰$€£¥₹]|°?[^\W\d_]{1,12}(?:[/·][^\W\d_]{1,6})?(?:\^?[23])?\.?|°|)(?P<end>\)?)"
)
# Without a space, any other suffix is more often part of a code, such as 12A or 3rd.
_KNOWN_UNIT = re.compile(
    r"[%‰$€£¥₹]|°[CF]?|[kmµμunc]?(?:m[²³23]?|g|s|[lL])(?:/\w+)?|[mµμun]M|[kMG]?(?:Hz|Pa|Wh)|"
    r"[kMGT]i?B|[km][VWJA]|h|hrs?|min|sec|yrs?|lbs?|oz|ft|in|mi|mph|k?cal|bpm|ppm|px|dB|mmHg"
)
_FRACTION = re.compile(r"[-+−]?\d*+[.,]\d++(?:[eE][-+−]?\d++)?")
_VECTOR = re.compile(r"\[\s*+[-+.\d][-+.\deE]*+[,\s][-+.\deE,\snaNA]*+\]")
_MAX_NUMBER_LENGTH = 400  # bounds the backtracking on a long cell


def classify_cell(cell: str) -> CellType:
    if cell in MISSING_MARKERS:
        return CellType.MISSING
    if cell in BOOLEAN_VALUES:
        return CellType.BOOLEAN
    if cell[0].isalpha() and cell[0] not in "iI":
        return CellType.TEXT
    if cell[0] == "[":
        return CellType.VECTOR if _VECTOR.fullmatch(cell) else CellType.TEXT
    if is_number(cell):
        return CellType.NUMBER
    return CellType.QUANTITY if split_quantity(cell) else CellType.TEXT


def is_number(cell: str) -> bool:
    return len(cell) <= _MAX_NUMBER_LENGTH and _NUMBER.fullmatch(cell) is not None


def is_text(cell: str) -> bool:
    return not (cell in MISSING_MARKERS or is_number(cell))


def are_booleans(cells: Iterable[str]) -> bool:
    """One letter or "no" may be a category, unless its opposite is the only other value."""
    words = {cell.lower() for cell in set(cells) - MISSING_MARKERS}
    return bool(words) and (words <= {"true", "false"} or words in map(set, _BOOLEAN_PAIRS))


def is_known_unit(unit: str) -> bool:
    return _KNOWN_UNIT.fullmatch(unit) is not None


def split_quantity(cell: str) -> tuple[str, str] | None:
    """The number and the unit in text such as `3775 g`, `5%` or `-$12`."""
    match = _QUANTITY.fullmatch(cell) if len(cell) <= _MAX_NUMBER_LENGTH else None
    if not match or not (unit := match["currency"] + match["unit"]):
        return None
    if match["currency"] or match["space"] or is_known_unit(unit):
        return match["sign"] + match["number"] + match["end"], unit
    return None


def has_fraction(cells: Iterable[str]) -> bool:
    return any(map(_FRACTION.fullmatch, cells))


def parse_leniently(cells: Iterable[str]) -> list[float]:
    """Each cell's number, with either decimal mark, or NaN. For heuristics and plots, not data."""
    texts = (cell.replace(",", ".").replace("−", "-") for cell in cells)
    values = (float(text) if PLAIN_NUMBER.fullmatch(text) else math.nan for text in texts)
    return [value if math.isfinite(value) else math.nan for value in values]
