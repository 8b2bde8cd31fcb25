"""Reads and writes a matrix as a NumPy .npy file."""

from pathlib import Path

import numpy as np

from hb_reduce.tables.messages import format_names, translate_errors
from hb_reduce.tables.options import ReadOptions
from hb_reduce.tables.roles import check_requested_names
from hb_reduce.tables.table import Table
from hb_runtime import InputError


def read_npy(path: Path, options: ReadOptions) -> Table:
    """Every column is data, unless `options` makes it a label."""
    with translate_errors("an array of numbers"), path.open("rb") as file:
        array = np.lib.format.read_array(file, allow_pickle=False)
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2):
        raise InputError(
            f"the array must be a matrix of real numbers, not {array.dtype} of shape {array.shape}"
        )
    if not array.size:
        raise InputError("the table holds no numbers")
    matrix = array if array.ndim == 2 else array[:, None]
    matrix = matrix.T if options.transpose else matrix
    indices = {f"column {index + 1}": index for index in range(matrix.shape[1])}
    check_requested_names(list(indices), options)
    labels = {
        name: [f"{value:.17g}" for value in matrix[:, index]]
        for name, index in indices.items()
        if name in options.label_columns
    }
    if len(labels) == len(indices):
        raise InputError("the table holds no numbers")
    if labels:
        matrix = np.delete(matrix, [indices[name] for name in labels], 1)
    is_narrow = array.dtype.kind == "f" and array.dtype.itemsize <= 4
    values = np.ascontiguousarray(matrix, np.float32 if is_narrow else np.float64)
    return Table(values, [name for name in indices if name not in labels], labels, has_header=False)


def write_npy(path: Path, table: Table) -> None:
    if table.labels:
        raise InputError(f"a .npy file cannot hold the labels ({format_names(list(table.labels))})")
    with path.open("wb") as file:
        np.save(file, table.values, allow_pickle=False)
