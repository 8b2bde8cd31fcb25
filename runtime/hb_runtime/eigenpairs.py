"""Eigenvalues and eigenvectors of a symmetric matrix."""

from contextlib import suppress

import numpy as np

from hb_runtime import krylov
from hb_runtime.asymmetry import FLOAT64_TOLERANCE, find_asymmetric, raise_asymmetry_error
from hb_runtime.axes import oriented, ranked, undefined
from hb_runtime.blas import calm_blas
from hb_runtime.blocks import cut, each
from hb_runtime.finite import first_not_finite
from hb_runtime.memory import Reals, empty, room
from hb_runtime.symmetric import NotSymmetric, Symmetric

_TILE = 256
_LAPACK_COPIES = 5  # the symmetric part, LAPACK's copy, its workspace (two) and the vectors


def eigen(
    b: Reals, k: int, signed: bool, *, fused: bool = False, check: bool = True
) -> tuple[Reals, Reals]:
    """The first `k` eigenvalues, and their vectors as columns, by the rules in `axes`.

    An asymmetric `b` raises an InputError. `check=False` is for a caller's own Gram matrix.
    """
    n = len(b)
    with calm_blas(b.size):
        found = _partial(b, k, signed, fused, check)
        if found is not None:
            return found[0], oriented(found[1])
        if k == 0 or first_not_finite(b) is not None:
            return undefined(n, k)
        room(_LAPACK_COPIES, n, n)
        if check:
            _check_symmetry(b)
        ascending, vectors = np.linalg.eigh(_symmetric_part(b, fused))
        values, order = ranked(ascending, n, signed)
        return values[:k], oriented(vectors[:, order[:k]])


def eigenvalues(b: Reals, k: int, signed: bool, *, fused: bool = False) -> Reals:
    """The values of `eigen` alone, to rounding."""
    with calm_blas(b.size):
        found = _partial(b, k, signed, fused, check=True)
        if found is not None:
            return found[0]
        if k == 0 or first_not_finite(b) is not None:
            return np.full(k, np.nan)
        _check_symmetry(b)
        return ranked(np.linalg.eigvalsh(_symmetric_part(b, fused)), len(b), signed)[0][:k]


def _partial(
    b: Reals, k: int, signed: bool, fused: bool, check: bool
) -> tuple[Reals, Reals] | None:
    """The iterative answer, where there is one. `b` is checked and copied only if it must be."""
    if k == 0 or not krylov.suits(len(b), k):
        return None

    def solve(matrix: Reals) -> tuple[Reals, Reals] | None:
        return krylov.leading_pairs(Symmetric(matrix, fused).times, len(b), k, signed, fused)

    with suppress(NotSymmetric):
        return solve(b.T if b.flags.f_contiguous else b)
    if check:
        _check_symmetry(b)
    with suppress(NotSymmetric):  # a matrix of subnormal numbers rounds too coarsely
        return solve(_symmetric_part(b, fused))
    return None


@np.errstate(all="ignore")
def _check_symmetry(b: Reals) -> None:
    """Raise an InputError for the first asymmetric entry in row order."""
    if len(b) <= _TILE and np.abs(b - b.T).max() <= FLOAT64_TOLERANCE * np.abs(b).max():
        return
    scales = np.maximum(b.max(axis=1), -b.min(axis=1))
    tiles, largest = cut(len(b), _TILE), scales.max()
    for index, rows in enumerate(tiles):
        masks = [
            find_asymmetric(b[rows, x], b[x, rows].T, scales[rows, None], scales[x], largest)
            for x in tiles[index:]
        ]
        if any(mask.any() for mask in masks):
            row, column = (rows.start + np.argwhere(np.hstack(masks))[0]).tolist()
            raise_asymmetry_error(row, column, b[row, column], b[column, row])


def _symmetric_part(b: Reals, fused: bool) -> Reals:
    """Halving first cannot overflow, and tiles keep the transposed reads in the cache."""
    if len(b) <= _TILE:
        half = 0.5 * b
        return half + half.T
    out = empty(b.shape)
    edges = cut(len(b), _TILE)

    def fill(rows: slice) -> None:
        for columns in edges:
            np.add(0.5 * b[rows, columns], 0.5 * b[columns, rows].T, out=out[rows, columns])

    each(fill, edges, fused)
    return out
