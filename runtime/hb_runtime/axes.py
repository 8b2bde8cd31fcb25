"""The order and signs of eigenpairs, which every solver and target shares."""

import math
import sys

import numpy as np
from numpy.typing import NDArray

from hb_runtime.memory import Reals

EPSILON = sys.float_info.epsilon

_NEAR_TIE = 1e-10
_WIDEST_TIE = 1e-3  # for values near the rounding error of the largest
_CLEARLY_NOT_ZERO = 1e-8  # in a unit vector
_LEAST_NOISE = 16  # n·ε alone is too near the rounding of a 3×3 problem


def noise_share(size: int) -> float:
    """The share of the largest value that rounding can reach in a problem of this size."""
    return max(size, _LEAST_NOISE) * EPSILON


def unit_near(magnitude: float) -> float:
    """A power of two that brings this magnitude near 1, and so divides without rounding."""
    return math.ldexp(0.5, math.frexp(magnitude)[1])


def ranked(
    ascending: NDArray[np.floating], size: int, signed: bool
) -> tuple[Reals, NDArray[np.intp]]:
    """Eigenvalues of a `size`×`size` matrix in their final order, and that order.

    The order is by descending value if `signed`, else by magnitude, positive first on a near tie.
    """
    noise = noise_share(size) * max(-ascending[0], ascending[-1])
    values = np.add(ascending, 0.0, dtype=np.float64)  # turns −0 into 0
    if signed or values[0] >= 0:
        order = np.arange(len(values) - 1, -1, -1)
    else:
        margin = values * _NEAR_TIE + np.minimum(noise, _WIDEST_TIE * values)
        weights = np.where(values > 0, values + margin, -values)
        order = len(values) - 1 - np.argsort(-weights[::-1], kind="stable")
    return values[order], order


def oriented(vectors: Reals) -> Reals:
    """A copy of unit columns, in each of which the first entry clearly not zero is positive."""
    leaders = vectors[0]
    if min(map(abs, leaders.tolist())) <= _CLEARLY_NOT_ZERO:
        first = (np.abs(vectors) > _CLEARLY_NOT_ZERO).argmax(axis=0)
        leaders = vectors[first, np.arange(len(first))]
    result: Reals = np.multiply(vectors, np.sign(leaders), order="C")
    result += 0.0  # turns −0 into 0
    return result


def undefined(size: int, k: int) -> tuple[Reals, Reals]:
    """The `k` values and vectors of a matrix that holds a NaN or an infinity."""
    return np.full(k, np.nan), np.full((size, k), np.nan)
