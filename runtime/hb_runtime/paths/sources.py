"""Shortest paths from a few sources, in a graph that is given as a list of edges."""

import heapq
import math
import sys

import numpy as np

from hb_runtime.errors import refuse
from hb_runtime.memory import Reals, empty
from hb_runtime.paths.graph import Graph
from hb_runtime.paths.sparse import fill_from
from hb_runtime.sparse.matrix import Indices, Sparse


def paths_from(
    starts: Indices,
    ends: Indices,
    lengths: Reals,
    n: int,
    sources: Indices,
    transposed: bool = False,
    *,
    fused: bool = False,
) -> Reals:
    """The least length of a directed path from each source to each point, or ∞ if there is none.

    Each source has a row of the result or, if that is `transposed`, a column.
    """
    if not lengths.min(initial=0.0) >= 0:
        refuse("the length of an edge must be 0 or more, not ", lengths[~(lengths >= 0)][0])
    result = empty((n, len(sources)) if transposed else (len(sources), n))
    out = result.T if transposed else result
    if not out.size:
        return result
    if fused:
        fill_from(Graph.of(n, starts.ravel(), ends.ravel(), lengths.ravel()), sources, out)
        return result
    a = Sparse.of(starts, ends, lengths, (n, n), fused, np.minimum)
    if len(sources) * (len(a.values) + n) > _plain_work():
        from scipy.sparse import csgraph, csr_matrix

        graph = csr_matrix((a.values, a.columns, a.starts), a.shape)
        found = csgraph.dijkstra(graph, indices=sources)
        return np.ascontiguousarray(found.T if transposed else found)
    edges = list(zip(a.columns.tolist(), a.values.tolist(), strict=True))
    onward = [edges[a.starts[point] : a.starts[point + 1]] for point in range(n)]
    for row, source in zip(out, sources.tolist(), strict=True):
        row[:] = _dijkstra(onward, source)
    return result


def _plain_work() -> float:
    """The edges that Python follows sooner than SciPy is imported, or called. The bits agree."""
    return 1e3 if "scipy.sparse.csgraph" in sys.modules else 1e6


def _dijkstra(onward: list[list[tuple[int, float]]], source: int) -> list[float]:
    distances = [math.inf] * len(onward)
    distances[source] = 0.0
    queue = [(0.0, source)]
    while queue:
        distance, point = heapq.heappop(queue)
        if distance == distances[point]:
            for end, length in onward[point]:
                if (through := distance + length) < distances[end]:
                    distances[end] = through
                    heapq.heappush(queue, (through, end))
    return distances
