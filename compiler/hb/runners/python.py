"""Runs doorways in this process: on the interpreter, or on the generated Python."""

from __future__ import annotations

import inspect
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hb import reference
from hb.infer.signature import Doorway, Fields, Slot
from hb.program import Program
from hb.runners.runner import Runner
from hb.targets.python.module import PythonModule


class InterpreterRunner(Runner):
    def _run(self, doorway: Doorway, arguments: list[Any]) -> Any:
        return reference.call(doorway, *arguments)


class PythonRunner(Runner):
    """`engine` is "numpy", "fused", or "" for the module's own choice."""

    def __init__(self, program: Program, engine: str = "") -> None:
        super().__init__(program)
        self._engine = engine
        self._module = program.imported()
        self._target = PythonModule(program.module, program.doorways)

    def _run(self, doorway: Doorway, arguments: list[Any]) -> Any:
        function = getattr(self._module, self._target.functions[doorway.name])
        names = inspect.signature(function).parameters
        given = {
            name: self._passed(parameter.form, argument)
            for name, parameter, argument in zip(names, doorway.parameters, arguments, strict=True)
            if argument is not None
        }
        with _on_engine(self._engine):
            return function(**given)

    def _passed(self, form: Slot | Fields, argument: Any) -> Any:
        """A tuple that stands for a record becomes the module's own class."""
        if isinstance(form, Fields) and isinstance(argument, tuple):
            if len(argument) == len(form.items):
                record = getattr(self._module, self._target.records[form.record])
                return record(*map(self._passed, form.items, argument))
        return argument


@contextmanager
def _on_engine(engine: str) -> Iterator[None]:
    before = os.environ.get("HB_ENGINE")
    os.environ["HB_ENGINE"] = engine
    try:
        yield
    finally:
        if before is None:
            del os.environ["HB_ENGINE"]
        else:
            os.environ["HB_ENGINE"] = before
