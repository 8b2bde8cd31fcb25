"""The values in reach of the code being written, and how arrays are read and written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from hb.ir.bounds import at_most, in_range
from hb.ir.build import const
from hb.ir.nodes import At, Const, DType, Index, Node, Op, Var, bits, extent
from hb.ir.ops import FOLDS
from hb.ir.primitives import prim
from hb.ir.walk import substitute
from hb.lower.code import (
    WIDTH,
    Apply,
    Constant,
    Expression,
    For,
    If,
    Kind,
    Let,
    Local,
    Statement,
    Write,
    apply,
    of_lane,
    splat,
    whole,
)
from hb.lower.jobs import Buffer, is_contiguous

Value = Expression | Buffer | None


@dataclass
class Interface:
    """What all versions of one kernel take from outside."""

    inputs: dict[Node, Local] = field(default_factory=dict)
    scratch: dict[tuple[DType, tuple[Node, ...], int], Local] = field(default_factory=dict)
    messages: list[tuple[str | Node, ...]] = field(default_factory=list)

    def take(self, node: Node, hint: str = "") -> Expression | Buffer:
        if node not in self.inputs:
            kind: Kind = "pointer" if node.shape else "scalar"
            self.inputs[node] = Local(hint or node.name or "value", node.dtype, kind)
        return Buffer(self.inputs[node], node.shape) if node.shape else self.inputs[node]


class Lanes(NamedTuple):
    """The index whose values are spread over the lanes."""

    varying: Node
    first: Var  # its value in the first lane
    live: Expression  # how many of its values remain
    state: int = 0  # the bits of the loop variables that differ from lane to lane

    def vary(self, node: Node) -> bool:
        return bool(node.free & self.state) or node.uses(self.varying)


def _all(tests: Sequence[Expression | None]) -> Expression | None:
    joined = None
    for test in filter(None, tests):
        joined = test if joined is None else apply("and", joined, test)
    return joined


class Memory:
    """`outside` holds the terms that the caller of the kernel has computed."""

    def __init__(self, interface: Interface, outside: set[Node], scope: int) -> None:
        self.interface = interface
        self.outside = outside
        self.values: dict[Node, Value] = {}
        self.scope = scope
        self.body: list[Statement] = []
        self.lanes: Lanes | None = None
        self.row: Node | None = None  # the index of a sweep's rows
        self._scratch_taken: list[tuple[DType, tuple[Node, ...]]] = []

    def __contains__(self, node: object) -> bool:
        return node in self.values or node in self.outside

    @contextmanager
    def inside(self, body: list[Statement]) -> Iterator[None]:
        """Write into a nested block, whose values end with it."""
        saved = self.body, self.values, self.scope, self.lanes
        self.body, self.values = body, dict(self.values)
        yield
        self.body, self.values, self.scope, self.lanes = saved

    def bind(self, variable: Node, value: Expression | Buffer) -> None:
        self.values[variable] = value
        self.scope |= bits([variable])

    def let(self, hint: str, value: Expression) -> Local:
        local = Local(hint, value.dtype, value.kind)
        self.body.append(Let(local, value))
        return local

    def scratch(self, hint: str, dtype: DType, shape: tuple[Node, ...]) -> Local:
        while isinstance(shape[0], Index):  # room for the longest
            shape = (extent(shape[0]), *shape[1:])
        match shape[0]:
            case Op("min", (Const() as most, size)) if size.is_indexed:
                shape = (most, *shape[1:])
        key = (dtype, shape, self._scratch_taken.count((dtype, shape)))
        self._scratch_taken.append((dtype, shape))
        return self.interface.scratch.setdefault(key, Local(hint or "part", dtype, "pointer"))

    def value(self, node: Node) -> Value:
        if node in self.values:
            return self.values[node]
        return self.interface.take(node) if node in self.outside else self.formula(node)

    def scalar(self, node: Node) -> Expression:
        value = self.value(node)
        assert value is not None and not isinstance(value, Buffer)
        return value

    def array(self, node: Node) -> Buffer:
        value = self.value(node)
        assert isinstance(value, Buffer)
        return value

    def formula(self, node: Node) -> Expression:
        match node:
            case Const(value):
                return Constant(value, node.dtype)
            case Op(name, args):
                return apply(name, *map(self.scalar, args))
        assert isinstance(node, At), node
        return self._read(node)

    def offset(self, buffer: Buffer, places: Sequence[Expression]) -> Expression:
        """Where the element at `places` lies, or the part at those leading places."""
        offset = places[0] if places else whole(0)
        if buffer.origin:
            offset = apply("sub", offset, buffer.origin)
        for axis, size in enumerate(buffer.shape[1:], 1):
            offset = apply("mul", offset, self.scalar(size))
            offset = apply("add", offset, places[axis]) if axis < len(places) else offset
        return offset

    def guard(self, places: Sequence[Node], shape: Sequence[Node]) -> Expression | None:
        """The test that the places are in range, less what is proved."""
        tests = []
        for place, size in zip(places, shape, strict=False):
            if not in_range(place, size):
                if not at_most(const(0), place):
                    tests.append(apply("ge", self.scalar(place), whole(0)))
                if not at_most(place, size, 1):
                    tests.append(apply("lt", self.scalar(place), self.scalar(size)))
        return _all(tests)

    def _at_first_lane(self, places: Sequence[Node]) -> list[Expression]:
        assert self.lanes is not None
        varying = self.lanes.varying
        return [
            self.scalar(substitute([place], {varying: self.lanes.first})[0]) for place in places
        ]

    def _read(self, node: At) -> Expression:
        array, places, dtype = node.array, node.indices, node.dtype
        guard, lanes = self.guard(places, array.shape), self.lanes
        if isinstance(held := self.values.get(array), Buffer) and held.by_lanes:
            return self._read_own(held, places, guard)
        if not (lanes and lanes.vary(node)):
            buffer = self.array(array)
            offset = self.offset(buffer, list(map(self.scalar, places)))
            read = Apply("read", (buffer.pointer, offset), dtype)
            nothing = Constant({"real": 0.0, "int": 0, "bool": False}[dtype], dtype)
            return Apply("choose", (guard, read, nothing), dtype) if guard else read
        is_regular = not node.free & lanes.state
        if is_regular and not guard and self._is_worth_transposing(node, lanes.varying):
            array, places = self.transposed(array), places[::-1]
        buffer = self.array(array)
        is_regular = is_regular and is_contiguous(places, lanes.varying)
        if is_regular and not guard:
            offset = self.offset(buffer, self._at_first_lane(places))
            load = "stream" if self._is_streamed(node, lanes.varying) else "load"
            return Apply(load, (buffer.pointer, offset, lanes.live), dtype, "vector")
        mask: Expression = Apply("first", (lanes.live,), "bool", "vector")
        offsets = splat(self.offset(buffer, list(map(self.scalar, places))))
        mask = apply("and", mask, guard) if guard else mask
        gathered = Apply("gather", (buffer.pointer, offsets, mask), dtype, "vector")
        if dtype == "real" and self._is_half_of_pair(buffer, places):
            pairs = splat(self.offset(buffer, list(map(self.scalar, places[:-1]))))
            half = self.scalar(places[-1])
            return Apply("gather_pairs", (buffer.pointer, pairs, mask, half), dtype, "vector")
        if not is_regular:
            return gathered
        # From a first lane that is in range, load as far as the row goes.
        firsts = self._at_first_lane(places)
        live = apply("min", lanes.live, apply("sub", self.scalar(buffer.shape[-1]), firsts[-1]))
        loaded = Apply("load", (buffer.pointer, self.offset(buffer, firsts), live), dtype, "vector")
        tests = [self.guard(places[:-1], buffer.shape)]
        tests += [] if at_most(const(0), places[-1]) else [apply("ge", firsts[-1], whole(0))]
        inside = _all(tests)
        return Apply("choose", (inside, loaded, gathered), dtype, "vector") if inside else loaded

    def _read_own(
        self, buffer: Buffer, places: Sequence[Node], guard: Expression | None
    ) -> Expression:
        """An element of each lane's own array."""
        pointer, dtype = buffer.pointer, buffer.pointer.dtype
        offset = apply("mul", self.offset(buffer, list(map(self.scalar, places))), WIDTH)
        if offset.kind == "vector" or (guard and guard.kind == "vector"):
            offsets = apply("add", offset, Apply("iota", (whole(0),), "int", "vector"))
            assert self.lanes is not None
            mask: Expression = Apply("first", (self.lanes.live,), "bool", "vector")
            mask = apply("and", mask, guard) if guard else mask
            return Apply("gather", (pointer, offsets, mask), dtype, "vector")
        live = Apply("choose", (guard, WIDTH, whole(0)), "int") if guard else WIDTH
        return Apply("load", (pointer, offset, live), dtype, "vector")

    def transposed(self, matrix: Node) -> Node:
        """The transpose of an input, which the caller of the kernel makes."""
        flipped = prim("transpose", matrix)[0].called(f"{matrix.name or 'matrix'}_t")
        self.values[flipped] = self.interface.take(flipped)
        return flipped

    def _is_half_of_pair(self, buffer: Buffer, places: Sequence[Node]) -> bool:
        """Whether it reads one coordinate of points in a plane."""
        return self.scalar(buffer.shape[-1]) == whole(2) and places[-1] in (const(0), const(1))

    def _is_streamed(self, node: At, varying: Node) -> bool:
        """Whether it reads an input's rows one after another, so that prefetching pays."""
        is_input = node.array in self.outside and node.array not in self.values
        return is_input and node.dtype == "real" and node.indices == (self.row, varying)

    def _is_worth_transposing(self, node: At, varying: Node) -> bool:
        """Whether each row of a sweep walks down the same column of an input."""
        is_input = node.array in self.outside and node.array not in self.values
        if node.array.rank != 2 or node.dtype != "real" or not is_input:
            return False
        start, column = node.indices
        if self.row is None or column.uses(self.row):
            return False
        if start.uses(self.row) and not (start is varying and extent(varying) is self.row):
            return False
        return is_contiguous(node.indices[::-1], varying)

    def write(
        self, buffer: Buffer, places: Sequence[Node], value: Expression, fold: str | None
    ) -> None:
        """Store `value`, or with `fold` combine it with what is there."""
        pointer, dtype = buffer.pointer, buffer.pointer.dtype
        guard = self.guard(places, buffer.shape)
        lanes = self.lanes
        live: Expression | None = None
        if buffer.by_lanes:
            offset = self.offset(buffer, list(map(self.scalar, places)))
            offset, live = apply("mul", offset, WIDTH), WIDTH
        elif lanes and is_contiguous(places, lanes.varying) and not _is_vector(guard):
            offset, live = self.offset(buffer, self._at_first_lane(places)), lanes.live
        else:
            offset = self.offset(buffer, list(map(self.scalar, places)))
        body = self.body
        if live:
            old, value = Apply("load", (pointer, offset, live), dtype, "vector"), splat(value)
        else:
            if lanes:
                offset, value = self.let("at", offset), self.let("value", value)
                lane = Local("lane", "int")
                count = self.let("count", apply("min", lanes.live, WIDTH))
                body.append(one_by_one := For(lane, whole(0), count, whole(1)))
                body, offset, value = one_by_one.body, of_lane(offset, lane), of_lane(value, lane)
                guard = guard and of_lane(guard, lane)
            old = Apply("read", (pointer, offset), dtype)
        store = Write(pointer, offset, apply(FOLDS[fold], old, value) if fold else value, live)
        body.append(If(guard, [store]) if guard else store)


def _is_vector(value: Expression | None) -> bool:
    return value is not None and value.kind == "vector"
