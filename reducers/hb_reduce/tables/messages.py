"""Formatting for notes and errors, and the translation of library errors to `InputError`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType

from hb_runtime import InputError


def format_names(names: Sequence[str], max_count: int = 15) -> str:
    """A comma-separated list, with the middle of a long one elided."""
    if len(names) > max_count:
        names = [*names[: max_count - 2], "…", names[-1]]
    return ", ".join(map(_truncate_text, names))


def format_cell(cell: str) -> str:
    return repr(_truncate_text(cell))


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def format_columns(names: Sequence[str]) -> str:
    if len(names) == 1:
        return f"column {format_cell(names[0])}"
    return f"{len(names):,} columns ({format_names(names, 8)})"


def _truncate_text(text: str) -> str:
    line = text if len(text) <= 60 else f"{text[:59]}…"
    return "".join(char if char.isprintable() else " " for char in line)


@contextmanager
def prefix_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error.__cause__
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error


@contextmanager
def translate_errors(format_name: str) -> Iterator[None]:
    """A library may raise nearly any exception on a corrupt file."""
    try:
        yield
    except (InputError, MemoryError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:
        raise InputError(f"the file cannot be read as {format_name} ({error})") from error


def import_optional(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ImportError as error:
        package = name.partition(".")[0]
        raise InputError(f"this format needs {package}: run `pip install {package}`") from error
