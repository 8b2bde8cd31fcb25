"""A few leading eigenpairs by block Lanczos with full reorthogonalisation.

A pass over a large matrix is bound by memory, so it multiplies eight vectors for little more than
the price of one. A block also sees as many copies of a repeated eigenvalue as it has vectors.
Restarting the basis costs passes, so that is done only where they are cheap.
"""

import math
from collections.abc import Callable

import numpy as np

from hb_runtime.axes import EPSILON, noise_share, ranked
from hb_runtime.memory import Reals, empty
from hb_runtime.products import matmul

_WIDTH = 8
_SMALLEST_SIZE = 200  # below this LAPACK finds every eigenpair sooner
_LONGEST_BASIS = 2048  # unless k itself is large
_FIRST_BLOCKS = 16  # the room beyond 2k vectors that a basis starts with
_MOST_RESTARTS = 500

_VECTOR_ERROR = 1e-11  # the goal for a residual divided by its gap
# These are shares of the largest eigenvalue.
_RESIDUAL_FLOOR = 1e-14
_REPEATED = 1e-9


def suits(size: int, k: int) -> bool:
    """Whether `k` is small enough against `size` for the iteration to beat LAPACK."""
    return size >= _SMALLEST_SIZE + 8 * k


def leading_pairs(
    times: Callable[[Reals], Reals],
    size: int,
    k: int,
    signed: bool,
    fused: bool,
    cheap: bool = False,
) -> tuple[Reals, Reals] | None:
    """The first `k` values and vectors, as `ranked` orders them, of a symmetric operator.

    `times` maps `size`×w columns to a new array of their images, and is `cheap` if it reads far
    less than a dense matrix. The result is None if an image is not finite or the iteration does
    not converge.
    """
    found = _iterate(times, size, k, signed, _WIDTH, fused, cheap)
    if found is not None and _may_hide_copies(found[0], size):
        return _iterate(times, size, k, signed, k, fused, cheap)
    return found


def _may_hide_copies(values: Reals, size: int) -> bool:
    """Whether a value fills the block, so that a further copy could displace a later value."""
    largest = np.abs(values).max()
    copies = (np.abs(values[:, None] - values) <= _REPEATED * largest).sum(axis=1)
    differs = np.abs(values - values[-1]) > noise_share(size) * largest
    return bool(((copies >= _WIDTH) & differs & (len(values) > _WIDTH)).any())


def _iterate(
    times: Callable[[Reals], Reals],
    size: int,
    k: int,
    signed: bool,
    width: int,
    fused: bool,
    cheap: bool,
) -> tuple[Reals, Reals] | None:
    limit = min(size * 2 // 3, 2 * k + 12 * width if cheap else max(_LONGEST_BASIS, 10 * k))
    capacity = min(limit, 2 * k + _FIRST_BLOCKS * width)
    basis = empty((capacity, size))  # a vector in each row
    projection = np.zeros((capacity, capacity))  # only its lower triangle is filled
    random = np.random.default_rng(0)
    noise = random.uniform(-EPSILON, EPSILON, (width, size))
    block = _extension(noise / EPSILON, basis[:0], fused)
    count = checked = linked = restarts = 0
    unit = 0.0
    while True:
        if count + width > len(basis):
            basis, projection = _enlarged(basis[:count], projection, min(limit, 3 * count))
        count += width
        basis[count - width : count] = block
        with np.errstate(all="ignore"):
            image = times(block.T)
        largest = max(image.max(), -image.min())
        if not math.isfinite(largest):
            return None
        unit = unit or largest or 1.0  # in this unit no square overflows or underflows
        image = np.divide(image.T, unit, order="C")
        # But for rounding, the image has no part along the vectors before `linked`.
        projection[count - width : count, linked:count] = _clear(image, basis[linked:count], fused)
        linked, known, is_full = count - width, basis[:count], count + width > limit
        # Noise at the level of rounding gives new directions when the Krylov space has run out.
        block = _extension(image + np.roll(noise, random.integers(size), 1), known, fused)
        is_due = count >= checked + 4 * width if cheap else _worth_checking(size, count, checked)
        if count < k or not (is_full or is_due):
            continue

        checked = count
        ritz_values, coordinates = np.linalg.eigh(projection[:count, :count])
        residuals = np.linalg.norm(block @ image.T @ coordinates[-width:], axis=0)
        values, order = ranked(ritz_values, size, signed)
        if _converged(ritz_values, residuals, order[:k].tolist(), signed):
            return values[:k] * unit, matmul(coordinates[:, order[:k]].T, known, fused=fused).T
        if is_full:
            if not cheap or restarts == _MOST_RESTARTS:
                return None
            kept = order[: k + (count - k) // 3]
            count, checked, linked, restarts = len(kept), len(kept), 0, restarts + 1
            basis[:count] = matmul(coordinates[:, kept].T, known, fused=fused)
            projection[:] = 0.0
            np.fill_diagonal(projection[:count, :count], ritz_values[kept])


def _enlarged(known: Reals, projection: Reals, capacity: int) -> tuple[Reals, Reals]:
    basis = empty((capacity, known.shape[1]))
    basis[: len(known)] = known
    return basis, np.pad(projection, (0, capacity - len(projection)))


def _clear(rows: Reals, known: Reals, fused: bool) -> Reals:
    """Subtract from the rows their parts along the known ones, and give those parts' sizes."""
    overlaps = matmul(rows, known.T, fused=fused)
    rows -= matmul(overlaps, known, fused=fused)
    return overlaps


def _extension(rows: Reals, known: Reals, fused: bool) -> Reals:
    """Orthonormal rows that span what these add to the known ones."""
    rows, least = orthonormal(rows, fused)[0], 0.0
    while least < 0.5:  # normalising a row that had nearly cancelled magnifies its error
        _clear(rows, known, fused)
        rows, least = orthonormal(rows, fused)
    return rows


def orthonormal(rows: Reals, fused: bool) -> tuple[Reals, float]:
    """Rows with the same span, and the least singular value of those given, or 0 if that is tiny.

    They are orthonormal to 1e-8, and to rounding if those given nearly were.
    """
    squares, axes = np.linalg.eigh(matmul(rows, rows.T, fused=fused))
    if squares[0] > 1e-8 * squares[-1]:
        return matmul((axes / np.sqrt(squares)).T, rows, fused=fused), math.sqrt(squares[0])
    return np.ascontiguousarray(np.linalg.qr(rows.T)[0].T), 0.0


def _worth_checking(size: int, count: int, checked: int) -> bool:
    """Check once the passes since the last check have cost more than a check does."""
    return (count - checked) * size**2 >= 16 * count**3 or count >= 1.25 * checked


def _converged(ascending: Reals, residuals: Reals, wanted: list[int], signed: bool) -> bool:
    largest = max(-ascending[0], ascending[-1])
    steps = np.diff(ascending)
    gaps = np.minimum(np.append(steps, largest), np.append(largest, steps))
    settled = residuals <= np.maximum(_VECTOR_ERROR * gaps, _RESIDUAL_FLOOR * largest)
    if not settled[wanted].all():
        return False
    # The next value at each end must have no room left to overtake the last one wanted.
    others = np.delete(np.arange(len(ascending)), wanted)
    rivals = others[-1:] if signed else np.append(others[:1], others[-1:])
    weights = ascending if signed else np.abs(ascending)
    behind = weights[rivals] + residuals[rivals] <= weights[wanted[-1]]
    return bool((behind | settled[rivals]).all())
