"""A graph as lists of edges, in the form that kernels take."""

from typing import NamedTuple

import numpy as np

from hb_runtime import memory
from hb_runtime.blocks import each
from hb_runtime.native import Ints, Reals, kernel
from hb_runtime.sparse.matrix import Indices, grouped


class Graph(NamedTuple):
    """The edges of point u are numbered from starts[u] to starts[u + 1]."""

    starts: Indices
    ends: Indices
    lengths: memory.Reals

    @classmethod
    def below(cls, limit: float, d: memory.Reals, blocks: list[slice]) -> "Graph":
        """The entries of d that are off the diagonal and below the limit."""
        n = len(d)
        found = each(lambda rows: np.flatnonzero(d[rows] < limit) + rows.start * n, blocks, True)
        flat = np.concatenate(found)
        flat = flat[flat % (n + 1) != 0]
        return cls(flat.searchsorted(np.arange(n + 1) * n), flat % n, d.take(flat))

    @classmethod
    def of(cls, n: int, origins: Indices, ends: Indices, lengths: memory.Reals) -> "Graph":
        a = grouped((n, n), origins, ends, lengths, fused=True)
        return cls(a.starts, a.columns, a.values)

    def origins(self) -> Indices:
        return np.arange(len(self.starts) - 1).repeat(np.diff(self.starts))

    def reversed(self) -> "Graph":
        return Graph.of(len(self.starts) - 1, self.ends, self.origins(), self.lengths)

    def split(self) -> "Graph":
        """The edges that lead from u to an earlier point are listed under n + u."""
        n, origins = len(self.starts) - 1, self.origins()
        origins += n * (self.ends < origins)
        return Graph.of(2 * n, origins, self.ends, self.lengths)

    def relabelled(self, order: Indices, places: Indices) -> "Graph":
        """Point order[t] becomes t, and so u becomes places[u]. Of parallel edges, one is kept."""
        starts, ends = np.empty_like(self.starts), np.empty_like(self.ends)
        lengths = np.empty_like(self.lengths)
        latest = np.full(len(order), -1)
        _relabel(len(order), order, places, *self, latest, starts, ends, lengths)
        return Graph(starts, ends[: starts[-1]], lengths[: starts[-1]])

    def wave(self) -> float:
        """Half a typical edge, which is how far `by_waves` advances at a time."""
        edges = len(self.ends)
        return float(np.median(self.lengths[:: edges // 1000 + 1])) / 2 if edges else 0.0


@kernel
def _relabel(
    n: int,
    order: Ints,
    places: Ints,
    old_starts: Ints,
    old_ends: Ints,
    old_lengths: Reals,
    latest: Ints,
    starts: Ints,
    ends: Ints,
    lengths: Reals,
) -> int:
    """latest[u] is the number of the last edge so far that ends at u."""
    count = starts[0] = 0
    for point in range(n):
        for old in range(old_starts[order[point]], old_starts[order[point] + 1]):
            end, length = places[old_ends[old]], old_lengths[old]
            if latest[end] < starts[point]:
                latest[end], ends[count], lengths[count] = count, end, length
                count += 1
            elif length < lengths[latest[end]]:
                lengths[latest[end]] = length
        starts[point + 1] = count
    return 0
