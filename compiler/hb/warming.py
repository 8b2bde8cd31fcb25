"""Compiles every kernel that calls of some modules could run."""

import importlib
import multiprocessing
import os
import pkgutil
import runpy
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from hb.building import is_generated
from hb.program import Program
from hb.sources import UsageError, source_files
from hb.targets.names import snake_case
from hb_runtime import Fused
from hb_runtime.native import Kernel

Globals = dict[str, Any]

_KERNELS_PER_PROCESS = 16  # fewer do not repay loading Numba once more
_MOST_PROCESSES = 8  # each holds some hundreds of megabytes

_found: list[Kernel] = []  # a forked process inherits these, and any other finds them again


def warm(
    names: Sequence[str],
    path: Sequence[Path],
    *,
    export_all: bool,
    processes: int,
    track: Callable[[Iterable[None], int], Iterable[None]],
) -> int:
    """Fill the cache, and count the kernels. `track` passes on a step for each, given the count."""
    find = partial(_kernels, names, path, export_all)
    _found[:] = find()
    count = len(_found)
    processes = max(1, min(processes, count // _KERNELS_PER_PROCESS, _MOST_PROCESSES))
    workers = ProcessPoolExecutor(processes, initializer=_start_worker)
    try:
        return len(list(track(workers.map(partial(_compile, find), range(count)), count)))
    finally:
        workers.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()


def _compile(find: Callable[[], list[Kernel]], number: int) -> None:
    if not _found:
        _found[:] = find()
    _found[number].compile()


def _kernels(names: Iterable[str], path: Sequence[Path], export_all: bool) -> list[Kernel]:
    """Those of these sources, generated files and modules, and those of the runtime."""
    scopes = list(_imported("hb_runtime"))
    for name in names:
        modules = _modules(name, path, export_all)
        engines = [x for module in modules for x in module.values() if isinstance(x, Fused)]
        if not engines:
            raise UsageError(f"{name} holds no module that hb generated")
        scopes += [engine.functions for engine in engines]
    found = (value for scope in scopes for value in scope.values() if isinstance(value, Kernel))
    return list(dict.fromkeys(found))


def _modules(name: str, path: Sequence[Path], export_all: bool) -> list[Globals]:
    file = Path(name)
    if file.suffix == ".py":
        file.stat()  # to say so if it is missing
        return [runpy.run_path(name)] if is_generated(file) else []
    if name.startswith("Prelude."):
        name = f"hb_prelude.{snake_case(name.removeprefix('Prelude.'))}"
    elif file.exists() or file.suffix == ".hb" or not name.replace(".", "_").isidentifier():
        programs = (Program.from_file(x, path, export_all=export_all) for x in source_files([file]))
        return [vars(program.imported()) for program in programs]
    try:
        return list(_imported(name))
    except (ImportError, TypeError) as fault:
        raise UsageError(f"{name} is neither a file nor a module ({fault})") from None


def _imported(name: str) -> Iterator[Globals]:
    """A module, or a package and all that is in it."""
    module = importlib.import_module(name)
    yield vars(module)
    for inner in pkgutil.iter_modules(getattr(module, "__path__", []), f"{name}."):
        # `native` holds the means to compile, and no kernel. `__main__` would start a program.
        if inner.name != "hb_runtime.native" and not inner.name.endswith(".__main__"):
            yield from _imported(inner.name)
