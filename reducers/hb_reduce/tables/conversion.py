"""Converts the columns of text that hold numbers, booleans, quantities or vectors."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

import numpy as np

from hb_reduce.tables import column_types, numeric
from hb_reduce.tables.cells import CellType, is_number
from hb_reduce.tables.identifiers import has_identifier_name
from hb_reduce.tables.messages import format_cell, format_columns
from hb_reduce.tables.rows import SAMPLE_ROW_COUNT
from hb_reduce.tables.table import NumericColumn, RawTable, TextColumn
from hb_runtime import InputError


class Conversion(NamedTuple):
    columns: dict[str, NumericColumn]  # by name
    # For each column inferred from booleans or units, the note to print if it is used as data.
    inference_notes: dict[str, str]


def convert_columns(
    raw: RawTable, columns: Sequence[TextColumn], data_names: Collection[str], mark: str | None
) -> Conversion:
    """Those of `columns` that hold values. Other notes are appended to `raw.notes`."""
    values: dict[str, numeric.Floats] = {}
    number_cells: dict[str, Sequence[str]] = {}
    notes: dict[str, list[str]] = defaultdict(list)  # column names, by what was done to them
    inference_notes: dict[str, str] = {}
    for name, cells, _ in columns:
        if (plain_values := numeric.parse_plain_numbers(cells)) is not None:
            values[name], number_cells[name] = plain_values, cells
            continue
        with _locate_errors(raw, name):
            match column_types.infer_column_type(cells, name in data_names):
                case CellType.MISSING:
                    values[name] = np.full(len(cells), np.nan)
                case CellType.VECTOR:
                    if (vectors := column_types.parse_vectors(cells)) is not None:
                        values[name] = vectors
                    else:
                        notes["not data, since the vectors differ in length"].append(name)
                case CellType.BOOLEAN:
                    values[name] = column_types.parse_booleans(cells)
                    inference_notes[name] = "booleans, read as 1 and 0; if not data, pass --label"
                case CellType.QUANTITY if name in data_names or not has_identifier_name(name):
                    try:
                        number_cells[name], unit = column_types.remove_unit(cells)
                    except numeric.CellError as error:
                        if name in data_names:
                            raise
                        raw.notes.append(
                            f"column {format_cell(name)} is a label, since its units are mixed: "
                            f"row {raw.row_numbers[error.index]} {error}; "
                            f"if it is data, use one unit and pass --data {format_cell(name)}"
                        )
                        continue
                    inference_notes[name] = (
                        f"read without the unit {unit!r}; if not data, pass --label"
                    )
                case CellType.NUMBER:
                    number_cells[name] = cells
                case _ if 2 * sum(map(is_number, cells[:SAMPLE_ROW_COUNT])) > len(
                    cells[:SAMPLE_ROW_COUNT]
                ):
                    notes["a label, since it mixes numbers and text; for data, pass --data"].append(
                        name
                    )

    if mark is None and raw.delimiter != ";" and number_cells.keys() <= values.keys():
        mark = "."  # no number has a comma
    mark = mark or numeric.infer_decimal_mark(list(number_cells.values()), raw.delimiter)
    for name, cells in number_cells.items():
        if name in values and (mark == "." or "." not in "".join(cells)):
            continue
        try:
            with _locate_errors(raw, name):
                values[name], is_grouped = numeric.parse_numbers(cells, mark)
        except InputError:
            if name in data_names or not has_identifier_name(name):
                raise
            values.pop(name, None)  # identifiers such as 17 and 17b
        else:
            if is_grouped:
                notes["read with thousands separators; if wrong, pass --decimal"].append(name)
    raw.notes += [f"{format_columns(names)}: {text}" for text, names in notes.items()]
    converted = {x.name: _wrap_values(x, values[x.name]) for x in columns if x.name in values}
    return Conversion(converted, inference_notes)


def parse_label_values(cells: Sequence[str]) -> numeric.Floats | None:
    """A label's cells as the numbers that they would be in a data column, if they are numbers."""
    raw = RawTable([column := TextColumn("", cells)], range(1, len(cells) + 1))
    with suppress(InputError):
        converted = convert_columns(raw, [column], (), None).columns.get(column.name)
        if converted is not None and converted.values.ndim == 1:
            return converted.values
    return None


def _wrap_values(column: TextColumn, values: numeric.Floats) -> NumericColumn:
    return NumericColumn(column.name, values, lambda: list(column.cells))


@contextmanager
def _locate_errors(raw: RawTable, name: str) -> Iterator[None]:
    try:
        yield
    except numeric.CellError as error:
        raise InputError(
            f"row {raw.row_numbers[error.index]}, column {format_cell(name)} {error}; "
            f"if the column is not data, pass --label {format_cell(name)}"
        ) from None
