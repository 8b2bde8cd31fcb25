"""Runs the examples of doc comments. Each is an hb expression, so it can only compute.

hb has no way to write an array down. An example may write one as in JSON, `[[0, 1], [1, 0]]`, and
it becomes an argument of the doorway that is compiled for the example.
"""

from __future__ import annotations

import json
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hb.diagnostics import CompileError
from hb.program import Program
from hb.syntax.modules import Loader, Module
from hb_runtime import InputError

_WORD = re.compile(r'"(?:\\.|[^"\\\n])*"|#.*|\w+|\S')
# A bracket opens an array only after one of these. After a value, it opens an index.
_BEFORE_VALUE = {"", "if", "then", "else", "and", "or", "not", "require", *"([,≔=≠<≤>≥+-·⋅*/^"}
_DIGITS = 6


class ExampleError(Exception):
    """Why an example gives no value."""


def output(example: str, module: Module, loader: Loader) -> str:
    """The value of an expression that sees all that `module` does."""
    expression, arrays = _without_arrays(example)
    parameters = ", ".join(f"{name}: {_type(array)}" for name, array in arrays.items())
    try:
        own = loader.from_text(f"fn theExample({parameters}) ↦\n{expression}", "example")
        if len(own.file.declarations) > 1:
            raise ExampleError("an example is one expression, and declares nothing")
        own.opened = module.opened | {name: [entry] for name, entry in module.own.items()}
        value = Program.of(own, loader, False).imported().the_example(*arrays.values())
    except CompileError as mistake:
        first = mistake.diagnostics[0]
        raise ExampleError(f"{first.message}; {first.hint}") from None
    except (InputError, MemoryError) as refusal:
        raise ExampleError(str(refusal).removeprefix("theExample: ")) from None
    return _shown(value)


def _without_arrays(text: str) -> tuple[str, dict[str, NDArray[Any]]]:
    arrays: dict[str, NDArray[Any]] = {}
    pieces, done, position, previous, latest = [], 0, 0, "", ""
    plain = text.replace("−", "-")
    while found := _WORD.search(plain, position):
        position = found.end()
        if not found[0].startswith("#"):
            previous, latest = latest, found[0]
        if found[0] != "[" or previous not in _BEFORE_VALUE:
            continue
        try:
            items, position = json.JSONDecoder().raw_decode(plain, found.start())
        except json.JSONDecodeError:
            continue  # a condition, as in `[0 < k]`
        name = f"_array{len(arrays) + 1}"
        arrays[name] = _array(items)
        pieces += [text[done : found.start()], f" {name} "]
        done, latest = position, name
    return "".join([*pieces, text[done:]]), arrays


def _array(items: list[Any]) -> NDArray[Any]:
    try:
        array = np.array(items)
    except ValueError:
        raise ExampleError("the rows of an array must be equally long") from None
    if array.dtype.kind not in "bif":
        raise ExampleError("an array holds numbers, or `true` and `false`")
    return array


def _type(array: NDArray[Any]) -> str:
    element = {"b": "bool", "i": "int", "f": "real"}[array.dtype.kind]
    return f"{element} {'×'.join(map(str, array.shape))}"


def _number(value: Any) -> str:
    if isinstance(value, np.bool_):
        return str(value).lower()
    return str(value) if isinstance(value, np.integer) else f"{value + 0.0:.{_DIGITS}g}"


def _shown(value: Any, label: str = "") -> str:
    """An array in aligned columns. A record or a tuple has each of its parts on new lines."""
    if isinstance(value, tuple):
        names = getattr(value, "_fields", None)
        labels = (
            [f"{label}.{name}".lstrip(".") for name in names] if names else [label] * len(value)
        )
        return "\n".join(map(_shown, value, labels))
    array, prefix = np.asarray(value), label and f"{label} = "
    width = max(map(len, map(_number, array.flat)), default=0) if array.ndim > 1 else 0
    return prefix + np.array2string(
        array,
        max_line_width=88,
        separator=", ",
        prefix=prefix,
        threshold=400,
        formatter={"all": lambda x: _number(x).rjust(width)},
    )
