"""What every runner shares: binding arguments by hb names, and the form of results."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import namedtuple
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from hb.infer.signature import Doorway
from hb.infer.values import Array, Value
from hb.program import Program


class Runner(ABC):
    """`runner.call("mdsCoords", d)`, or `runner.mdsCoords(d)`.

    Tuples and records come back as tuples, a record's fields under their hb names.
    A refusal raises `hb_runtime.InputError`.
    """

    def __init__(self, program: Program) -> None:
        self._doorways = {each.doorway.name: each.doorway for each in program.doorways}

    def call(self, name: str, /, *arguments: Any, **named: Any) -> Any:
        doorway = self._doorways[name]
        return _shaped(doorway.result, self._run(doorway, _bound(doorway, arguments, named)))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in vars(self).get("_doorways", ()):
            raise AttributeError(f"the program has no doorway `{name}`")
        return partial(self.call, name)

    @abstractmethod
    def _run(self, doorway: Doorway, arguments: list[Any]) -> Any:
        """There is an argument for each parameter. `None` asks for the default."""


def _bound(doorway: Doorway, arguments: tuple[Any, ...], named: dict[str, Any]) -> list[Any]:
    later = doorway.parameters[len(arguments) :]
    if len(arguments) > len(doorway.parameters) or named.keys() - {each.name for each in later}:
        names = ", ".join(each.name for each in doorway.parameters)
        raise TypeError(f"the arguments do not fit {doorway.name}({names})")
    for each in later:
        if each.name not in named and each.default is None and not each.given:
            raise TypeError(f"{doorway.name} needs the argument {each.name}")
    return [*arguments, *(named.get(each.name) for each in later)]


def _shaped(form: Value, result: Any) -> Any:
    if isinstance(form, Array):
        return result
    items = [_shaped(*pair) for pair in zip(form.items, result, strict=True)]
    if not form.record:
        return tuple(items)
    return _record_class(tuple(form.record.field_names))(*items)


@cache
def _record_class(fields: tuple[str, ...]) -> Any:
    return namedtuple("Record", fields, rename=True)
