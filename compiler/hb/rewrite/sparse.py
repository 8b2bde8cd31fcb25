"""Rewrites a function to take one matrix as its stored entries, where that needs no dense copy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from hb.ir import build
from hb.ir.build import at, const, op
from hb.ir.loops import rows_of_state
from hb.ir.nodes import At, Const, Function, Index, Node, Op, Reduce, Table, Type, bits, extent
from hb.ir.ops import neutral
from hb.ir.primitives import Prim, prim
from hb.ir.walk import dependents, element, reachable, substitute, transform
from hb.rewrite.algorithms import shifted_svd
from hb.rewrite.cost import LARGEST
from hb.rewrite.patterns import as_array, factors, free_indices, is_rectangular, scaled
from hb.rewrite.rules import apply
from hb.rewrite.sequence import beyond_numpy


def with_sparse(function: Function, matrix: Node) -> tuple[Function, Node] | None:
    """The function and the parameter in the place of `matrix`, unless it is needed whole."""
    rewriter = _Rewriter(matrix)
    results = apply(function.results, rewriter.unstored, shifted_svd, only=(At, Prim))
    results = apply(results, rewriter.over_all, only=(Prim, Reduce))
    own_rows = rows_of_state(results)
    results = apply(
        results, lambda x: None if x.free & own_rows(x) else rewriter.along_axis(x), only=Reduce
    )
    if not rewriter.changed or any(result.uses(matrix) for result in results):
        return None
    sparse = rewriter.sparse
    parameters = [sparse if each is matrix else each for each in function.parameters]
    changed = replace(function, parameters=(sparse.shape[2], *parameters), results=tuple(results))
    return changed, sparse


class _Rewriter:
    def __init__(self, matrix: Node) -> None:
        self.matrix = matrix
        count = build.size(f"{matrix.name} entries")
        self.sparse = build.var(matrix.name, Type("sparse", (*matrix.shape, count)))
        *self.places, self.values = prim("sparse_entries", self.sparse)
        self.changed = False

    def _entry(self, body: Node, indices: Sequence[Node]) -> At | None:
        """The one read of the matrix that changes with the indices, if they run over its axes."""
        match [x for x in dependents([body], indices) if self.matrix in x.args]:
            case [At(_, (Index() as row, Index() as column)) as entry] if row is not column:
                if (extent(row), extent(column)) == self.matrix.shape:
                    if set(indices) <= {row, column} and not entry.free & _inner_bits(body):
                        return entry
        return None

    def unstored(self, node: Node) -> Node | None:
        """A table that follows the matrix, or one of its rows, is written where it is read."""
        match node:
            case At(Table(bound, body) as table, indices) if table.uses(self.matrix):
                if self._entry(body, bound) and len(dependents([body], bound)) <= LARGEST:
                    return element(table, indices)
        return None

    def over_all(self, node: Node) -> Node | None:
        """A reduction over both axes, and the singular pairs."""
        match node:
            case Prim("svd", (matrix, *rest)) if matrix is self.matrix:
                self.changed = True
                return prim("sparse_svd", self.sparse, *rest)[0].args[0]
            case Reduce(fold, outer, Reduce(again, inner, body)) if fold == again:
                if fold not in ("sum", "min", "max", "all") or not node.uses(self.matrix):
                    return None
                if not (entry := self._entry(body, [outer, inner])):
                    return None
                empty = _at_zero(body, entry)
                if not empty.free & bits([outer, inner]):
                    return self._with_gaps(fold, body, entry, empty)
                if fold == "sum" and not empty.uses(outer):  # count the gaps along that axis
                    return build.reduce("sum", [inner, outer], body)
        return None

    def _with_gaps(self, fold: str, body: Node, entry: At, empty: Node) -> Node:
        """Reduce over the entries, and then over the gaps, each of which gives `empty`."""
        index, stored = self._on_entries(body, entry)
        rows, columns, count = self.sparse.shape
        gaps = op("sub", op("mul", rows, columns), count)
        if fold == "sum":
            return op("add", build.reduce(fold, [index], stored[0]), _repeated(empty, gaps))
        rest = op("select", op("gt", gaps, 0), empty, neutral(fold, body.dtype))
        return op("and" if fold == "all" else fold, build.reduce(fold, [index], stored[0]), rest)

    def _on_entries(self, body: Node, entry: At) -> tuple[Node, list[Node]]:
        """An index over the stored entries, and for each the body, the row and the column."""
        self.changed = True
        index = build.index("e", self.values.shape[0])
        places = [at(place, [index]) for place in self.places]
        value = at(self.values, [index])
        (body,) = transform([body], lambda old, new: value if old is entry else new)
        return index, [*substitute([body], dict(zip(entry.indices, places, strict=True))), *places]

    def along_axis(self, node: Node) -> Node | None:
        """A sum along one axis, for each position on the other."""
        if not (isinstance(node, Reduce) and node.attr == "sum" and node.uses(self.matrix)):
            return None
        inner, body = node.index, node.body
        if not (entry := self._entry(body, [inner])) or not is_rectangular(free_indices(node)):
            return None
        empty, slope = _at_zero(body, entry), _slope(body, entry)
        changing = set(dependents([body], free_indices(body)))
        if any(beyond_numpy(each, changing) for each in changing):
            return None  # a scatter cannot go one entry at a time
        is_zero = empty is build.zero(empty.dtype)
        if not is_zero and not empty.uses(inner):
            # Counting the gaps, unlike subtracting, keeps the digits of data with a large offset.
            gaps = op("sub", extent(inner), self._scattered(const(1), entry, inner))
            return op("add", self._scattered(body, entry, inner), _repeated(empty, gaps))
        if is_zero:
            return self._product(slope, entry, inner) or self._scattered(body, entry, inner)
        if slope is None:
            return None  # subtracting the value at 0 would cancel digits, as in a distance
        stored = self._product(slope, entry, inner)
        stored = stored or self._scattered(op("sub", body, empty), entry, inner)
        return op("add", stored, build.reduce("sum", [inner], empty))

    def _scattered(self, body: Node, entry: At, inner: Node) -> Node:
        """The sum of `body` over the entries stored in one row, or in one column."""
        axis = entry.indices[0] is inner
        others = [each for each in free_indices(body) if each not in entry.indices]
        index, (value, *places) = self._on_entries(body, entry)
        outer = [entry.indices[axis], *others]
        sums = build.scatter(
            [index, *others], [*map(extent, outer)], [places[axis], *others], value
        )
        return at(sums, outer)

    def _product(self, slope: Node | None, entry: At, inner: Node) -> Node | None:
        """The sum of `entry · slope` as one element of a product with a dense matrix."""
        if slope is None:
            return None
        transposed = entry.indices[0] is inner
        kept, terms = entry.indices[transposed], factors(slope)
        weight = build.folded("mul", [term for term in terms if term.uses(inner)], 1.0)
        others = [each for each in free_indices(weight) if each is not inner]
        if kept in others or others[1:]:
            return None
        self.changed = True
        dense = as_array([inner, *(others or [build.index("j", const(1))])], weight)
        product = prim("sparse_product", self.sparse, dense, options=(transposed,))[0]
        fixed = [term for term in terms if not term.uses(inner) and term is not const(1.0)]
        return scaled(fixed, at(product, [kept, *(others or [const(0)])]), extent(inner))


def _inner_bits(body: Node) -> int:
    return bits([index for node in reachable([body]) for index in node.bound]) & ~body.free


def _repeated(value: Node, count: Node) -> Node:
    times = build.real(count) if value.dtype == "real" else count
    return op("select", op("gt", count, 0), op("mul", times, value), build.zero(value.dtype))


def _at_zero(body: Node, entry: Node) -> Node:
    """The body at a gap. As usual for sparse data, a gap times anything is 0."""
    zero = const(0.0)

    def change(old: Node, new: Node) -> Node:
        match new:
            case Op("mul", operands) if zero in operands:
                return zero
            case Op("divide", (numerator, _)) if numerator is zero:
                return zero
            case Op("select", (_, then, otherwise)) if then is otherwise:
                return then
        return zero if old is entry else new

    return transform([body], change)[0]


def _slope(body: Node, entry: Node) -> Node | None:
    """The s of `body = s · entry + c`, if it has that form."""
    if body is entry:
        return const(1.0)
    match body:
        case Op("select", (test, value, Const(0))) if entry not in reachable([test]):
            slope = _slope(value, entry)
            return slope and op("select", test, slope, 0.0)
    if not isinstance(body, Op) or body.op not in ("add", "sub", "mul", "divide", "neg"):
        return None
    holders = [arg for arg in body.args if entry in reachable([arg])]
    is_first = holders == [body.args[0]]
    if len(holders) != 1 or (body.op == "divide" and not is_first):
        return None
    if (slope := _slope(holders[0], entry)) is None:
        return None
    if body.op in ("mul", "divide"):
        other = body.args[is_first] if body.op == "mul" else op("divide", 1.0, body.args[1])
        return other if slope is const(1.0) else op("mul", slope, other)
    return (
        op("mul", -1.0, slope) if body.op == "neg" or (body.op == "sub" and not is_first) else slope
    )
