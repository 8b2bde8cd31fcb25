"""Infers the delimiter of a text table."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from hb_reduce.tables.cells import CellType, classify_cell, is_number, is_text
from hb_reduce.tables.rows import SAMPLE_COLUMN_COUNT, SAMPLE_ROW_COUNT, Row, iterate_rows

WHITESPACE = " "
_DELIMITERS = "\t;|,"  # the comma loses a tie, since it may be a decimal mark
_SAMPLE_CHARACTERS = 30_000
_MIN_SAMPLE_LINES = 8


def infer_delimiter(lines: Sequence[str]) -> str:
    """The delimiter that yields most values. Spaces also occur within cells, so they come last."""
    lines = _sample_lines(lines)
    samples = {delimiter: _split_sample(lines, delimiter) for delimiter in _DELIMITERS}
    counts = {delimiter: _count_values(rows) for delimiter, rows in samples.items()}
    best = max(_DELIMITERS, key=lambda x: (counts[x], any(len(r.cells) > 1 for r in samples[x])))
    spaced_rows = _split_sample(lines, WHITESPACE)
    if not counts[best]:
        is_split = any(len(row.cells) > 1 for row in samples[best])
        has_values = _count_values(spaced_rows) > 0
        return WHITESPACE if has_values and (not is_split or _is_regular(spaced_rows)) else best
    is_merged = 2 * sum(map(_has_merged_numbers, samples[best])) >= len(samples[best])
    return WHITESPACE if is_merged and _is_regular(spaced_rows) else best


def normalise_whitespace(lines: Iterable[str]) -> Iterator[str]:
    return (line.replace("\t", " ").strip(" \r\n") + "\n" for line in lines)


def collapse_aligning_tabs(rows: list[Row]) -> list[Row] | None:
    """The rows without their empty cells, if repeated tabs only align the columns."""
    table = [row for row in rows if row.filled_count > 1]
    if len(table) < 2:
        return None
    first, count = table[0], table[-1].filled_count
    if first.filled_count not in (count, count - 1):
        return None
    if any(row.filled_count != count for row in table[1:]):
        return None
    if all(row.width == count for row in table[1:]) and first.width <= count:
        return None
    # Rows of one length under no header may each have a missing value instead.
    if len({len(row.cells) for row in table}) == 1 and (
        first.filled_count != count or not all(map(is_text, filter(None, first.cells)))
    ):
        return None
    return [Row(row.number, list(filter(None, row.cells))) for row in rows]


def _sample_lines(lines: Sequence[str]) -> list[str]:
    """The first lines that are not blank or comments; fewer if they are long."""
    content = (line for line in lines if line.strip() and line[0] not in "#!%@")
    sample: list[str] = []
    length = 0
    for line in islice(content, SAMPLE_ROW_COUNT):
        if length > _SAMPLE_CHARACTERS and len(sample) > _MIN_SAMPLE_LINES:
            break
        sample.append(line)
        length += len(line)
    return sample if len(sample) > 1 else list(lines[:SAMPLE_ROW_COUNT])


def _split_sample(lines: Iterable[str], delimiter: str) -> list[Row]:
    """The later half of the rows, which is clear of any preamble and header."""
    if delimiter == WHITESPACE:
        lines = normalise_whitespace(lines)
    rows = list(iterate_rows(csv.reader(lines, delimiter=delimiter, skipinitialspace=True)))
    later_rows = rows[len(rows) // 2 :]
    return later_rows if any(_count_values([row]) for row in later_rows) else rows


def _count_values(rows: Iterable[Row]) -> int:
    other_types = (CellType.TEXT, CellType.MISSING)
    cells = (cell for row in rows for cell in islice(filter(None, row.cells), SAMPLE_COLUMN_COUNT))
    return sum(classify_cell(cell) not in other_types for cell in cells)


def _has_merged_numbers(row: Row) -> bool:
    """Whether a cell is several numbers, or ends with one after a run of spaces."""
    return any(
        " " in cell
        and not any(map(is_text, cell.rpartition("  ")[2].split()))
        and (len(row.cells) == 1 or not is_number(cell))
        for cell in row.cells
    )


def _is_regular(rows: list[Row]) -> bool:
    """Whether splitting at spaces gave rows of one length, with no other delimiter left over."""
    rows = rows[len(rows) // 2 :]
    return len({len(row.cells) for row in rows}) == 1 and not any(
        ";" in cell or cell.endswith(",") or ("," in cell and " " not in cell and is_text(cell))
        for row in rows
        for cell in row.cells
    )
