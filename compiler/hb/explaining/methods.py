"""Words for the algorithms that stand in a plan."""

from __future__ import annotations

from hb.explaining.amounts import size_name
from hb.ir.nodes import Node
from hb.ir.primitives import Prim
from hb.plan.work import Work


def method(call: Prim) -> str | None:
    """What a call of the runtime does, or None if it is only a part of another method."""
    first = call.args[0].name or "the matrix"
    match call.op, call.args:
        case "eigen" | "eigenvalues", (matrix, count):
            found = "eigenpairs" if call.op == "eigen" else "eigenvalues, and no vectors,"
            return f"{_share(count, matrix.shape[0])} {found} of {first}"
        case "svd" | "sparse_svd", (_, count, *shift):
            copy = ", with no centred copy" if shift else ""
            return f"the leading {size_name(count)} singular pairs of {first}{copy}"
        case "lowest_eigen", (*_, count):
            return f"a sparse eigensolver finds the lowest {size_name(count)} eigenpairs"
        case "shortest_paths", _:
            return f"shortest paths replace the min-plus loop, once {first} proves to be a graph"
        case "nearest", (_, _, count):
            return f"a neighbour search ({size_name(count)} for each row), with no table of pairs"
        case "smallest", (_, count):
            return f"a selection of the smallest ({size_name(count)} of them), with no full sort"
        case "product", factors:
            order = ", in the order that is cheapest for the sizes" if len(factors) > 2 else ""
            return f"a BLAS product{order}"
    return {
        "paths_from": "shortest paths from the sources alone, over the listed edges",
        "sparse_product": "a sparse product",
        "running": "running totals, in one pass",
        "solve": "a linear solve",
        "convolve": "a convolution",
        "sort": "a sort",
        "argsort": "a sort",
    }.get(call.op)


def _share(count: Node, size: Node) -> str:
    if count is size:
        return f"a full eigensolver finds all {size_name(size)}"
    return f"a partial eigensolver finds only the leading {size_name(count)}"


def further_work(call: Prim) -> Work:
    """The work of a factorisation. The planner counts only its passes over the matrix."""
    match call.op, call.args:
        case "eigen" | "eigenvalues" | "svd", (matrix, count, *_):
            return [(4, (*matrix.shape, count))]
        case "solve", (matrix, _):
            return [(0.7, (*matrix.shape, matrix.shape[-1]))]
    return []
