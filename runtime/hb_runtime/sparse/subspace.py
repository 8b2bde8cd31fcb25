"""The lowest eigenpairs of a large, connected, symmetric matrix, by subspace iteration.

A block of more than k vectors is filtered again and again, so every copy of a repeated eigenvalue
is found. The filter is a Chebyshev polynomial, which needs no memory. Where eigenvalues lie so
close that it is cheaper to factorise, the filter becomes the inverse of the shifted matrix.
"""

import math

import numpy as np

from hb_runtime.errors import refuse
from hb_runtime.krylov import orthonormal
from hb_runtime.memory import Reals
from hb_runtime.products import matmul
from hb_runtime.sparse.cholesky import Band
from hb_runtime.sparse.matrix import Sparse
from hb_runtime.sparse.products import lined, multiply, sparse_product

_VECTOR_ERROR = 1e-11  # the goal for a residual divided by its gap to the end of the block
# These are shares of the matrix's norm.
_RESIDUAL_FLOOR = 4e-15
_MARGIN = 1e-13  # between a shift and an eigenvalue

_DEGREE = 60
_MOST_GROWTH = 20.0  # the logarithm of what one filter may gain, before vectors become parallel
_PATIENCE = 20  # rounds, after which the block is widened
_MOST_ROUNDS = 500
_BLOCK_ELEMENTS = 1 << 24
_FACTOR_ELEMENTS = 1 << 27  # a larger factor is the last resort
_DENSE_SPEED = 16  # multiplications by BLAS in the time of one with a sparse matrix


def suits(n: int, k: int) -> bool:
    """Whether the iteration beats finding every eigenpair."""
    return n >= 250 + 8 * k


def lowest_pairs(a: Sparse, k: int, norm: float, fused: bool) -> tuple[Reals, Reals] | None:
    """Ascending values and their vectors, or None once the block is too wide to be of use."""
    n = a.shape[0]
    random = np.random.default_rng(0)
    band, top = Band(a, fused), _upper_bound(a, fused) + _MARGIN * norm
    shift: float | None = None
    block, width, waited = np.empty((n, 0)), (k + k // 2 + 11) // 8 * 8, 0
    for turn in range(_MOST_ROUNDS):
        if width > block.shape[1]:
            block = np.hstack([block, random.uniform(-1, 1, (n, width - block.shape[1]))])
        values, block, residuals = _ritz_pairs(a, block, fused)
        errors = np.sqrt(np.einsum("ij,ij->j", residuals[:, :k], residuals[:, :k]))
        goals = np.maximum(_VECTOR_ERROR * (values[-1] - values[:k]), _RESIDUAL_FLOOR * norm)
        # Rounding in long rows can keep a residual above the floor.
        excess = float((errors / goals).max()) / 2 ** (turn / _PATIENCE)
        if excess <= 1:
            return values[:k], block[:, :k]

        lowest, doubt = values[0], errors[0] + _MARGIN * norm
        if shift is None:
            rate = _growth(values[k - 1], values[-1], top)
            passes = max(math.log(excess) / max(rate, 1e-9), turn * _DEGREE)
            affordable = band.elements <= _FACTOR_ELEMENTS or turn >= _MOST_ROUNDS // 4
            cost = (band.multiplications + 60 * width * band.elements) / _DENSE_SPEED
            if turn and affordable and cost < passes * len(a.values) * width:
                shift, width = _factorised(band, lowest, doubt, _MARGIN * norm), width + 8
        elif lowest - shift > max(values[-1] - lowest, 16 * doubt):
            shift = _factorised(band, lowest, doubt, _MARGIN * norm)

        if shift is None:
            block = _filtered(a, block, values, k, top, fused)
        else:  # as a correction, so that rounding in the factor cannot move the fixed point
            block = block - band.solve(residuals)
        waited += 1
        if waited >= _PATIENCE and 2 * width * n <= _BLOCK_ELEMENTS:
            width, waited = 2 * width, 0
            if 4 * width > n:
                return None
    refuse("the lowest ", k, " eigenvalues lie too close to the next ones to be told apart")


def _ritz_pairs(a: Sparse, block: Reals, fused: bool) -> tuple[Reals, Reals, Reals]:
    """The best values and vectors that the block spans, and their residuals."""
    rows = block.T / np.sqrt(np.einsum("ij,ij->j", block, block))[:, None]
    basis = np.ascontiguousarray(orthonormal(orthonormal(rows, fused)[0], fused)[0].T)
    image = sparse_product(a, basis, fused=fused)
    values, turn = np.linalg.eigh(matmul(basis.T, image, fused=fused))
    vectors = matmul(basis, turn, fused=fused)
    return values, vectors, matmul(image, turn, fused=fused) - vectors * values


def _upper_bound(a: Sparse, fused: bool) -> float:
    """Gershgorin's bound on the eigenvalues, tightened by weights from a few power steps."""
    on_diagonal = a.rows() == a.columns
    least = min(a.values[on_diagonal].min(initial=0.0), 0.0)
    sizes = Sparse(a.shape, a.starts, a.columns, np.where(on_diagonal, a.values, np.abs(a.values)))
    weights, bound = np.ones((a.shape[0], 1)), math.inf
    for _ in range(5):
        image = sparse_product(sizes, weights, fused=fused)
        bound = min(bound, float((image / weights).max()))
        weights = np.maximum(image - least * weights, 1e-3 * weights)
    return bound


def _growth(value: float, cut: float, top: float) -> float:
    """The logarithm of what a degree gains at `value`, for a polynomial small from cut to top."""
    return 2 * math.asinh(math.sqrt(max(cut - value, 0) / max(top - cut, 1e-300)))


def _filtered(a: Sparse, block: Reals, values: Reals, k: int, top: float, fused: bool) -> Reals:
    # The cut keeps its distance from the wanted values, even if their copies fill the block.
    span = top - values[k - 1]
    cut = min(max(values[-1], values[k - 1] + span / _DEGREE**2), top - span / 4)
    degree = int(min(_DEGREE, 1 + _MOST_GROWTH / _growth(values[0], cut, top)))
    centre, radius = (top + cut) / 2, (top - cut) / 2
    current, previous = lined(block.shape), lined(block.shape)
    current[:], previous[:] = block, 0.0
    for step in range(degree):
        multiply(a, current, previous, fused, ((2 if step else 1) / radius, centre))
        current, previous = previous, current
    return current


def _factorised(band: Band, lowest: float, doubt: float, margin: float) -> float:
    """Factorise at a shift just below the least eigenvalue, which is at most `lowest`."""
    if -margin < lowest < doubt and band.factorise(-margin):  # many matrices are semidefinite
        return -margin
    while not band.factorise(lowest - doubt):
        doubt *= 4
    return lowest - doubt
