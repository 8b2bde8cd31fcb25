"""Finds the source files that a command names."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from hb.diagnostics import did_you_mean
from hb.syntax.modules import prelude_files, shipped


class UsageError(Exception):
    """A command cannot be carried out as it was given. The message says what to change."""


def source_file(name: Path, path: Sequence[Path] = ()) -> Path:
    """A file, or the file of a module such as `Prelude.Manifold`."""
    if name.is_dir():
        raise UsageError(f"{name} is a folder; name a .hb file in it")
    if name.exists():
        return name
    relative = Path(str(name).replace(".", "/") + ".hb")
    for root in (*path, shipped("definitions")):
        if not relative.is_absolute() and (root / relative).is_file():
            return root / relative
    hint = did_you_mean(str(name), [*prelude_files(), *map(str, name.parent.glob("*.hb"))])
    raise UsageError(f"there is no file {name}" + (f"; {hint}" if hint else ""))


def source_files(names: Iterable[Path], path: Sequence[Path] = ()) -> list[Path]:
    """Each file once. A folder stands for the .hb files at any depth in it, hidden ones aside."""
    found: dict[Path, Path] = {}
    for name in names:
        files = sorted(_within(name)) if name.is_dir() else [source_file(name, path)]
        if not files:
            raise UsageError(f"there is no .hb file in {name}")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _within(root: Path) -> Iterator[Path]:
    for folder, inner, files in os.walk(root):
        inner[:] = [name for name in inner if not name.startswith(".")]
        yield from (Path(folder, x) for x in files if x.endswith(".hb") and not x.startswith("."))
