"""The built-in functions. Each takes its operands and gives their result in index form."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from hb.diagnostics import Span
from hb.infer import draws, entry_builtins
from hb.infer.broadcast import reals
from hb.infer.checked import build_checked, build_checked_reduction, build_sum_of_products
from hb.infer.context import Context
from hb.infer.elementwise import Operand, Operands, arithmetic, mapping, real_function
from hb.infer.sizes import axis_of
from hb.infer.values import Array, Group, Value, derived
from hb.ir import build
from hb.ir.nodes import Marker, Node, Op, Var
from hb.ir.primitives import prim


class Builtin(NamedTuple):
    apply: Callable[[Context, Operands, Span], Value]
    parameters: str  # as in a call; `…` allows more


def _named(function: Callable[..., Value], name: str, parameters: str) -> Builtin:
    return Builtin(lambda context, xs, span: function(context, name, xs, span), parameters)


def _constant(value: float) -> Builtin:
    return Builtin(lambda *_: Array(build.const(value)), "")


def _rounded(context: Context, name: str, operands: Operands, span: Span) -> Value:
    def element(x: Node) -> Node:
        return (
            x if x.dtype == "int" else build_checked(context, "to_int", [build.op(name, x)], span)
        )

    context.number(*operands[0])
    return mapping(context, operands, span, element)


def _reduced(context: Context, name: str, operands: Operands, span: Span) -> Value:
    """`sum(a)` covers all of `a`; `max(a, b)` works element by element."""
    if len(operands) > 1:
        return arithmetic(context, name, operands, span)
    array, at = context.number(*operands[0]), operands[0].span
    hint = f"to reduce over an index, write `{name}[i](…)`"
    if name.startswith("arg"):
        not_empty(context, context.rank_exactly(array, 1, at, hint).shape[0], span)
    node = context.rank_at_least(array, 1, at, hint)
    indices = build.indices_for(node.shape)
    result = build_checked_reduction(context, name, indices, build.at(node, indices), span)
    return Array(result, real_by=derived(result, array).real_by)


def not_empty(context: Context, size: Node, span: Span) -> None:
    context.require(build.op("gt", size, 0), f"`{span.text}` has nothing to choose from")


def _size(rank: int, position: int, context: Context, operands: Operands, span: Span) -> Value:
    value, at = operands[0]
    hint = "`rows` needs a vector or a matrix, and `columns` a matrix"
    return Array(context.rank_at_least(context.array(value, at), rank, at, hint).shape[position])


def _drawn(draw: Callable[[Node, Node], Node], context: Context, xs: Operands, span: Span) -> Value:
    for operand, role in zip(xs, ("a seed", "a position"), strict=True):
        context.whole(*operand, role)

    def element(*scalars: Node) -> Node:
        seed, position = (Marker.make((x,), Marker.MODULAR) for x in scalars)
        return draw(seed, position)

    return Array((result := mapping(context, xs, span, element)).node, result.ranked_by)


def _build_wrapping(context: Context, name: str, operands: Operands, span: Span) -> Value:
    def element(*scalars: Node) -> Node:
        return Marker.make((Op.make(scalars, (name, "int")),), Marker.WRAPPING)

    for operand in operands:
        context.whole(*operand, "an operand of wrapping arithmetic")
    return mapping(context, operands, span, element)


def _last_axis(context: Context, name: str, operands: Operands, span: Span) -> Value:
    """`leading`, `sort`, `argsort` and `smallest`."""
    value, at = operands[0]
    array = context.array(value, at) if name == "leading" else context.number(value, at)
    node = context.rank_at_least(array, 1, at, f"`{name}` works along the last axis of an array")
    of = str(axis_of(node, -1, at))
    counts = [context.count_up_to(*each, node.shape[-1], of) for each in operands[1:]]
    if name == "leading":
        return derived(build.resized(node, [*node.shape[:-1], *counts]), array)
    return derived(prim(name, node, *counts)[0], array)


def _matrices(context: Context, operand: Operand, *, square: bool) -> Node:
    array, at = context.number(*operand), operand.span
    node = context.rank_at_least(array, 2, at, "pass a matrix, or a batch of matrices")
    if square:
        context.same_size(axis_of(node, -2, at), axis_of(node, -1, at), at)
        node = build.resized(node, [*node.shape[:-1], node.shape[-2]])
    return reals(node)


def _each_matrix(batch: Node, apply: Callable[[Node], list[Node]]) -> Value:
    outer = build.indices_for(batch.shape[:-2])
    results = apply(build.part(batch, outer) if outer else batch)
    if outer:
        for number, result in enumerate(results):
            inner = build.indices_for(result.shape)
            results[number] = build.table([*outer, *inner], build.at(result, inner))
    return Group(tuple(map(Array, results)))


def _eigen(signed: bool, context: Context, operands: Operands, span: Span) -> Value:
    batch = _matrices(context, operands[0], square=True)
    order = batch.shape[-1]
    return _each_matrix(batch, lambda b: prim("eigen", b, order, options=(signed,)))


def _singular(context: Context, operands: Operands, span: Span) -> Value:
    batch = _matrices(context, operands[0], square=False)
    return _each_matrix(batch, lambda a: prim("svd", a, batch.shape[-1]))


def _solve(context: Context, operands: Operands, span: Span) -> Value:
    a, (right, at) = _matrices(context, operands[0], square=True), operands[1]
    array = context.number(right, at)
    hint = "the right side has the rank of the matrices, or one less for vectors"
    b = context.rank_exactly(array, min(max(array.node.rank, a.rank - 1), a.rank), at, hint)
    for axis in range(a.rank - 1):
        context.same_size(axis_of(a, axis, operands[0].span), axis_of(b, axis, at), span)
    if b.rank == a.rank:
        return Array(prim("solve", a, reals(build.resized(b, [*a.shape[:-1], b.shape[-1]])))[0])
    one, first = build.const(1), build.const(0)
    columns = build.tabulate([*a.shape[:-1], one], lambda i: build.real(build.at(b, i[:-1])))
    (solved,) = prim("solve", a, columns)
    vectors = build.tabulate(a.shape[:-1], lambda i: build.at(solved, [*i, first]))
    return Array(vectors, array.ranked_by)


def _is_open_matrix(array: Array) -> bool:
    return bool(array.ranked_by) and (array.node.rank == 0 or isinstance(array.node, Var))


def _contract(context: Context, operands: Operands, span: Span) -> Value:
    """The last axis of one array against the first of another.

    A parameter with no annotation becomes a matrix.
    """
    arrays = [context.number(*operand) for operand in operands]
    hint = "a matrix product takes matrices and vectors; `·` multiplies by a number"
    a, b = (
        context.rank_at_least(array, 2 if _is_open_matrix(array) else 1, at, hint)
        for array, (_, at) in zip(arrays, operands, strict=True)
    )
    context.same_size(axis_of(a, -1, operands[0].span), axis_of(b, 0, operands[1].span), span)
    if a.dtype != b.dtype:
        a, b = reals(a), reals(b)
    outer = build.indices_for([*a.shape[:-1], *b.shape[1:]])
    inner, split = build.index("k", a.shape[-1]), a.rank - 1
    factors = build.at(a, [*outer[:split], inner]), build.at(b, [inner, *outer[split:]])
    return derived(build_sum_of_products(context, outer, [inner], factors, span), *arrays)


_REAL_FUNCTIONS = ("sqrt", "exp", "log", "log2", "sin", "cos", "tanh")

BUILTINS = {
    **{name: _named(real_function, name, "x") for name in _REAL_FUNCTIONS},
    **{name: _named(arithmetic, name, "x") for name in ("abs", "sign")},
    **{name: _named(arithmetic, name, "a, b") for name in ("div", "mod")},
    **{name: _named(_reduced, name, "a") for name in ("sum", "prod", "argmin", "argmax")},
    **{name: _named(_reduced, name, "a, …") for name in ("min", "max")},
    **{name: _named(_last_axis, name, "a") for name in ("sort", "argsort")},
    **{name: _named(_last_axis, name, "a, k") for name in ("leading", "smallest")},
    "floor": _named(_rounded, "floor", "x"),
    "ceil": _named(_rounded, "ceil", "x"),
    "round": _named(_rounded, "rint", "x"),
    "wrappingAdd": _named(_build_wrapping, "add", "a, b"),
    "wrappingMul": _named(_build_wrapping, "mul", "a, b"),
    "pi": _constant(math.pi),
    "true": _constant(True),
    "false": _constant(False),
    "rows": Builtin(partial(_size, 1, 0), "a"),
    "columns": Builtin(partial(_size, 2, -1), "a"),
    "uniform": Builtin(partial(_drawn, draws.uniform), "seed, position"),
    "normal": Builtin(partial(_drawn, draws.normal), "seed, position"),
    "solve": Builtin(_solve, "a, b"),
    # What Prelude.LinearAlgebra gives its names to.
    "solveSystem": Builtin(_solve, "a, b"),
    "contract": Builtin(_contract, "a, b"),
    "eigenByMagnitude": Builtin(partial(_eigen, False), "b"),
    "eigenByValue": Builtin(partial(_eigen, True), "b"),
    "singularPairs": Builtin(_singular, "a"),
    "lowestEigen": Builtin(entry_builtins.lowest_eigen, "rows, columns, values, n, k"),
    "pathsFrom": Builtin(entry_builtins.paths_from, "starts, ends, lengths, n, sources"),
    "convolve": Builtin(entry_builtins.convolve, "a, kernel"),
}
ELEMENTWISE = frozenset({*_REAL_FUNCTIONS, "abs", "sign", "div", "mod", "floor", "ceil", "round"})
ELEMENTWISE |= {"wrappingAdd", "wrappingMul"}
# The parameter names of each built-in.
NAMES = {name: builtin.parameters.split(", ") for name, builtin in BUILTINS.items()}
NAMES["einsum"] = []
