"""Exchanges rows and columns, for files with a sample in each column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hb_reduce.tables.cells import is_text
from hb_reduce.tables.identifiers import has_identifier_name
from hb_reduce.tables.messages import format_columns, format_count
from hb_reduce.tables.options import ReadOptions
from hb_reduce.tables.rows import SAMPLE_ROW_COUNT
from hb_reduce.tables.table import (
    ROW_NAMES,
    Column,
    NumericColumn,
    RawTable,
    TextColumn,
    get_cells,
    is_vector_column,
)
from hb_runtime import InputError

# What read counters and genome browsers write between a gene's name and its counts.
_ANNOTATION_NAMES = {"chr", "chrom", "chromosome", "start", "end", "strand", "length"}


def transpose_table(raw: RawTable, options: ReadOptions) -> tuple[RawTable, ReadOptions]:
    """The transposed table, and the options without the names that applied to the original."""
    if vector_names := [column.name for column in raw.columns if is_vector_column(column)]:
        raise InputError(
            f"--transpose cannot apply to the vectors in {format_columns(vector_names)}"
        )
    annotations = [column for column in raw.columns if _is_annotation(column, options)]
    annotation_names = {column.name for column in annotations}
    samples = [column for column in raw.columns if column.name not in annotation_names]
    if not samples:
        raise InputError("the table holds no numbers")
    if annotations:
        names = _make_names_unique(get_cells(annotations[0]), raw.notes)
        note = f"transposed, with names from {format_columns([annotations[0].name])}"
        if others := [column.name for column in annotations[1:]]:
            note += f", and without {format_columns(others)}; to keep a sample, pass --data"
        raw.notes.append(note)
    else:
        names = [f"column {number}" for number in range(1, len(raw.row_numbers) + 1)]

    columns: list[Column] = []
    if raw.has_header:
        columns.append(TextColumn(ROW_NAMES, [column.name for column in samples], is_label=True))
    arrays = [column.values for column in samples if isinstance(column, NumericColumn)]
    if len(arrays) == len(samples):
        for name, values in zip(names, np.column_stack(arrays), strict=True):
            columns.append(NumericColumn(name, values, partial(_format_values, values)))
    else:
        columns += map(TextColumn, names, zip(*map(get_cells, samples), strict=True))
    original_names = {column.name for column in raw.columns}
    options = replace(
        options,
        label_columns=[name for name in options.label_columns if name not in original_names],
        data_columns=[name for name in options.data_columns if name not in original_names],
        identifier_policy="none",
    )
    row_numbers = range(1, len(samples) + 1)
    return RawTable(columns, row_numbers, raw.notes, bool(annotations), raw.delimiter), options


def _is_annotation(column: Column, options: ReadOptions) -> bool:
    """Whether a column of the file describes the features, and is not a sample."""
    if column.name in options.data_columns:
        return False
    if column.name in options.label_columns or column.name.lower() in _ANNOTATION_NAMES:
        return True
    if has_identifier_name(column.name):
        return True
    if isinstance(column, NumericColumn):
        return bool(np.isnan(column.values).all())
    sample = [cell for cell in column.cells[:SAMPLE_ROW_COUNT] if cell]
    return column.is_label or not any(column.cells) or 2 * sum(map(is_text, sample)) > len(sample)


def _make_names_unique(cells: Sequence[str], notes: list[str]) -> list[str]:
    """Gene symbols often repeat, so a repeat gets a number."""
    counts = Counter([ROW_NAMES])
    names = []
    for index, cell in enumerate(cells, 1):
        name = cell or f"column {index}"
        counts[name] += 1
        names.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    if repeat_count := counts.total() - len(counts):
        notes.append(f"numbered {format_count(repeat_count, 'repeated row name')}")
    return names


def _format_values(values: NDArray[Any]) -> list[str]:
    return ["" if value != value else f"{value:.17g}" for value in values.tolist()]
