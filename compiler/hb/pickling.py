"""Modules compiled at run time, whose entry points and records are pickled with their source.

Pickle stores an ordinary function or class by name, which in another process may mean another
function, or none.
"""

from __future__ import annotations

import copyreg
import typing
from collections.abc import Callable
from functools import lru_cache, partial, update_wrapper
from types import MethodType, ModuleType
from typing import Any
from weakref import WeakValueDictionary

from hb.program import Program
from hb.snapshot import Snapshot, take_snapshot

_RETAINED_LIBRARY_COUNT = 16

Reduction = tuple[Callable[..., Any], tuple[Any, ...]]

_libraries: WeakValueDictionary[Snapshot, Library] = WeakValueDictionary()


class Library:
    """The exports of one snapshot. Equal snapshots share one, so a round trip keeps identity."""

    def __init__(self, snapshot: Snapshot, program: Program) -> None:
        self.snapshot = snapshot
        self.generated = program.imported()
        self.exports: dict[str, Any] = {}
        for name in self.generated.__all__:
            value = getattr(self.generated, name)
            value.__module__ = snapshot.import_name or value.__module__
            if isinstance(value, type):
                # Entry points look the class up in the generated module when they return a record.
                self.exports[name] = vars(self.generated)[name] = self._subclass_record(value)
            else:
                self.exports[name] = update_wrapper(EntryPoint(value), value)
            self.exports[name]._library = self

    def _subclass_record(self, base: Any) -> type:
        # `typing` would resolve the annotations through `sys.modules`, where the module is not.
        base.__annotations__ = typing.get_type_hints(base, vars(self.generated))
        members = {"__slots__": (), "__reduce__": _reduce_record}
        members |= {x: getattr(base, x) for x in ("__doc__", "__module__", "__annotations__")}
        return RecordType(base.__name__, (base,), members)

    def populate_module(self, module: ModuleType) -> None:
        for name in getattr(module, "__all__", ()):
            vars(module).pop(name, None)  # a reload removes the entry points that are gone
        vars(module).update(self.exports, __all__=list(self.exports), __library__=self)
        module.__doc__ = self.generated.__doc__

    def __reduce__(self) -> Reduction:
        return _restore_library, (self.snapshot,)


class CompiledModule(ModuleType):
    """Picklable, since a function sent to a worker may refer to the whole module."""

    def __reduce__(self) -> Reduction:
        return create_module, (self.__library__,)


class EntryPoint(partial[Any]):
    """A generated function. Unlike a function, an instance can say how it is pickled."""

    _library: Library

    def __reduce__(self) -> Reduction:
        return _get_export, (self._library, self.func.__name__)

    def __repr__(self) -> str:
        return repr(self.func)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        """Bind as a function does, which also makes `help` and `inspect` treat it as one."""
        return self if instance is None else MethodType(self, instance)


class RecordType(type):
    _library: Library


def load_library(program: Program, export_all: bool, import_name: str = "") -> Library:
    snapshot = take_snapshot(program.module, export_all, import_name)
    return _libraries.get(snapshot) or _libraries.setdefault(snapshot, Library(snapshot, program))


def create_module(library: Library) -> ModuleType:
    module = CompiledModule(library.snapshot.import_name or library.generated.__name__)
    module.__file__ = library.generated.__file__
    library.populate_module(module)
    return module


def _restore_library(snapshot: Snapshot) -> Library:
    return _libraries.get(snapshot) or _compile_library(snapshot)


@lru_cache(_RETAINED_LIBRARY_COUNT)  # a worker holds no reference between its tasks
def _compile_library(snapshot: Snapshot) -> Library:
    return _libraries.setdefault(snapshot, Library(snapshot, snapshot.compile_program()))


def _get_export(library: Library, name: str) -> Any:
    return library.exports[name]


def _restore_record(library: Library, name: str, fields: tuple[Any, ...]) -> Any:
    return library.exports[name](*fields)


def _reduce_record(record: Any) -> Reduction:
    return _restore_record, (record._library, type(record).__name__, tuple(record))


copyreg.pickle(RecordType, lambda kind: (_get_export, (kind._library, kind.__name__)))
