"""NumPy code for tables and reductions, by blocks of rows where their temporaries are large."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from hb.ir import build
from hb.ir.bounds import at_most
from hb.ir.nodes import At, Index, Node, Op, Ranged, Reduce, Scatter, Table, arena, extent, is_size
from hb.ir.ops import FOLDS, neutral
from hb.ir.walk import reachable, short_of
from hb.plan.schedule import operands
from hb.plan.work import typical
from hb.rewrite.columns import is_column_total
from hb.rewrite.patterns import as_distance, factors, free_indices, is_plain_read, is_rectangular
from hb.targets.python import syntax
from hb.targets.python.values import Code, Values, call
from hb.targets.text import Text, infix


class Arrays(Values):
    has_updates = False  # then a view must be copied, since its array may change

    def compute(self, roots: Sequence[Node]) -> None:
        raise NotImplementedError

    def ranged(self, node: Ranged) -> None:
        widest = None if self.ranges else _widest(node)
        if widest:
            code = self._by_blocks(node, widest)
        elif isinstance(node, Table):
            self.check_room(node)
            with self.inside():
                code = self._table(node.bound, node.body, None)
            if code.is_view and self.has_updates:
                code = call(f"{code.atom}.copy", axes=code.axes)
        else:
            assert isinstance(node, Reduce)
            with self.inside():
                code = self._reduction(node)
        if node.dtype == "unit":
            self.codes[node] = code
        else:
            self.define(node, code)

    def check_room(self, node: Node) -> None:
        """Refuse an array that cannot fit, unless one as large exists already."""
        is_usual = node.rank == 1 and is_size(node.shape[0])
        is_usual = is_usual or node.shape in self.fitting
        if not (self.ranges or is_usual or any(x.shape == node.shape for x in self.codes)):
            self.out.add(f"rt.room({', '.join(map(self.text, node.shape))})")

    def _table(self, indices: Sequence[Node], body: Node, block: str | None) -> Code:
        for index in indices:
            self.open(index, block if index is indices[0] else None)
        self.compute([body])
        code = self.code(body)
        outer = tuple(axis for axis in code.axes if axis not in indices)
        return replace(self.filled(code, (*outer, *indices)), axes=outer)

    def _by_blocks(self, node: Ranged, widest: Node) -> Code:
        self.settle(operands(node, self.codes))
        if is_column_total(node):
            return self._down_columns(node, widest)
        index = node.bound[0]
        rows, shape = self.names.fresh("rows"), [self.text(extent(x)) for x in node.bound]
        if isinstance(node, Reduce):
            shape = [f"max({shape[0]}, 0)"] if not is_size(extent(index)) else shape
        result = Code(Text("None"))
        if node.dtype != "unit":
            name = self.name_for(node) if isinstance(node, Table) else self.names.fresh("terms")
            result = self.assigned(name, empty(shape, node.body.dtype))
        self._blocks(rows, index, widest)
        with self.out.indented(), self.inside():
            if node.dtype == "unit":
                self.open(index, rows)
                self.compute([node.body])
            else:
                self.out.add(
                    f"{result.text}[{rows}] = {self._table(node.bound, node.body, rows).text}"
                )
        if isinstance(node, Reduce) and node.dtype != "unit":
            return _folded(node, replace(result, axes=(index,)))
        return result

    def _blocks(self, rows: str, index: Node, widest: Node) -> None:
        row = [typical(x) for x in free_indices(widest) if x is not index]
        row = [size if not size.is_indexed else extent(index) for size in row]
        row = [size for size in row if not size.free & ~self.scope and size in self.codes]
        sizes = ", ".join(map(self.text, [extent(index), *row]))
        self.out.add(f"for {rows} in rt.row_blocks({sizes}):")

    def _down_columns(self, node: Ranged, widest: Node) -> Code:
        """A total for each column, to which each block of rows adds its own."""
        reduction = node.body
        assert isinstance(reduction, Reduce)
        fold, axes = reduction.attr, (reduction.index, *node.bound)
        start = syntax.literal(neutral(fold, node.dtype)).text
        shape = map(self.text, node.shape)
        total = self.assigned(self.name_for(node), call("rt.spread", start, *shape))
        self._blocks(rows := self.names.fresh("rows"), axes[0], widest)
        with self.out.indented(), self.inside():
            for index in axes:
                self.open(index, rows if index is axes[0] else None)
            self.compute([reduction.body])
            terms = self.filled(self.code(reduction.body), axes)
            part = call("rt.down", f'"{fold}"', terms.text)
            both = [replace(x, axes=node.bound) for x in (total, part)]
            self.assigned(total.text, self.applied(FOLDS[fold], both))
        return total

    def _reduction(self, node: Reduce) -> Code:
        index, body = node.index, node.body
        inside = self.open(index)
        if inside:
            self._within(inside)
        elif (found := as_distance(node)) and {found.i, found.j} <= self.ranges.keys():
            found = found if self._precedes(found.i, found.j) else found.swapped()
            self.compute([found.left, found.right])
            x, y = self.code(found.left), self.code(found.right)
            if x.axes == (found.i, index) and y.axes == (found.j, index):
                return call("rt.squared_distances", x.text, y.text, axes=(found.i, found.j))
        elif _is_contraction(node):
            self.compute(factors(body))
            return self._contraction([self.code(term) for term in factors(body)], index)
        self.compute([body])
        if node.dtype == "unit":
            return Code(Text("None"))
        code = self.code(body)
        if inside:
            nothing = build.const(neutral(node.attr.removeprefix("arg"), body.dtype))
            code = self.applied("select", [inside, code, self.code(nothing)])
        outer = tuple(axis for axis in code.axes if axis is not index)
        return _folded(node, self.filled(code, (*outer, index)))

    def _within(self, inside: Code | None) -> None:
        if inside:
            self.mask = self.applied("and", [self.mask, inside]) if self.mask else inside

    def _precedes(self, first: Node, second: Node) -> bool:
        order = list(self.ranges)
        return order.index(first) < order.index(second)

    def _contraction(self, codes: list[Code], index: Node) -> Code:
        if fixed := [code for code in codes if not code.axes]:
            total = self._contraction([code for code in codes if code.axes], index)
            product = reduce(
                lambda left, right: self.applied("mul", [left, right]), [total, *fixed]
            )
            if at_most(build.const(1), extent(index)):
                return product
            # A factor may be ∞ just where the sum has no terms.
            return replace(
                product,
                source=syntax.choice(Text(self.ranges[index].length), product.source, total.source),
            )
        axes = self.joint_axes(codes)
        outer = axes[:-1]
        if len(codes) == 2 and all(code.axes[-1:] == (index,) for code in codes):
            a, b = sorted(codes, key=lambda code: (len(code.axes) == 1, axes.index(code.axes[0])))
            if len(a.axes) <= 2 and len(b.axes) <= 2 and a.axes[:-1] + b.axes[:-1] == outer:
                right = b.source if len(b.axes) == 1 else Text(f"{b.atom}.T".removesuffix(".T.T"))
                return Code(infix(a.source, "@", right, syntax.PRODUCT), outer)
        letters = dict(zip(axes, "ijklmnopqrstuvwxyzabcdefgh", strict=False))
        *inputs, output = (
            "".join(map(letters.__getitem__, x)) for x in [*(c.axes for c in codes), outer]
        )
        return call(
            "rt.einsum", f'"{",".join(inputs)}->{output}"', *(c.text for c in codes), axes=outer
        )

    def scatter(self, node: Scatter) -> None:
        with self.inside():
            for index in node.bound:
                self.compute([extent(index)])
                self._within(self.open(index))
            self.compute([node.body, *node.targets])
            values = self.code(node.body)
            if self.mask:
                nothing = build.const(neutral(node.fold, node.dtype))
                values = self.applied("select", [self.mask, values, self.code(nothing)])
            values = self.filled(values, node.bound)
            targets = [self.aligned(self.code(target), node.bound).text for target in node.targets]
            shape = syntax.listed([self.text(size) for size in node.shape])
        fold = [f'fold="{node.fold}"'] * (node.fold != "sum")
        self.define(node, call("rt.scatter", shape, values.text, *targets, *fold))


def empty(shape: list[str], dtype: str) -> Code:
    return call("rt.empty", syntax.listed(shape), *([syntax.TYPES[dtype]] * (dtype != "real")))


def _folded(node: Reduce, terms: Code) -> Code:
    fold, outer = node.attr, terms.axes[:-1]
    if fold.startswith("arg"):
        return call(f"rt.{fold}", terms.text, axes=outer)
    if len(outer) == 1 and terms.atom.endswith(".T"):
        return call("rt.down", f'"{fold}"', terms.atom.removesuffix(".T"), axes=outer)
    if outer:
        return call("rt.along", f'"{fold}"', terms.text, axes=outer)
    start = f"initial={syntax.literal(neutral(fold, node.dtype)).text}"
    return call(f"{terms.atom}.{fold}", *[start] * (fold in ("min", "max")))


def _is_contraction(node: Node) -> bool:
    if not (isinstance(node, Reduce) and node.attr == "sum" and node.dtype == "real"):
        return False
    return 2 <= sum(term.uses(node.index) for term in factors(node.body)) <= 8


def _widest(node: Ranged) -> Node | None:
    """The temporary with the most axes, if it has more than the result and more than one."""
    free: set[Node] = set()  # the terms that take no memory of their own

    def is_computed(term: Node) -> bool:
        if as_distance(term):
            free.update((term.args[1], term.args[1].args[0]))
        elif _is_contraction(term):
            parts = factors(term.args[1])
            free.update(short_of(parts, term.args[1:]))
        return term.is_indexed or term is node

    def axes(term: Node) -> int:
        return (term.free & arena().indices).bit_count() + term.rank

    terms = [
        term
        for term in reachable([node], is_computed)
        if isinstance(term, Op | Ranged | At | Index) and term not in free
        if not is_plain_read(term) or not is_rectangular(term.args[1:])
        if term.uses(node.bound[0])
    ]
    widest = max(terms, key=axes, default=node)
    return widest if axes(widest) > max(node.rank, 1) else None
