"""Reads the arguments of `hb run`: numbers, JSON, tables and arrays."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from hb.cli.calling import source_name
from hb.cli.missing import RowMasks, TableArgument, handle_missing
from hb.diagnostics import counted
from hb.infer.signature import Doorway, Fields, Parameter, Slot
from hb.ir.nodes import Node
from hb.sources import UsageError
from hb_reduce.tables import ReadOptions, format_names, read_table

Labels = dict[Node, dict[str, list[str]]]  # a table's columns of text, by the size that they follow


@dataclass
class Inputs:
    options: ReadOptions  # its `label_columns` are for the first table
    missing_policy: str | None
    files: list[Path] = field(default_factory=list)
    labels: Labels = field(default_factory=dict)
    row_masks: RowMasks = field(default_factory=dict)
    _has_read_table: bool = False

    def read(self, doorway: Doorway, words: Sequence[str]) -> dict[str, Any]:
        """The value of each parameter that the words give."""
        given = _assigned(doorway, words)
        values = {
            each.name: self._value(each.name, each.form, given[each.name])
            for each in doorway.parameters
            if each.name in given
        }
        tables = {name: x for name, x in values.items() if isinstance(x, TableArgument)}
        if not tables and self.options.label_columns:
            raise UsageError("--label names a column of a table, but no argument is a table")
        data_names = {x.partition("[")[0] for t in tables.values() for x in t.table.columns}
        data_names.update(x for t in tables.values() for x in t.table.columns)
        for name in self.options.data_columns:
            if name not in data_names and not self.options.transpose:
                raise UsageError(f"--data names the column {name!r}, but no table has it")
        if not tables and self.options.transpose:
            raise UsageError("--transpose is for text, .xlsx and .parquet, but no argument is one")
        for argument in tables.values():
            if argument.slot.axes and argument.table.labels:
                self.labels.setdefault(argument.slot.axes[0], argument.table.labels)
        self.row_masks = handle_missing(doorway, list(tables.values()), self.missing_policy)
        for argument in tables.values():
            for note in argument.table.notes:
                print(f"note: {argument.file}: {note}", file=sys.stderr)
        return values | {name: _get_values(argument) for name, argument in tables.items()}

    def _value(self, name: str, form: Slot | Fields, word: str) -> Any:
        value = self._parsed(name, form, word)
        _check_fields(name, form, value)
        return value

    def _parsed(self, name: str, form: Slot | Fields, word: str) -> Any:
        text = word.strip().replace("−", "-")
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
        for kind in (int, float):
            with suppress(ValueError):
                return kind(text)
        file = Path(word).expanduser() if word.startswith("~/") else Path(word)
        if text.startswith(("[", "{")) and not _exists(word):
            return _from_json(text, name)
        if not (word and _exists(str(file))):
            raise UsageError(
                f"{name} must be a number, JSON or a file, and there is no file {word!r}"
            )
        self.files.append(file)
        match file.suffix.lower():
            case ".json":
                return _from_json(file.read_bytes(), str(file))
            case ".npy" | ".npz":
                return _from_numpy(file, form)
        return self._read_table(file, form) if isinstance(form, Slot) else None

    def _read_table(self, file: Path, slot: Slot) -> TableArgument:
        # An int parameter takes identifiers, such as the ends of a graph's edges.
        is_int = slot.node.dtype == "int"
        options = replace(
            self.options,
            identifier_policy="none" if is_int else "certain",
            ignores_absent_data_columns=True,
        )
        if self._has_read_table:
            options = replace(options, label_columns=())
        self._has_read_table = True
        table = read_table(file, options)
        if inferred := [name for name in table.labels if name not in options.label_columns]:
            table.notes.append(f"not used as numbers: {format_names(inferred)}")
        return TableArgument(file, slot, table)


def _get_values(argument: TableArgument) -> Any:
    """A table has two axes, but one column or one row is a vector, and one cell a scalar."""
    values, rank = argument.table.values, len(argument.slot.axes)
    if rank == 1 and 1 in values.shape:
        return values.ravel()
    return values.item() if rank == 0 and values.size == 1 else values


def _assigned(doorway: Doorway, words: Sequence[str]) -> dict[str, str]:
    """The word for each parameter. Words without a name fill the other parameters in order."""
    names = [each.name for each in doorway.parameters]
    defaults = {x.name: _default(x) for x in doorway.parameters}
    heads = (f"{name} = {text}" if text else name for name, text in defaults.items())
    usage = f"{doorway.name}({', '.join(heads)})"
    given, unnamed = {}, []
    for word in words:
        named = re.fullmatch(r"(\w+)=(.*)", word, re.DOTALL)
        if named and (name := source_name(named[1], names)):
            if name in given:
                raise UsageError(f"{name} is given twice")
            given[name] = named[2]
        elif named and not _exists(word):
            raise UsageError(f"{usage} has no parameter `{named[1]}`")
        elif word.startswith("--") and not _exists(word):
            raise UsageError(f"there is no option {word}; pass an argument by name as name=value")
        else:
            unnamed.append(word)
    free = [name for name in names if name not in given]
    if len(unnamed) > len(free):
        raise UsageError(
            f"{usage} takes {counted(len(names), 'argument')}, not {len(words)}; "
            "JSON with spaces in it needs quotes"
        )
    given.update(zip(free, unnamed, strict=False))
    if missing := [name for name in names if name not in given and not defaults[name]]:
        raise UsageError(f"{usage} needs a value for {', '.join(missing)}")
    return given


def _default(parameter: Parameter) -> str:
    return parameter.default_text if parameter.default is None else json.dumps(parameter.default)


def _exists(word: str) -> bool:
    with suppress(OSError):  # a long array is too long for a file's name
        return Path(word).exists()
    return False


def _check_fields(name: str, form: Slot | Fields, value: Any) -> None:
    if isinstance(form, Fields):
        fields = form.record.field_names
        if not (isinstance(value, dict) and set(value) == set(fields)):
            raise UsageError(
                f"{name} must be a {form.record.name}: a JSON object or a .npz file "
                f"with the fields {', '.join(fields)}"
            )
        for each, item in zip(fields, form.items, strict=True):
            _check_fields(f"{name}.{each}", item, value[each])
    elif value is None:  # Python would take it for "use the default"
        raise UsageError(f"{name} must be a number or an array, not null")


def _from_json(text: str | bytes, origin: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as fault:
        raise UsageError(f"{origin} is not valid JSON: {fault}") from None


def _from_numpy(file: Path, form: Slot | Fields) -> Any:
    """An array; from a .npz file also a SciPy sparse matrix, or a record by its fields' names."""
    try:
        loaded = np.load(file, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return loaded
        with loaded:
            arrays = dict(loaded)
        if isinstance(form, Slot) and {"format", "shape", "data"} <= set(arrays):
            from scipy.sparse import load_npz

            return load_npz(file)
    except (MemoryError, PermissionError):
        raise
    except Exception as fault:  # NumPy and zipfile raise many kinds on a damaged file
        raise UsageError(f"{file} is damaged, or is not a NumPy file of numbers") from fault
    if isinstance(form, Fields):
        return _nested(arrays)
    if len(arrays) != 1:
        raise UsageError(f"{file} holds {len(arrays)} arrays, but {form.label} needs one")
    return next(iter(arrays.values()))


def _nested(arrays: dict[str, Any]) -> dict[str, Any]:
    """`{"a.b": x}` → `{"a": {"b": x}}`"""
    heads = dict.fromkeys(name.partition(".")[0] for name in arrays)
    return {
        head: arrays[head]
        if head in arrays
        else _nested({k[len(head) + 1 :]: x for k, x in arrays.items() if k.startswith(f"{head}.")})
        for head in heads
    }
