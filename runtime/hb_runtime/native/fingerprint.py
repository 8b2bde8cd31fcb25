"""The key of a kernel in the cache: a hash of all that its machine code depends on."""

import dis
import functools
import hashlib
import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeGuard, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


def helper(function: F) -> F:
    """Let kernels call this function. It is inlined, for the types that each call passes."""
    function.__dict__["is_kernel_helper"] = True
    return function


def is_helper(value: object) -> TypeGuard[FunctionType]:
    return isinstance(value, FunctionType) and "is_kernel_helper" in value.__dict__


def fingerprint(function: FunctionType, kinds: tuple[type, ...], machine: str) -> str:
    """The key. It ignores the function's name and place, so equal kernels share an entry."""
    facts = (_toolchain(), machine, [kind.__name__ for kind in kinds], _described(function))
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def references(function: FunctionType) -> dict[str, object]:
    """The values from outside that a function reads, which compiling freezes, by dotted name."""
    code = function.__code__
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    found = {name: cell.cell_contents for name, cell in cells}
    path = ""  # of the value that the last instruction loaded
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            path = step.argval
            found[path] = function.__globals__.get(path)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and path:
            owner, path = found[path], f"{path}.{step.argval}"
            found[path] = getattr(owner, step.argval, None)
        elif step.opname != "EXTENDED_ARG":
            path = step.argval if step.opname == "LOAD_DEREF" and step.argval in found else ""
    return found


def _described(function: FunctionType) -> object:
    outside = {name: _value(value) for name, value in references(function).items()}
    return _value(function.__code__), outside


def _value(value: Any) -> object:
    """A description that is the same in every process."""
    if is_helper(value):
        return _described(value)
    if isinstance(value, CodeType):
        return value.co_argcount, value.co_code, value.co_names, _value(value.co_consts)
    if isinstance(value, tuple):
        return [_value(item) for item in value]
    if isinstance(value, ModuleType) or callable(value):
        return getattr(value, "__module__", None), getattr(value, "__name__", None)
    if hasattr(value, "tobytes"):  # the repr of an array leaves elements out
        return str(value.dtype), value.shape, value.tobytes()
    return repr(value)


@functools.cache
def _toolchain() -> str:
    """A hash of this package's sources and of the versions of Python and Numba."""
    here = Path(__file__).parent
    files = [*sorted(here.glob("*.py")), here.parent / "lanes.py"]
    # Importing Numba, or reading its metadata, takes longer than loading a kernel.
    numba = importlib.util.find_spec("numba")
    if numba and numba.origin:
        files.append(Path(numba.origin).with_name("_version.py"))
    digest = hashlib.sha256(sys.version.encode())
    for file in files:
        if file.is_file():
            digest.update(file.read_bytes())
    return digest.hexdigest()
