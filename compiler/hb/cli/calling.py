"""Calls one doorway of a file by the names in its source. Records are dicts on this side."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hb.diagnostics import did_you_mean
from hb.infer.signature import Doorway, Fields, Slot
from hb.infer.values import Array, Value
from hb.program import Program
from hb.sources import UsageError
from hb.syntax.modules import Definition, is_in_prelude
from hb.targets.names import snake_case
from hb.targets.python.module import PythonModule


def source_name(given: str, names: Sequence[str]) -> str | None:
    """The name that is spelt so in the source, or else in Python."""
    return given if given in names else next((x for x in names if snake_case(x) == given), None)


@dataclass
class Call:
    program: Program  # with that doorway alone, so that no code is made for the others

    @classmethod
    def of(cls, file: Path, name: str, path: Sequence[Path], export_all: bool) -> Call:
        program = Program.from_file(file, path, export_all=export_all or is_in_prelude(file))
        doorways = {each.doorway.name: each for each in program.doorways}
        if found := source_name(name, list(doorways)):
            return cls(Program(program.module, [doorways[found]]))
        own = program.module.own.get(name)
        if isinstance(own, Definition) and not own.head.is_private:
            hint = "write it with `fn`, or pass --all"
        else:
            hint = did_you_mean(name, doorways) or f"it has {', '.join(doorways) or 'none'}"
        raise UsageError(f"{file} has no doorway `{name}`; {hint}")

    @property
    def doorway(self) -> Doorway:
        return self.program.doorways[0].doorway

    def __call__(self, values: Mapping[str, Any]) -> Any:
        module = self.program.imported()
        names = PythonModule(self.program.module, self.program.doorways)
        function = getattr(module, names.functions[self.doorway.name])

        def passed(form: Slot | Fields, value: Any) -> Any:
            if isinstance(form, Slot):
                return value
            parts = (value[name] for name in form.record.field_names)
            return getattr(module, names.records[form.record])(*map(passed, form.items, parts))

        keywords = zip(inspect.signature(function).parameters, self.doorway.parameters, strict=True)
        given = {key: passed(x.form, values[x.name]) for key, x in keywords if x.name in values}
        return _named(self.doorway.result, function(**given))


def _named(form: Value, result: Any) -> Any:
    if isinstance(form, Array):
        return result
    parts = tuple(map(_named, form.items, result))
    return dict(zip(form.record.field_names, parts, strict=True)) if form.record else parts
