"""Estimates of work as polynomials in the sizes, to choose an engine and to cut up rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence

from hb.ir.loops import turns
from hb.ir.nodes import At, Cond, Const, Index, Loop, Node, Op, With, bits, extent
from hb.ir.ops import OPS
from hb.ir.primitives import PRIMITIVES, Call, Prim
from hb.ir.walk import dependents, reachable

Work = list[tuple[float, tuple[Node, ...]]]
_UNKNOWN_SIZE = 30.0


def work(
    roots: Sequence[Node],
    is_known: Callable[[Node], bool],
    enter: Callable[[Node], object] | None = None,
    overhead: float = 0.0,
) -> Work:
    """The element operations that `roots` take. Each term costs `overhead` more in each turn.

    Only sizes that `is_known` accepts appear in the answer; the others are guessed.
    """
    terms = _usual_terms(roots, enter)
    # The variables of each range and loop, with how many values or turns it takes. A loop's own
    # count is repeated by whatever the loop depends on, so those come with it.
    ranges: dict[int, Node | None] = {}
    loops: dict[int, set[Node]] = {}
    around = {node: node.free for node in terms}
    for node in terms:  # inner loops come first
        if isinstance(node, Loop):
            state = bits(node.bound)
            ranges[state] = _turns(node, is_known)
            # Copies of a loop have the same variables, and each claims only its own terms.
            claimed = loops.setdefault(state, set())
            for term in (around.keys() & dependents(node.turn, node.bound)) - claimed:
                around[term] |= node.free
                claimed.add(term)
        else:
            ranges |= {bits([index]): extent(index) for index in node.bound}
    total: dict[tuple[Node, ...], float] = defaultdict(float)

    def add(factors: Sequence[float | Node | None]) -> None:
        weight, sizes = 1.0, []
        for factor in factors:
            factor = typical(factor) if isinstance(factor, Node) else factor
            if isinstance(factor, Const):
                weight *= max(factor.value, 0)
            elif isinstance(factor, Node) and is_known(factor):
                sizes.append(factor)
            else:
                weight *= factor if isinstance(factor, int | float) else _UNKNOWN_SIZE
        total[tuple(sorted(sizes, key=lambda size: size.id))] += weight

    for node in terms:
        if own := _own_work(node):
            repeats = [mask for mask in ranges if around[node] & mask]
            add([*own, *(ranges[mask] for mask in repeats)])
            if overhead and (in_loops := [ranges[mask] for mask in repeats if mask in loops]):
                add([overhead, *in_loops])
    return [(weight, sizes) for sizes, weight in total.items() if weight]


def typical(size: Node) -> Node:
    """What a size that depends on an index grows with: n, for `i + 1` or `n − i` where `i < n`."""
    match size:
        case Index():
            return typical(extent(size))
        case Op("sub" | "div" | "abs", (first, *_)) if size.is_indexed:
            return typical(first)
        case Op("min", sides) if size.is_indexed:
            return typical(min(sides, key=lambda side: side.is_indexed))
        case Op("add" | "mul" | "max", sides) if size.is_indexed:
            return typical(max(sides, key=lambda side: side.is_indexed))
    return size


def _turns(loop: Loop, is_known: Callable[[Node], bool]) -> Node | None:
    """A loop's count, or else a number with which its test compares an int, as a guess."""
    tests = [x for x in reachable([loop.condition]) if isinstance(x, Op) and x.dtype == "bool"]
    tests = [test for test in tests if test.free & bits(loop.bound)]
    limits = [arg for test in tests for arg in test.args if arg.dtype == "int"]
    return turns(loop) or next(
        (x for x in limits if not isinstance(x, Const) and is_known(x)), None
    )


def _usual_terms(roots: Sequence[Node], enter: Callable[[Node], object] | None) -> list[Node]:
    """The terms that a call computes, less those of rare branches and fallbacks."""
    skipped: set[Node] = set()
    for node in reachable(roots, enter):
        if isinstance(node, Cond) and node.attr:
            skipped.update(node.then if node.attr == "then" else node.otherwise)
    return reachable(roots, lambda node: node not in skipped and (not enter or enter(node)))


def _own_work(node: Node) -> Sequence[float | Node]:
    match node:
        case Op(name):
            return [OPS[name].cost]
        case At():
            return [0.5]
        case With():
            return [1, *node.value.shape]
        case Prim(name, args):
            return PRIMITIVES[name].work(*args, *node.options)
        case Call():
            return [100, *max((arg.shape for arg in node.args), key=len, default=())]
    return []
