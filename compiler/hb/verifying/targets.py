"""Calls doorways in other processes, so that an endless loop or a crash is only an outcome."""

from __future__ import annotations

import multiprocessing
import signal
import tempfile
import threading
import warnings
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from hb.program import Program
from hb.runners import (
    CSharpRunner,
    InterpreterRunner,
    PythonRunner,
    Runner,
    Server,
    build,
    csharp_sources,
    outcome,
)
from hb.verifying.rounding import shaken

_GRACE = 120  # seconds more for a call that the interpreter has finished: kernels must compile


@dataclass(frozen=True)
class Failure:
    """Neither a result nor a refusal."""

    words: str


UNFINISHED = Failure("it did not finish in time")


class Targets(ExitStack):
    """`load` gives the program, here and in another process. Without `dotnet` there is no C#."""

    def __init__(self, load: Callable[[], Program], dotnet: Path | None, seconds: float) -> None:
        super().__init__()
        self.program = load()
        self.compiled = ["numpy", "fused", *(["C#"] if dotnet else [])]
        self._load, self._dotnet, self._seconds = load, dotnet, seconds
        self._worker: tuple[multiprocessing.process.BaseProcess, Connection] | None = None
        self._csharp: tuple[Server, Runner] | None = None
        self.callback(self._stop_worker)

    def call(self, target: str, doorway: str, arguments: list[Any], shake: int = 0) -> Any:
        """A result, the `InputError` that refused the call, or a `Failure`.

        `shake` is a seed with which to disturb the interpreter's rounding.
        """
        if target == "C#":
            return self._in_csharp(doorway, arguments)
        pipe = self._started_worker()
        pipe.send((target, doorway, arguments, shake))
        failure = UNFINISHED
        if pipe.poll(self._seconds + _GRACE * (target != "interpreter" or shake > 0)):
            with suppress(EOFError, ConnectionError):
                return pipe.recv()
            failure = Failure("its process crashed")
        self._stop_worker()
        return failure

    def _started_worker(self) -> Connection:
        if not self._worker:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(self._load, theirs), daemon=True)
            process.start()
            theirs.close()
            self._worker = process, ours
            ours.recv()  # it is ready, so the clock may start
        return self._worker[1]

    def _stop_worker(self) -> None:
        if self._worker:
            (process, pipe), self._worker = self._worker, None
            process.kill()
            process.join()
            pipe.close()

    def _in_csharp(self, doorway: str, arguments: list[Any]) -> Any:
        if not self._csharp:
            assert self._dotnet
            folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
            sources = csharp_sources({"Verified": [self.program]})
            server = Server(self._dotnet, build(self._dotnet, sources, folder))
            self.callback(server.close)
            self._csharp = server, CSharpRunner(self.program, server, "Verified")
        server, runner = self._csharp
        is_late = threading.Event()

        def give_up() -> None:
            is_late.set()
            server.close()

        alarm = threading.Timer(self._seconds + _GRACE, give_up)
        alarm.start()
        try:
            result = _attempt(lambda: outcome(runner.call, doorway, *arguments))
        finally:
            alarm.cancel()
        return UNFINISHED if is_late.is_set() else result


def _attempt(call: Callable[[], Any]) -> Any:
    try:
        return _plain(call())
    except Exception as fault:
        return Failure(f"it failed with {type(fault).__name__}: {fault}")


def _plain(result: Any) -> Any:
    """Records become tuples, which another process can read."""
    return tuple(map(_plain, result)) if isinstance(result, tuple) else result


def _serve(load: Callable[[], Program], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends this process
    warnings.simplefilter("ignore")
    warnings.filterwarnings("error", "hb is running on NumPy alone")
    whole = load()

    @cache
    def runner(target: str, doorway: str) -> Runner:
        program = Program(whole.module, [x for x in whole.doorways if x.doorway.name == doorway])
        return (
            InterpreterRunner(program) if target == "interpreter" else PythonRunner(program, target)
        )

    def answer(target: str, doorway: str, arguments: list[Any], shake: int) -> Any:
        call = partial(outcome, runner(target, doorway).call, doorway)
        return shaken(call, arguments, shake) if shake else call(*arguments)

    pipe.send(None)
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_attempt(partial(answer, *pipe.recv())))
