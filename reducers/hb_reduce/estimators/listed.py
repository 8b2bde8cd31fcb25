"""Sparse tables of distances, as from `KNeighborsTransformer`, in which a gap means "far"."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils import assert_all_finite

from hb_prelude import links
from hb_runtime import InputError, Matrix, empty
from hb_runtime.memory import Reals

_FAR = np.finfo(float).max


def nearby_listed(table: Matrix, least: int, most: int, skip_self: bool = False) -> Any:
    """The nearest entries of each row: `most` of them, or as many as the shortest row has."""
    graph = csr_array(table, dtype=float, copy=True)
    graph.sum_duplicates()
    assert_all_finite(graph, input_name="X")
    entries = graph.tocoo()
    kept = entries.row != entries.col if skip_self else slice(None)
    counts = np.bincount(entries.row[kept], minlength=graph.shape[0])
    if counts.min() < least:
        raise InputError(
            f"each row of a sparse X must list at least {least} neighbours, "
            f"but row {counts.argmin()} has {counts.min()}"
        )
    padded = empty((len(counts), counts.max()))
    padded.fill(_FAR)
    padded[np.arange(counts.max()) < counts[:, None]] = entries.data[kept]
    slots, distances = links.nearby_in_of(padded, min(most, counts.min()))
    positions = entries.col[kept][links.offsets(counts)[:, None] + slots]
    return links.Nearby(positions.astype(np.int64), distances)


def as_table(near: links.Nearby, width: int) -> Reals:
    table = empty((len(near.position), width))
    table.fill(_FAR)
    np.put_along_axis(table, near.position, near.distance, axis=1)
    return table
