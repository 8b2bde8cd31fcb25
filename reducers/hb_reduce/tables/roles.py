"""Divides the columns into data and labels."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hb_reduce.tables.conversion import convert_columns
from hb_reduce.tables.identifiers import Candidate, find_identifiers
from hb_reduce.tables.messages import format_cell, format_columns, format_count, format_names
from hb_reduce.tables.options import ReadOptions
from hb_reduce.tables.table import (
    NumericColumn,
    RawTable,
    Table,
    TextColumn,
    check_unique_names,
    get_cells,
    is_vector_column,
)
from hb_runtime import InputError

_MAX_COLUMNS_PER_COPY = 64


def assign_roles(raw: RawTable, options: ReadOptions) -> Table:
    names = [column.name for column in raw.columns]
    check_unique_names(names)
    check_requested_names(names, options)
    label_names, data_names = set(options.label_columns), set(options.data_columns) & set(names)
    if model_names := _match_model_columns(names, raw.has_header, options):
        data_names = model_names - label_names
        label_names = set(names) - data_names

    text_columns = [
        column
        for column in raw.columns
        if isinstance(column, TextColumn)
        and column.name not in label_names
        and (column.name in data_names or not column.is_label)
    ]
    converted, inference_notes = convert_columns(
        raw, text_columns, data_names, options.decimal_mark
    )
    note_index = len(raw.notes)
    columns = [converted.get(column.name, column) for column in raw.columns]
    data = [x for x in columns if isinstance(x, NumericColumn) and x.name not in label_names]
    if unusable := sorted(data_names.difference(column.name for column in data)):
        raise InputError(f"{format_columns(unusable)}: the vectors differ in length")

    excluded = _find_empty_columns(data, data_names, raw.notes)
    data = [column for column in data if column.name not in excluded]
    if any(map(is_vector_column, data)):
        data = _select_vector_columns(data, data_names, raw.notes)
    elif len(data) != len(options.model_columns):
        if options.identifier_policy != "none":
            data = _remove_identifiers(data, data_names, raw, options)
        data = _remove_incomplete_annotations(data, data_names, inference_notes.keys(), raw.notes)
    raw.notes[note_index:note_index] = _group_inference_notes(data, inference_notes)
    excluded |= {x.name for x in columns if is_vector_column(x)} - set(options.label_columns)
    excluded |= {column.name for column in data}
    labels = {x.name: list(get_cells(x)) for x in columns if x.name not in excluded}
    if not data:
        raise InputError("the table holds no numbers")
    column_names = [name for column in data for name in _list_component_names(column)]
    values = _stack_columns(data, len(column_names))
    return Table(values, column_names, labels, raw.notes, raw.has_header, raw.row_numbers)


def check_requested_names(names: Sequence[str], options: ReadOptions) -> None:
    required_data_names = () if options.ignores_absent_data_columns else options.data_columns
    for name in (*options.label_columns, *required_data_names):
        if name not in names:
            raise InputError(f"there is no column {name!r}; the columns are {format_names(names)}")
        if name in options.label_columns and name in options.data_columns:
            raise InputError(f"column {name!r} cannot be both data and a label")


def _match_model_columns(names: Sequence[str], has_header: bool, options: ReadOptions) -> set[str]:
    """The columns that the model takes, or none if they must be matched by position."""
    expected, available = options.model_columns, set(names)
    # Generated names such as "column 2" only help if the fit skipped a column.
    if not has_header and (
        not available.issuperset(expected) or list(expected) == names[: len(expected)]
    ):
        return set()
    return {name if name in available else name.rpartition("[")[0] for name in expected} & available


def _find_empty_columns(
    data: Sequence[NumericColumn], data_names: Collection[str], notes: list[str]
) -> set[str]:
    names = [
        column.name
        for column in data
        if column.name not in data_names
        and np.isnan(column.values[:1]).all()
        and np.isnan(column.values).all()
    ]
    if names:
        notes.append(f"{format_columns(names)}: empty, and left out; to keep as text, pass --label")
    return set(names)


def _select_vector_columns(
    data: Sequence[NumericColumn], data_names: Collection[str], notes: list[str]
) -> list[NumericColumn]:
    """A column of vectors is the data. Other columns join it only on request."""
    vector_names = [column.name for column in data if is_vector_column(column)]
    selected = [name for name in vector_names if name in data_names]
    if not selected:
        if len(vector_names) > 1:
            raise InputError(
                f"several columns hold vectors ({format_names(vector_names)}); "
                "choose one with --data"
            )
        selected = vector_names
        notes.append(
            f"{format_columns(selected)}: vectors, used as the data; to add another column, "
            f"pass --data, or to use the others instead, --label {format_cell(selected[0])}"
        )
    if unused := [name for name in vector_names if name not in selected]:
        notes.append(f"{format_columns(unused)}: vectors, left out; to add them, pass --data")
    return [column for column in data if column.name in selected or column.name in data_names]


def _remove_identifiers(
    data: Sequence[NumericColumn], data_names: Collection[str], raw: RawTable, options: ReadOptions
) -> list[NumericColumn]:
    cells = {x.name: x.cells for x in raw.columns if isinstance(x, TextColumn)}
    candidates = [Candidate(x.name, x.values, cells.get(x.name, ())) for x in data]
    findings = find_identifiers(candidates, raw.has_header, options.identifier_policy == "probable")
    label_names = set()
    for name, (reason, is_label) in findings.items():
        if name in data_names:
            continue
        quoted = format_cell(name)
        if is_label:
            label_names.add(name)
            raw.notes.append(
                f"column {quoted} {reason}, so it is a label; if it is data, pass --data {quoted}"
            )
        else:
            raw.notes.append(
                f"column {quoted} {reason}, but is used as data; "
                f"if it is not a measurement, pass --label {quoted}"
            )
    return [column for column in data if column.name not in label_names]


def _remove_incomplete_annotations(
    data: list[NumericColumn],
    data_names: Collection[str],
    inferred_names: Collection[str],
    notes: list[str],
) -> list[NumericColumn]:
    """Remove `inferred_names` columns with NaN in a row where no plain numeric column has NaN."""
    plain_columns = [column for column in data if column.name not in inferred_names]
    candidates = [x for x in data if x.name in inferred_names and x.name not in data_names]
    if not plain_columns or not candidates:
        return data
    is_complete = np.ones(len(data[0].values), bool)
    for column in plain_columns:
        is_complete &= ~np.isnan(column.values)
    label_names = set()
    for name, values, _ in candidates:
        if row_count := int(np.count_nonzero(np.isnan(values) & is_complete)):
            label_names.add(name)
            notes.append(
                f"column {format_cell(name)} has no value in "
                f"{format_count(row_count, 'otherwise complete row')}, so it is a label; "
                f"if it is data, pass --data {format_cell(name)}"
            )
    return [column for column in data if column.name not in label_names]


def _group_inference_notes(
    data: Sequence[NumericColumn], inference_notes: Mapping[str, str]
) -> list[str]:
    """One note for each distinct text in `inference_notes`, naming its columns in `data`."""
    names_by_note: dict[str, list[str]] = defaultdict(list)
    for column in data:
        if column.name in inference_notes:
            names_by_note[inference_notes[column.name]].append(column.name)
    return [f"{format_columns(names)}: {note}" for note, names in names_by_note.items()]


def _list_component_names(column: NumericColumn) -> list[str]:
    if column.values.ndim == 1:
        return [column.name]
    return [f"{column.name}[{index}]" for index in range(column.values.shape[1])]


def _stack_columns(data: Sequence[NumericColumn], width: int) -> NDArray[Any]:
    """Float32 stays float32, so that a method can judge rank at the file's precision."""
    dtype = np.result_type(*{column.values.dtype for column in data})
    values = np.empty((len(data[0].values), width), dtype)
    offset = 0
    # Copying several columns at once uses each cache line of the row-major result fully.
    for start in range(0, len(data), _MAX_COLUMNS_PER_COPY):
        block = np.vstack([x.values.T for x in data[start : start + _MAX_COLUMNS_PER_COPY]])
        values[:, offset : offset + len(block)] = block.T
        offset += len(block)
    return values
