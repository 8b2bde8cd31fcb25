"""Finds the rows below the data: totals and footnotes."""

import re
from collections.abc import Sequence

from hb_reduce.tables.cells import is_number, is_text
from hb_reduce.tables.header import is_comment
from hb_reduce.tables.rows import SAMPLE_ROW_COUNT, Row

_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean):?", re.I)
_FOOTNOTE = re.compile(r"\*|(sources?|notes?)\b.*:|\(\d+ rows?\)$", re.I)


def count_footer_rows(rows: Sequence[Row]) -> int:
    """How many of the last rows are not data."""
    end = len(rows)
    usual_length = len(rows[end // 2].cells) if rows else 0
    # Text with no number is a footnote if something marks it off from a row with missing values.
    for index in range(len(rows) - 1, max(len(rows) - SAMPLE_ROW_COUNT, 0), -1):
        row, previous = rows[index], rows[index - 1]
        is_marked = _is_marked(row, usual_length)
        if not is_marked and (
            row.filled_count > 2
            or any(map(is_number, row.cells))
            or not any(map(is_text, row.cells))
        ):
            break
        is_detached = row.number > previous.number + 1 or len(row.cells) < len(previous.cells)
        if any(map(is_number, previous.cells)) and (
            is_marked or (is_detached and row.filled_count < previous.filled_count)
        ):
            end = index
    if end > 2 and _is_total(rows[end - 1], rows[: end - 1]):
        end -= 1
    return len(rows) - end


def _is_marked(row: Row, usual_length: int) -> bool:
    """Whether a row starts as a footnote does. A row of data may too, with a name such as @ann."""
    if not (is_comment(row) or _FOOTNOTE.match(row.cells[0])):
        return False
    return len(row.cells) != usual_length or not any(map(is_number, row.cells))


def _is_total(row: Row, previous_rows: Sequence[Row]) -> bool:
    """Whether a cell says "total", and is the only one in its column that does."""
    return any(
        all(previous.cells[index : index + 1] != [cell] for previous in previous_rows)
        for index, cell in enumerate(row.cells)
        if _TOTAL.fullmatch(cell)
    )
