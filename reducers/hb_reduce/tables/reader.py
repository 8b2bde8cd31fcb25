"""Reads a table in any supported format."""

import os
from pathlib import Path

import numpy as np

from hb_reduce.tables.delimited import read_delimited
from hb_reduce.tables.excel import read_excel
from hb_reduce.tables.messages import format_cell, prefix_errors
from hb_reduce.tables.npy import read_npy
from hb_reduce.tables.options import ReadOptions
from hb_reduce.tables.parquet import read_parquet
from hb_reduce.tables.roles import assign_roles
from hb_reduce.tables.table import RawTable, Table
from hb_reduce.tables.transposition import transpose_table
from hb_runtime import InputError

_UNSUPPORTED_SUFFIXES = (".xls", ".ods", ".json", ".jsonl", ".feather", ".arrow", ".h5", ".tar")


def read_table(path: str | os.PathLike[str], options: ReadOptions | None = None) -> Table:
    """The table in a file or a Parquet directory, with NaN for missing values.

    Any suffix but .xlsx, .parquet and .npy means delimited text, which may be compressed.
    The table's `notes` state what was inferred, and the option that overrides it.
    """
    path, options = Path(path), options or ReadOptions()
    with prefix_errors(path):
        if path.suffix.lower() == ".npy":
            table = read_npy(path, options)
        else:
            table = _convert_raw_table(_read_raw_table(path, options), options)
        if (is_infinite := np.isinf(table.values)).any():
            row, column = divmod(int(is_infinite.argmax()), len(table.columns))
            name = format_cell(table.columns[column])
            raise InputError(f"row {table.get_row_number(row)}, column {name} is infinite")
    return table


def _read_raw_table(path: Path, options: ReadOptions) -> RawTable:
    suffix = path.suffix.lower()
    if suffix in (".parquet", ".parq", ".pq") or path.is_dir():
        return read_parquet(path, options)
    if suffix in (".xlsx", ".xlsm"):
        return read_excel(path, options)
    if suffix in _UNSUPPORTED_SUFFIXES or ".tar." in path.name:
        raise InputError("this format is not supported; save the table as .csv, .xlsx or .parquet")
    return read_delimited(path, options)


def _convert_raw_table(raw: RawTable, options: ReadOptions) -> Table:
    try:
        if options.transpose:
            raw, options = transpose_table(raw, options)
        return assign_roles(raw, options)
    except InputError as error:
        # A wrong inference is often the real cause.
        raise InputError("".join([str(error), *(f"\nnote: {x}" for x in raw.notes)])) from None
