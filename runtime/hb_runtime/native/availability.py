"""Heavy libraries load when first needed, and may turn out to be missing or broken."""

import importlib
from types import ModuleType

_failures: dict[str, Exception] = {}


class NativeUnavailable(RuntimeError):
    """Kernels cannot run, because a library that they need is missing or broken."""


def require(name: str) -> ModuleType:
    """Import a module. A failure is remembered, since a broken import can be slow to fail."""
    if name not in _failures:
        try:
            return importlib.import_module(name)
        except Exception as failure:  # a broken install can raise anything
            _failures[name] = failure
    cause = _failures[name]
    raise NativeUnavailable(f"{name} failed to load ({type(cause).__name__}: {cause})") from cause
