"""Whole-array operations that the runtimes provide, and calls of definitions."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from hb.ir import build
from hb.ir.nodes import Function, Node, Several, Type
from hb.ir.walk import substitute

Term = tuple[float | Node, ...]


class Primitive(NamedTuple):
    """Both rules take the operands, then the options."""

    results: Callable[..., list[Type]]
    work: Callable[..., Term]  # factors whose product is roughly its count of operations
    can_overwrite: bool = False  # whether its result can take the place of its one operand
    may_refuse: bool = False


def _reals(*shape: Node) -> Type:
    return Type("real", shape)


def sides(matrix: Node, flipped: bool) -> tuple[Node, ...]:
    return matrix.shape[::-1] if flipped else matrix.shape


def _chain(*args: Any) -> list[Type]:
    matrices, flips = args[: len(args) // 2], args[len(args) // 2 :]
    return [_reals(sides(matrices[0], flips[0])[0], sides(matrices[-1], flips[-1])[1])]


def _chain_work(*args: Any) -> Term:
    count = len(args) // 2
    return (0.05 * (count - 1), *args[0].shape, sides(args[count - 1], args[-1])[1])


def kept_axes(factor: Node, batch: int, inner: int, is_inner_first: bool) -> tuple[Node, ...]:
    """Those of a contraction's factor that belong neither to the batch nor to the sum."""
    return factor.shape[batch + inner :] if is_inner_first else factor.shape[batch:-inner]


def _contraction(left: Node, right: Node, batch: int, inner: int, *flips: bool) -> list[Type]:
    rows = kept_axes(left, batch, inner, flips[0])
    return [_reals(*left.shape[:batch], *rows, *kept_axes(right, batch, inner, not flips[1]))]


PRIMITIVES = {
    # The product of two or more matrices. An option for each says that it is transposed.
    "product": Primitive(_chain, _chain_work),
    "eigen": Primitive(
        lambda b, k, signed: [_reals(k), _reals(b.shape[0], k)],
        lambda b, k, signed: (20, *b.shape),
        may_refuse=True,
    ),
    "eigenvalues": Primitive(
        lambda b, k, signed: [_reals(k)], lambda b, k, signed: (20, *b.shape), may_refuse=True
    ),
    # The singular values and right vectors of a matrix less a row, if one is given.
    "svd": Primitive(
        lambda a, k, *shift: [_reals(k), _reals(a.shape[1], k)],
        lambda a, k, *shift: (5, *a.shape),
    ),
    "solve": Primitive(lambda a, b: [b.type], lambda a, b: (1, *a.shape), may_refuse=True),
    "sort": Primitive(lambda a: [a.type], lambda a: (5, *a.shape)),
    "argsort": Primitive(lambda a: [Type("int", a.shape)], lambda a: (5, *a.shape)),
    "smallest": Primitive(
        lambda a, k: [Type("int", (*a.shape[:-1], k))], lambda a, k: (3, *a.shape)
    ),
    # The next two take a square matrix as its entries' rows, columns and values, and its order.
    "lowest_eigen": Primitive(
        lambda i, j, values, n, k: [_reals(k), _reals(n, k)],
        lambda i, j, values, n, k: (1_000, *values.shape),
        may_refuse=True,
    ),
    "paths_from": Primitive(
        lambda i, j, values, n, sources, transposed: [
            _reals(n, *sources.shape) if transposed else _reals(*sources.shape, n)
        ],
        lambda i, j, values, n, sources, transposed: (100, *values.shape, *sources.shape),
        may_refuse=True,
    ),
    "convolve": Primitive(lambda a, kernel: [a.type], lambda a, kernel: (50, *a.shape)),
    # The rest have no name in the language; the compiler makes them.
    "nearest": Primitive(
        lambda x, y, k, skip_self: [Type("int", (x.shape[0], k))],
        lambda x, y, k, skip_self: (6, x.shape[0], y.shape[0]),
    ),
    # Only kernels make one. Two options count the axes of its batch and of its sum, and two more
    # say that a factor is transposed.
    "contraction": Primitive(
        _contraction,
        lambda left, right, batch, inner, _, flip: (
            0.05,
            *left.shape,
            *kept_axes(right, batch, inner, not flip),
        ),
    ),
    "sparse_svd": Primitive(
        lambda a, k, *shift: [_reals(k), _reals(a.shape[1], k)],
        lambda a, k, *shift: (100, a.shape[2], k),
    ),
    "sparse_product": Primitive(
        lambda a, b, transposed: [_reals(a.shape[transposed], b.shape[1])],
        lambda a, b, transposed: (1, a.shape[2], b.shape[1]),
    ),
    # Their rows, columns and values.
    "sparse_entries": Primitive(
        lambda a: [Type(dtype, a.shape[2:]) for dtype in ("int", "int", "real")],
        lambda a: (1, a.shape[2]),
    ),
    # Row m holds the sum, product, least or greatest of the first m rows.
    "running": Primitive(
        lambda a, fold: [Type(a.dtype, (build.op("add", a.shape[0], 1), *a.shape[1:]))],
        lambda a, fold: (2, *a.shape),
    ),
    "is_graph": Primitive(lambda d: [Type("bool")], lambda d: (1, *d.shape)),
    "shortest_paths": Primitive(
        lambda d: [d.type], lambda d: (0.25, *d.shape, d.shape[0]), can_overwrite=True
    ),
    "transpose": Primitive(lambda a: [Type(a.dtype, a.shape[::-1])], lambda a: (1, *a.shape)),
    "middle": Primitive(lambda y: [_reals(y.shape[1])], lambda y: (100, y.shape[1])),
}


class Prim(Several):
    """`attr` is a key of PRIMITIVES, then its options."""

    __slots__ = ()
    __match_args__ = ("op", "args")
    is_costly = True

    def may_fail(self) -> bool:
        return PRIMITIVES[self.op].may_refuse

    @property
    def op(self) -> str:
        return str(self.attr[0])

    @property
    def options(self) -> tuple[Any, ...]:
        return tuple(self.attr[1:])

    def infer_results(self) -> tuple[Type, ...]:
        return tuple(PRIMITIVES[self.op].results(*self.args, *self.options))


def prim(name: str, *args: Node, options: tuple[Hashable, ...] = ()) -> list[Node]:
    return build.items(Prim.make(args, (name, *options)))


class Call(Several):
    """The results of the Function in `attr`."""

    __slots__ = ()
    is_costly = True

    def may_fail(self) -> bool:
        return True

    @property
    def function(self) -> Function:
        assert isinstance(self.attr, Function)
        return self.attr

    def infer_results(self) -> tuple[Type, ...]:
        given = dict(zip(self.function.parameters, self.args, strict=True))
        return tuple(
            Type(result.dtype, tuple(substitute(result.shape, given)))
            for result in self.function.results
        )
