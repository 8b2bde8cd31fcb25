"""Finds the header among the first rows, and so where the preamble ends and the data begins."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np

from hb_reduce.tables.cells import (
    MISSING_MARKERS,
    CellType,
    are_booleans,
    classify_cell,
    has_fraction,
    is_known_unit,
    is_number,
    is_text,
    parse_leniently,
)
from hb_reduce.tables.options import ReadOptions
from hb_reduce.tables.rows import SAMPLE_COLUMN_COUNT, SAMPLE_ROW_COUNT, Row
from hb_runtime import InputError

_YEAR = re.compile(r"(1[6-9]|2[01])\d\d")
_BRACKETED = re.compile(r"\(.+\)|\[.+\]")
_MAX_YEAR_STEP = 25


class Start(NamedTuple):
    row_index: int  # of the first row after the preamble
    is_header: bool


class BodyProfile:
    """The usual width of the data rows, and the types of the first columns that hold values."""

    def __init__(self, rows: Sequence[Row], delimiter: str | None) -> None:
        self.is_spaced = delimiter in (" ", "\t")
        top = rows[:SAMPLE_ROW_COUNT]
        sample = top[len(top) // 2 :]  # clear of any preamble and header
        widths, all_widths = (Counter(row.width for row in part) for part in (sample, top))
        self.width = max(widths, key=lambda width: (widths[width], all_widths[width], width))
        self.length = Counter(len(row.cells) for row in sample).most_common(1)[0][0]
        self.types = _infer_value_types(sample) or _infer_value_types(top)

    def count_cells(self, row: Row) -> tuple[int, int]:
        """How many of the row's cells in the value columns are values, and how many are text."""
        value_count = text_count = 0
        for index, cell_type in self.types.items():
            if index >= len(row.cells) or (cell := row.cells[index]) in MISSING_MARKERS:
                continue
            if cell_type is CellType.BOOLEAN and cell.lower() in ("t", "f", "y", "n"):
                continue  # as likely to be the column's name
            is_value = classify_cell(cell) in (cell_type, CellType.NUMBER)
            value_count, text_count = value_count + is_value, text_count + (not is_value)
        return value_count, text_count

    def has_names(self, row: Row) -> bool:
        value_count, text_count = self.count_cells(row)
        return text_count > value_count or self.is_short_header(row)

    def is_short_header(self, row: Row) -> bool:
        """Whether the row is names for all columns but the first, as R's write.table writes."""
        is_short = self.is_spaced and len(row.cells) == self.length - 1
        return is_short and all(map(is_text, row.cells)) and not self.count_cells(row)[0]


def find_start(rows: Sequence[Row], profile: BodyProfile, options: ReadOptions) -> Start:
    """The first row of the table, and whether it is a header."""
    if options.skip_rows is not None:
        index = 0
    else:
        index = _find_first_row(rows, profile, options.has_header)
    if options.has_header is not None:
        return Start(index, options.has_header)
    first, rest = rows[index], rows[index + 1 : index + 1 + SAMPLE_ROW_COUNT]
    if profile.has_names(first) or (
        options.model_columns and set(options.model_columns) <= set(first.cells)
    ):
        return Start(index, True)
    return Start(index, bool(rest) and _is_numeric_header(first, rest, profile))


def is_unit_row(row: Row, profile: BodyProfile) -> bool:
    """Whether the row below the header holds units, such as `mm` or `(kg)`, or is a rule."""
    cells = [cell for cell in row.cells if cell]
    if all(set(cell) <= set("-=+:") for cell in cells):
        return True
    units = [row.cells[i] for i in profile.types if row.cells[i : i + 1] not in ([], [""], ["-"])]
    return bool(units) and all(
        is_known_unit(unit) or (_BRACKETED.fullmatch(unit) and classify_cell(unit) is CellType.TEXT)
        for unit in units
    )


def is_row_counter(cells: Sequence[str]) -> bool:
    return any(all(cell == str(i) for i, cell in enumerate(cells, start)) for start in (0, 1))


def are_row_names(cells: Sequence[str]) -> bool:
    return is_row_counter(cells) or (any(map(is_text, cells)) and len(set(cells)) == len(cells))


def is_comment(row: Row) -> bool:
    return row.cells[0].startswith(("#", "!", "%", "@")) and row.cells[0] not in MISSING_MARKERS


def _infer_value_types(rows: Sequence[Row]) -> dict[int, CellType]:
    types: dict[int, CellType] = {}
    for index, cells in enumerate(zip_longest(*(row.cells for row in rows), fillvalue="")):
        if len(types) == SAMPLE_COLUMN_COUNT:
            break
        counts = Counter(map(classify_cell, cells))
        del counts[CellType.MISSING]
        text_count = counts.pop(CellType.TEXT, 0)
        if counts[CellType.BOOLEAN] and (text_count or not are_booleans(cells)):
            text_count += counts.pop(CellType.BOOLEAN)
        if counts and counts.total() >= text_count:
            types[index] = counts.most_common(1)[0][0]
    return types


def _find_first_row(rows: Sequence[Row], profile: BodyProfile, has_header: bool | None) -> int:
    def is_data(row: Row) -> bool:
        if is_comment(row) and profile.count_cells(row)[0] != len(profile.types):
            return False
        return row.width >= profile.width and not profile.has_names(row)

    top = rows[:SAMPLE_ROW_COUNT]
    data_index = next((i for i, row in enumerate(top) if is_data(row)), 0)
    candidates = [i for i in range(data_index) if _may_be_header(rows[i], rows[i + 1], profile)]
    if _is_year_header(rows[data_index], top[data_index + 1 :], profile):
        candidates = [i for i in candidates if rows[i].width >= rows[data_index].width]
    if candidates and has_header is not False:
        return max(candidates, key=lambda index: _rank_header(rows, index, profile))

    index = 0
    while index < data_index and _is_preamble(rows[index], rows[index + 1], profile):
        index += 1
    if index and profile.width == 2 and len(rows[index - 1].cells) == 1:
        title = rows[index - 1]
        is_adjacent = title.number + 1 == rows[index].number
        if is_adjacent and not is_comment(title) and all(map(str.isdecimal, rows[index].cells[1:])):
            raise InputError(
                f"row {title.number} has one cell and the rows below it have two, so it may be a "
                "title, or the name of one column with decimal commas; pass "
                f"--skip-rows {title.number} for a title, or --delimiter ';' for one column"
            )
    return index


def _may_be_header(row: Row, next_row: Row, profile: BodyProfile) -> bool:
    is_next_comment = is_comment(next_row) and not profile.count_cells(next_row)[0]
    if is_comment(row) and (is_next_comment or len(row.cells) != profile.length):
        return False
    if row.filled_count == 1 and row.width < profile.width:
        return profile.is_short_header(row)
    if row.width < profile.width - 1 and any(map(is_number, row.cells)):
        return False  # metadata, such as the dimensions of the table
    return profile.has_names(row)


def _rank_header(rows: Sequence[Row], index: int, profile: BodyProfile) -> tuple[int, ...]:
    """Among equally complete rows, the first one after the last blank row ranks highest."""
    row = rows[index]
    fits = len(row.cells) in (profile.length, profile.length - 1) or row.width == profile.width
    follows_blank = index > 0 and row.number > rows[index - 1].number + 1
    # An unnamed first column does not make a header less complete.
    name_count = row.filled_count + (not row.cells[0])
    order = index if follows_blank else -index
    return fits, not is_comment(row), name_count, order


def _is_preamble(row: Row, next_row: Row, profile: BodyProfile) -> bool:
    if is_comment(row):
        return len(row.cells) != profile.length or not profile.count_cells(row)[0]
    if row.width >= profile.width or not any(map(is_text, row.cells)):
        return False
    value_count, text_count = profile.count_cells(row)
    is_detached = next_row.number > row.number + 1 or len(row.cells) < profile.length - 1
    return not value_count or text_count > 0 or is_detached


def _get_numeric_names(row: Row, profile: BodyProfile) -> dict[int, str]:
    return {i: x for i, x in enumerate(row.cells) if i in profile.types and is_number(x)}


def _is_year_header(first: Row, rest: Sequence[Row], profile: BodyProfile) -> bool:
    """Whether a row is a sorted run of years above values that are mostly not years."""
    names = _get_numeric_names(first, profile)
    if len(names) < 2 or not all(map(_YEAR.fullmatch, names.values())):
        return False
    steps = np.diff(parse_leniently(names.values()))
    if not (all(steps > 0) or all(steps < 0)) or max(abs(steps)) > _MAX_YEAR_STEP:
        return False
    below = [x for row in rest[:20] for i, x in enumerate(row.cells) if i in names and is_number(x)]
    is_consecutive = len(names) > 3 and all(abs(steps) == 1)
    if is_consecutive and rest and np.ptp(parse_leniently(below) or [0]) > 3 * len(names):
        return True
    return 2 * sum(bool(_YEAR.fullmatch(cell)) for cell in below) < len(below)


def _is_numeric_header(first: Row, rest: Sequence[Row], profile: BodyProfile) -> bool:
    """Whether a first row of numbers is a header, such as years, wavelengths or pandas' 0, 1, 2."""
    names = _get_numeric_names(first, profile)
    if not names:
        return False
    if _is_year_header(first, rest, profile):
        return True
    steps = np.array([b - a for a, b in pairwise(parse_leniently(names.values()))])
    first_cells = [row.cells[0] for row in rest]
    is_range = all(map(str.isdecimal, names.values())) and len(set(steps)) < 2 and all(steps > 0)
    if not first.cells[0] and all(first_cells):
        is_square = first.cells[1 : len(first_cells) + 1] == first_cells
        if is_range or is_square or are_row_names(first_cells):
            return True
    if not (all(steps > 0) or all(steps < 0)):
        return False
    are_years = all(map(_YEAR.fullmatch, names.values()))
    is_counter = len(names) > 2 or [*names.values()] == ["0", "1"]
    if (
        (are_years and not any(map(_YEAR.fullmatch, rest[0].cells)))
        or (is_range and is_counter and all(has_fraction(row.cells) for row in rest))
        or (len(names) > 4 and [*names.values()] == list(map(str, range(len(names)))))
        or (len(names) > 2 and len(rest) > 2 and _is_outlier_row(names, rest))
    ):
        raise InputError(
            f"cannot tell whether row {first.number} holds data or the names of the columns; "
            "pass --header or --no-header"
        )
    return False


def _is_outlier_row(names: dict[int, str], rest: Sequence[Row]) -> bool:
    """Whether each number of a row is far outside the range of those below it."""
    for index, name in names.items():
        cells = [row.cells[index] for row in rest if index < len(row.cells)]
        (value,) = parse_leniently([name])
        below = [number for number in parse_leniently(cells) if number == number]
        low, high = min(below, default=value), max(below, default=value)
        if not (value < low - 2 * (high - low) or value > high + 2 * (high - low)):
            return False
    return True
