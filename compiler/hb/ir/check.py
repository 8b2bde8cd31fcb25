"""Checks that a function is well formed, so that a faulty pass is caught where it happens."""

from hb.ir.nodes import (
    At,
    Check,
    Cond,
    Function,
    Index,
    Loop,
    Node,
    Op,
    Ranged,
    Reduce,
    Seq,
    Table,
    With,
    arena,
    bits,
)
from hb.ir.show import show
from hb.ir.walk import short_of

_REAL_ONLY = {"divide", "power", "sqrt", "exp", "log", "log2", "sin", "cos", "tanh", "to_int"}


class MalformedError(Exception):
    """A fault in the compiler, never in the source."""


def check(function: Function, after: str) -> None:
    scope = bits(function.parameters)
    if any(result.free & ~scope for result in function.results):
        raise MalformedError(f"{after} left an unbound variable in\n{show(function.results)}")
    sound = arena().sound
    for node in short_of(sound, function.results):
        sound.add(node)
        if not _well_formed(node):
            raise MalformedError(f"{after} made an ill-typed term:\n{show([node])}")


def _is(node: Node, dtype: str) -> bool:
    return node.dtype == dtype and not node.shape


def _well_formed(node: Node) -> bool:
    match node:
        case Op() if node.op == "select":
            condition, then, otherwise = node.args
            return _is(condition, "bool") and _is(then, node.dtype) and _is(otherwise, node.dtype)
        case Op():
            dtype = "real" if node.op in _REAL_ONLY else node.args[0].dtype
            return _is(node.args[0], dtype) and _is(node.args[-1], dtype)
        case At(array, indices):
            return len(indices) == array.rank and all(_is(each, "int") for each in indices)
        case Index():
            return _is(node.args[0], "int")
        case Table() if any(size.free & bits(node.bound) for size in node.shape):
            return False
        case Reduce(fold, _, body) if (fold == "each") != (body.dtype == "unit"):
            return False
        case Ranged():
            return not node.body.shape and all(isinstance(each, Index) for each in node.bound)
        case With():
            return node.value.type == (node.dtype, node.shape[len(node.indices) :])
        case Check():
            return _is(node.args[0], "bool") and not any(arg.shape for arg in node.args)
        case Seq():
            return all(arg.dtype == "unit" for arg in node.args)
        case Cond():
            types = tuple(value.type for value in node.otherwise)
            return _is(node.condition, "bool") and types == node.results
        case Loop():
            triples = zip(node.bound, node.starts, node.steps, strict=True)
            kept = all(state.type == start.type == step.type for state, start, step in triples)
            return kept and _is(node.condition, "bool")
    return True
