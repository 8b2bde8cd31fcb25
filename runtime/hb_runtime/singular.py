"""Singular values and right singular vectors of a matrix less a shift of its columns.

The eigenpairs of the smaller Gram matrix are the quick route. Squaring loses the axes that are far
smaller than the first, so when one of those is asked for, the matrix itself is decomposed.
"""

import math

import numpy as np
from numpy.typing import NDArray

from hb_runtime import krylov
from hb_runtime.axes import EPSILON, noise_share, oriented, undefined, unit_near
from hb_runtime.blas import calm_blas
from hb_runtime.blocks import cut
from hb_runtime.eigenpairs import eigen
from hb_runtime.finite import first_not_finite
from hb_runtime.memory import Reals, room
from hb_runtime.shifted import Shifted

_SMALL = 512  # elements; up to here the direct route is also the quicker one
_BLOCK = 1 << 16  # elements of a temporary
_LARGEST_GRAM = 2500  # beyond this side, a few axes cost less by passes over the data
TIER = 1e-5  # a value or square above this share of the largest is accurate to about 1e-11
_LEAST_SQUARE = 1e-250  # below this, underflow may have eaten into a sum of squares
_LEAST_COLUMN = 1e-10  # rounding leaks from the largest column into one below this share of it


def svd(
    a: Reals, k: int, shift: Reals | None = None, *, fused: bool = False
) -> tuple[Reals, Reals]:
    """The `k` largest singular values of `a − shift`, and their right vectors as columns.

    Beyond the rank the values are rounding errors, and the vectors complete an orthonormal basis.
    """
    n, p = a.shape
    room(p, k)
    if k == 0 or n == 0:
        return np.zeros(k), np.eye(p, k)
    with calm_blas(a.size):
        return _decomposed(a, k, shift, fused)


def _decomposed(a: Reals, k: int, shift: Reals | None, fused: bool) -> tuple[Reals, Reals]:
    n, p = a.shape
    found = _quick(a, k, shift, fused)
    residues = np.zeros(p)
    if shift is not None:
        doubt = noise_share(n) * math.sqrt(n * np.vdot(shift, shift))
        if not (found and found[0][-1] > doubt):
            shift, residues = refined_mean(a, shift)
            found = found and _quick(a, k, shift, fused)
            found = found if found and found[0][-1] > math.hypot(*residues) else None
    if found:
        return found
    if a.size <= _SMALL or n < p:
        matrix = a if shift is None else a - shift
    else:
        matrix = Shifted(a, shift, fused).triangle()
    if first_not_finite(matrix) is not None:
        return undefined(p, k)
    return _graded(matrix, k, noise_share(max(n, p)), residues)


@np.errstate(all="ignore")
def refined_mean(a: Reals, shift: Reals) -> tuple[Reals, Reals]:
    """The shift, corrected where it is a column's mean but for the rounding of a long sum.

    With it comes the norm that its own last digit may leave in each column.
    """
    n, p = a.shape
    drift = sum((a[rows] - shift).sum(axis=0) for rows in cut(n, _BLOCK // p)) / n
    is_mean = np.abs(drift) <= noise_share(n) * np.abs(shift)
    return shift + np.where(is_mean, drift, 0.0), 2 * EPSILON * math.sqrt(n) * np.abs(shift)


def completed(vectors: Reals, k: int) -> Reals:
    """Orthonormal columns, followed by further columns of their Householder Q, to make `k`."""
    rank = vectors.shape[1]
    if rank == k:
        return vectors
    return np.hstack([vectors, np.linalg.qr(np.pad(vectors, ((0, 0), (0, k - rank))))[0][:, rank:]])


def _quick(a: Reals, k: int, shift: Reals | None, fused: bool) -> tuple[Reals, Reals] | None:
    """The answer, if none of the `k` values is far below the first."""
    if k > len(a):
        return None
    if a.size > _SMALL:
        return _from_gram(Shifted(a, shift, fused), k)
    matrix = a if shift is None else a - shift
    if first_not_finite(matrix) is not None:
        return None
    _, values, rows = np.linalg.svd(matrix, full_matrices=False)
    return (values[:k], oriented(rows[:k].T)) if values[k - 1] > TIER * values[0] else None


@np.errstate(all="ignore")  # squares that overflow are a reason to decline, not a fault
def _from_gram(data: Shifted, k: int) -> tuple[Reals, Reals] | None:
    """The answer from the squared problem, if that is accurate for all `k` values."""
    found = None
    if data.side > _LARGEST_GRAM + 50 * k:
        found = krylov.leading_pairs(data.gram_times, data.side, k, True, data.fused)
    squares, vectors = found or eigen(data.gram(), k, True, fused=data.fused, check=False)
    if not squares[-1] > max(TIER * squares[0], _LEAST_SQUARE):
        return None
    values = np.sqrt(squares)
    return values, oriented(data.times(vectors / values) if data.wide else vectors)


def _graded(matrix: Reals, k: int, share: float, residues: Reals) -> tuple[Reals, Reals]:
    """The answer when small values matter, whatever the units of the columns.

    A column's noise is `share` of its own norm plus its entry of `residues`.
    """
    unit = unit_near(np.abs(matrix).max())
    matrix = matrix / unit
    norms = np.linalg.norm(matrix, axis=0)
    noise = share * np.maximum(norms, _LEAST_COLUMN * norms.max()) + residues / unit
    # Householder steps keep the digits of small columns if the large ones come first.
    columns = np.argsort(-norms, kind="stable")
    matrix, noise = matrix[:, columns], np.minimum(noise[columns], 2 * norms.sum())
    all_values, all_rows, is_resolved = _by_tiers(matrix, k, noise)
    values, rows = all_values[is_resolved], all_rows[is_resolved]
    if (values < TIER * all_values[0]).any() and not is_resolved.all():
        # What rounding leaves of large dependent columns would tilt the small axes.
        values, rows, mask = _by_tiers(_independent_rows(matrix, noise), k, noise)
        values, rows = values[mask], rows[mask]

    restored = columns.argsort()
    order = np.argsort(-values, kind="stable")[:k]
    values, vectors = values[order], rows[order][:, restored].T
    if len(values) < k:
        tail = np.lexsort((-all_values, ~is_resolved))[len(values) :]
        residue = math.hypot(*residues) / unit
        pairs = all_values[tail], all_rows[tail][:, restored].T
        values, vectors = _append_tail((values, vectors), pairs, k, norms, residue)
    return values * unit, oriented(vectors)


def _append_tail(
    head: tuple[Reals, Reals], tail: tuple[Reals, Reals], k: int, norms: Reals, residue: float
) -> tuple[Reals, Reals]:
    """`k` pairs: the `head`, then those of the `tail`, which are below the rounding error bound.

    Vectors that only rounding determines would differ between targets, so a completed basis
    replaces them. `norms` are those of the columns, and `residue` that of the shift's rounding.
    """
    (values, vectors), (tail_values, tail_vectors) = head, tail
    rank = len(values)
    if len(tail_values) and tail_values[0] > residue + noise_share(0) * math.hypot(
        *tail_vectors[:, 0] * norms
    ):
        basis = np.linalg.qr(np.hstack([vectors, tail_vectors[:, : k - rank]]))[0]
        vectors = completed(np.hstack([vectors, basis[:, rank:]]), k)
        tail_values = np.pad(tail_values, (0, k))[: k - rank]
    else:
        vectors = completed(vectors, k)
        tail_values = np.linalg.norm(vectors[:, rank:].T @ tail_vectors * tail_values, axis=1)
        tail_values[len(tail[0]) :] = 0.0  # the matrix has no more rows
    return np.minimum.accumulate(np.append(values, tail_values)), vectors


def _independent_rows(matrix: Reals, noise: Reals) -> Reals:
    """The R of a QR factorisation with pivoting, which drops a column once only noise is left."""
    rest, rows = matrix.T.copy(), []
    for _ in range(len(matrix)):
        norms = np.sqrt(np.vecdot(rest, rest))
        norms[norms <= noise] = 0.0
        rest[norms == 0] = 0.0
        pivot = norms.argmax()
        if not norms[pivot]:
            break
        mirror = rest[pivot] / norms[pivot]
        mirror[0] += math.copysign(1, mirror[0])
        rest -= np.outer(rest @ mirror, mirror / abs(mirror[0]))
        rows.append(rest[:, 0].copy())
        rest = rest[:, 1:]
    return np.array(rows)


def _by_tiers(matrix: Reals, k: int, column_noise: Reals) -> tuple[Reals, Reals, NDArray[np.bool_]]:
    """Singular values, right vectors as rows, and which exceed their noise; `k` are accurate.

    LAPACK is accurate only against the largest value. So keep the top tier of values, apply the
    matrix to the vectors that remain, clear the kept tiers from that image, and decompose it again.
    """
    left, values, rows = np.linalg.svd(matrix, full_matrices=False)
    noise = np.linalg.norm(rows * column_noise, axis=1)
    start, is_resolved = 0, values > 0
    while True:
        stop = start + int(np.count_nonzero(values[start:] >= TIER * values[start]))
        is_resolved[start:stop] = values[start:stop] > noise[start:stop]
        if stop == len(values) or np.count_nonzero(is_resolved[:stop]) >= k:
            return values, rows, is_resolved
        start = stop
        kept, image = left[:, :start], matrix @ rows[start:].T
        for _ in range(2):
            image -= kept @ (kept.T @ image)
        left[:, start:], values[start:], turn = np.linalg.svd(image, full_matrices=False)
        # Cancellation cannot take away the rounding that the image already holds.
        noise[start:] = np.sqrt(turn**2 @ ((rows[start:] * column_noise) ** 2).sum(axis=1))
        rows[start:] = turn @ rows[start:]
