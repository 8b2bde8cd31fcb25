"""hb compiles mathematical definitions to fast Python and C#."""

# The compiler is imported late: Pygments loads this package just to list its lexer.

from __future__ import annotations

from collections.abc import Sequence
from types import ModuleType
from typing import TYPE_CHECKING

from hb.diagnostics import CompileError
from hb.importing import install_import_hook, remove_import_hook

if TYPE_CHECKING:
    from hb.notebook import Shell
    from hb.program import PathLike

__all__ = ["CompileError", "compile", "install_import_hook", "load", "remove_import_hook"]


def compile(
    source: str, *, name: str = "source", path: Sequence[PathLike] = (), all: bool = False
) -> ModuleType:
    """The Python module of hb source text.

    `path` lists more folders in which to look for opened modules, and `all` exports each `def`
    as well as each `fn`. A mistake in the source raises `CompileError`.
    """
    from hb.pickling import create_module, load_library
    from hb.program import Program

    return create_module(load_library(Program.from_text(source, name, path, export_all=all), all))


def load(file: PathLike, *, path: Sequence[PathLike] = (), all: bool = False) -> ModuleType:
    """The Python module of a .hb file. The options are those of `compile`."""
    from hb.pickling import create_module, load_library
    from hb.program import Program

    return create_module(load_library(Program.from_file(file, path, export_all=all), all))


def load_ipython_extension(shell: Shell) -> None:
    """What `%load_ext hb` runs. It adds the `%%hb` cell."""
    from hb.notebook import register

    register(shell)
