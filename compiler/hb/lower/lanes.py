"""Decides whether several values of an index run at once, one in each lane of a vector."""

from __future__ import annotations

from collections.abc import Container, Sequence

from hb.ir import build
from hb.ir.loops import differing
from hb.ir.nodes import (
    At,
    Check,
    Cond,
    Index,
    Loop,
    Node,
    Op,
    Reduce,
    Scatter,
    With,
    arena,
    bits,
    extent,
)
from hb.ir.ops import FOLDS, OPS
from hb.ir.walk import dependents, reachable
from hb.lower.code import Local
from hb.lower.jobs import Buffer, Job, is_contiguous

_FEWEST_ROWS = 4
_LARGEST_OWN = 1024  # elements of an array that each lane has for itself


def _is_short_scan(node: Reduce, varying: int, long: Container[Node]) -> bool:
    size = extent(node.index)
    if size in long or size.is_indexed:
        return False
    terms = dependents([node.body], [node.index])
    reads = [term for term in terms if isinstance(term, At)]
    is_of_ints = bool(reads) and all(read.dtype == "int" for read in reads)
    return is_of_ints and not any(read.free & varying for read in reads)


def _crosses_rows(node: Reduce, column: Node) -> bool:
    """Whether it takes an element from each of several rows, in which the columns lie together."""
    terms = dependents([node.body], [column])
    reads = [x for x in terms if isinstance(x, At) and x.uses(node.index)]
    if extent(node.index).uses(column) or any(isinstance(x, Cond) for x in terms):
        return False
    return bool(reads) and all(
        is_contiguous(read.indices, column)
        and not read.indices[-1].uses(node.index)
        and read.indices[:-1] != (node.index,)  # such a matrix is better transposed
        for read in reads
    )


def _only_gathers(index: Node, jobs: Sequence[Job]) -> bool:
    """Whether they total scattered elements, with too little arithmetic to repay packing them."""
    if not all(isinstance(job.target, Local) for job in jobs):
        return False
    terms = dependents([job.body for job in jobs], [index])
    reads = [term for term in terms if isinstance(term, At) and term.dtype == "real"]
    if not all(any(isinstance(x, At) and x.uses(index) for x in read.indices) for read in reads):
        return False
    operations = sum(OPS[x.op].cost if isinstance(x, Op) else 9 * x.is_binder for x in terms)
    return bool(reads) and operations <= len(reads)


def can_use_lanes(
    index: Node, jobs: Sequence[Job], narrow: Container[Node], long: Container[Node]
) -> bool:
    """Whether several values of `index` can run at once, one in each lane of a vector.

    Inner loops get the lanes instead, unless their range is known to be narrow, or they only
    go through a short list that is the same for every lane, or would have to gather.
    """
    bodies = []
    for job in jobs:
        if job.indices or job.target is None:
            return False
        if isinstance(job.target, Buffer) and not is_contiguous(job.places, index):
            return False
        bodies.append(job.body)
    if extent(index) not in long and _only_gathers(index, jobs):
        return False
    mask = bits([index])
    rare: set[Node] = set()

    def varies(node: Node) -> bool:
        nonlocal mask
        if isinstance(node, Cond) and node.attr == "then":
            rare.update(node.then)
        if isinstance(node, Loop) and node.free & mask:
            mask |= bits(node.bound)
        return bool(node.free & mask) and node not in rare

    for node in reachable(bodies, varies):
        if isinstance(node, Reduce):
            if node.attr not in FOLDS:
                return False
            is_short = extent(node.index) in narrow or _is_short_scan(node, mask, long)
            if not is_short and not _crosses_rows(node, index):
                return False
        elif isinstance(node, Cond):
            if node.condition.free & mask and (node.attr != "then" or mask != bits([index])):
                return False
        elif isinstance(node, Loop):  # each lane stops by itself
            if any(state.shape for state in node.bound):
                return False
        elif node.shape or node.is_costly or isinstance(node, Check):
            return False
    return True


def lockstep_test(index: Node, jobs: Sequence[Job]) -> Node | None:
    """When each lane should take a row through a loop that has arrays as its state, if it can.

    Within one row small turns are too short for vectors, and each waits for the one before.
    """
    mask = bits([index])

    def varies(node: Node) -> int:
        nonlocal mask
        if isinstance(node, Loop) and node.free & mask:
            mask = differing(node, mask)
        return node.free & mask

    roots = [term for job in jobs for term in (job.body, *job.places, *job.indices)]
    terms = reachable(roots, varies)
    loops = [node for node in terms if isinstance(node, Loop)]
    with_arrays = [loop for loop in loops if any(state.shape for state in loop.bound)]
    # A lane that has stopped goes through the motions, which only plain numbers can bear.
    if uneven := {loop for loop in loops if loop.condition.free & mask}:
        if uneven.intersection(with_arrays) or any(isinstance(x, Check) for x in terms):
            return None
    if not with_arrays or any(job.best for job in jobs):
        return None

    def is_in_the_way(node: Node) -> object:
        match node:
            case Cond():
                return node.condition.free & mask
            case With():
                return any(place.free & mask for place in node.indices)
            case Index():  # whose range differs from row to row
                return node is not index
        return isinstance(node, Scatter)

    turns = [term for loop in with_arrays for term in loop.turn]
    if any(map(is_in_the_way, terms)) or _streams_rows(turns, index, mask):
        return None
    shapes = dict.fromkeys(node.shape for node in terms if node.shape)
    if any(size.is_indexed for shape in shapes for size in shape):
        return None
    small = [build.op("le", build.folded("mul", shape, 1), _LARGEST_OWN) for shape in shapes]
    test = build.folded("and", [build.op("ge", extent(index), _FEWEST_ROWS), *small], True)
    return None if test is build.const(False) else test


def _streams_rows(turns: Sequence[Node], index: Node, varying: int) -> bool:
    """Whether the innermost work of the turns goes along each row's own part of some input."""

    def depth(node: Node) -> int:
        return (node.free & arena().indices & ~bits([index])).bit_count()

    terms = reachable(turns, lambda node: node.free & varying)
    deepest = max(map(depth, terms), default=0)
    return any(
        isinstance(node, At) and not node.array.free & varying and depth(node) == deepest
        for node in terms
        if node.args and isinstance(node.args[-1], Index) and node.args[-1] is not index
    )
