"""Indented lines, expressions that know how tightly they bind, and the files' templates."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import jinja2

ATOM = 20
WIDTH = 100


class Text(NamedTuple):
    text: str
    binds: int = ATOM

    def within(self, level: int) -> str:
        return self.text if self.binds >= level else f"({self.text})"


def infix(left: Text, symbol: str, right: Text, level: int, *, chains: bool = True) -> Text:
    """The right side is bracketed at equal level: the order of arithmetic is kept as written."""
    return Text(f"{left.within(level + (not chains))} {symbol} {right.within(level + 1)}", level)


class Lines:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.depth = 0

    def add(self, line: str) -> None:
        self.lines.append("    " * self.depth + line if line else "")

    def call(self, start: str, arguments: Iterable[str], end: str = ")") -> None:
        """A call on one line if it fits, and otherwise with its arguments filling further lines."""
        arguments = list(arguments)
        room = WIDTH - 4 * self.depth - 8
        if len(whole := start + ", ".join(arguments) + end) <= room:
            return self.add(whole)
        self.add(start)
        rows = [""]
        for argument in arguments:
            if rows[-1] and len(rows[-1]) + len(argument) > room - 6:
                rows.append("")
            rows[-1] += f"{argument}, "
        with self.indented():
            for row in rows[:-1]:
                self.add(row.rstrip())
            self.add(rows[-1][:-2])
        self.add(end)

    @contextmanager
    def indented(self) -> Iterator[None]:
        self.depth += 1
        yield
        self.depth -= 1

    def __str__(self) -> str:
        return "\n".join(self.lines)


@cache
def template(package: str, name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(name)
