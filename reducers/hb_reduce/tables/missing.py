"""Rejects, drops or imputes missing values."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hb_reduce.tables.messages import format_cell, format_count, format_names
from hb_reduce.tables.table import Table
from hb_runtime import InputError

Mask = NDArray[np.bool_]


def find_complete_rows(table: Table) -> Mask:
    return np.asarray(~np.isnan(table.values).any(axis=1))


def describe_first_missing(table: Table) -> str:
    row, column = divmod(int(np.isnan(table.values).argmax()), len(table.columns))
    name = format_cell(table.columns[column])
    return f"row {table.get_row_number(row)}, column {name} has a missing value"


def describe_incomplete_rows(table: Table) -> str:
    """How many rows have missing values, and which columns have most."""
    is_missing = np.isnan(table.values)
    counts = is_missing.sum(axis=0)
    order = np.argsort(-counts, stable=True)[: np.count_nonzero(counts)]
    columns = [f"{table.columns[index]}: {counts[index]:,}" for index in order[:5]]
    return (
        f"{is_missing.any(axis=1).sum():,} of {format_count(len(is_missing), 'row')} with missing "
        f"values ({format_names(columns)}{', …' * (len(order) > 5)})"
    )


def select_rows(table: Table, mask: Mask) -> Table:
    flags = mask.tolist()
    return replace(
        table,
        values=table.values[mask],
        labels={name: list(compress(cells, flags)) for name, cells in table.labels.items()},
        row_numbers=[table.get_row_number(index) for index in np.flatnonzero(mask).tolist()],
    )


def restore_rows(values: NDArray[Any], mask: Mask, axis: int = 0) -> NDArray[Any]:
    """The inverse of `select_rows` for a result, with NaN in the rows that were dropped."""
    if mask.all():
        return values
    shape = (*values.shape[:axis], len(mask), *values.shape[axis + 1 :])
    restored = np.full(shape, np.nan)
    np.moveaxis(restored, axis, 0)[mask] = np.moveaxis(values, axis, 0)
    return restored


def impute_means(table: Table, fitted_means: NDArray[Any] | None = None) -> Table:
    """The table with each missing value replaced by its column's mean, and a note that says so."""
    is_missing = np.isnan(table.values)
    if (means := fitted_means) is None:
        if (is_empty := is_missing.all(axis=0)).any():
            name = format_cell(table.columns[is_empty.argmax()])
            raise InputError(f"column {name} has no values, so it has no mean to impute")
        means = np.asarray(np.nanmean(table.values, axis=0, dtype=np.float64))
    source = "this table's" if fitted_means is None else "the model's"
    note = f"imputed {source} column means in {describe_incomplete_rows(table)}"
    values = np.where(is_missing, means.astype(table.values.dtype), table.values)
    return replace(table, values=values, notes=[*table.notes, note])
