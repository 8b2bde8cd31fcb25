"""Reads a Parquet file or a directory of them, and writes a Parquet file."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hb_reduce.tables import limits
from hb_reduce.tables.messages import (
    format_columns,
    format_count,
    import_optional,
    translate_errors,
)
from hb_reduce.tables.options import ReadOptions
from hb_reduce.tables.table import ROW_NAMES, Column, NumericColumn, RawTable, Table, TextColumn
from hb_runtime import InputError


def read_parquet(path: Path, options: ReadOptions) -> RawTable:
    arrow = import_optional("pyarrow")
    with translate_errors("Parquet"):
        source, partition_names = _read_arrow_table(path)
        if not source.num_rows:
            raise InputError("the table has no rows")
        columns, index_names = _convert_index(source)
        nested_names, boolean_names = [], []
        for name, array in zip(source.column_names, source.columns, strict=True):
            if name in index_names:
                continue
            if name in partition_names:
                columns.append(TextColumn(name, _format_cells(array), is_label=True))
            elif column := _convert_column(name, array, name in options.label_columns):
                columns.append(column)
            elif name in options.data_columns:
                raise InputError(f"column {name!r} must hold numbers, or vectors of one length")
            else:
                nested_names.append(name)
            if arrow.types.is_boolean(array.type) and name not in options.label_columns:
                boolean_names.append(name)
    notes = []
    if nested_names:
        notes.append(
            f"{format_columns(nested_names)}: left out, since the cells are not scalars or "
            "vectors of one length; to keep as text, pass --label"
        )
    has_vectors = any(isinstance(x, NumericColumn) and x.values.ndim == 2 for x in columns)
    if boolean_names and not has_vectors and not options.model_columns:
        notes.append(
            f"{format_columns(boolean_names)}: booleans, read as 1 and 0; if not data, pass --label"
        )
    return RawTable(columns, range(1, source.num_rows + 1), notes)


def write_parquet(path: Path, table: Table) -> None:
    arrow = import_optional("pyarrow")
    numbers = (arrow.array(values, from_pandas=True) for values in table.values.T)  # NaN is null
    columns = table.labels | dict(zip(table.columns, numbers, strict=True))
    import_optional("pyarrow.parquet").write_table(arrow.table(columns), path)


def _read_arrow_table(path: Path) -> tuple[Any, set[str]]:
    """The table, and the names of the columns that come from `key=value` directories."""
    parquet = import_optional("pyarrow.parquet")
    if not path.is_dir():
        with path.open("rb") as stream:
            file = parquet.ParquetFile(stream)
            _check_size(file, path)
            return file.read(), set()
    files = _list_parts(path)
    stored_names = parquet.read_schema(files[0]).names
    for part in files:
        with parquet.ParquetFile(part) as file:
            _check_size(file, part)
            if set(file.schema_arrow.names) != set(stored_names):
                raise InputError(f"{files[0].name} and {part.name} have different columns")
    dataset = import_optional("pyarrow.dataset").dataset(
        [part.as_posix() for part in files],
        format="parquet",
        partitioning="hive",
        partition_base_dir=path.as_posix(),
    )
    return dataset.to_table(), set(dataset.schema.names) - set(stored_names)


def _list_parts(directory: Path) -> list[Path]:
    """The data files, with part.2 before part.10. Names such as _SUCCESS are metadata."""
    files = [
        file
        for file in directory.rglob("*")
        if file.suffix.lower() in (".parquet", ".parq", ".pq")
        and file.is_file()
        and not any(part.startswith(("_", ".")) for part in file.relative_to(directory).parts)
    ]
    if not files:
        raise InputError("the directory holds no .parquet files")
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda x: x[0].zfill(20), str(file)))


def _check_size(file: Any, path: Path) -> None:
    metadata, stored_bytes = file.metadata, path.stat().st_size
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    # Run-length encoding makes the recorded size small, so each value counts as a byte at least.
    size = sum(max(chunk.total_uncompressed_size, chunk.num_values) for chunk in chunks)
    limits.check_expansion(size, stored_bytes)
    # A dictionary can repeat one long text in every row, and the metadata does not show that.
    if text_chunks := [chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]:
        max_text_bytes = max(1, *(chunk.total_uncompressed_size for chunk in text_chunks))
        batch_size = min(limits.get_expansion_limit(stored_bytes) // max_text_bytes, 65_536)
        names, size = sorted({chunk.path_in_schema for chunk in text_chunks}), 0
        for batch in file.iter_batches(batch_size, columns=names):
            size += batch.nbytes
            limits.check_expansion(size, stored_bytes)


def _convert_index(source: Any) -> tuple[list[Column], set[str]]:
    """The index that pandas stored, as labels, and the names of the columns that held it."""
    metadata = source.schema.pandas_metadata or {}
    columns: list[Column] = []
    stored_names = set()
    for level, index in enumerate(metadata.get("index_columns", ())):
        if isinstance(index, dict):
            name = index["name"]
            cells = list(
                map(str, range(index["start"], index["stop"], index["step"])[: source.num_rows + 1])
            )
        elif index in source.column_names:
            name = None if index.startswith("__index_level_") else index
            cells = _format_cells(source[index])
            stored_names.add(index)
        else:
            continue
        is_default = not name and all(cell == str(i) for i, cell in enumerate(cells))
        if len(cells) == source.num_rows and not is_default:
            columns.append(TextColumn(str(name or ROW_NAMES + "_" * level), cells, is_label=True))
    return columns, stored_names


def _convert_column(name: str, array: Any, is_label: bool) -> Column | None:
    """None for a column that is neither numbers, vectors nor text, such as images."""
    types, format_cells = import_optional("pyarrow").types, partial(_format_cells, array)
    if is_label:
        return TextColumn(name, format_cells(), is_label=True)
    if _is_numeric(array.type):
        return NumericColumn(name, _convert_numbers(array), format_cells)
    if types.is_nested(array.type) or hasattr(array.type, "storage_type"):
        if (vectors := _convert_vectors(name, array.combine_chunks())) is not None:
            return NumericColumn(name, vectors, format_cells)
        return TextColumn(name, format_cells(), is_label=True) if _is_uuid(array.type) else None
    if types.is_binary(array.type) or types.is_large_binary(array.type):
        return None
    cells = format_cells()
    # One typo makes pandas store numbers as text, but text of digits alone is a code.
    is_string = types.is_string(array.type) or types.is_large_string(array.type)
    return TextColumn(name, cells, not is_string or "".join(cells).isdecimal())


def _is_uuid(arrow_type: Any) -> bool:
    return getattr(arrow_type, "extension_name", None) == "arrow.uuid"


def _is_numeric(arrow_type: Any) -> bool:
    types = import_optional("pyarrow").types
    checks = (types.is_integer, types.is_floating, types.is_decimal, types.is_boolean)
    return any(check(arrow_type) for check in checks)


def _convert_numbers(array: Any) -> NDArray[Any]:
    """Floats, with NaN for null. Booleans are float32, so that they widen no other column."""
    if import_optional("pyarrow").types.is_decimal(array.type):
        return np.array(array.to_pylist(), np.float64)  # Arrow's cast is not correctly rounded
    is_narrow = str(array.type) in ("halffloat", "float", "bool")
    floats = array.cast("float32" if is_narrow else "float64", safe=False)
    return np.asarray(floats.to_numpy(zero_copy_only=False))


def _convert_vectors(name: str, array: Any) -> NDArray[Any] | None:
    """A row for each list, if all that are present hold the same count of numbers."""
    array = getattr(array, "storage", array)
    if not _is_numeric(getattr(array.type, "value_type", array.type)):
        return None
    lengths = np.asarray(array.value_lengths().fill_null(0))
    is_present = lengths > 0
    if not is_present.any():
        return None
    if (lengths[is_present] != lengths.max()).any():
        if str(array.type.value_type) in ("halffloat", "float", "double"):
            _check_vector_lengths(name, lengths)
        return None
    present = _convert_numbers(array.flatten()).reshape(-1, lengths.max())
    if is_present.all():
        return present
    limits.check_padding(len(lengths), present.shape[1], present.size)
    vectors = np.full((len(lengths), present.shape[1]), np.nan, present.dtype)
    vectors[is_present] = present
    return vectors


def _check_vector_lengths(name: str, lengths: NDArray[Any]) -> None:
    """A few vectors of another length are an error. Mostly unequal lengths are sequences."""
    present_lengths = lengths[lengths > 0]
    usual_length = int(np.median(present_lengths))
    if (present_lengths == usual_length).mean() > 0.5:
        index = int(((lengths != usual_length) & (lengths > 0)).argmax())
        raise InputError(
            f"row {index + 1}, column {name!r} has {format_count(int(lengths[index]), 'value')}, "
            f"but most rows have {usual_length:,}; if it is not data, pass --label {name!r}"
        )


def _format_cells(array: Any) -> list[str]:
    if import_optional("pyarrow").types.is_dictionary(array.type):
        cells: list[str] = []
        for chunk in array.chunks:  # equal cells share one string
            categories = _format_cells(chunk.dictionary)
            cells += ("" if i is None else categories[i] for i in chunk.indices.to_pylist())
        return cells
    return ["" if value is None or value != value else str(value) for value in array.to_pylist()]
