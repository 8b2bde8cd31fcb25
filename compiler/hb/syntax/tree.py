"""The syntax tree: a source file as its author wrote it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from hb.diagnostics import Source, Span


@dataclass(eq=False)
class Expression:
    span: Span
    depth: int = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.depth = 1 + max((part.depth for part in self.parts()), default=0)

    def parts(self) -> Iterator[Expression]:
        """The expressions directly inside this one."""
        for value in vars(self).values():
            for item in value if isinstance(value, tuple) else (value,):
                part = item.bound if isinstance(item, Index) else item
                if isinstance(part, Expression):
                    yield part


@dataclass(eq=False)
class Index:
    """`i`, or `i < bound`, in a head or a reduction."""

    span: Span
    name: str
    bound: Expression | None


@dataclass(eq=False)
class Number(Expression):
    value: int | float


@dataclass(eq=False)
class Text(Expression):
    value: str


@dataclass(eq=False)
class Name(Expression):
    name: str


@dataclass(eq=False)
class Operation(Expression):
    """An operator, named as in the IR (`add`, `neg`, `and`), or `indicator` for `[condition]`."""

    operator: str
    operands: tuple[Expression, ...]


@dataclass(eq=False)
class Comparison(Expression):
    """A chain such as `0 < k ≤ n`."""

    relations: tuple[str, ...]
    operands: tuple[Expression, ...]


@dataclass(eq=False)
class Choice(Expression):
    condition: Expression
    then: Expression
    otherwise: Expression


@dataclass(eq=False)
class Call(Expression):
    name: str
    arguments: tuple[Expression, ...]


@dataclass(eq=False)
class Element(Expression):
    array: Expression
    indices: tuple[Expression, ...]


@dataclass(eq=False)
class Reduction(Expression):
    operator: str
    indices: tuple[Index, ...]
    body: Expression


@dataclass(eq=False)
class Update(Expression):
    """`array with [indices] ≔ value`."""

    array: Expression
    indices: tuple[Expression, ...]
    value: Expression


@dataclass(eq=False)
class Field(Expression):
    record: Expression
    name: str


@dataclass(eq=False)
class Tuple(Expression):
    items: tuple[Expression, ...]


@dataclass(eq=False)
class Annotation:
    """`int n×k`. A record's name is written like a single size, and told apart when resolved."""

    span: Span
    element: str
    sizes: tuple[str | int, ...]


@dataclass(eq=False)
class Parameter:
    """A name, or the literal that picks a loop's last clause."""

    span: Span
    name: str
    annotation: Annotation | None = None
    default: Expression | None = None
    literal: int | None = None


@dataclass(eq=False)
class Binding:
    """One entry of a `where`. Several names take a tuple apart."""

    span: Span
    names: tuple[str, ...]
    indices: tuple[Index, ...]
    value: Expression


@dataclass(eq=False)
class Requirement:
    condition: Expression
    message: tuple[str | Expression, ...]


@dataclass(eq=False)
class Clause:
    """One `def` or `fn`. A loop is a definition with several clauses."""

    span: Span
    name: str
    parameters: tuple[Parameter, ...]
    indices: tuple[Index, ...]
    body: Expression
    steps: tuple[Binding | Requirement, ...]
    is_doorway: bool
    is_private: bool
    doc: str


@dataclass(eq=False)
class RecordType:
    span: Span
    name: str
    fields: tuple[Parameter, ...]
    doc: str


@dataclass(eq=False)
class Opening:
    span: Span
    path: tuple[str, ...]


@dataclass(eq=False)
class File:
    source: Source
    doc: str
    declarations: tuple[Opening | RecordType | Clause, ...]
