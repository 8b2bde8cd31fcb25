"""The terms of the array IR.

Terms are immutable and shared: within an arena, two terms that differ only in the names of their
bound variables are one object. Every value is total. A read out of range gives some number, and
what may go wrong is said apart, by terms of type `unit`. So rewrites may move, share or drop any
value, and need only keep the units in order.
"""

from __future__ import annotations

import gc
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple, Self, get_args

# A sparse matrix has three sizes: its rows, its columns and its stored entries.
DType = Literal["real", "int", "bool", "unit", "sparse"]

# The collector is paused while compiling. A nested function that calls itself leaves a cycle
# behind, so the busiest walks are methods or plain functions.
_MOST_UNCOLLECTED = 1_000_000


class Type(NamedTuple):
    dtype: DType
    shape: tuple[Node, ...] = ()


_SCALARS = {dtype: Type(dtype) for dtype in get_args(DType)}


@dataclass
class Arena:
    """The terms of one doorway."""

    terms: dict[Hashable, Any] = field(default_factory=dict)
    count: int = 0
    variables: int = 0
    costly: int = 0
    indices: int = 0  # a bit for each variable that is an index
    loops: int = 0  # the bits of `Node.costly` that stand for terms that may fail
    sound: set[Node] = field(default_factory=set)  # the terms that the checker has passed
    simple: dict[Hashable, set[Node]] = field(default_factory=dict)  # given what is known
    walked: tuple[tuple[Node, ...], list[Node]] = ((), [])  # the last roots, and all under them
    counts: set[Node] = field(default_factory=set)  # ints that count elements or turns
    facts: list[Node] = field(default_factory=list)  # ints that the doorway checks to be ≥ 0

    @contextmanager
    def entered(self) -> Iterator[Self]:
        token = _arena.set(self)
        try:
            yield self
        finally:
            _arena.reset(token)
            if gc.get_count()[0] > _MOST_UNCOLLECTED:
                gc.collect(0)


_arena: ContextVar[Arena] = ContextVar("arena")
arena = _arena.get


class Node:
    """A term. `args` are its operands, which start with the variables that are `bound`."""

    __slots__ = (
        "args",
        "attr",
        "bound",
        "costly",
        "dtype",
        "free",
        "id",
        "name",
        "rank",
        "results",
        "shape",
    )
    args: tuple[Node, ...]
    attr: Any
    bound: tuple[Node, ...]
    dtype: DType
    shape: tuple[Node, ...]
    rank: int
    results: tuple[Type, ...]  # of a term that has several, each read through an Item
    free: int  # a bit for each free variable
    costly: int  # a bit for each reduction, loop, primitive and call that it holds
    id: int
    name: str  # what the source calls it, if anything
    is_binder: ClassVar[bool] = False
    is_costly: ClassVar[bool] = False

    @classmethod
    def make(cls, args: Sequence[Node], attr: Hashable = None) -> Self:
        home = arena()
        key = (cls, attr, *args)
        node: Self | None = home.terms.get(key)
        if node is None:
            node = cls()
            node.args, node.attr, node.name, node.results = tuple(args), attr, "", ()
            free = costly = 0
            for arg in args:
                free |= arg.free
                costly |= arg.costly
            node.free, node.costly, node.bound = free, costly, ()
            if cls.is_binder:
                node.bound = node.args[: node.binds()]
                node.free &= ~bits(node.bound)
                twin: Self = home.terms.setdefault(_Nameless(node).key, node)
                if twin is not node:
                    home.terms[key] = twin
                    return twin
            node.id = home.count = home.count + 1
            if cls.is_costly:
                home.costly += 1
                node.costly |= 1 << home.costly
                home.loops |= node.may_fail() << home.costly
            node.dtype, node.shape = node.infer()
            node.rank = len(node.shape)
            home.terms[key] = node
        return node

    def binds(self) -> int:
        raise NotImplementedError

    def may_fail(self) -> bool:
        """Whether computing it may refuse the call, or never end."""
        return False

    def infer(self) -> Type:
        raise NotImplementedError

    @property
    def type(self) -> Type:
        return Type(self.dtype, self.shape)

    def uses(self, variable: Node) -> bool:
        return bool(self.free >> variable.attr[0] & 1)

    @property
    def is_indexed(self) -> bool:
        """Whether it depends on an index that something around it binds."""
        return bool(self.free & arena().indices)

    def called(self, name: str) -> Self:
        self.name = self.name or name
        return self

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name or self.id}>"


def bits(variables: Sequence[Node]) -> int:
    mask = 0
    for variable in variables:
        mask |= 1 << variable.attr[0]
    return mask


class _Nameless:
    """`key` is equal for binders that differ only in their variables' identities."""

    def __init__(self, binder: Node) -> None:
        self.numbers: dict[Node, int] = {}
        self.rows: list[object] = []
        self.inner, self.outer = 0, binder.free
        self.number(binder)
        self.key = tuple(self.rows)

    def number(self, node: Node) -> int:
        if node.is_binder:
            self.inner |= bits(node.bound) & ~self.outer
        renamed = isinstance(node, Variable) and self.inner >> node.attr[0] & 1
        row, numbers = [type(node), node.attr[1:] if renamed else node.attr], self.numbers
        for arg in node.args:
            row.append((numbers.get(arg) or self.number(arg)) if arg.free & self.inner else -arg.id)
        self.rows.append(tuple(row))
        found = numbers[node] = len(self.rows)
        return found


class Variable(Node):
    """`attr` is its number, its element type and whether it is a size, so never negative."""

    __slots__ = ()

    def infer(self) -> Type:
        self.free |= 1 << self.attr[0]
        return Type(self.attr[1], self.args if isinstance(self, Var) else ())

    def renewed(self, args: Sequence[Node]) -> Self:
        """Another variable of the same kind, with `args` as its sizes or its bound."""
        return self.fresh(self.name, args, *self.attr[1:])

    @classmethod
    def fresh(cls, name: str, args: Sequence[Node], dtype: DType, is_size: bool) -> Self:
        home = arena()
        home.variables += 1
        if cls is Index:
            home.indices |= 1 << home.variables
        return cls.make(args, (home.variables, dtype, is_size)).called(name)


class Var(Variable):
    """A parameter, a size or a loop's state. Its operands are its shape."""

    __slots__ = ()


class Index(Variable):
    """An int that runs from 0 up to its one operand."""

    __slots__ = ()


def is_size(node: Node | None) -> bool:
    """Whether it is a variable that is never negative."""
    return isinstance(node, Variable) and bool(node.attr[2])


def extent(index: Node) -> Node:
    return index.args[0]


class Const(Node):
    """`attr` is the type, the value, and the value's text, which tells −0.0 from 0.0."""

    __slots__ = ("value",)
    __match_args__ = ("value",)
    value: Any

    def infer(self) -> Type:
        self.value = self.attr[1]
        return _SCALARS[self.attr[0]]


class Op(Node):
    """An operation on scalars, from `ops.OPS`. `attr` is its name and its result's type."""

    __slots__ = ("op",)
    __match_args__ = ("op", "args")
    op: str

    def infer(self) -> Type:
        self.op = self.attr[0]
        return _SCALARS[self.attr[1]]


class Marker(Node):
    """An int operation, annotated for `hb.overflow`, which removes every marker.

    `attr` is one of the kinds below, or else a number that identifies an operation that must not
    overflow, and that all copies of it share.
    """

    __slots__ = ()
    WRAPPING = "wrapping"  # the operation wraps by definition
    MODULAR = "modular"  # the operand is needed only modulo 2⁶⁴

    @property
    def operation(self) -> Node:
        return self.args[0]

    @property
    def is_checked(self) -> bool:
        return isinstance(self.attr, int)

    def infer(self) -> Type:
        return _SCALARS["int"]


class NoOverflow(Node):
    """The condition of an overflow check, until `hb.overflow` has decided how to test it."""

    __slots__ = ()

    def infer(self) -> Type:
        return _SCALARS["bool"]


class At(Node):
    """One element of an array."""

    __slots__ = ("array", "indices")
    __match_args__ = ("array", "indices")
    array: Node
    indices: tuple[Node, ...]

    def infer(self) -> Type:
        self.array, self.indices = self.args[0], self.args[1:]
        return _SCALARS[self.array.dtype]


class Ranged(Node):
    """A scalar body under some indices."""

    __slots__ = ()
    is_binder = True

    def binds(self) -> int:
        return len(self.args) - 1

    @property
    def body(self) -> Node:
        return self.args[-1]


class Table(Ranged):
    """The array whose element at the indices is the body."""

    __slots__ = ()
    __match_args__ = ("bound", "body")

    def infer(self) -> Type:
        shape = tuple(map(extent, self.bound))
        for size in shape:
            _note_count(size)
        return Type(self.body.dtype, shape)


def _note_count(size: Node) -> None:
    """A table's size cannot be vast, and its parts are taken not to cancel."""
    if not isinstance(size, Const | Index) and size not in (counts := arena().counts):
        counts.add(size)
        if isinstance(size, Marker) or (isinstance(size, Op) and size.op in ("add", "sub")):
            for part in size.args:
                _note_count(part)


class Reduce(Ranged):
    """`attr` is sum, prod, min, max, argmin, argmax, all, or `each`, which runs a unit."""

    __slots__ = ()
    __match_args__ = ("attr", "index", "body")
    is_costly = True

    @property
    def index(self) -> Node:
        return self.args[0]

    def infer(self) -> Type:
        return Type("int" if self.attr.startswith("arg") else self.body.dtype)


class Scatter(Node):
    """Zeros, to which `body` is added at `targets` for each value of the indices.

    A target out of range adds nothing. `attr` is the number of indices, the rank, and the `fold`:
    min or max in the place of sum starts from that one's neutral value.
    """

    __slots__ = ()
    is_binder = is_costly = True

    def binds(self) -> int:
        return int(self.attr[0])

    @property
    def fold(self) -> str:
        return str(self.attr[2])

    @property
    def targets(self) -> tuple[Node, ...]:
        return self.args[-1 - self.attr[1] : -1]

    @property
    def body(self) -> Node:
        return self.args[-1]

    def infer(self) -> Type:
        return Type(self.body.dtype, self.args[self.attr[0] : -1 - self.attr[1]])


class With(Node):
    """An array with one part replaced. Indices out of range replace nothing."""

    __slots__ = ()

    @property
    def array(self) -> Node:
        return self.args[0]

    @property
    def indices(self) -> tuple[Node, ...]:
        return self.args[1:-1]

    @property
    def value(self) -> Node:
        return self.args[-1]

    def infer(self) -> Type:
        return self.array.type


class Check(Node):
    """Refuses the call unless its first operand holds.

    `attr` is the message: texts, with None where the next of the other operands is shown.
    """

    __slots__ = ()

    def infer(self) -> Type:
        return Type("unit")


class Seq(Node):
    """Units in order."""

    __slots__ = ()

    def infer(self) -> Type:
        return Type("unit")


class Several(Node):
    """A term with several results."""

    __slots__ = ()

    def infer(self) -> Type:
        self.results = self.infer_results()
        return Type("unit")

    def infer_results(self) -> tuple[Type, ...]:
        raise NotImplementedError


class Item(Node):
    """Result number `attr` of its operand."""

    __slots__ = ()
    __match_args__ = ("source", "position")

    @property
    def source(self) -> Node:
        return self.args[0]

    @property
    def position(self) -> int:
        return int(self.attr)

    def infer(self) -> Type:
        return self.source.results[self.position]


class Cond(Several):
    """The results of one branch; the other is not computed.

    `attr` is "then" or "otherwise" if that branch is rarely taken.
    """

    __slots__ = ()

    @property
    def condition(self) -> Node:
        return self.args[0]

    @property
    def then(self) -> tuple[Node, ...]:
        return self.args[1 : 1 + len(self.args) // 2]

    @property
    def otherwise(self) -> tuple[Node, ...]:
        return self.args[1 + len(self.args) // 2 :]

    def infer_results(self) -> tuple[Type, ...]:
        return tuple(value.type for value in self.then)


class Loop(Several):
    """From `starts`: run `before`; stop unless `condition`; run `during`; take `steps`; repeat.

    Its results are the last state, and a unit that stands for the checks of all its turns.
    """

    __slots__ = ()
    is_binder = is_costly = True

    def may_fail(self) -> bool:
        return True

    def binds(self) -> int:
        return len(self.args) // 3 - 1

    @property
    def starts(self) -> tuple[Node, ...]:
        count = len(self.args) // 3 - 1
        return self.args[count : 2 * count]

    @property
    def turn(self) -> tuple[Node, ...]:
        """`before`, `condition`, `during` and the `steps`."""
        return self.args[2 * (len(self.args) // 3 - 1) :]

    @property
    def before(self) -> Node:
        return self.turn[0]

    @property
    def condition(self) -> Node:
        return self.turn[1]

    @property
    def during(self) -> Node:
        return self.turn[2]

    @property
    def steps(self) -> tuple[Node, ...]:
        return self.turn[3:]

    def infer_results(self) -> tuple[Type, ...]:
        return (*(state.type for state in self.bound), Type("unit"))


@dataclass(frozen=True, eq=False)
class Function:
    """A doorway's body, or a definition too large to inline. Its first result is a unit."""

    name: str
    parameters: tuple[Node, ...]
    results: tuple[Node, ...]
