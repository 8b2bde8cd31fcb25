"""Asks the Prelude how faithful a map is, by the distances that its method was given."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hb_prelude import kernels, quality, reduction, scaling
from hb_runtime import InputError
from hb_runtime.memory import Reals

_MOST_SCORED = 10_000  # rows; the score compares all pairs
_MOST_PAIRED = 300  # rows, which make 44,850 pairs
_MOST_BARS = 20
_USUAL_NEIGHBOURS = 10


@dataclass
class Measures:
    rows: Reals  # standardised if the method's were; or the square table of distances
    metric: str
    wanted_neighbours: int | None

    def __post_init__(self) -> None:
        count, wanted = len(self.scored), self.wanted_neighbours
        if wanted and wanted >= count:
            raise InputError(f"--score-neighbours must be less than the {count} rows, not {wanted}")

    @cached_property
    def scored(self) -> NDArray[np.int64]:
        return self._sample(_MOST_SCORED)

    @cached_property
    def paired(self) -> NDArray[np.int64]:
        return self._sample(_MOST_PAIRED)

    @property
    def neighbours(self) -> int:
        """By default few enough that chance keeps about a quarter of them at most."""
        return self.wanted_neighbours or max(min(_USUAL_NEIGHBOURS, len(self.scored) // 4), 1)

    @property
    def chance(self) -> float:
        return quality.chance_level(len(self.scored), self.neighbours)

    def preservation(self, coordinates: Reals) -> float:
        rows, shown = self._among(self.scored), coordinates[self.scored]
        if self.metric == "precomputed":
            return quality.table_preservation(rows, shown, self.neighbours)
        if self.metric == "cosine":
            rows = kernels.unit_rows(rows)
        return quality.preservation(rows, shown, self.neighbours)

    def pairs(self, coordinates: Reals) -> Reals:
        """For each pair of sampled rows, its distance in the data and on the map."""
        true, shown = self._distances(self.paired), coordinates[self.paired]
        above = np.triu_indices(len(shown), 1)
        return np.column_stack([true[above], kernels.distance(shown, shown)[above]])

    def spectrum(self) -> tuple[Reals, bool]:
        """The leading principal components' shares, or else classical scaling's eigenvalues."""
        count = min(_MOST_BARS, *self.rows.shape)
        if self.metric == "precomputed":
            return scaling.fit_scaling(self.rows, count).values, False
        rows = kernels.unit_rows(self.rows) if self.metric == "cosine" else self.rows
        return reduction.fit_pca(rows, count).share, True

    def _sample(self, most: int) -> NDArray[np.int64]:
        count = len(self.rows)
        return np.arange(count) if count <= most else scaling.landmarks_among(count, most)

    def _among(self, chosen: NDArray[np.int64]) -> Reals:
        if len(chosen) == len(self.rows):
            return self.rows
        return self.rows[np.ix_(chosen, chosen) if self.metric == "precomputed" else chosen]

    def _distances(self, chosen: NDArray[np.int64]) -> Reals:
        rows = self._among(chosen)
        if self.metric == "precomputed":
            return rows
        return (kernels.cosine_distance if self.metric == "cosine" else kernels.distance)(
            rows, rows
        )
