"""Calls a doorway on the interpreter, without any rewrite: the oracle for the targets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

import hb_runtime as rt
from hb.infer.signature import Doorway, Fields, Slot
from hb.infer.values import Array, Value
from hb.ir.interpret import interpret
from hb.ir.nodes import Node
from hb.ir.ops import NUMPY_TYPES
from hb.limits import with_deep_stack


def call(doorway: Doorway, *arguments: Any) -> Any:
    """The doorway's result. Records go in and come out as tuples of their fields."""
    given = checked(doorway, arguments)
    results = with_deep_stack(lambda: interpret(doorway.function, given))
    return _packed(doorway.result, iter(results[1:]))


def checked(doorway: Doorway, arguments: Sequence[Any]) -> list[Any]:
    """Values for the parameters of the doorway's function. `None` asks for a default."""
    checks = rt.Arguments(doorway.name)
    values: dict[Node, Any] = {}

    def read(form: Slot | Fields, argument: Any) -> None:
        if isinstance(form, Fields):
            for item, part in zip(form.items, argument, strict=True):
                read(item, part)
            return
        reader = getattr(checks, form.reader)
        sizes = [size.name for size in form.axes]
        value = reader(form.label, argument, *sizes, inferred=form.is_inferred)
        values[form.node] = value if sizes else NUMPY_TYPES[form.node.dtype](value)
        values.update((size, np.int64(checks.size(size.name))) for size in form.axes)

    for position, parameter in enumerate(doorway.parameters):
        argument = arguments[position] if position < len(arguments) else None
        argument = parameter.default if argument is None else argument
        if parameter.given and isinstance(parameter.form, Slot):
            values[parameter.given] = np.bool_(argument is not None)
            argument = np.zeros([0] * parameter.form.node.rank) if argument is None else argument
        read(parameter.form, argument)
    return [values[variable] for variable in doorway.function.parameters]


def _packed(form: Value, results: Iterator[Any]) -> Any:
    if isinstance(form, Array):
        result = next(results)
        return result if form.node.shape else np.asarray(result).item()
    return tuple(_packed(item, results) for item in form.items)
