"""The two kinds of thing that are timed: a call in this process, and one in a C# process."""

import importlib
import subprocess
import threading
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import psutil

import hb
from benchmarks.cases import Call
from benchmarks.data import ROOT
from hb.program import Program
from hb.runners import dotnet
from hb.targets.csharp import runtime_files
from hb.targets.csharp.module import CSharpModule
from hb.targets.names import snake_case


class InPython:
    def __init__(self, work):
        if isinstance(work, Call):
            if isinstance(work.source, Path):
                module = hb.load(work.source)
            else:
                module = importlib.import_module(f"hb_prelude.{snake_case(work.source)}")
            work = partial(getattr(module, snake_case(work.doorway)), *work.arguments)
        self.work, self.result = work, None

    def run(self):
        """The seconds of one call."""
        self.result = None
        start = time.perf_counter()
        self.result = self.work()
        return time.perf_counter() - start

    def peak(self):
        """The bytes that a call adds at its height, the result included.

        Tracing is exact for NumPy but blind to other allocators, and the resident size misses
        pages that are reused, so this is the larger of the two.
        """
        self.result = None
        process, finished = psutil.Process(), threading.Event()
        resident = [process.memory_info().rss]

        def sample():
            while not finished.wait(0.001):
                resident.append(process.memory_info().rss)

        sampler = threading.Thread(target=sample, daemon=True)
        sampler.start()
        tracemalloc.start()
        self.run()
        traced = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        finished.set()
        sampler.join()
        return max(traced, max(resident) - resident[0])


class InCSharp:
    """An optimised build of the doorway, in a process that ends when this one does."""

    def __init__(self, call, folder):
        program = dotnet.find_dotnet(ROOT / ".dotnet" / "lib" / "dotnet")
        if not program:
            raise RuntimeError("C# needs the .NET 10 SDK, which `make bench` installs")
        is_own = isinstance(call.source, Path)
        file = call.source if is_own else ROOT / "definitions" / "Prelude" / f"{call.source}.hb"
        whole = Program.from_file(file, export_all=not is_own)
        one = Program(whole.module, [x for x in whole.doorways if x.doorway.name == call.doorway])
        sources = runtime_files() | one.csharp_files("Timed")
        sources["Timer.cs"] = Path(__file__).with_name("Timer.cs").read_text("utf-8")
        names = CSharpModule(one.module, one.doorways, "Timed")
        command = [program, dotnet.build(program, sources, folder)]
        command += [f"Timed.{names.name}", names.methods[call.doorway]]
        for position, argument in enumerate(call.arguments):
            np.asarray(argument, float).tofile(folder / f"{position}.bin")
            command.append(" ".join(map(str, np.shape(argument))))
        self.folder, pipe = folder, subprocess.PIPE
        self.process = subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True)

    def _ask(self, request):
        print(request, file=self.process.stdin, flush=True)
        if not (answer := self.process.stdout.readline()):
            raise RuntimeError("the C# process stopped without an answer")
        return answer

    def run(self):
        return float(self._ask("run"))

    def peak(self):
        """How far the process has grown since it read its arguments, the JIT's share included."""
        return int(self._ask("peak"))

    @property
    def result(self):
        shape = [int(size) for size in self._ask("save").split()]
        return np.fromfile(self.folder / "result.bin").reshape(shape)
