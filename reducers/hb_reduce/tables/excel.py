"""Reads and writes Excel workbooks."""

import math
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from hb_reduce.tables import limits
from hb_reduce.tables.cells import is_number
from hb_reduce.tables.layout import build_raw_table
from hb_reduce.tables.messages import format_cell, import_optional, translate_errors
from hb_reduce.tables.options import ReadOptions
from hb_reduce.tables.rows import SAMPLE_ROW_COUNT, Row, iterate_rows
from hb_reduce.tables.table import RawTable, Table
from hb_runtime import InputError

_MAX_ROWS, _MAX_COLUMNS, _MAX_CELL_LENGTH = 1_048_576, 16_384, 32_767


def read_excel(path: Path, options: ReadOptions) -> RawTable:
    load_workbook = import_optional("openpyxl").load_workbook
    sheets, name = {}, options.sheet
    with translate_errors("a workbook"):
        with ZipFile(path) as archive:
            expanded_bytes = sum(member.file_size for member in archive.infolist())
        limits.check_expansion(expanded_bytes, path.stat().st_size)
        with closing(load_workbook(path, read_only=True, data_only=True)) as book:
            for sheet in book.worksheets:
                if sheet.title == name or (name is None and sheet.sheet_state == "visible"):
                    rows = _read_rows(sheet, options.skip_rows or 0)
                    if _has_values(rows):  # a sheet of notes needs no choice
                        sheets[sheet.title] = rows
    if len(sheets) > 1:
        raise InputError(
            f"several sheets hold numbers ({', '.join(sheets)}); choose one with --sheet"
        )
    if not sheets:
        raise InputError(f"no sheet{f' named {name!r}' if name else ''} holds numbers")
    (rows,) = sheets.values()
    width = max(len(row.cells) for row in rows)
    limits.check_padding(len(rows), width, sum(len(row.cells) for row in rows))
    for row in rows:
        row.cells.extend([""] * (width - len(row.cells)))
    return build_raw_table(rows, options, None, [])


def write_excel(path: Path, table: Table) -> None:
    openpyxl = import_optional("openpyxl")
    if len(table.values) >= _MAX_ROWS or len(table.labels) + len(table.columns) > _MAX_COLUMNS:
        raise InputError("the table is too large for a sheet; write .csv or .parquet")
    for text in chain(table.columns, table.labels, *table.labels.values()):
        if openpyxl.cell.cell.ILLEGAL_CHARACTERS_RE.search(text):
            raise InputError(
                f"a sheet cannot hold the control character in {text[:60]!r}; write .csv"
            )
        if len(text) > _MAX_CELL_LENGTH:  # openpyxl would truncate it
            raise InputError(
                f"a sheet's cell holds at most {_MAX_CELL_LENGTH:,} characters, but "
                f"{format_cell(text)} has {len(text):,}; write .csv or .parquet"
            )
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    # By default, openpyxl stores "=…" as a formula and rounds numbers to 16 digits.
    def create_cell(value: str | float) -> Any:
        if value != value:
            return None
        cell = openpyxl.cell.WriteOnlyCell(sheet, str(value))
        cell.data_type = "n" if not isinstance(value, str) and math.isfinite(value) else "s"
        return cell

    sheet.append(list(map(create_cell, [*table.labels, *table.columns])))
    for values, *labels in zip(table.values, *table.labels.values(), strict=True):
        sheet.append(list(map(create_cell, [*labels, *values.tolist()])))
    book.save(path)


def _read_rows(sheet: Any, skip_count: int) -> list[Row]:
    sheet.reset_dimensions()  # some programs record too small a range
    grid = (["" if x is None else str(x) for x in row] for row in sheet.values)
    rows, cell_count, filled_count = [], 0, 0
    for row in iterate_rows(islice(grid, skip_count, None), skip_count + 1):
        del row.cells[row.width :]  # formatting alone creates cells
        rows.append(row)
        cell_count, filled_count = cell_count + len(row.cells), filled_count + row.filled_count
        limits.check_padding(len(rows), cell_count // len(rows), filled_count)
    return rows


def _has_values(rows: list[Row]) -> bool:
    cells = (cell for row in rows[:SAMPLE_ROW_COUNT] for cell in row.cells)
    return any(is_number(cell) or cell in ("True", "False") for cell in cells)
