"""Calls a program's doorways by their hb names on any target, with NumPy values in and out."""

from hb.runners.agreement import difference, outcome
from hb.runners.csharp import CSharpRunner, Server, csharp_runners, csharp_sources
from hb.runners.dotnet import BuildError, build, find_dotnet
from hb.runners.python import InterpreterRunner, PythonRunner
from hb.runners.runner import Runner

__all__ = [
    "BuildError",
    "CSharpRunner",
    "InterpreterRunner",
    "PythonRunner",
    "Runner",
    "Server",
    "build",
    "csharp_runners",
    "csharp_sources",
    "difference",
    "find_dotnet",
    "outcome",
]
