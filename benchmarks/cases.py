"""How a benchmark is declared."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import data, rows
from benchmarks.checks import Verdict

CSHARP_ROW = 19
DOORWAYS = Path(__file__).with_name("Doorways.hb")


class Call:
    """A doorway with its arguments. `source` is a .hb file, or a module of the Prelude by name."""

    def __init__(self, source: Path | str, doorway: str, *arguments: Any):
        self.source, self.doorway, self.arguments = source, doorway, arguments


@dataclass
class Race:
    product: Call | Callable[[], Any]
    peer: Callable[[], Any] | None
    check: Callable[[Any, Any], Verdict]  # takes the product's result, then the peer's
    memory: float | None = None  # the bytes that the product may add, where that is a target


@dataclass(frozen=True)
class Case:
    row: int
    work: str
    peer: str | None
    prepare: Callable[[], Race]
    speedup: float | None = None  # the target, as the peer's time over the product's
    seconds: float | None = None  # or as the most that the product may take beyond the peer
    in_csharp: bool = False

    @property
    def key(self):
        return f"{self.row}: {self.work}: {self.peer}"


_declared: list[Case] = []


def case(row, work, peer=None, *, speedup=None, seconds=None, csharp=None, on=None):
    """Declare a function that gives a `Race`.

    `on` names a data set of `benchmarks.data`, which the function then takes. `csharp` is the
    speedup wanted of the same call in C#. Stack the decorator for several data sets.
    """

    def declare(function):
        prepare = partial(_with_data, function, on) if on else function
        own = Case(row, f"{work}, {on}" if on else work, peer, prepare, speedup, seconds)
        _declared.append(own)
        if csharp:
            changes = {"row": CSHARP_ROW, "work": f"C#: {own.work}", "speedup": csharp}
            _declared.append(replace(own, **changes, in_csharp=True))
        return function

    return declare


def _with_data(function, name):
    return function(getattr(data, name)())


def all_cases():
    for module in pkgutil.iter_modules(rows.__path__, f"{rows.__name__}."):
        importlib.import_module(module.name)
    return sorted(_declared, key=lambda each: (each.row, each.work))
