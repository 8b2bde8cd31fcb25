"""Turns the rows of a text file or a worksheet into named columns."""

from collections.abc import Sequence
from itertools import dropwhile, pairwise, zip_longest

from hb_reduce.tables.cells import has_fraction, is_number, is_text
from hb_reduce.tables.delimiters import WHITESPACE
from hb_reduce.tables.footer import count_footer_rows
from hb_reduce.tables.header import (
    BodyProfile,
    are_row_names,
    find_start,
    is_row_counter,
    is_unit_row,
)
from hb_reduce.tables.limits import check_padding
from hb_reduce.tables.messages import format_cell, format_count
from hb_reduce.tables.options import ReadOptions
from hb_reduce.tables.rows import SAMPLE_ROW_COUNT, Row
from hb_reduce.tables.table import ROW_NAMES, Column, RawTable, TextColumn
from hb_runtime import InputError


def build_raw_table(
    rows: list[Row], options: ReadOptions, delimiter: str | None, notes: list[str]
) -> RawTable:
    rows = _remove_footer(rows, options, notes)
    if not rows:
        is_skipped = options.skip_rows or options.skip_footer
        raise InputError("every row was skipped" if is_skipped else "the file is empty")
    _remove_comment_marker(rows)
    _check_not_triangular(rows)
    profile = BodyProfile(rows, delimiter)
    if not profile.types:
        raise InputError(
            "no rows of numbers were found"
            + "; if the cells have an unusual delimiter, pass --delimiter" * (profile.width == 1)
        )
    start = find_start(rows, profile, options)
    header = rows[start.row_index] if start.is_header else None
    body = rows[start.row_index + start.is_header :]
    if header and options.skip_rows is None and len(body) > 1 and is_unit_row(body[0], profile):
        notes.append(
            f"skipped row {body.pop(0).number}, which holds units or dashes; "
            f"if it is data, pass --skip-rows {header.number - 1}"
        )
    if not body:
        raise InputError("there are no rows below the header")
    if start.row_index:
        notes.append(
            f"skipped the preamble above row {rows[start.row_index].number}, from "
            f"{_format_row(rows[0])}; to start elsewhere, pass --skip-rows"
        )
    if options.has_header is None:
        notes += _describe_header(header, body[0], profile)
    if blank_count := body[-1].number - body[0].number + 1 - len(body):
        notes.append(f"skipped {format_count(blank_count, 'blank row')} within the table")

    width = max(profile.width, header.width) if header else max(profile.width, profile.length)
    if header and len(header.cells) + 1 == profile.length and delimiter != ",":
        width = max(width, min(profile.length, max(row.width for row in body)))
    cells = _split_columns(body, width, delimiter)
    names = _get_names(header, body[0], cells, delimiter)
    columns = _name_columns(names, cells, header is not None, options, notes)
    return RawTable(columns, [row.number for row in body], notes, header is not None, delimiter)


def _format_row(row: Row) -> str:
    return format_cell(next(filter(None, row.cells)))


def _remove_footer(rows: list[Row], options: ReadOptions, notes: list[str]) -> list[Row]:
    count = options.skip_footer
    if count is None and (count := count_footer_rows(rows)):
        notes.append(
            f"skipped {format_count(count, 'row')} of totals or footnotes, from row "
            f"{rows[-count].number} ({_format_row(rows[-count])}); "
            "to read to the end, pass --skip-footer 0"
        )
    return rows[:-count] if count else rows


def _remove_comment_marker(rows: list[Row]) -> None:
    """NumPy's `savetxt` writes its header as the last comment: `# x y`, or `# x,y`."""
    count = next((i for i, row in enumerate(rows) if not row.cells[0].startswith("#")), 0)
    if (
        not count
        or rows[count - 1].cells[0].startswith("# of ")
        or not any(map(is_number, rows[count].cells))
    ):
        return
    number, (first, *rest) = rows[count - 1]
    names = [first.removeprefix("# "), *rest] if first != "#" else rest
    if len(names) == len(rows[count].cells) and any(names) and first.partition(" ")[0] == "#":
        rows[count - 1] = Row(number, names)


def _check_not_triangular(rows: Sequence[Row]) -> None:
    """Half of a distance matrix would otherwise be read as rows with missing values."""
    body = list(dropwhile(lambda row: not any(map(is_number, row.cells)), rows[:SAMPLE_ROW_COUNT]))
    if body and not body[0].cells[0] and body[0].filled_count > 1:
        del body[0]  # a numeric header, after its empty corner
    counts = [row.filled_count for row in body]
    steps = {after - before for before, after in pairwise(counts)}
    if len(counts) > 2 and steps in ({1}, {-1}) and (min(counts) <= 2 or len(counts) > 9):
        raise InputError(
            "only one triangle of the table is filled; write the whole square, "
            "with each pair's number on both sides of the diagonal, and the diagonal too"
        )


def _describe_header(header: Row | None, first: Row, profile: BodyProfile) -> list[str]:
    if header is None:
        return [f"row {first.number} was read as data; if it names the columns, pass --header"]
    if profile.count_cells(header)[0]:
        return [f"row {header.number} was read as names; if it holds data, pass --no-header"]
    return []


def _split_columns(body: list[Row], width: int, delimiter: str | None) -> list[Sequence[str]]:
    grid = [row.cells for row in body]
    if set(map(len, grid)) == {width}:
        return list(zip(*grid, strict=True))
    check_padding(len(body), width, sum(map(len, grid)))
    for row in body:
        if len(row.cells) > width and row.width > width:
            raise _create_width_error(row, width)
        if len(row.cells) < width and delimiter == WHITESPACE:
            raise InputError(
                f"row {row.number} has {format_count(len(row.cells), 'cell')}, but the table has "
                f"{width} columns; between spaces, write a missing value as NA and quote text"
            )
    columns: list[Sequence[str]] = list(zip_longest(*(x[:width] for x in grid), fillvalue=""))
    return columns + [("",) * len(body)] * (width - len(columns))


def _get_names(
    header: Row | None, first: Row, columns: list[Sequence[str]], delimiter: str | None
) -> list[str]:
    if header is None:
        return [""] * len(columns)
    names = header.cells
    if len(names) == len(columns) - 1:  # R's write.table leaves out the first delimiter too
        # With commas, the extra cell may instead be half of a number.
        is_index = delimiter != "," and len(set(filter(str.isdecimal, columns[0]))) == len(
            columns[0]
        )
        if is_index or are_row_names(columns[0]):
            return ["", *names]
    if len(names) < len(columns):
        raise _create_width_error(first, len(names))
    return names[: len(columns)]


def _name_columns(
    names: list[str],
    cells: list[Sequence[str]],
    has_header: bool,
    options: ReadOptions,
    notes: list[str],
) -> list[Column]:
    # A column with neither name nor content is a margin, or follows a trailing delimiter.
    pairs = [(name, x) for name, x in zip(names, cells, strict=True) if name or any(x)]
    columns: list[Column] = []
    if has_header and pairs[0][0] in ("", "Unnamed: 0"):
        name = ROW_NAMES + "_" * (ROW_NAMES in names)
        columns += _convert_row_names(name, pairs.pop(0)[1], options, notes)
    numbered_pairs = enumerate(pairs, len(columns) + 1)
    return columns + [TextColumn(name or f"column {i}", x) for i, (name, x) in numbered_pairs]


def _convert_row_names(
    name: str, cells: Sequence[str], options: ReadOptions, notes: list[str]
) -> list[Column]:
    if name not in (*options.label_columns, *options.data_columns) and not options.transpose:
        if is_row_counter(cells):
            notes.append(
                "left out the unnamed first column, which only counts the rows; "
                f"to keep it, pass --label {name}"
            )
            return []
        if has_fraction(cells) and not any(map(is_text, cells)):
            raise InputError(
                "the first column has no name, and may hold data or row names; "
                f"pass --data {name} or --label {name}"
            )
    return [TextColumn(name, cells, is_label=True)]


def _create_width_error(row: Row, width: int) -> InputError:
    return InputError(
        f"row {row.number} has {row.width} cells, but the table has {width} columns; a cell that "
        "holds the delimiter, such as a decimal comma, must be in quotes, and a title that was "
        "read as the header needs --skip-rows"
    )
