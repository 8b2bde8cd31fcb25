"""Symbolic sizes: which are equal, which clash, and which can only be compared at run time."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from hb.diagnostics import Diagnostic, Span
from hb.ir import build
from hb.ir.bounds import difference
from hb.ir.nodes import Const, Node
from hb.ir.walk import substitute

SCALING_HINT = "a vector lines up with columns; to reach rows, write `u[i] · k[i, j]`"


class Axis(NamedTuple):
    """A size, and the expression that it was read from."""

    size: Node
    span: Span
    position: int = 0
    rank: int = 0

    def __str__(self) -> str:
        quoted = f"`{self.span.text}`"
        if self.rank == 0:
            return quoted
        if self.rank == 1:
            return f"the length of {quoted}"
        if self.rank == 2:
            return f"the {('rows', 'columns')[self.position]} of {quoted}"
        return f"axis {self.position} of {quoted}"


def axis_of(array: Node, position: int, span: Span) -> Axis:
    return Axis(array.shape[position], span, position % array.rank, array.rank)


@dataclass
class _Symbol:
    """The size of one axis of a doorway's parameter."""

    origin: Axis
    is_named: bool  # by the doorway's own annotation, so that no other such name may equal it


class _Link(NamedTuple):
    left: Node
    right: Node
    broadcast_at: Span | None


class Sizes:
    def __init__(self) -> None:
        self.symbols: dict[Node, _Symbol] = {}
        self.merged: dict[Node, Node] = {}
        self.ranges: dict[Node, Axis | None] = {}  # of indices with no stated bound
        self.links: list[_Link] = []
        self.scaled_twice: list[Span] = []  # products of a vector, a matrix and a vector

    def symbol(self, name: str, span: Span, position: int, rank: int, is_named: bool) -> Node:
        size = build.size(name)
        self.symbols[size] = _Symbol(Axis(size, span, position, rank), is_named)
        return size

    def open_range(self) -> Node:
        size = build.size("")
        self.ranges[size] = None
        return size

    def ranged(self, size: Node) -> Node:
        """`size` with the ranges found so far written in."""
        while found := {
            symbol: axis.size for symbol, axis in self.ranges.items() if axis and size.uses(symbol)
        }:
            (size,) = substitute([size], found)
        return size

    def final(self, nodes: list[Node]) -> list[Node]:
        """The terms with one symbol for each set of equal sizes."""
        return substitute(nodes, self.merged)

    def unify(
        self, left: Axis, right: Axis, broadcast_at: Span | None = None
    ) -> Literal["equal", "clash", "unknown"]:
        a, b = self.ranged(left.size), self.ranged(right.size)
        if a is b:
            return "equal"
        # The younger range takes the other's value, since it is closed first.
        for size, other, axis in sorted([(a, b, right), (b, a, left)], key=lambda x: -x[0].id):
            if size in self.ranges and not other.uses(size):
                self.ranges[size] = self.ranges.get(axis.size) or axis._replace(size=other)
                return "equal"
        if a in self.symbols and b in self.symbols:
            self.links.append(_Link(a, b, broadcast_at))
        a, b = self.final([a, b])
        if a is not b and a in self.symbols and b in self.symbols:
            kept, gone = sorted((a, b), key=lambda x: (not self.symbols[x].is_named, x.id))
            if self.symbols[gone].is_named:
                return "clash"
            self.merged = {old: kept if new is gone else new for old, new in self.merged.items()}
            self.merged[gone] = kept
            return "equal"
        gap = difference(a, b)
        return "unknown" if gap is None else "clash" if gap else "equal"

    def traced(self, axis: Axis) -> Axis:
        """For an index, the axis that gave it its range."""
        return self.ranges.get(axis.size) or axis

    def explained(self, axis: Axis) -> str:
        """Where a size came from, for a note."""
        (size,) = self.final([self.ranged(axis.size)])
        text = f"{self.traced(axis)} ({self.traced(axis).span})"
        if size in self.symbols:
            origin = self.symbols[size].origin
            if size.name:
                return f"{text}: the size {size.name} of `{origin.span.text}` ({origin.span})"
            return f"{text}: {origin} ({origin.span})"
        return f"{text}: {size.value}" if isinstance(size, Const) else text

    def warnings(self) -> list[Diagnostic]:
        """The broadcasts that alone make two axes of one parameter equal."""
        classes = {size: {size} for size in self.symbols}
        found = []
        for left, right, span in sorted(self.links, key=lambda link: link.broadcast_at is not None):
            if classes[left] is classes[right]:
                continue
            origins = [[self.symbols[x].origin for x in classes[side]] for side in (left, right)]
            twins = [(a, b) for a in origins[0] for b in origins[1] if a.span == b.span]
            if span and twins and not span.source.in_prelude:
                first, second = sorted(twins[0], key=lambda axis: axis.position)
                message = f"broadcasting here makes {first} equal {second}"
                found.append(Diagnostic(span, message, SCALING_HINT, severity="warning"))
            joined = classes[left] | classes[right]
            classes.update(dict.fromkeys(joined, joined))
        for span in self.scaled_twice:
            if not any(each.span.start == span.start for each in found):
                message = "both vectors scale the columns here, so their lengths must be equal"
                found.append(Diagnostic(span, message, SCALING_HINT, severity="warning"))
        return found
