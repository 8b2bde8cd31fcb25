"""Places in source files, and what the compiler says about them."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

_SHOWN_WIDTH = 100


@dataclass(frozen=True, eq=False)
class Source:
    """The text of one .hb file, with its line endings already made `\\n`."""

    name: str
    text: str = field(repr=False)
    in_prelude: bool = False


@dataclass(frozen=True)
class Span:
    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def text(self) -> str:
        """The source between the ends, on one line and short enough to quote."""
        text = " ".join(self.source.text[self.start : min(self.end, self.start + 200)].split())
        return text if len(text) <= 40 else text[:39] + "…"

    def to(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end)

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"

    def underlined(self) -> list[str]:
        """The first line of the span, and carets beneath it."""
        line = self.source.text.split("\n")[self.line - 1].replace("\t", " ")
        skipped = max(0, self.column - 1 - _SHOWN_WIDTH // 2) if len(line) > _SHOWN_WIDTH else 0
        line, indent = line[skipped : skipped + _SHOWN_WIDTH], self.column - 1 - skipped
        carets = "^" * max(1, min(self.end - self.start, len(line) - indent))
        return [f"    {line}", f"    {' ' * indent}{carets}"]


@dataclass(frozen=True)
class Diagnostic:
    span: Span
    message: str
    hint: str
    notes: tuple[str, ...] = ()
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        lines = [f"{self.span}: {self.severity}: {self.message}", *self.span.underlined()]
        lines += [f"  note: {note}" for note in self.notes]
        return "\n".join([*lines, f"  hint: {self.hint}"])


class CompileError(Exception):
    """One or more mistakes in a source, listed in `diagnostics`."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = tuple(dict.fromkeys(diagnostics))

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


def error(span: Span, message: str, hint: str, *notes: str) -> CompileError:
    return CompileError(Diagnostic(span, message, hint, notes))


def did_you_mean(name: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    close = difflib.get_close_matches(name, sorted(known), n=1, cutoff=cutoff)
    return f"did you mean `{close[0]}`?" if close else None


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"
