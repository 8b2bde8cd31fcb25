"""Each source is compiled once in a run, however many tests use it."""

import importlib
from functools import cache

from harness import PRELUDE, ROOT
from hb.program import Program
from hb.runners import InterpreterRunner, PythonRunner
from hb.targets.python.module import PythonModule


class GeneratedProgram(Program):
    """A Prelude module whose code is read from generated/, which a full run tests for staleness."""

    is_enabled = False

    def imported(self):
        name = PythonModule(self.module, self.doorways).name
        return importlib.import_module(f"hb_prelude.{name}")

    def csharp_files(self, namespace=""):
        name = self.module.name.rpartition(".")[2]
        paths = (ROOT / "generated" / "dotnet").glob(f"{name}.*")
        return {path.name: path.read_text("utf-8") for path in paths}


def is_prelude(path):
    return path.parent == PRELUDE


@cache
def program(source, export_all=False):
    """`source` is a path or hb text. The Prelude always exports every definition."""
    if isinstance(source, str):
        return Program.from_text(source, export_all=export_all)
    if is_prelude(source) and not export_all:
        return program(source, True)
    is_generated = is_prelude(source) and GeneratedProgram.is_enabled
    return (GeneratedProgram if is_generated else Program).from_file(source, export_all=export_all)


@cache
def runner(source, export_all, name):
    if name == "interpreter":
        return InterpreterRunner(program(source, export_all))
    return PythonRunner(program(source, export_all), name)
