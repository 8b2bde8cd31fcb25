"""Shortest paths in a sparse graph, from a batch of nearby sources at a time.

The sources are the vector axis. One run of Dijkstra's algorithm orders the points by their distance
from the batch, which is nearly the right order for each source in it, so a few sweeps to and fro
settle them all. Sources that lie far apart share no order, so the points are laid out breadth first
and swept in that order. If sweeps drag on, each source gets its own search. All ways add a path's
edges from its start, and so give the same bits.
"""

import math

import numpy as np

from hb_runtime import lanes as v
from hb_runtime import memory
from hb_runtime.native import Bools, Ints, Reals, kernel
from hb_runtime.paths import settling
from hb_runtime.paths.graph import Graph
from hb_runtime.paths.searches import by_waves, dijkstra
from hb_runtime.paths.strips import STRIP
from hb_runtime.sparse.matrix import Indices
from hb_runtime.sweeps import Scratch, sweep

# Sweeps stop once they have cost about as much as a run for each source would. Costs are counted
# in edges followed, and a point's passage through the heap is worth this many.
_HEAP_COST = 30
_PATIENCE = STRIP // 2
_FEWEST = STRIP // 8  # sources that a sweep must exceed
_FAR_APART = 8  # points to a source


def fill_paths(graph: Graph, longest: float, out: memory.Reals) -> bool:
    """Write every path's length, or `longest` if that is less. Is the graph symmetric?"""
    n, inward = len(out), graph.reversed()
    sources = _in_batches(graph, STRIP)
    _fill_rows(graph, inward, sources, sources, np.arange(n), longest, out)
    return all(map(np.array_equal, graph, inward))


def fill_from(graph: Graph, sources: Indices, out: memory.Reals) -> None:
    """Write the length of the path from sources[s] to t in out[s, t], which may be a transpose."""
    n = out.shape[1]
    are_close, places = _are_close(sources, n), np.arange(n)
    if len(sources) > 1:  # one search would not repay tidying the graph
        order = _in_batches(graph, STRIP if are_close else n + 1)
        places[order] = np.arange(n)
        graph = graph.relabelled(order, places)
    rows = places[sources].argsort() if are_close else np.arange(len(sources))
    swept = graph if len(sources) <= _FEWEST else graph.reversed() if are_close else graph.split()
    _fill_rows(graph, swept, places[sources[rows]], rows, places, math.inf, out)


def _are_close(sources: Indices, n: int) -> bool:
    return len(sources) * _FAR_APART > n


def _in_batches(graph: Graph, batch: int) -> Indices:
    order = np.empty(len(graph.starts) - 1, np.int64)
    _gather_nearby(len(order), batch, graph.starts, graph.ends, np.zeros(len(order), bool), order)
    return order


def _fill_rows(
    graph: Graph,
    swept: Graph,
    sources: Indices,
    rows: Indices,
    places: Indices,
    longest: float,
    out: memory.Reals,
) -> None:
    """Write the length of the path from sources[s] to places[t] in out[rows[s], t]."""
    n, edges = out.shape[1], len(graph.ends)
    run_cost, are_close = edges + _HEAP_COST * n, _are_close(sources, n)
    budget = _PATIENCE * run_cost // (1 if are_close else 2)
    table = Scratch(n * STRIP * (len(sources) > _FEWEST))
    room = table, Scratch(n), Scratch(n + 1, int), Scratch(2 * n, bool)
    queue = Scratch(edges + STRIP), Scratch(edges + STRIP, int)
    settings = n, longest, graph.wave(), budget, are_close, np.array([len(sources) // STRIP // 16])
    down, across = (stride // out.itemsize for stride in out.strides)
    args = *settings, sources, rows * down, across, places, *graph, *swept, *room, *queue
    sweep(_fill, len(sources), 2.0 * run_cost, *args, out.ravel("K"), grain=STRIP)


@kernel
def _gather_nearby(n: int, batch: int, starts: Ints, ends: Ints, taken: Bools, order: Ints) -> int:
    """Order the points so that each batch is grown breadth first, as far as edges allow."""
    seed, grown, count = 0, 0, 0
    while count < n:
        if grown == count:
            while taken[seed]:
                seed += 1
            order[count], taken[seed] = seed, True
            count += 1
        point = order[grown]
        grown += 1
        for edge in range(starts[point], starts[point + 1]):
            if count % batch and not taken[ends[edge]]:
                order[count], taken[ends[edge]] = ends[edge], True
                count += 1
        if count % batch == 0:
            grown = count
    return 0


@kernel
def _fill(
    start: int,
    stop: int,
    n: int,
    longest: float,
    wave: float,
    budget: int,
    are_close: bool,
    record: Ints,
    sources: Ints,
    rows: Ints,
    across: int,
    places: Ints,
    starts: Ints,
    ends: Ints,
    lengths: Reals,
    swept_starts: Ints,
    swept_ends: Ints,
    swept_lengths: Reals,
    table: Reals,
    distances: Reals,
    order: Ints,
    stale: Bools,
    keys: Reals,
    items: Ints,
    out: Reals,
) -> int:
    """Row t of `table` holds the distances to point t from the sources of a batch.

    `record` rises when sweeps settle and falls when they give up. Threads share it loosely.
    """
    graph, queue = (starts, ends, lengths), (keys, items)
    swept = swept_starts, swept_ends, swept_lengths
    for first in range(start, stop, STRIP):
        batch, count = v.shifted(sources, first), v.minimum(STRIP, stop - first)
        settled = False
        if record[0] >= 0 and count > _FEWEST:
            for point in range(2 * n):
                stale[point] = False
            for at in range(0, n * STRIP, v.WIDTH):
                v.store(table, at, longest, v.WIDTH)
            for s in range(count):
                table[batch[s] * STRIP + s] = 0.0
                stale[batch[s]] = stale[n + batch[s]] = True
                if are_close:
                    settling.mark_onward(graph, batch[s], stale)
            if are_close:
                reached = dijkstra(n, longest, graph, queue, batch, count, distances, order)
                settled = settling.by_pulling(graph, swept, order, reached, table, stale, budget)
            else:
                settled = settling.by_pushing(n, swept, table, stale, budget)
        record[0] += 1 if settled else -1
        if settled and across > 1:
            for t in range(n):
                for s in range(count):
                    out[t * across + rows[first + s]] = table[places[t] * STRIP + s]
            continue
        if settled:
            for t in range(0, n, v.WIDTH):
                offsets = v.load(places, t, n - t) * STRIP
                for s in range(count):
                    column = v.gather(table, offsets + s, v.first(n - t))
                    v.store(out, rows[first + s] + t, column, n - t)
            continue
        for s in range(count):
            if not by_waves(n, longest, graph, batch[s], wave, distances, order, stale):
                dijkstra(n, longest, graph, queue, v.shifted(batch, s), 1, distances, order)
            for t in range(n):
                out[rows[first + s] + t * across] = distances[places[t]]
    return 0
