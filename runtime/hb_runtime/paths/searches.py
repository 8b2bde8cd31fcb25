"""Two searches for the shortest paths from one place, for kernels. They give the same bits."""

from hb_runtime import heap
from hb_runtime import lanes as v
from hb_runtime.native import Bools, Ints, Reals, helper

_AHEAD = 6  # points
_WAVE_PATIENCE = 3  # times the work of following every edge once


@helper
def dijkstra(
    n: int,
    longest: float,
    graph: tuple[Ints, Ints, Reals],
    queue: tuple[Reals, Ints],
    sources: Ints,
    count: int,
    distances: Reals,
    order: Ints,
) -> int:
    """Distances from the nearest source. Lists the points reached, in order, and counts them."""
    starts, ends, lengths = graph
    keys, items = queue  # the heap serves its greatest key, so keys are negated
    for point in range(n):
        distances[point] = longest
    waiting = reached = 0
    for s in range(count):
        if distances[sources[s]] > 0.0:  # a source that is given twice must be listed once
            distances[sources[s]] = 0.0
            heap.push(keys, items, waiting, 0.0, sources[s])
            waiting += 1
    while waiting:
        key, point = heap.pop(keys, items, waiting)
        waiting -= 1
        if -key > distances[point]:
            continue
        order[reached] = point
        reached += 1
        for edge in range(starts[point], starts[point + 1]):
            distance = lengths[edge] - key
            if distance < distances[ends[edge]]:
                distances[ends[edge]] = distance
                heap.push(keys, items, waiting, -distance, ends[edge])
                waiting += 1
    return reached


@helper
def by_waves(
    n: int,
    longest: float,
    graph: tuple[Ints, Ints, Reals],
    source: int,
    wave: float,
    distances: Reals,
    ring: Ints,
    waits: Bools,
) -> bool:
    """With no heap: all points within `wave` of the nearest go at once, and may have to go again.

    If the lengths are so uneven that this drags on, give up. The ring has one spare place.
    """
    starts, ends, lengths = graph
    for point in range(n):
        distances[point], waits[point] = longest, False
    distances[source], ring[0] = 0.0, source
    head, tail, waiting, nearest = 0, 1, 1, 0.0
    budget = _WAVE_PATIENCE * (starts[n] + 4 * n)
    while waiting and budget > 0:
        reach, nearest = nearest + wave, longest
        budget -= waiting
        for _ in range(waiting):
            point, head = ring[head], 0 if head == n else head + 1
            own, soon = distances[point], head + _AHEAD
            if waiting - 1 > _AHEAD and soon <= n:
                for edge in range(0, 2 * v.WIDTH, v.WIDTH):
                    v.prefetch(ends, starts[ring[soon]] + edge)
                    v.prefetch(lengths, starts[ring[soon]] + edge)
            if own > reach:
                ring[tail], tail = point, 0 if tail == n else tail + 1
                nearest = own if own < nearest else nearest
                continue
            waits[point] = False
            waiting -= 1
            budget -= starts[point + 1] - starts[point]
            for edge in range(starts[point], starts[point + 1]):
                end, distance = ends[edge], own + lengths[edge]
                if distance < distances[end]:
                    distances[end], ring[tail] = distance, end
                    nearest = distance if distance < nearest else nearest
                    is_new, waits[end] = v.to_int(not waits[end]), True
                    tail = 0 if tail + is_new > n else tail + is_new
                    waiting += is_new
    return waiting == 0
