"""Two ways to settle a table whose row t holds the lengths to point t from a batch of sources.

Both sweep to and fro until nothing changes, and give up when `budget` edges have been followed.
"""

from hb_runtime import lanes as v
from hb_runtime.native import Bools, Ints, Reals, helper
from hb_runtime.paths import strips
from hb_runtime.paths.strips import STRIP

_AHEAD = 16  # edges


@helper
def mark_onward(graph: tuple[Ints, Ints, Reals], point: int, stale: Bools) -> None:
    starts, ends, _ = graph
    for edge in range(starts[point], starts[point + 1]):
        stale[ends[edge]] = True


@helper
def by_pulling(
    graph: tuple[Ints, Ints, Reals],
    inward: tuple[Ints, Ints, Reals],
    order: Ints,
    reached: int,
    table: Reals,
    stale: Bools,
    budget: int,
) -> bool:
    """Each stale point, in the given order, takes the best that its inward edges offer."""
    in_starts, origins, lengths = inward
    forwards, changed = True, True
    while changed and budget > 0:
        changed = False
        budget -= reached
        for place in range(reached):
            point = order[place if forwards else reached - 1 - place]
            if not stale[point]:
                continue
            stale[point] = False
            first, last = in_starts[point], in_starts[point + 1]
            best = old = strips.load(table, point * STRIP, STRIP)
            for edge in range(first, last):
                best = strips.relaxed(best, lengths[edge], table, origins[edge] * STRIP)
            budget -= last - first
            if strips.improves(best, old):
                strips.store(table, point * STRIP, best, STRIP)
                changed = True
                mark_onward(graph, point, stale)
        forwards = not forwards
    return not changed


@helper
def by_pushing(
    n: int, split: tuple[Ints, Ints, Reals], table: Reals, changed: Bools, budget: int
) -> bool:
    """Each changed point offers its lengths along the edges that run the sweep's way (Yen, 1970).

    Points go in the order of memory. A backward sweep finds its edges and marks n places on.
    """
    starts, ends, lengths = split
    own = idle = 0
    while idle < 2 and budget > 0:
        idle, budget = idle + 1, budget - n
        for place in range(n):
            point = n - 1 - place if own else place
            if not changed[own + point]:
                continue
            changed[own + point], idle = False, 0
            first, last = starts[own + point], starts[own + point + 1]
            for edge in range(first, last):
                soon = (
                    v.maximum(edge - _AHEAD, 0) if own else v.minimum(edge + _AHEAD, starts[n] - 1)
                )
                strips.prefetch(table, ends[soon] * STRIP)
                end = ends[edge]
                old = strips.load(table, end * STRIP, STRIP)
                best = strips.relaxed(old, lengths[edge], table, point * STRIP)
                strips.store(table, end * STRIP, best, STRIP)  # always, which needs no branch
                is_better = strips.improves(best, old)
                changed[end] = changed[end] | is_better
                changed[n + end] = changed[n + end] | is_better
            budget -= last - first
        own = n - own
    return idle == 2
