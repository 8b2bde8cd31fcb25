"""The meaning of the IR: a slow, obvious interpreter that every target is tested against."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

import hb_runtime as rt
from hb.ir import nodes
from hb.ir.nodes import Function, Node, bits, extent
from hb.ir.ops import FOLDS, NUMPY_TYPES, OPS, neutral
from hb.ir.primitives import Call, Prim


def interpret(function: Function, arguments: Sequence[Any]) -> list[Any]:
    scope = _Scope(None, function.parameters, arguments)
    with np.errstate(all="ignore"):
        return [scope.value(result) for result in function.results]


class _Scope:
    """Values for some variables, and for the terms that depend on no later ones."""

    def __init__(self, outer: _Scope | None, variables: Sequence[Node], values: Sequence[Any]):
        self.outer = outer
        self.mask = bits(variables)
        self.known: dict[Node, Any] = dict(zip(variables, values, strict=True))

    def value(self, node: Node) -> Any:
        scope = self
        while scope.outer and not node.free & scope.mask:
            scope = scope.outer
        if node not in scope.known:
            scope.known[node] = scope._compute(node)
        return scope.known[node]

    def _values(self, terms: Sequence[Node]) -> list[Any]:
        return [self.value(term) for term in terms]

    def _over(self, indices: Sequence[Node]) -> Iterator[tuple[tuple[int, ...], _Scope]]:
        for position in itertools.product(*[range(self.value(extent(i))) for i in indices]):
            yield position, _Scope(self, indices, [np.int64(number) for number in position])

    def _compute(self, node: Node) -> Any:
        match node:
            case nodes.Const(value):
                return NUMPY_TYPES[node.dtype](value)
            case nodes.Op("select", (condition, then, otherwise)):
                return self.value(then if self.value(condition) else otherwise)
            case nodes.Op(name, args):
                return OPS[name].meaning(*self._values(args))
            case nodes.At(array, indices):
                values, position = self.value(array), tuple(self._values(indices))
                return values[position] if _inside(position, values) else values.dtype.type(0)
            case nodes.Table(indices, body):
                result = np.empty(self._values(node.shape), NUMPY_TYPES[node.dtype])
                for position, scope in self._over(indices):
                    result[position] = scope.value(body)
                return result
            case nodes.Reduce(fold, index, body):
                return _fold(fold, body, [scope.value(body) for _, scope in self._over([index])])
            case nodes.Scatter():
                start, join = neutral(node.fold, node.dtype), OPS[FOLDS[node.fold]].meaning
                result = np.full(self._values(node.shape), start, NUMPY_TYPES[node.dtype])
                for _, scope in self._over(node.bound):
                    if _inside(position := tuple(scope._values(node.targets)), result):
                        result[position] = join(result[position], scope.value(node.body))
                return result
            case nodes.With():
                result = self.value(node.array).copy()
                if _inside(position := tuple(self._values(node.indices)), result):
                    result[position] = self.value(node.value)
                return result
            case nodes.Check():
                if not self.value(node.args[0]):
                    shown = iter(self._values(node.args[1:]))
                    rt.refuse(*[next(shown) if text is None else text for text in node.attr])
                return None
            case nodes.Seq():
                self._values(node.args)
                return None
            case nodes.Item(source, position):
                return self.value(source)[position]
            case nodes.Cond():
                return self._values(node.then if self.value(node.condition) else node.otherwise)
            case nodes.Loop():
                return self._loop(node)
            case Call():
                return interpret(node.function, self._values(node.args))
            case Prim(name, args):
                operands = [np.array(x, order="C")[()] for x in self._values(args)]
                results = getattr(rt, name)(*operands, *node.options)
                return results if isinstance(results, tuple) else (results,)
        raise AssertionError(f"{node} has no value")

    def _loop(self, loop: nodes.Loop) -> list[Any]:
        state = self._values(loop.starts)
        while True:
            turn = _Scope(self, loop.bound, state)
            turn.value(loop.before)
            if not turn.value(loop.condition):
                return [*state, None]
            turn.value(loop.during)
            state = turn._values(loop.steps)


def _inside(position: tuple[Any, ...], array: Any) -> bool:
    return all(0 <= number < size for number, size in zip(position, array.shape, strict=False))


def _fold(fold: str, body: Node, values: list[Any]) -> Any:
    if fold == "each":
        return None
    if fold in ("argmin", "argmax"):
        return np.int64(getattr(np, fold)(values) if values else 0)
    total = NUMPY_TYPES[body.dtype](neutral(fold, body.dtype))
    for value in values:
        total = OPS[FOLDS[fold]].meaning(total, value)
    return total
