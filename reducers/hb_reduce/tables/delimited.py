"""Reads and writes delimited text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from hb_reduce.tables.decoding import read_text
from hb_reduce.tables.delimiters import (
    WHITESPACE,
    collapse_aligning_tabs,
    infer_delimiter,
    normalise_whitespace,
)
from hb_reduce.tables.escaping import escape_formula, unescape_formula
from hb_reduce.tables.layout import build_raw_table
from hb_reduce.tables.limits import check_text_memory
from hb_reduce.tables.options import ReadOptions
from hb_reduce.tables.rows import Row, iterate_rows
from hb_reduce.tables.table import RawTable, Table
from hb_runtime import InputError


def read_delimited(path: Path, options: ReadOptions) -> RawTable:
    notes: list[str] = []
    text = read_text(path, options.encoding, notes)
    check_text_memory(text)
    has_apostrophe, has_tab_run = "'" in text, "\t\t" in text
    skip_count = options.skip_rows or 0
    lines = io.StringIO(text, newline="").readlines()[skip_count:]
    del text
    with _lift_field_limit():
        delimiter = options.delimiter or infer_delimiter(lines)
        if delimiter == WHITESPACE:
            lines = list(normalise_whitespace(lines))
        rows = _split_lines(lines, delimiter, skip_count + 1)
    del lines
    if has_apostrophe:
        rows = [Row(row.number, list(map(unescape_formula, row.cells))) for row in rows]
    if options.delimiter is None:
        if delimiter == WHITESPACE:
            notes.append("cells were split at spaces; if that is wrong, pass --delimiter")
        elif delimiter == "\t" and has_tab_run and (collapsed := collapse_aligning_tabs(rows)):
            rows, delimiter = collapsed, WHITESPACE
            notes.append("repeated tabs were read as one; for empty cells, pass --delimiter tab")
    return build_raw_table(rows, options, delimiter, notes)


def write_delimited(path: Path, table: Table, delimiter: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(map(escape_formula, [*table.labels, *table.columns]))
        for values, *labels in zip(table.values, *table.labels.values(), strict=True):
            numbers = [value if value == value else "" for value in values.tolist()]
            writer.writerow([*map(escape_formula, labels), *numbers])


@contextmanager
def _lift_field_limit() -> Iterator[None]:
    previous_limit = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(previous_limit)


def _split_lines(lines: Sequence[str], delimiter: str, first_number: int) -> list[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = list(iterate_rows(reader, first_number))
    except csv.Error as error:
        # TSV has no quoting rule. Elsewhere an odd quote may open a cell of several lines.
        if delimiter != "\t" and any(line.count('"') % 2 for line in lines):
            line_number = reader.line_num + first_number - 1
            raise InputError(f"check the quotes on or before line {line_number}: {error}") from None
    else:
        if not (delimiter == "\t" and _has_merged_rows(rows, len(lines))):
            return rows
    return list(iterate_rows(_split_with_literal_quotes(lines, delimiter), first_number))


def _has_merged_rows(rows: list[Row], line_count: int) -> bool:
    """Whether two unrelated quotes in a TSV file have joined the lines between them."""
    if not rows or rows[-1].number == line_count:
        return False
    return any("\n" in cell and "\t" in cell for row in rows for cell in row.cells)


def _split_with_literal_quotes(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """Split each line. Quotes are text unless they enclose a whole cell."""
    escaped = re.escape(delimiter)
    pattern = re.compile(rf' *+(?:"((?:[^"]++|"")*+)" *|([^{escaped}]*+)){escaped}')
    for line in lines:
        matches = pattern.findall(line.rstrip("\r\n") + delimiter)
        yield [quoted.replace('""', '"') or literal for quoted, literal in matches]
