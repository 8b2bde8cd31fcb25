"""The `%%hb` cell of IPython and Jupyter, which `%load_ext hb` adds."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from IPython.core.error import UsageError

from hb.diagnostics import CompileError
from hb.documenting.formulas import formula, style
from hb.formatting import formatted
from hb.limits import with_deep_stack
from hb.pickling import load_library
from hb.program import Program
from hb.syntax.modules import Loader


class Shell(Protocol):
    def register_magic_function(self, func: Any, magic_kind: str, magic_name: str) -> None: ...

    def push(self, variables: dict[str, Any]) -> None: ...


@dataclass
class Defined:
    """What a cell shows: formulas in a notebook, and the source in a terminal."""

    program: Program
    names: list[str]

    def __repr__(self) -> str:
        return formatted(self.program.module.file.source.text) + f"# {self._summary}"

    def _repr_html_(self) -> str:
        formulas = with_deep_stack(lambda: "".join(map(formula, self.program.module.definitions)))
        return f"<style>{style()}</style>{formulas}<p><small>{self._summary}</small></p>"

    @property
    def _summary(self) -> str:
        return f"In Python: {', '.join(self.names) or 'nothing'}"


def register(shell: Shell) -> None:
    def hb(line: str, cell: str) -> Defined:
        """Compile the cell, define its doorways under their Python names, and show its formulas.

        `%%hb --all` defines each `def` as well, and so does a cell with no `fn`.
        `open` looks in the current folder, and then in the Prelude.
        """
        if line.split() not in ([], ["--all"]):
            raise UsageError(f"the only option of %%hb is --all, not {line.strip()}")
        loader = Loader([Path.cwd()])
        try:
            module = loader.from_text("\n" + cell, "cell")  # line 1 of the cell is `%%hb`
            has_doorway = any(each.head.is_doorway for each in module.definitions)
            export_all = "--all" in line or not has_doorway
            program = Program.of(module, loader, export_all)
            warnings, exports = program.warnings(), load_library(program, export_all).exports
        except CompileError as mistake:
            raise UsageError(f"\n{mistake}") from None  # IPython shows it with no traceback
        for warning in warnings:
            print(warning, file=sys.stderr)
        shell.push(exports)
        return Defined(program, list(exports))

    shell.register_magic_function(hb, "cell", "hb")
