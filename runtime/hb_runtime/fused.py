"""The kernels that stand beside a generated module, loaded at its first large call."""

import importlib.util
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from hb_runtime.engine import run_fused
from hb_runtime.native import NativeUnavailable
from hb_runtime.sweeps import sweep
from hb_runtime.watching import turn

_BURST_WORK = 5e7  # a compiled loop returns this often, so that Python can notice Ctrl-C


class Fused:
    """`build` identifies the module's text, so that kernels from another build never run."""

    def __init__(self, module: dict[str, Any], build: str) -> None:
        self.module = module
        self.build = build
        self.load: Callable[[], dict[str, Any]] = self._load_file

    def run(self, doorway: str, *args: Any) -> tuple[Any, ...] | None:
        """The doorway's results, or None if the caller must compute them on NumPy."""
        return run_fused(lambda: self.functions[doorway](*args))

    @cached_property
    def functions(self) -> dict[str, Any]:
        found = self.load()
        if found.get("BUILD") != self.build:
            raise NativeUnavailable(f"the kernels of {self.module['__name__']} are out of date")
        return found

    def _load_file(self) -> dict[str, Any]:
        own = Path(self.module["__file__"])
        path = own.with_name(f"{own.stem}_kernels.py")
        spec = importlib.util.spec_from_file_location(f"{self.module['__name__']}_kernels", path)
        if not (path.is_file() and spec and spec.loader):
            raise NativeUnavailable(f"{path} is missing")
        kernels = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(kernels)
        return vars(kernels)


def repeat(kernel: Callable[..., int], cost: float, *args: Any, turns: int = 0) -> None:
    """Run a compiled loop to its end. The kernel sets its `Total` to 1 when it gets there."""
    burst, done = max(1, int(_BURST_WORK / max(cost, 1))), 0
    while not sweep(kernel, burst, cost, *args, serial=True)[0]:
        done += burst
        if turns:
            turn(done, 0, turns)
