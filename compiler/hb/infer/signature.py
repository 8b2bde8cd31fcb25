"""A doorway as callers see it, with the function behind it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from hb.diagnostics import Diagnostic, Span
from hb.infer.values import Array, Value
from hb.ir.nodes import Arena, Function, Node
from hb.syntax.modules import Record


@dataclass(frozen=True)
class Slot:
    """One array or scalar that the caller passes."""

    label: str  # `x`, or `r.mean` for a field
    node: Node
    axes: tuple[Node, ...]  # the sizes that are read from it
    is_inferred: bool

    @property
    def reader(self) -> str:
        """The method of the runtimes' `Arguments` that checks it."""
        if self.node.dtype == "sparse":
            return "sparse"
        scalars = {"real": "real", "int": "whole", "bool": "flag"}
        return f"{self.node.dtype}s" if self.axes else scalars[self.node.dtype]


@dataclass(frozen=True)
class Fields:
    """A record that the caller passes."""

    record: Record
    items: tuple[Slot | Fields, ...]


@dataclass(frozen=True)
class Parameter:
    name: str
    form: Slot | Fields
    default: bool | int | float | None = None
    # A default that must be computed: the flag that says the caller gave a value, and its source.
    given: Node | None = None
    default_text: str = ""


@dataclass(frozen=True)
class Doorway:
    name: str
    span: Span
    doc: str
    parameters: tuple[Parameter, ...]
    result: Value  # its form; the terms are the function's results, after the unit
    function: Function
    arena: Arena
    warnings: tuple[Diagnostic, ...]

    @property
    def slots(self) -> list[Slot]:
        return [slot for parameter in self.parameters for slot in slots(parameter.form)]

    def records(self) -> Iterator[Record]:
        """The records that it takes or gives, inner ones first."""
        for form in (*(parameter.form for parameter in self.parameters), self.result):
            yield from _records(form)


def slots(form: Slot | Fields) -> Iterator[Slot]:
    if isinstance(form, Slot):
        yield form
    else:
        for item in form.items:
            yield from slots(item)


def _records(form: Slot | Fields | Value) -> Iterator[Record]:
    if not isinstance(form, Slot | Array):
        for item in form.items:
            yield from _records(item)
        if form.record:
            yield form.record
