"""Runs doorways in C#, through a server that is compiled along with them."""

from __future__ import annotations

import json
import math
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib import resources
from pathlib import Path
from typing import IO, Any

import numpy as np

from hb import reference
from hb.infer.signature import Doorway, Fields, Slot
from hb.ir.ops import NUMPY_TYPES
from hb.limits import with_deep_stack
from hb.program import Program
from hb.runners.dotnet import build
from hb.runners.runner import Runner
from hb.targets.csharp import runtime_files
from hb.targets.csharp.module import CSharpModule
from hb_runtime import Arguments, InputError


def csharp_sources(programs: Mapping[str, Sequence[Program]]) -> dict[str, str]:
    """All that one assembly needs to serve the programs, which are listed by namespace."""
    server = resources.files(__package__).joinpath("Server.cs").read_text(encoding="utf-8")
    sources = {"Server.cs": server, **runtime_files()}
    for namespace, members in programs.items():
        for program in (*(x for each in members for x in _record_holders(each)), *members):
            files = program.csharp_files(namespace)
            sources |= {f"{namespace}/{name}": text for name, text in files.items()}
    return sources


def _record_holders(program: Program) -> list[Program]:
    """The Prelude's classes use each other's records, so those must be declared too."""
    if not program.module.file.source.in_prelude:
        return []
    modules = {x.module for each in program.doorways for x in each.doorway.records()}
    return [Program(module, []) for module in modules]


@contextmanager
def csharp_runners(dotnet: Path, programs: Sequence[Program]) -> Iterator[list[CSharpRunner]]:
    """A runner for each program, all served by one temporary assembly."""
    spaces = {f"Program{number}": [program] for number, program in enumerate(programs)}
    with tempfile.TemporaryDirectory() as folder:
        server = Server(dotnet, build(dotnet, csharp_sources(spaces), Path(folder)))
        try:
            yield [CSharpRunner(program, server, name) for name, (program,) in spaces.items()]
        finally:
            server.close()


class Server:
    """The process of an assembly built from `csharp_sources`. It starts when it is needed."""

    def __init__(self, dotnet: Path, assembly: Path) -> None:
        self._command = [dotnet, assembly]
        self._process: subprocess.Popen[bytes] | None = None

    def call(
        self, owner: str, method: str, arguments: tuple[Any, ...], sparse: int, takes_long: bool
    ) -> Any:
        """The overload has its sparse matrix at index `sparse`, or -1, and `long` counts or not."""
        if self._process is None:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe)
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            header = {"owner": owner, "method": method, "sparse": sparse, "long": takes_long}
            _write_line(requests, header)
            _write(requests, arguments)
            requests.flush()
            reply = _read(replies)
        except BaseException:
            self.close()  # half a message may be left in the pipes
            raise
        if isinstance(reply, Exception):
            raise reply
        return reply

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()


class CSharpRunner(Runner):
    def __init__(self, program: Program, server: Server, namespace: str) -> None:
        super().__init__(program)
        module = CSharpModule(program.module, program.doorways, namespace)
        self._server, self._names = server, module.methods
        self._compiled = {each.doorway.name: each for each in program.doorways}
        self._owner = f"{module.namespace}.{module.name}"

    def _run(self, doorway: Doorway, arguments: list[Any]) -> Any:
        sparse = self._sparse_position(doorway, arguments)
        # As in C# source, one count that is a float selects the overload that takes doubles.
        takes_long = all(
            argument is None or np.asarray(argument).dtype.kind in "iu"
            for parameter, argument in zip(doorway.parameters, arguments, strict=True)
            if isinstance(parameter.form, Slot) and parameter.form.reader == "whole"
        )
        try:
            typed = tuple(
                _compressed(argument)
                if position == sparse
                else _typed(parameter.form, argument, takes_long)
                for position, (parameter, argument) in enumerate(
                    zip(doorway.parameters, arguments, strict=True)
                )
            )
        except (TypeError, ValueError):
            # C#'s types rule this call out, so the refusal can only be Python's.
            reference.checked(doorway, arguments)
            raise
        return self._server.call(self._owner, self._names[doorway.name], typed, sparse, takes_long)

    def _sparse_position(self, doorway: Doorway, arguments: list[Any]) -> int:
        for position, parameter in enumerate(doorway.parameters):
            if hasattr(arguments[position], "tocsr"):
                if parameter.name in with_deep_stack(lambda: self._get_sparse_names(doorway)):
                    return position
        return -1

    def _get_sparse_names(self, doorway: Doorway) -> set[str]:
        with doorway.arena.entered():
            return set(self._compiled[doorway.name].sparse)


def _compressed(matrix: Any) -> tuple[Any, ...]:
    rows = matrix.tocsr()
    positions = (np.asarray(x, np.int32) for x in (rows.shape[1], rows.indptr, rows.indices))
    return (*positions, rows.data.astype(np.float64, casting="same_kind"))


def _typed(form: Slot | Fields, argument: Any, takes_long: bool = True) -> Any:
    if argument is None:
        return None
    if isinstance(form, Fields):
        return tuple(_typed(*pair) for pair in zip(form.items, argument, strict=True))
    given = np.asarray(argument.toarray() if hasattr(argument, "toarray") else argument)
    if given.ndim != form.node.rank or given.dtype.kind not in "biuf" or np.ma.is_masked(argument):
        raise TypeError(f"C# cannot take this {form.label}")
    dtype = "real" if form.reader == "whole" and not takes_long else form.node.dtype
    if dtype == "int":
        return Arguments("").ints(form.label, argument, *map(str, range(given.ndim)))
    with np.errstate(invalid="ignore"):
        typed = given.astype(NUMPY_TYPES[dtype])
    if dtype != "real" and not np.array_equal(typed, given):
        raise TypeError(f"C# cannot take this {form.label}")
    return typed


# A value travels as a line of JSON, then its items or the bytes of its elements.


def _write_line(stream: IO[bytes], header: dict[str, Any]) -> None:
    stream.write(json.dumps(header).encode() + b"\n")


def _write(stream: IO[bytes], value: Any) -> None:
    if value is None:
        _write_line(stream, {})
    elif isinstance(value, tuple):
        _write_line(stream, {"items": len(value)})
        for item in value:
            _write(stream, item)
    else:
        _write_line(stream, {"type": value.dtype.name, "shape": value.shape})
        stream.write(value.tobytes())


def _read(stream: IO[bytes]) -> Any:
    if not (line := stream.readline()):
        raise RuntimeError("the C# process stopped without an answer")
    match json.loads(line):
        case {"refusal": message}:
            return InputError(message)
        case {"fault": message}:
            return RuntimeError(f"the C# code failed: {message}")
        case {"items": count}:
            return tuple(_read(stream) for _ in range(count))
        case header:
            dtype, shape = np.dtype(header["type"]), header["shape"]
            array = np.frombuffer(stream.read(math.prod(shape) * dtype.itemsize), dtype)
            return array.reshape(shape).copy() if shape else array.item()
