"""Looks for NaN and infinity in a large argument during the pass that first reads it anyway."""

from __future__ import annotations

from dataclasses import replace

from hb.ir import build
from hb.ir.nodes import At, Function, Index, Node, Ranged, bits, extent
from hb.ir.walk import dependents
from hb.plan.schedule import operands, schedule
from hb.rewrite.patterns import as_distance


def read_once(function: Function) -> list[Node]:
    """The matrices whose first reader goes through them once, row by row."""
    known = set(function.parameters)
    order = schedule(function.results, known, bits(function.parameters))
    among = known.union(order)
    waiting = {x for x in function.parameters if x.rank == 2 and x.dtype == "real"}
    found = []
    for step in order:
        for matrix in waiting.intersection(operands(step, among)):
            waiting.remove(matrix)
            if isinstance(step, Ranged) and _goes_by_rows(step, matrix):
                found.append(matrix)
        if step.dtype == "unit" and step.args:  # checks and solvers would wait for the search
            break
    return sorted(found, key=function.parameters.index)


def _goes_by_rows(step: Ranged, matrix: Node) -> bool:
    terms = dependents([step.body], step.bound)
    reads = [term for term in terms if isinstance(term, At) and term.array is matrix]
    rows = {read.indices[0] for read in reads}
    is_whole = all(
        isinstance(index, Index) and extent(index) is size
        for read in reads
        for index, size in zip(read.indices, matrix.shape, strict=True)
    )
    in_pairs = any(found.left in reads for found in map(as_distance, terms) if found)
    return len(rows) == 1 and is_whole and not in_pairs and step.dtype != "unit"


def with_searches(function: Function, matrices: list[Node]) -> Function:
    """The function, which now gives up with no message if one of the matrices is not finite."""
    searches = []
    for matrix in matrices:
        indices = build.indices_for(matrix.shape)
        probe = build.reduce("sum", indices, build.op("mul", build.at(matrix, indices), 0.0))
        searches.append(build.check(build.op("eq", probe.called("probe"), 0.0)))
    unit, *values = function.results
    return replace(function, results=(build.seq(*searches, unit), *values))
