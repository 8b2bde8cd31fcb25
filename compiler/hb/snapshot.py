"""The text of a module and of all that it opens, which compiles the same way anywhere."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hb.diagnostics import Source
from hb.program import Program
from hb.syntax import tree
from hb.syntax.modules import Loader, Module


class SourceFile(NamedTuple):
    module_name: str
    file_name: str
    text: str
    in_prelude: bool
    opened_indices: tuple[int, ...]  # of the file that each `open` found


class Snapshot(NamedTuple):
    files: tuple[SourceFile, ...]  # each after those that it opens
    export_all: bool
    import_name: str  # of a module that the import hook loaded, and otherwise empty

    def compile_program(self) -> Program:
        loader = _SnapshotLoader()
        return Program.of(loader.load_files(self.files), loader, self.export_all)


def take_snapshot(module: Module, export_all: bool, import_name: str = "") -> Snapshot:
    files: list[SourceFile] = []
    _append_files(module, files, {})
    return Snapshot(tuple(files), export_all, import_name)


def _append_files(module: Module, files: list[SourceFile], indices: dict[Module, int]) -> int:
    if module not in indices:
        opened = tuple(_append_files(inner, files, indices) for inner in module.opens)
        source, indices[module] = module.file.source, len(files)
        files.append(SourceFile(module.name, source.name, source.text, source.in_prelude, opened))
    return indices[module]


class _SnapshotLoader(Loader):
    """Resolves each `open` from the snapshot instead of the file system."""

    _opened: Iterator[Module]

    def load_files(self, files: tuple[SourceFile, ...]) -> Module:
        modules: list[Module] = []
        for file in files:
            self._opened = (modules[index] for index in file.opened_indices)
            source = Source(file.file_name, file.text, file.in_prelude)
            modules.append(self._gather(file.module_name, source, None))
        return modules[-1]

    def _open(self, opening: tree.Opening, beside: Path | None) -> Module:
        return next(self._opened)
