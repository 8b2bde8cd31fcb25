"""Recognises and validates a table of distances."""

from dataclasses import replace

import numpy as np

from hb_reduce.rounding import ROUNDING, without_rounding
from hb_reduce.tables import Table
from hb_reduce.tables.missing import describe_first_missing
from hb_runtime import InputError

_MIN_ROW_COUNT = 3


def infer_distances(table: Table) -> tuple[bool, str | None]:
    """Whether the table holds distances, and a note if it resembles such a table at all."""
    row_count, column_count = table.values.shape
    if row_count != column_count or row_count < _MIN_ROW_COUNT:
        return False, None
    row_names = _find_row_names(table)
    values = (table.select_columns(row_names) if row_names else table).values
    tolerance = ROUNDING * np.nanmax(abs(values), initial=0)
    # A comparison with NaN is false, so a missing entry is left for `validate_distances`.
    if (abs(values.diagonal()) > tolerance).any() or (values < -tolerance).any() or not tolerance:
        return False, None
    if (abs(values - values.T) > tolerance).any():
        note = "the table has a zero diagonal but is not symmetric, so it is not read as distances"
        return False, note if row_names else None
    if np.isin(values, (0, 1)).all():
        return False, "a symmetric table of 0 and 1 is read as data; if it is not, pass --distances"
    return True, (
        "the table is square and symmetric with a zero diagonal, so it is read as distances; "
        "if it is data, pass --no-distances"
    )


def validate_distances(table: Table) -> Table:
    """The table with its columns in the order of its rows, if it holds valid distances."""
    row_count, column_count = table.values.shape
    if row_count != column_count:
        raise InputError(
            f"a table of distances must be square, but this has {row_count} rows and "
            f"{column_count} columns of numbers; name any column that holds no distances with "
            "--label"
        )
    if row_names := _find_row_names(table):
        table = table.select_columns(row_names)
    if np.isnan(table.values).any():
        raise InputError(f"{describe_first_missing(table)}, but every distance is required")
    d, names = without_rounding(table.values), table.columns
    tolerance = ROUNDING * abs(d).max()
    if d.min() < 0:
        i, j = np.unravel_index(d.argmin(), d.shape)
        raise InputError(f"the distance from {names[i]!r} to {names[j]!r} is negative: {d[i, j]:g}")
    if d.diagonal().max() > tolerance:
        i = d.diagonal().argmax()
        raise InputError(
            f"the distance from {names[i]!r} to itself must be 0, not {d[i, i]:g}; rows and "
            "columns need the same names or the same order, and similarities are not distances"
        )
    for index, (row, column) in enumerate(zip(d, d.T, strict=True)):
        if (is_asymmetric := abs(row - column) > tolerance).any():
            j = is_asymmetric.argmax()
            raise InputError(
                f"the distance from {names[index]!r} to {names[j]!r} is {row[j]:.12g}, "
                f"but {column[j]:.12g} the other way"
            )
    return replace(table, values=d)


def _find_row_names(table: Table) -> list[str] | None:
    """The label column that holds the names of the columns, in any order."""
    column_names = sorted(table.columns)
    return next((cells for cells in table.labels.values() if sorted(cells) == column_names), None)
