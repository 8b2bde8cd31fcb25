"""Finds integer columns that identify rows, and do not measure anything."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_ENTITY = (
    "sample|subject|patient|participant|respondent|customer|user|person|student|employee|case|"
    "record|row|item|order|product|account|invoice|serial|gene|specimen|station|site|ticket"
)
# These match a name's lower-case words, joined by single spaces.
_IDENTIFIER_NAME = re.compile(
    r"(.* )?(id|uid|uuid|guid|identifier|barcode|sku|isbn|ssn|pmid|geoid|fips|seqn|zip|zipcode|"
    r"postcode|postalcode|plz|phone|telephone|timestamp|date)|"
    rf"(?!.* of )(.* )?code|(fips|entrez) [a-z].*|id ({_ENTITY}|ref)|idx|index|"
    r"date of .*|(created|updated) (at|on)|unnamed \d+(?: 1)?|"
    rf"(.* )?({_ENTITY}|id|code|phone) ?(id|no|nr|num|number|key|index)"
)
_ENTITY_NAME = re.compile(rf"{_ENTITY}|rownames?")
# These also match measurements (zip_size, NO), so they apply only if all values are distinct.
_AMBIGUOUS_PREFIX_NAME = re.compile(r"(id|zip) [a-z].*")
_AMBIGUOUS_SHORT_NAME = re.compile(r"no|nr|key")
_CLASS_NAME = re.compile(r"label|class|target|cluster|class label")
_WORD = re.compile(r"[A-Z]+\d*(?![a-z])|[A-Z]?[^\W_A-Z]+")
_LEADING_ZERO = re.compile(r"\n0\d")
_MIN_ROW_COUNT = 10  # below this, a pattern in the values may be chance
_MAX_CLASS_COUNT = 100


class Candidate(NamedTuple):
    name: str
    values: NDArray[Any]
    cells: Sequence[str]  # empty if the file stores numbers


class Finding(NamedTuple):
    reason: str
    is_label: bool  # otherwise the column stays data, and the user is told of the doubt


def has_identifier_name(name: str) -> bool:
    words = _normalise_name(name)
    return bool(_IDENTIFIER_NAME.fullmatch(words) or _AMBIGUOUS_PREFIX_NAME.fullmatch(words))


def find_identifiers(
    columns: Sequence[Candidate], has_header: bool, accepts_probable: bool
) -> dict[str, Finding]:
    """A finding for each of the numeric `columns` that is, or may be, an identifier."""
    findings: dict[str, Finding] = {}
    counters, progressions, serial_numbers, large_count = [], [], [], 0
    for name, values, cells in columns:
        if (integers := _get_integers(values)) is None:
            continue
        low, high, count = integers.min(), integers.max(), len(integers)
        large_count += high >= 10_000
        words = _normalise_name(name) if has_header else ""
        if _CLASS_NAME.fullmatch(words) and high - low <= _MAX_CLASS_COUNT:
            findings[name] = Finding("has the name of a class", accepts_probable)
        elif high <= 1 or 2 * np.count_nonzero(integers) < count:
            continue  # a flag, or the count of a word such as "code"
        elif reason := _find_certain_reason(words, integers, cells):
            findings[name] = Finding(reason, True)
        elif _ENTITY_NAME.fullmatch(words):
            findings[name] = Finding("has the name of an identifier", accepts_probable)
        elif _AMBIGUOUS_PREFIX_NAME.fullmatch(words) or _AMBIGUOUS_SHORT_NAME.fullmatch(words):
            if len(np.unique(integers)) < count:
                findings[name] = Finding("has an identifier's name and repeated values", False)
            else:
                is_label = accepts_probable or not _AMBIGUOUS_SHORT_NAME.fullmatch(words)
                findings[name] = Finding("has the name of an identifier", is_label)
        elif count >= _MIN_ROW_COUNT and high - low + 1 == count == len(np.unique(integers)):
            counters.append(name)
        elif count >= _MIN_ROW_COUNT and _is_shuffled_progression(integers):
            progressions.append(name)
        elif count >= _MIN_ROW_COUNT and low >= 1_000 and high >= 10_000:
            is_first = name == columns[0].name
            has_fixed_length = len(f"{low:.0f}") == len(f"{high:.0f}")
            if (is_first or has_fixed_length) and len(np.unique(integers)) >= 0.9 * count:
                serial_numbers.append(name)

    # Several columns with one pattern are more likely measurements, such as ranks or counts.
    has_other_data = len(columns) - sum(finding.is_label for finding in findings.values()) > 2
    if len(counters) == 1 and len(columns) > 1:
        is_label = accepts_probable and has_other_data
        findings[counters[0]] = Finding("numbers the rows consecutively", is_label)
    if len(progressions) == 1 and len(columns) > 1:
        is_label = accepts_probable and has_other_data
        findings[progressions[0]] = Finding("holds shuffled, evenly spaced integers", is_label)
    if len(serial_numbers) == 1 and 2 * large_count <= len(columns):
        is_unnamed_key = not has_header and serial_numbers[0] == columns[0].name
        is_label = accepts_probable and has_other_data and is_unnamed_key
        findings[serial_numbers[0]] = Finding("holds long, distinct integers", is_label)
    return findings


def _normalise_name(name: str) -> str:
    return "id" if name == "#" else " ".join(_WORD.findall(name[:100])).lower()


def _get_integers(values: NDArray[Any]) -> NDArray[Any] | None:
    """The values that are present, if all are non-negative integers."""
    if values[0] != np.floor(values[0]) and not np.isnan(values[0]):
        return None
    present = values[~np.isnan(values)]
    if not len(present) or present.min() < 0 or (present != np.floor(present)).any():
        return None
    return np.asarray(present)


def _find_certain_reason(words: str, integers: NDArray[Any], cells: Sequence[str]) -> str | None:
    if _are_dates(integers):
        return "holds dates such as 20200101"
    if _IDENTIFIER_NAME.fullmatch(words):
        return "has the name of an identifier"
    # Two or three digits are as often a padded measurement.
    if cells and len(cells[0]) > 3 and _LEADING_ZERO.search("\n" + "\n".join(cells)):
        if len({len(cell) for cell in cells if cell.isdecimal()}) == 1:
            return "holds codes with leading zeros"
    return None


def _is_shuffled_progression(integers: NDArray[Any]) -> bool:
    """Whether `integers` are distinct, evenly spaced, and neither ascending nor descending."""
    if np.ptp(integers) < len(integers) - 1:
        return False  # too narrow a range for distinct values, so the sort is unnecessary
    steps, differences = np.diff(np.sort(integers)), np.diff(integers)
    return bool((steps == steps[0]).all() and differences.min() < 0 < differences.max())


def _are_dates(integers: NDArray[Any]) -> bool:
    """Whether every value is YYYYMMDD, with or without hours, minutes and seconds after it."""
    if len(integers) < 3 or (digit_count := len(f"{integers[0]:.0f}")) not in (8, 10, 12, 14):
        return False
    dates = integers // 10 ** (digit_count - 8)
    year, month, day = dates // 10_000, dates // 100 % 100, dates % 100
    is_valid = (year >= 1800) & (year <= 2100) & (month >= 1) & (month <= 12)
    return bool((is_valid & (day >= 1) & (day <= 31)).all())
