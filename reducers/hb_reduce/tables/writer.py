"""Writes a table in any supported format."""

import os
from pathlib import Path

from hb_reduce.tables.delimited import write_delimited
from hb_reduce.tables.excel import write_excel
from hb_reduce.tables.messages import prefix_errors
from hb_reduce.tables.npy import write_npy
from hb_reduce.tables.parquet import write_parquet
from hb_reduce.tables.table import Table, check_unique_names
from hb_runtime.files import write_atomically


def write_table(path: str | os.PathLike[str], table: Table) -> None:
    """Write the labels, then the exact values, in the suffix's format. NaN is an empty cell."""
    path = Path(path)
    with prefix_errors(path), write_atomically(path) as temporary_path:
        check_unique_names([*table.labels, *table.columns])
        match path.suffix.lower():
            case ".npy":
                write_npy(temporary_path, table)
            case ".parquet":
                write_parquet(temporary_path, table)
            case ".xlsx":
                write_excel(temporary_path, table)
            case suffix:
                write_delimited(temporary_path, table, "\t" if suffix == ".tsv" else ",")
