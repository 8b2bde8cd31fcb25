"""Rough costs of element formulas, by which tables are stored or recomputed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from hb.ir.nodes import At, Node, Op, Variable
from hb.ir.ops import OPS
from hb.ir.primitives import Call, Prim
from hb.ir.walk import dependents
from hb.rewrite.patterns import as_distance

LARGEST = 200  # terms; a longer formula is stored, which keeps code in step with its source
INNER_LOOP = 1_000
_GATHER = 8
_DISTANCE = 8  # it runs on a few columns, or else on BLAS


class Cost(NamedTuple):
    operations: int  # in additions, for one element
    terms: int
    reads_all_axes: bool  # it reads an array that is as large as its own table
    has_calls: bool  # it calls a solver or a function, which gives a whole array at a time


def cost(body: Node, indices: Sequence[Node], *, of_pairs: bool = False) -> Cost:
    """Of the part of `body` that changes with the indices, or `of_pairs` with every one of them."""
    terms = dependents([body], indices)
    terms = [node for node in terms if not of_pairs or all(map(node.uses, indices))]
    operations, reads_all_axes = 0, False
    for node in terms:
        if isinstance(node, Op):
            operations += OPS[node.op].cost
        elif isinstance(node, At):
            is_gather = any(isinstance(place, At) and place in terms for place in node.indices)
            operations += _GATHER if is_gather else 1
            reads_all_axes |= all(map(node.uses, indices))
        elif node.is_costly:
            operations += _DISTANCE if as_distance(node) else INNER_LOOP
    size = sum(not isinstance(node, Variable) for node in terms)
    return Cost(operations, size, reads_all_axes, any(isinstance(x, Prim | Call) for x in terms))
