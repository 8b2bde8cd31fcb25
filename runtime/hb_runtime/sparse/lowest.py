"""The lowest eigenpairs of a symmetric matrix that is given as entries."""

import math
from collections.abc import Iterator

import numpy as np

from hb_runtime.asymmetry import find_asymmetric, raise_asymmetry_error
from hb_runtime.axes import noise_share, oriented, undefined, unit_near
from hb_runtime.blas import calm_blas
from hb_runtime.blocks import cut
from hb_runtime.memory import Reals, room
from hb_runtime.sparse import subspace
from hb_runtime.sparse.matrix import Indices, Sparse
from hb_runtime.sparse.pieces import in_pieces

_STACK = 1 << 20  # elements of the small pieces that are solved in one call
_TIE = noise_share(0)  # as a share of the norm, since a sparse row sums few terms

# Some pieces' numbers, and for each its lowest values and their vectors.
Found = tuple[Indices, Reals, Reals]


def lowest_eigen(
    rows: Indices, columns: Indices, values: Reals, n: int, k: int, *, fused: bool = False
) -> tuple[Reals, Reals]:
    """The `k` smallest eigenvalues, ascending, and their vectors as columns. Duplicates add.

    Each vector lies in one connected piece. Of equal values, that of the earlier piece is first.
    """
    room(n, k)
    largest = np.abs(values).max(initial=0.0)
    if k == 0 or not math.isfinite(largest):
        return undefined(n, k)
    unit = unit_near(largest)
    a = _symmetric_part(Sparse.of(rows, columns, values / unit, (n, n), fused), unit, fused)
    order, bounds = in_pieces(a, fused)
    places, own_rows = np.empty_like(order), a.rows()
    places[order] = np.arange(n)
    piece_norms = np.maximum.reduceat(
        np.bincount(own_rows, np.abs(a.values), n)[order], bounds[:-1]
    )
    norm = float(piece_norms.max())
    a = Sparse.of(places[own_rows], places[a.columns], a.values, a.shape, fused)
    del own_rows

    with calm_blas(n * n):
        found = list(_by_piece(a, bounds, k, norm, fused))
    spectrum = np.concatenate([part.ravel() for _, part, _ in found])
    pieces = np.concatenate([numbers.repeat(part.shape[1]) for numbers, part, _ in found])
    ascending = spectrum.argsort(kind="stable")
    errors = _TIE * piece_norms[pieces[ascending]]
    is_distinct = np.diff(spectrum[ascending]) > np.maximum(errors[:-1], errors[1:])
    levels = np.append(0, np.cumsum(is_distinct))
    chosen = ascending[np.lexsort((pieces[ascending], levels))[:k]]

    vectors = np.zeros((n, k))
    offsets = np.cumsum([0, *(part.size for _, part, _ in found)])
    for column, at in enumerate(chosen):
        group = offsets.searchsorted(at, "right") - 1
        _, part, stack = found[group]
        member, axis = divmod(at - offsets[group], part.shape[1])
        vectors[order[bounds[pieces[at]] : bounds[pieces[at] + 1]], column] = stack[member, :, axis]
    return spectrum[ascending[:k]] * unit, oriented(vectors)


def _symmetric_part(a: Sparse, unit: float, fused: bool) -> Sparse:
    """(a + aᵀ)/2, or an InputError if they differ by more than rounding. `a` is in this `unit`.

    It has no entry that is 0, since that would join pieces that are really apart.
    """
    rows, transpose = a.rows(), a.transposed(fused)
    if not (
        np.array_equal(a.starts, transpose.starts) and np.array_equal(a.columns, transpose.columns)
    ):
        indices = np.append(rows, a.columns), np.append(a.columns, rows)
        a = Sparse.of(*indices, np.pad(a.values, (0, len(rows))), a.shape, fused)
        rows, transpose = a.rows(), a.transposed(fused)
    scales, mirrored = np.zeros(a.shape[0]), transpose.values
    np.maximum.at(scales, rows, np.abs(a.values))
    mask = find_asymmetric(a.values, mirrored, scales[rows], scales[a.columns], scales.max())
    for at in np.flatnonzero(mask)[:1]:
        raise_asymmetry_error(rows[at], a.columns[at], a.values[at] * unit, mirrored[at] * unit)
    a = Sparse(a.shape, a.starts, a.columns, (a.values + mirrored) / 2)
    kept = np.flatnonzero(a.values)
    return Sparse(a.shape, kept.searchsorted(a.starts), a.columns[kept], a.values[kept])


def _by_piece(a: Sparse, bounds: Indices, k: int, norm: float, fused: bool) -> Iterator[Found]:
    sizes = np.diff(bounds)
    for size in np.unique(sizes).tolist():
        alike, iterates = np.flatnonzero(sizes == size), subspace.suits(size, k)
        for group in cut(len(alike), 1 if iterates else _STACK // size**2):
            stacked = _stacked(a, bounds[alike[group]], size)
            if iterates and (pairs := subspace.lowest_pairs(stacked, k, norm, fused)):
                yield alike[group], pairs[0][None], pairs[1][None]
            else:
                values, vectors = np.linalg.eigh(stacked.dense().reshape(-1, size, size))
                yield alike[group], values[:, :k], vectors[:, :, :k].copy()


def _stacked(a: Sparse, firsts: Indices, size: int) -> Sparse:
    """The pieces of one size that start at these rows, one above another."""
    if size == a.shape[0]:
        return a
    rows = (firsts[:, None] + np.arange(size)).ravel()
    starts = np.append(0, np.cumsum(a.starts[rows + 1] - a.starts[rows]))
    counts = np.diff(starts[::size])
    entries = np.arange(starts[-1]) + (a.starts[firsts] - starts[:-1:size]).repeat(counts)
    columns = a.columns[entries] - firsts.repeat(counts)
    return Sparse((len(rows), size), starts, columns, a.values[entries])
