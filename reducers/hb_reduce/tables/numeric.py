"""Parses a column of text as numbers."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from hb_reduce.tables.cells import MISSING_MARKERS, PLAIN_NUMBER, is_number
from hb_reduce.tables.messages import format_cell
from hb_runtime import InputError

Floats = NDArray[np.float64]

_AMBIGUOUS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = {
    mark: re.compile(rf"[-+−]?[1-9]\d{{0,2}}([{other}'’\s])(?:\d{{2,3}}\1)*\d{{3}}(?:[{mark}]\d+)?")
    for mark, other in ((".", ","), (",", "."))
}
# `float` accepts underscores, so they and the wrong mark become a character that it rejects.
_TRANSLATIONS = {
    ".": str.maketrans({"−": "-", "–": "-", "_": "?"}),
    ",": str.maketrans({"−": "-", "–": "-", "_": "?", ",": ".", ".": "?"}),
}
_MARK = re.compile("[.,]")
_VOTES_PER_COLUMN, _ENOUGH_VOTES = 20, 100


class CellError(InputError):
    def __init__(self, index: int, cause: str) -> None:
        super().__init__(cause)
        self.index = index


def parse_plain_numbers(cells: Sequence[str]) -> Floats | None:
    """The fast path: the values if every cell is a finite number as Python writes it."""
    values = _parse_finite(cells)
    return None if values is None or "_" in "".join(cells) else values


def infer_decimal_mark(columns: Sequence[Sequence[str]], delimiter: str | None) -> str:
    """The mark that most numbers use. `1,234` alone does not tell decimals from thousands."""
    votes: Counter[str] = Counter()
    for cells in columns:
        if votes.total() < _ENOUGH_VOTES and _MARK.search("".join(cells)):
            marks = filter(None, map(_get_decimal_mark, cells))
            votes.update(islice(marks, _VOTES_PER_COLUMN))
    if votes:
        return max(".,", key=lambda mark: votes[mark])
    default, other = (",", ".") if delimiter == ";" else (".", ",")
    candidates = (cell for cells in columns if other in "".join(cells) for cell in cells)
    example = next((cell for cell in candidates if other in cell and is_number(cell)), None)
    if example is not None:
        raise InputError(
            f"cannot tell whether the {other!r} in {format_cell(example)} marks decimals or "
            "thousands; pass --decimal point or --decimal comma"
        )
    return default


def parse_numbers(cells: Sequence[str], mark: str) -> tuple[Floats, bool]:
    """The values, with NaN for missing ones, and whether any had thousands separators."""
    if (parsed := _parse_with_mark(cells, mark)) is not None:
        return parsed, False
    is_missing = np.fromiter(map(MISSING_MARKERS.__contains__, cells), bool, len(cells))
    present = [cell for cell in cells if cell not in MISSING_MARKERS]
    values = np.full(len(cells), np.nan)
    if (parsed := _parse_with_mark(present, mark)) is not None:
        values[~is_missing] = parsed
        return values, False
    for index in np.flatnonzero(~is_missing).tolist():
        values[index] = _parse_cell(cells[index], index, mark)
    return values, bool(present)


def _parse_finite(texts: Sequence[str]) -> Floats | None:
    with suppress(ValueError):
        values = np.fromiter(map(float, texts), np.float64, len(texts))
        if np.isfinite(values).all():
            return values
    return None


def _parse_with_mark(cells: Sequence[str], mark: str) -> Floats | None:
    # One translation of the whole column is far faster than one for each cell.
    texts = "\0".join(cells).translate(_TRANSLATIONS[mark]).split("\0")
    return _parse_finite(texts) if len(texts) == len(cells) else None


def _get_decimal_mark(cell: str) -> str | None:
    if ("." not in cell and "," not in cell) or _AMBIGUOUS.fullmatch(cell) or not is_number(cell):
        return None
    last = max(".,", key=cell.rfind)
    return last if cell.count(last) == 1 else "." if last == "," else ","


def _parse_cell(cell: str, index: int, mark: str) -> float:
    match = _GROUPED[mark].fullmatch(cell) if is_number(cell) else None
    text = (cell.replace(match[1], "") if match else cell).translate(_TRANSLATIONS[mark])
    if PLAIN_NUMBER.fullmatch(text) and math.isfinite(value := float(text)):
        return value
    if not is_number(cell) or PLAIN_NUMBER.fullmatch(text) or "inf" in cell.lower():
        cause = "which is not a finite number"
    elif ("," if mark == "." else ".") in cell:
        cause = f"but the other numbers have decimal {'points' if mark == '.' else 'commas'}"
    else:
        cause = f"which is not a plain number such as -1234{mark}5"
    raise CellError(index, f"holds {format_cell(cell)}, {cause}")
