"""The loop IR: imperative code over scalars, vectors of lanes, and pointers."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from hb.ir.nodes import DType, Node
from hb.ir.ops import OPS

Kind = Literal["scalar", "vector", "pointer"]


@dataclass(eq=False)
class Local:
    """A variable. The printer makes an identifier from `hint`, which is empty for a temporary."""

    hint: str
    dtype: DType
    kind: Kind = "scalar"


@dataclass(slots=True, unsafe_hash=True)
class Constant:
    value: bool | int | float
    dtype: DType
    kind: Kind = "scalar"


@dataclass(slots=True, unsafe_hash=True)
class Apply:
    """An operation of the array IR, or one of these:

    read(p, at), choose(c, a, b)      an element; a choice that computes only the side taken
    shifted(p, at), width()           a pointer further on; the number of lanes
    load, stream, gather, gather_pairs, splat, iota, first, keep, lane, with_lane, any_lane, fma,
    and lane_ with a reduction's name are as in hb_runtime.lanes
    """

    op: str
    args: tuple[Expression, ...]
    dtype: DType
    kind: Kind = "scalar"


Expression = Local | Constant | Apply


@dataclass
class Let:
    local: Local
    value: Expression


@dataclass
class Set:
    local: Local
    value: Expression


@dataclass
class Write:
    """Stores a scalar, or the first `live` lanes of a vector."""

    pointer: Expression
    offset: Expression
    value: Expression
    live: Expression | None = None


@dataclass
class For:
    local: Local
    start: Expression
    stop: Expression
    step: Expression
    body: list[Statement] = field(default_factory=list)
    size: Node | None = None  # the term for `stop`, unless it runs over a chunk's rows or the lanes


@dataclass
class Forever:
    body: list[Statement] = field(default_factory=list)


@dataclass
class Break:
    pass


@dataclass
class If:
    condition: Expression
    body: list[Statement] = field(default_factory=list)
    otherwise: list[Statement] = field(default_factory=list)


@dataclass
class Fail:
    """Refuses the call with message `number` of the launch, whose texts and numbers are `parts`."""

    number: int
    parts: tuple[str | Expression, ...]


@dataclass
class Multiply:
    """A matrix product: ta, tb, m, n, k, a, lda, b, ldb, c, ldc, add."""

    args: tuple[Expression, ...]


@dataclass
class Poll:
    """Leaves the kernel if the call is cancelled. `cost` is the operations that it accounts for."""

    cost: Expression


Statement = Let | Set | Write | For | Forever | Break | If | Fail | Multiply | Poll


@dataclass
class Kernel:
    """Its first two parameters are the start and the stop of its rows, or of its turns."""

    name: str
    parameters: list[Local]
    body: list[Statement]
    can_fail: bool
    has_polls: bool


@lru_cache(64)
def whole(value: int) -> Constant:
    return Constant(value, "int")


WIDTH = Apply("width", (), "int")
MOST_LANES = 8  # on any target


def splat(value: Expression) -> Expression:
    return value if value.kind == "vector" else Apply("splat", (value,), value.dtype, "vector")


def of_lane(value: Expression, lane: Expression) -> Expression:
    return Apply("lane", (value, lane), value.dtype) if value.kind == "vector" else value


def apply(op: str, *args: Expression) -> Expression:
    """An operation of the array IR. If any operand is a vector, all are made so."""
    if args[-1].dtype == "int":
        if op in ("add", "sub") and args[1] == whole(0):
            return args[0]
        if op == "add" and args[0] == whole(0):
            return args[1]
        if op == "mul" and whole(0) in args:
            return whole(0)
        if op == "mul" and whole(1) in args:
            return args[args[0] == whole(1)]
    dtype = (OPS[op].gives if op in OPS else None) or args[-1].dtype
    if any(arg.kind == "vector" for arg in args):
        return Apply(op, tuple(map(splat, args)), dtype, "vector")
    return Apply(op, args, dtype)
