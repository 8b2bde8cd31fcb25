"""Guesses whether a size counts many things or few. Only speed rests on the answer."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from hb.ir import build
from hb.ir.bounds import at_most
from hb.ir.nodes import At, Const, Function, Index, Loop, Node, Op, Ranged, Scatter, Table, extent
from hb.ir.primitives import Prim
from hb.ir.walk import reachable, short_of

_SOLVERS = ("eigen", "lowest_eigen", "svd", "sparse_svd")
_FEW_OPERATIONS = 6
_FEW_ELEMENTS = 3
_MANY_ELEMENTS = 2**19  # NumPy then takes milliseconds


@dataclass(frozen=True)
class Sizes:
    given: frozenset[Node] = frozenset()  # the axes of the arguments
    long: frozenset[Node] = frozenset()  # those that count the rows of the data
    minor: frozenset[Node] = frozenset()  # a pass along one of these alone is little of the work
    kept: frozenset[Node] = frozenset()  # counts of eigenvectors, each of which costs many passes
    is_iterative: bool = False  # a loop over the rows dwarfs the passes around it
    is_repeated: bool = False

    @classmethod
    def of(cls, function: Function) -> Sizes:
        shapes = [each.shape for each in function.parameters if each.shape]
        given = {size for shape in shapes for size in shape}
        columns = {shape[-1] for shape in shapes if shape[-1] is not shape[0]}
        long = {shape[0] for shape in shapes} - columns
        terms = reachable(function.results)
        matrices = [node.shape for node in terms if node.rank > 1]
        minor = {size for shape in matrices for size in shape}
        solvers = [x for x in terms if isinstance(x, Prim) and x.op in _SOLVERS]
        kept = frozenset(each.results[0].shape[0] for each in solvers) - given
        states = [state for x in terms if isinstance(x, Loop) for state in x.bound]
        is_iterative = any(state.rank > 1 and state.shape[0] in long for state in states)
        return cls(frozenset(given), frozenset(long), frozenset(minor), kept, is_iterative)

    def in_loop(self) -> Sizes:
        return replace(self, is_repeated=True)

    def is_light(self, members: Sequence[Node], among: Container[Node]) -> bool:
        """Whether a pass is too small a part of the whole to repay compiling a kernel."""
        return all(self._is_light(node, among) for node in members)

    def is_large(self, members: Sequence[Node], among: Container[Node]) -> Node | None:
        """A test for when a pass that looks light is not, unless it is surely a small part."""
        for node in () if self.is_iterative else members:
            sizes = _ranges(short_of(among, node.args))
            if len(sizes) == 2 and not any(map(self._is_few, sizes)):
                return build.op("le", _MANY_ELEMENTS, build.op("mul", *sizes))
        return None

    def _is_few(self, size: Node) -> bool:
        return size in self.kept or at_most(size, build.const(_FEW_ELEMENTS))

    def _is_light(self, node: Node, among: Container[Node]) -> bool:
        if not isinstance(node, Ranged | Scatter):
            return False
        terms = short_of(among, node.args)
        ranges = _ranges(terms)
        if any(size.is_indexed for size in ranges) or len(ranges) > 2:
            return False
        inner = [each for each in terms if not isinstance(each, Op | At | Const | Index)]
        if any(not isinstance(each, Ranged) and each.dtype != "unit" for each in inner):
            return False
        if any(isinstance(each, Table) or each.results for each in inner):
            return False
        # Sizes that no argument has, such as a number of axes to keep, are mostly small.
        wide = [size for size in ranges if size in self.given or size not in self.minor]
        wide = [size for size in wide if not isinstance(size, Const)]
        if self.is_repeated:
            return not wide and len(ranges) == 1
        if len(ranges) == 1:
            return ranges[0] in self.minor or not wide
        return len(wide) < 2 and sum(isinstance(x, Op) for x in terms) <= _FEW_OPERATIONS


def _ranges(terms: Sequence[Node]) -> list[Node]:
    return [extent(each) for each in terms if isinstance(each, Index)]
