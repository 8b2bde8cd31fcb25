"""Products, systems, eigenpairs and singular vectors, against NumPy, SciPy and exact answers."""

import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose, assert_array_equal

from hb_runtime import InputError

HALF = np.sqrt(0.5)


@pytest.fixture
def algebra(target):
    return target.prelude("LinearAlgebra")


def matrix(n, p, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


def signed(columns):
    """The Prelude's sign rule, for columns whose first entry is clearly not zero."""
    return columns * np.sign(columns[0])


@pytest.mark.parametrize(("n", "p", "q"), [(1, 1, 1), (5, 9, 3), (0, 2, 3), (2, 0, 3)])
def test_products(algebra, n, p, q):
    a, b = matrix(n, p), matrix(p, q, seed=1)
    assert_allclose(algebra.mul(a, b), a @ b, atol=1e-13, strict=True)
    assert_array_equal(algebra.transpose(a), a.T, strict=True)


@pytest.mark.parametrize("n", [0, 1, 9])
def test_identity_and_trace(algebra, n):
    assert_array_equal(algebra.identity(n), np.eye(n), strict=True)
    assert algebra.trace(matrix(n, n)) == pytest.approx(np.trace(matrix(n, n)), rel=1e-13)


@pytest.mark.parametrize("n", [1, 9])
def test_solve(algebra, n):
    a, b = matrix(n, n), matrix(n, 1, seed=1).ravel()
    assert_allclose(algebra.solve(a, b), scipy.linalg.solve(a, b), rtol=1e-10)


@pytest.mark.parametrize("n", [1, 2, 9])
def test_eigenpairs_match_scipy(algebra, n):
    b = matrix(n, n) + matrix(n, n).T
    values, vectors = scipy.linalg.eigh(b)
    order = np.argsort(-np.abs(values))
    assert_allclose(algebra.eigenvalues(b), values[order], rtol=1e-11)
    assert_allclose(algebra.eigenvectors(b), signed(vectors[:, order]), atol=1e-10)


@pytest.mark.parametrize(("n", "k"), [(9, 3), (9, 9), (300, 3)])
def test_top_eigen_orders_by_signed_value(compiled, n, k):
    b = matrix(n, n) + matrix(n, n).T - 3 * np.eye(n)
    values, vectors = scipy.linalg.eigh(b)
    found_values, found_vectors = compiled.prelude("LinearAlgebra").topEigen(b, k)
    assert_allclose(found_values, values[::-1][:k], rtol=1e-10)
    assert_allclose(found_vectors, signed(vectors[:, ::-1][:, :k]), atol=1e-7)


@pytest.mark.parametrize(
    ("b", "values", "vectors"),
    [
        ([[1, 0.01], [0.01, 1]], [1.01, 0.99], [[HALF, HALF], [HALF, -HALF]]),
        ([[0, 1], [1, 0]], [1, -1], [[HALF, HALF], [HALF, -HALF]]),
        ([[1, 0], [0, 4]], [4, 1], [[0, 1], [1, 0]]),
    ],
)
def test_matrices_that_defeat_unshifted_qr(algebra, b, values, vectors):
    assert_allclose(algebra.eigenvalues(b), values, rtol=1e-14)
    assert_allclose(algebra.eigenvectors(b), vectors, atol=1e-14)


@pytest.mark.parametrize("value", [0, 1])
def test_zero_and_identity(algebra, value):
    assert_array_equal(algebra.eigenvalues(value * np.eye(3)), [value] * 3)
    vectors = algebra.eigenvectors(value * np.eye(3))
    assert_array_equal(vectors.T @ vectors, np.eye(3))


def test_small_eigenvalues_are_kept(algebra):
    assert_allclose(algebra.eigenvalues(np.diag([1e-8, 1e10])), [1e10, 1e-8], rtol=1e-14)


@pytest.mark.chaotic  # each small eigenvalue has only three digits
def test_a_gaussian_kernel_keeps_every_eigenvalue(compiled):
    grid = np.linspace(0, 1, 1000)
    b = np.exp(-(np.subtract.outer(grid, grid) ** 2) / 0.5) + 1e-10 * np.eye(1000)
    values = compiled.prelude("LinearAlgebra").eigenvalues(b)
    assert np.log(values).sum() == pytest.approx(-22837.77, abs=0.1)


def test_an_asymmetric_matrix_raises(algebra):
    b, message = [[0.9, 0.1], [0.5, 0.5]], r"entry \[0, 1\] is 0.1 and entry \[1, 0\] is 0.5"
    for function in (algebra.eigenvalues, algebra.eigenvectors, lambda b: algebra.topEigen(b, 1)):
        with pytest.raises(InputError, match=message):
            function(b)


@pytest.mark.parametrize(("n", "p"), [(1, 1), (9, 4), (4, 4), (3, 6)])
def test_singular_pairs(algebra, n, p):
    a, rank = matrix(n, p), min(n, p)
    _, values, rows = scipy.linalg.svd(a)
    assert_allclose(algebra.singular(a), np.pad(values, (0, p - rank)), rtol=1e-11)
    vectors = algebra.rightVectors(a)
    assert_allclose(vectors[:, :rank], signed(rows[:rank].T), atol=1e-10)
    assert_allclose(vectors.T @ vectors, np.eye(p), atol=1e-13)


@pytest.mark.parametrize("large", [0, 2])
def test_columns_in_very_different_units(algebra, large):
    a = matrix(12, 3)
    a[:, large] *= 1e8
    # One-sided Jacobi keeps the relative accuracy of every singular value.
    values, *_, work, _, _ = scipy.linalg.lapack.dgejsv(a, joba=0)
    assert_allclose(algebra.singular(a), values * work[0] / work[1], rtol=1e-10)


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_tolerances_are_relative(algebra, scale):
    a = scale * np.array([[3, 1], [1, 3]])
    assert_allclose(algebra.singular(a), [4 * scale, 2 * scale], rtol=1e-14)
    assert_allclose(algebra.eigenvalues(a), [4 * scale, 2 * scale], rtol=1e-14)


def test_signs_on_a_tie(algebra):
    assert_array_equal(algebra.rightVectors([[-2, 0], [2, 0], [0, 1], [0, -1]]), np.eye(2))


@pytest.mark.parametrize("turns", [0, 1, 5])
def test_fixed_qr_turns(algebra, turns):
    b = matrix(4, 4) + matrix(4, 4).T
    current, accumulated = b, np.eye(4)
    for _ in range(turns):
        q, r = scipy.linalg.qr(current)
        q, r = q * np.sign(np.diag(r)), r * np.sign(np.diag(r))[:, None]
        current, accumulated = r @ q, accumulated @ q
    assert_allclose(algebra.qrEigenvectors(turns, b), accumulated, atol=1e-11)


def test_fixed_qr_turns_stay_orthogonal_on_a_singular_matrix(algebra):
    vectors = algebra.qrEigenvectors(2, np.diag([2.0, 0, 0]))
    assert_allclose(vectors.T @ vectors, np.eye(3), atol=1e-14)
    assert_array_equal(vectors[:, 0], [1, 0, 0])


def test_refusals(algebra):
    with pytest.raises(InputError, match="singular"):
        algebra.solve([[1, 2], [2, 4]], [1, 1])
    with pytest.raises(InputError, match=r"columns of a \(3\) and the rows of b \(2\)"):
        algebra.mul(matrix(2, 3), matrix(2, 3))
    with pytest.raises(InputError, match=r"rows of b \(2\) and the columns of b \(3\)"):
        algebra.eigenvalues(matrix(2, 3))
    with pytest.raises(InputError, match=r"\bn\b.*-1"):
        algebra.identity(-1)
    for k in (-1, 3):
        with pytest.raises(InputError, match=rf"from 0 to 2.*{k}"):
            algebra.topEigen(np.eye(2), k)


def test_the_polar_factor_matches_scipy(target):
    algebra, a = target.prelude("LinearAlgebra"), np.random.default_rng(0).normal(size=(5, 3))
    assert_allclose(algebra.polarFactor(a), scipy.linalg.polar(a)[0])
    with pytest.raises(InputError, match="must be independent"):
        algebra.polarFactor(a[:, [0, 1, 0]])
