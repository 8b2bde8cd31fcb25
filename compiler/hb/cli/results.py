"""Prints or writes the result of `hb run`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from hb.cli.inputs import Labels
from hb.cli.missing import RowMasks
from hb.diagnostics import counted
from hb.infer.signature import Doorway
from hb.infer.values import Array, Value
from hb.ir.nodes import Node
from hb.sources import UsageError
from hb_reduce.tables import Table, write_table
from hb_reduce.tables.missing import restore_rows
from hb_runtime import InputError
from hb_runtime.files import write_atomically

_TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
_BUNDLES = (".json", ".npz")  # these hold a whole tuple or record
_SCREENFUL = 2_000  # numbers


def restore_dropped_rows(form: Value, result: Any, masks: RowMasks) -> Any:
    """Put NaN where a row was dropped. A record is left as it is, so that it can be passed back."""
    if not isinstance(form, Array):
        if form.record:
            return result
        return tuple(
            restore_dropped_rows(x, y, masks) for x, y in zip(form.items, result, strict=True)
        )
    for axis, size in enumerate(form.node.shape):
        if size in masks:
            result = restore_rows(np.asarray(result), masks[size], axis)
    return result


def show(result: Any) -> None:
    """Print JSON. A terminal gets only the corners of a large array."""
    leaves = list(_leaves(result))
    if sys.stdout.isatty() and sum(map(np.size, leaves)) > _SCREENFUL:
        for leaf in leaves:
            print(np.array2string(np.asarray(leaf), separator=", "))
        print("note: this is a summary; use --out or a pipe for every number", file=sys.stderr)
    else:
        sys.stdout.writelines(_json(result))
        print(flush=True)


def check_outputs(doorway: Doorway, files: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Refuse, before the work is done, files that could not take its result."""
    suffixes = (*_TABLES, ".npy", *_BUNDLES)
    for file in files:
        if file.is_dir() or file.suffix.lower() not in suffixes:
            raise UsageError(f"--out must name a file ending in {', '.join(suffixes)}, not {file}")
        if not file.parent.is_dir():
            raise UsageError(f"there is no folder {file.parent} to write {file.name} in")
        if file.exists() and any(map(file.samefile, inputs)):
            raise UsageError(f"{file} is also an argument; write the result to another file")
    if len({file.resolve() for file in files}) < len(files):
        raise UsageError("--out names one file twice")
    if not files or _is_bundle(files):
        return
    parts = dict(_parts(doorway.result))
    if len(parts) != len(files):
        raise UsageError(
            f"{doorway.name} gives {counted(len(parts), 'result')} ({', '.join(parts)}); "
            "give --out once for each, or once with a .json or .npz file"
        )
    for file, node in zip(files, parts.values(), strict=True):
        if node.rank > 2 and file.suffix.lower() in _TABLES:
            raise UsageError(f"{file} cannot hold an array with {node.rank} axes; write .npy")


def write(doorway: Doorway, result: Any, files: Sequence[Path], labels: Labels) -> None:
    """Write every file or none. Rows keep the labels of the table that they came from."""
    parts = dict(_parts(doorway.result))
    arrays = dict(zip(parts, map(np.asarray, _leaves(result)), strict=True))
    with ExitStack() as stack:
        drafts = [stack.enter_context(write_atomically(file)) for file in files]
        if _is_bundle(files):
            _write_bundle(drafts[0], result, arrays)
            return
        for file, draft, (name, array) in zip(files, drafts, arrays.items(), strict=True):
            if draft.suffix.lower() in _BUNDLES:
                _write_bundle(draft, array, {name: array})
            elif draft.suffix.lower() == ".npy":
                with draft.open("wb") as stream:
                    np.save(stream, array)
            else:
                own = labels.get(parts[name].shape[0], {}) if array.ndim else {}
                try:
                    write_table(draft, _table(name, array, own))
                except InputError as fault:
                    raise InputError(str(fault).replace(str(draft), str(file))) from None


def _is_bundle(files: Sequence[Path]) -> bool:
    return len(files) == 1 and files[0].suffix.lower() in _BUNDLES


def _write_bundle(file: Path, result: Any, arrays: dict[str, Any]) -> None:
    if file.suffix.lower() == ".json":
        with file.open("w", encoding="utf-8") as text:
            text.writelines(_json(result))
            text.write("\n")
        return
    from zipfile import ZipFile

    # `np.savez` takes the names as keywords, so it could not save a field named `file`.
    with ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                np.save(stream, array)


def _table(name: str, array: Any, labels: dict[str, list[str]]) -> Table:
    values = array if array.ndim == 2 else array.reshape(-1, 1)
    columns = [f"{name}_{i + 1}" for i in range(values.shape[1])] if array.ndim == 2 else [name]
    kept = {title: texts for title, texts in labels.items() if len(texts) == len(values)}
    return Table(values.astype(np.int64) if values.dtype == bool else values, columns, kept)


def _parts(form: Value, name: str = "") -> Iterator[tuple[str, Node]]:
    """Each array of a result, named by its fields or its positions."""
    if isinstance(form, Array):
        yield name or "result", form.node
        return
    numbered = [f"part{i + 1}" for i in range(len(form.items))]
    names = form.record.field_names if form.record else numbered
    for own, item in zip(names, form.items, strict=True):
        yield from _parts(item, f"{name}.{own}" if name else own)


def _leaves(result: Any) -> Iterator[Any]:
    if isinstance(result, dict | tuple):
        for part in result.values() if isinstance(result, dict) else result:
            yield from _leaves(part)
    else:
        yield result


def _json(value: Any, indent: str = "") -> Iterator[str]:
    """JSON with one row to a line, in pieces, so that a large array is never all text at once."""
    if isinstance(value, dict):
        ends, items = "{}", [(f"{json.dumps(name)}: ", part) for name, part in value.items()]
    elif isinstance(value, tuple) or (np.ndim(value) > 1 and len(value)):
        ends, items = "[]", [("", part) for part in value]
    else:
        yield json.dumps(np.asarray(value).tolist())
        return
    for number, (key, part) in enumerate(items):
        yield f"{',' if number else ends[0]}\n{indent}  {key}"
        yield from _json(part, f"{indent}  ")
    yield f"\n{indent}{ends[1]}"
