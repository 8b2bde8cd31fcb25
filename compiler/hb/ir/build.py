"""Short ways to make terms. They fold constants and do nothing cleverer."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from hb.ir.nodes import (
    At,
    Check,
    Cond,
    Const,
    DType,
    Index,
    Item,
    Loop,
    Node,
    Op,
    Reduce,
    Scatter,
    Seq,
    Table,
    Type,
    Var,
    arena,
)
from hb.ir.ops import NUMPY_TYPES, OPS

Operand = Node | bool | int | float
_OPPOSITES = {"lt": "ge", "ge": "lt", "gt": "le", "le": "gt", "eq": "ne", "ne": "eq"}


def const(value: Operand) -> Node:
    if isinstance(value, Node):
        return value
    dtype = "bool" if isinstance(value, bool) else "int" if isinstance(value, int) else "real"
    return Const.make((), (dtype, math.nan if value != value else value, repr(value)))


def zero(dtype: DType) -> Node:
    return seq() if dtype == "unit" else const(NUMPY_TYPES[dtype](0).item())


def var(name: str, type: Type) -> Var:
    return Var.fresh(name, type.shape, type.dtype, False)


def size(name: str) -> Var:
    return Var.fresh(name, (), "int", True)


def index(name: str, bound: Node) -> Index:
    return Index.fresh(name, (bound,), "int", True)


def op(name: str, *operands: Operand) -> Node:
    args = [*map(const, operands)]
    if name == "select" and isinstance(args[0], Const):
        return args[1] if args[0].value else args[2]
    if name in ("and", "or"):
        for one, other in (args, args[::-1]):
            if isinstance(one, Const):
                return other if one.value == (name == "and") else one
        if args[0] is args[1]:
            return args[0]
    if name == "not" and isinstance(test := args[0], Op):
        if test.op == "not":
            return test.args[0]
        if test.op in _OPPOSITES and test.args[0].dtype == "int":  # no NaN comes between
            return op(_OPPOSITES[test.op], *test.args)
    if {Const}.issuperset(map(type, args)):
        constants = [NUMPY_TYPES[arg.dtype](arg.attr[1]) for arg in args]
        with np.errstate(all="ignore"):
            return const(OPS[name].meaning(*constants).item())
    return Op.make(args, (name, OPS[name].gives or args[-1].dtype))


def real(node: Node) -> Node:
    return node if node.dtype == "real" else op("to_real", node)


def folded(name: str, operands: Iterable[Node], empty: Operand) -> Node:
    """The operands joined from the left by one operation."""
    total = None
    for operand in operands:
        total = operand if total is None else op(name, total, operand)
    return const(empty) if total is None else total


def at(array: Node, indices: Sequence[Node]) -> Node:
    return At.make((array, *indices)) if indices else array


def table(indices: Sequence[Node], body: Node) -> Node:
    return Table.make((*indices, body)) if indices else body


def indices_for(shape: Sequence[Node]) -> list[Node]:
    return [index("ijlmabcd"[axis % 8], bound) for axis, bound in enumerate(shape)]


def tabulate(shape: Sequence[Node], element: Callable[[list[Node]], Node]) -> Node:
    indices = indices_for(shape)
    return table(indices, element(indices))


def filled(shape: Sequence[Node], value: Node) -> Node:
    return table(indices_for(shape), value)


def part(array: Node, indices: Sequence[Node]) -> Node:
    """The row, or smaller part, at the leading indices."""
    return tabulate(array.shape[len(indices) :], lambda rest: at(array, [*indices, *rest]))


def resized(array: Node, shape: Sequence[Node]) -> Node:
    """The array under sizes that are known, or checked, to be its own or smaller."""
    return array if array.shape == tuple(shape) else tabulate(shape, lambda i: at(array, i))


def transposed(matrix: Node) -> Node:
    return tabulate(matrix.shape[::-1], lambda indices: at(matrix, indices[::-1]))


def reduce(fold: str, indices: Sequence[Node], body: Node) -> Node:
    if fold == "any":
        return op("not", reduce("all", indices, op("not", body))) if indices else body
    for each in reversed(indices):
        body = Reduce.make((each, body), fold)
    return body


def scatter(
    indices: Sequence[Node],
    shape: Sequence[Node],
    targets: Sequence[Node],
    body: Node,
    fold: str = "sum",
) -> Node:
    return Scatter.make((*indices, *shape, *targets, body), (len(indices), len(shape), fold))


def items(node: Node) -> list[Node]:
    return [Item.make((node,), position) for position in range(len(node.results))]


def cond(
    condition: Node, then: Sequence[Node], otherwise: Sequence[Node], *, rare: str = ""
) -> list[Node]:
    if isinstance(condition, Const):
        return list(then if condition.value else otherwise)
    return items(Cond.make((condition, *then, *otherwise), rare))


def needs_branch(condition: Node, then: Sequence[Node], otherwise: Sequence[Node]) -> bool:
    """Whether a choice should skip the side not taken, rather than compute both and select.

    Under an index that is worth it only for what may fail where it is not needed.
    """
    sides = [0, 0]
    for side, values in enumerate((then, otherwise)):
        for value in values:
            sides[side] |= value.costly
    skipped = (sides[0] ^ sides[1]) & ~condition.costly
    return bool(skipped & arena().loops if condition.is_indexed else skipped)


def select(condition: Node, then: Node, otherwise: Node) -> Node:
    """A choice between two scalars, in its simplest form."""
    if then is otherwise:
        return then
    if needs_branch(condition, [then], [otherwise]):
        return cond(condition, [then], [otherwise])[0]
    if otherwise is const(False):
        return op("and", condition, then)
    if then is const(True):
        return op("or", condition, otherwise)
    if then is const(False):
        return op("and", op("not", condition), otherwise)
    return op("select", condition, then, otherwise)


def loop(
    state: Sequence[Node],
    starts: Sequence[Node],
    condition: Node,
    steps: Sequence[Node],
    before: Node | None = None,
    during: Node | None = None,
) -> list[Node]:
    return items(Loop.make((*state, *starts, before or seq(), condition, during or seq(), *steps)))


def seq(*units: Node) -> Node:
    flat = [each for unit in units for each in (unit.args if isinstance(unit, Seq) else (unit,))]
    flat = list(dict.fromkeys(flat))
    return flat[0] if len(flat) == 1 else Seq.make(flat)


def check(condition: Node, *message: str | Node) -> Node:
    if condition is const(True):
        return seq()
    texts = tuple(each if isinstance(each, str) else None for each in message)
    shown = [each for each in message if isinstance(each, Node)]
    if any(each.costly & ~condition.costly for each in shown):  # work it out only for a refusal
        refusal = Check.make((const(False), *shown), texts)
        return cond(condition, [seq()], [refusal], rare="otherwise")[0]
    return Check.make((condition, *shown), texts)


def like(unit: Node, condition: Node, shown: Sequence[Node]) -> Node:
    """A check with the texts of `unit`."""
    return seq() if condition is const(True) else Check.make((condition, *shown), unit.attr)


def when(condition: Node, unit: Node) -> Node:
    """Run `unit` only if `condition` holds."""
    if unit is seq():
        return unit
    if isinstance(unit, Check) and not unit.costly:
        return like(unit, op("or", op("not", condition), unit.args[0]), unit.args[1:])
    return cond(condition, [unit], [seq()])[0]
