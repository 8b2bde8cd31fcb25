"""The `@kernel` decorator: compile on first use, then call without the GIL."""

import ctypes
import functools
import os
import threading
import typing
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from hb_runtime.native import cache
from hb_runtime.native.availability import require
from hb_runtime.native.fingerprint import fingerprint
from hb_runtime.native.pointers import Bools, Ints, Pointer, Reals, Singles

# What a kernel returns when its body raised, as `range` does for a step of 0.
RAISED = -(2**63)

# An array goes as the object itself, and the machine code reads the address of its data:
# asking NumPy for that address would cost a microsecond for each.
_C_TYPES: dict[type, Any] = {
    int: ctypes.c_int64,
    float: ctypes.c_double,
    bool: ctypes.c_bool,
    **dict.fromkeys((Reals, Singles, Ints, Bools), ctypes.py_object),
}

_engines: WeakValueDictionary[str, Any] = WeakValueDictionary()  # shared by equal kernels
_compiling = threading.RLock()

if hasattr(os, "register_at_fork"):
    # A child must not inherit LLVM halfway through another thread's work.
    os.register_at_fork(
        before=_compiling.acquire,
        after_in_parent=_compiling.release,
        after_in_child=_compiling.release,
    )


class Kernel:
    """A function that runs as machine code. It takes numbers and C-contiguous arrays."""

    def __init__(self, function: Callable[..., int]) -> None:
        functools.update_wrapper(self, function)
        self._function = typing.cast(FunctionType, function)
        self._entry: Callable[..., int] | None = None
        self._engine: Any = None  # owns the machine code
        self._arrays: list[tuple[int, str, type[Pointer[Any]]]] = []

    def __call__(self, *args: Any) -> int:
        entry = self._entry or self._load()
        if len(args) != self._function.__code__.co_argcount:
            raise TypeError(f"{self._function.__name__} cannot take {len(args)} arguments")
        for at, name, kind in self._arrays:
            a = args[at]
            if not (isinstance(a, np.ndarray) and a.dtype in kind.dtypes and a.flags.c_contiguous):
                raise TypeError(
                    f"{name} of {self._function.__name__} must be a C-contiguous array"
                    f" of {kind.dtypes[0]}"
                )
        code = entry(*args)
        if code == RAISED:
            raise RuntimeError(f"the kernel {self._function.__name__} raised an exception")
        return code

    def interpreted(self, *args: Any) -> int:
        """Run as plain Python, on vectors. The body must not use `hb_runtime.lanes`."""
        return int(self._function(*args))

    def compile(self) -> None:
        """Compile or load the machine code now, not at the first call."""
        if self._entry is None:
            self._load()

    def _load(self) -> Callable[..., int]:
        parameters = _parameters(self._function)
        kinds = tuple(parameters.values())
        with _compiling:
            machine = require("hb_runtime.native.machine")
            self._engine = self._engine or _load_engine(machine, self._function, kinds)
            address = self._engine.get_function_address(machine.ENTRY)
        self._arrays = [
            (at, name, kind)
            for at, (name, kind) in enumerate(parameters.items())
            if issubclass(kind, Pointer)
        ]
        # The machine code releases the GIL itself, so that ctypes raises what a poll leaves set.
        prototype = ctypes.PYFUNCTYPE(ctypes.c_int64, *(_C_TYPES[kind] for kind in kinds))
        self._entry = entry = prototype(address)
        return entry


def kernel(function: Callable[..., int]) -> Kernel:
    """Make a kernel of a function that returns an int.

    Each parameter is annotated int, float, bool, Reals, Singles, Ints or Bools. The body may use
    scalar Python, `hb_runtime.lanes`, global constants and `@helper` functions. It cannot
    allocate. Arithmetic is IEEE as written, and ints wrap.
    """
    return Kernel(function)


def _parameters(function: FunctionType) -> dict[str, type]:
    hints = typing.get_type_hints(function)
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    for name in names:
        if hints.get(name) not in _C_TYPES:
            allowed = ", ".join(kind.__name__ for kind in _C_TYPES)
            raise TypeError(f"{name} of {function.__name__} must be annotated one of {allowed}")
    return {name: hints[name] for name in names}


def _load_engine(machine: ModuleType, function: FunctionType, kinds: tuple[type, ...]) -> Any:
    """The function's machine code, from this process, the disk or the compiler."""
    key = fingerprint(function, kinds, machine.description())
    if (engine := _engines.get(key)) is None:
        code = cache.read(key)
        if code is None:
            code = machine.assemble(require("hb_runtime.native.frontend").lower(function, kinds))
            cache.write(key, code)
        engine = _engines[key] = machine.load(code)
    return engine
