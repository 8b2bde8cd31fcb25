"""Convolution of matrices with a kernel that has a weight for every offset.

An operand with a small support is summed directly, and any other by FFT.

Down the columns, the kernels multiply real polynomials modulo x^2h + 1, which is to multiply
complex ones modulo x^h + i. After x is turned by a root of −i, that is a cyclic convolution of
only h ≥ m points, with no padding rows and no redundant half of a spectrum.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from hb_runtime import fourier, memory
from hb_runtime import lanes as v
from hb_runtime.fourier import POINT, good_length, roots
from hb_runtime.native import Reals, helper, kernel
from hb_runtime.sweeps import Scratch, sweep

_POINT_COST = 12.0  # element operations for one number in one transform
_MAX_DIRECT_TERMS = 128  # non-zero entries of one operand
_SAMPLE_SIZE = 512  # entries that usually show an operand to be dense, without a pass over it


def convolve(a: memory.Reals, weights: memory.Reals, *, fused: bool = False) -> memory.Reals:
    """out[…, i, j] = Σ a[…, u, v]·weights[i − u + m − 1, j − v + n − 1], where a is (…, m, n)."""
    m, n = a.shape[-2:]
    if not a.size:
        return np.zeros(a.shape)
    memory.room(4, math.prod(a.shape[:-2]) + 2, m, n)
    batch = a.reshape(-1, m, n)
    if _has_small_support(weights[None]).all():
        return _sum_over_weights(a, weights)
    is_direct = _has_small_support(batch)
    if not is_direct.any():
        return _convolve_by_fft(batch, weights, fused).reshape(a.shape)
    out = memory.empty(batch.shape)
    out[is_direct] = _sum_over_entries(batch[is_direct], weights)
    if not is_direct.all():
        out[~is_direct] = _convolve_by_fft(batch[~is_direct], weights, fused)
    return out.reshape(a.shape)


def _has_small_support(batch: memory.Reals) -> NDArray[np.bool_]:
    flat = batch.reshape(len(batch), -1)
    sample = flat[:, :: flat.shape[1] // _SAMPLE_SIZE | 1]
    is_small: NDArray[np.bool_] = (sample != 0).sum(axis=1) <= _MAX_DIRECT_TERMS
    return (flat != 0).sum(axis=1) <= _MAX_DIRECT_TERMS if is_small.any() else is_small


@np.errstate(all="ignore")
def _sum_over_weights(a: memory.Reals, weights: memory.Reals) -> memory.Reals:
    m, n = a.shape[-2:]
    out = np.zeros(a.shape)
    for row, column in np.argwhere(weights).tolist():
        i, j = row - m + 1, column - n + 1
        source = a[..., max(-i, 0) : m - max(i, 0), max(-j, 0) : n - max(j, 0)]
        out[..., max(i, 0) : m + min(i, 0), max(j, 0) : n + min(j, 0)] += (
            weights[row, column] * source
        )
    return out


@np.errstate(all="ignore")
def _sum_over_entries(batch: memory.Reals, weights: memory.Reals) -> memory.Reals:
    """Each iteration adds one non-zero entry of every matrix that has one left."""
    m, n = batch.shape[1:]
    out, windows = np.zeros(batch.shape), sliding_window_view(weights, (m, n))[::-1, ::-1]
    matrices, rows, columns = batch.nonzero()
    slots = np.arange(len(matrices)) - matrices.searchsorted(matrices)
    for slot in range(slots.max(initial=-1) + 1):
        index, i, j = (x[slots == slot] for x in (matrices, rows, columns))
        out[index] += batch[index, i, j, None, None] * windows[i, j]
    return out


def _convolve_by_fft(batch: memory.Reals, weights: memory.Reals, fused: bool) -> memory.Reals:
    """Where the operands fix the sign of a result, rounding errors of the other sign become 0."""
    out = _multiply_spectra(batch, weights, fused)
    # Results of one sign need no pass over the operands.
    if not _get_signs(out).all():
        with np.errstate(invalid="ignore"):
            out[out * (_get_signs(batch) * _get_signs(weights[None]))[:, None, None] < 0] = 0.0
    return out


def _get_signs(batch: memory.Reals) -> NDArray[np.int64]:
    """For each matrix, 1 if no entry is negative, else −1 if none is positive, else 0."""
    return np.where(batch.min(axis=(1, 2)) >= 0, 1, np.where(batch.max(axis=(1, 2)) <= 0, -1, 0))


def _multiply_spectra(a: memory.Reals, weights: memory.Reals, fused: bool) -> memory.Reals:
    m, n = a.shape[-2:]
    if fused and m >= v.WIDTH // 2:  # fewer rows would leave most lanes idle
        return _by_kernels(np.ascontiguousarray(a), np.ascontiguousarray(weights))
    lengths = good_length(2 * m - 1), good_length(2 * n - 1)
    with np.errstate(all="ignore"):
        spectrum = np.fft.rfft2(a, lengths) * np.fft.rfft2(weights, lengths)
        rows = np.fft.ifft(spectrum, axis=-2)[..., m - 1 : 2 * m - 1, :]
        return np.fft.irfft(rows, lengths[1])[..., n - 1 : 2 * n - 1].copy()


def _by_kernels(a: memory.Reals, weights: memory.Reals) -> memory.Reals:
    m, n = a.shape[-2:]
    batch, height, width = a.size // (m * n), good_length(m), good_length(2 * n - 1)
    bands, strips = -(-height // v.WIDTH), -(-n // v.WIDTH)
    # For each band of eight frequencies: the weights' columns, then those of each matrix.
    columns = (2 + batch) * strips * v.WIDTH
    middle = Scratch(bands * columns * POINT).allocate()
    out = memory.empty(a.shape)
    sizes = m, n, height, strips, columns
    down = roots(height, height), roots(height, 4 * height), Scratch(bands * v.WIDTH * POINT)
    across = roots(width, width), Scratch(2 * width * POINT)
    cost = _POINT_COST * POINT
    sweep(_down, (2 + batch) * strips, cost * height, *sizes, *down, weights, a, middle)
    cost_across = cost * width * (2 * batch + 1)
    sweep(_across, bands, cost_across, n, width, strips * v.WIDTH, columns, *across, middle)
    sweep(_up, batch * strips, cost * height, *sizes, *down, 1 / (height * width), middle, out)
    return out


@helper
def _transpose(source: Reals, target: Reals) -> None:
    """Eight points, with lanes and points exchanged."""
    for t in range(v.WIDTH):
        for l in range(v.WIDTH):
            target[t * POINT + l] = source[l * POINT + t]
            target[t * POINT + l + v.WIDTH] = source[l * POINT + t + v.WIDTH]


@kernel
def _down(
    start: int,
    stop: int,
    m: int,
    n: int,
    height: int,
    strips: int,
    columns: int,
    table: Reals,
    twist: Reals,
    points: Reals,
    weights: Reals,
    a: Reals,
    middle: Reals,
) -> int:
    z, wide = fourier.parts(points), 2 * n - 1
    for strip in range(start, stop):
        matrix, left = strip // strips - 2, strip % strips * v.WIDTH
        for t in range((height + v.WIDTH - 1) & -v.WIDTH):
            real = imaginary = v.splat(0.0)
            if matrix < 0 and t < height:
                j = strip * v.WIDTH
                if t < m:
                    real = v.load(weights, (m - 1 + t) * wide + j, wide - j)
                if height - t < m:
                    imaginary = v.load(weights, (m - 1 + t - height) * wide + j, wide - j)
            elif t < m:
                real = v.load(a, (matrix * m + t) * n + left, n - left)
            fourier.store(z, t, fourier.turned((real, imaginary), twist, v.minimum(t, height - 1)))
        fourier.forward(z, height, table)
        for t in range(0, height, v.WIDTH):
            place = t // v.WIDTH * columns + strip * v.WIDTH
            _transpose(v.shifted(points, t * POINT), v.shifted(middle, place * POINT))
    return 0


@kernel
def _across(
    start: int,
    stop: int,
    n: int,
    width: int,
    padded: int,
    columns: int,
    table: Reals,
    points: Reals,
    middle: Reals,
) -> int:
    response, signal = fourier.parts(points), fourier.parts(v.shifted(points, width * POINT))
    zero = v.splat(0.0), v.splat(0.0)
    for band in range(start, stop):
        for matrix in range(1, columns // padded):
            is_weights = matrix == 1
            first = band * columns + (0 if is_weights else matrix * padded)
            row = fourier.parts(v.shifted(middle, first * POINT))
            z, count = (response, 2 * n - 1) if is_weights else (signal, n)
            for t in range(width):
                fourier.store(z, t, fourier.load(row, t) if t < count else zero)
            fourier.forward(z, width, table)
            if not is_weights:
                for t in range(width):
                    product = fourier.times(fourier.load(z, t), fourier.load(response, t))
                    fourier.store(z, t, product)
                fourier.backward(z, width, table)
                for t in range(n):
                    fourier.store(row, t, fourier.load(z, n - 1 + t))
    return 0


@kernel
def _up(
    start: int,
    stop: int,
    m: int,
    n: int,
    height: int,
    strips: int,
    columns: int,
    table: Reals,
    twist: Reals,
    points: Reals,
    scale: float,
    middle: Reals,
    out: Reals,
) -> int:
    z = fourier.parts(points)
    for strip in range(start, stop):
        for t in range(0, height, v.WIDTH):
            place = t // v.WIDTH * columns + (2 * strips + strip) * v.WIDTH
            _transpose(v.shifted(middle, place * POINT), v.shifted(points, t * POINT))
        fourier.backward(z, height, table)
        matrix, left = strip // strips, strip % strips * v.WIDTH
        for t in range(m):
            real, imaginary = fourier.load(z, t)
            untwisted = real * twist[2 * t] + imaginary * twist[2 * t + 1]
            v.store(out, (matrix * m + t) * n + left, scale * untwisted, n - left)
    return 0
