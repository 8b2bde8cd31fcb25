"""The decompositions return small eigenvalues and singular values as they computed them."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, sparse

pytestmark = [
    pytest.mark.parametrize("source", [Path(__file__).with_name("Numerics.hb")], ids=["hb"]),
    pytest.mark.usefixtures("quiet_blas"),
]


def make_kernel(n, jitter):
    grid = np.linspace(0, 1, n)
    return np.exp(-(np.subtract.outer(grid, grid) ** 2) / 0.5) + jitter * np.eye(n)


def test_the_log_determinant_of_a_graded_diagonal(target, source):
    assert_allclose(target.file(source).logDeterminant(np.diag([1e10, 1e-8])), np.log(100))


@pytest.mark.chaotic  # each small eigenvalue has only three digits
def test_the_log_determinant_of_a_gaussian_kernel(compiled, source):
    actual = compiled.file(source).logDeterminant(make_kernel(1000, 1e-10))
    assert actual == pytest.approx(-22837.77, abs=0.1)


def test_small_eigenvalues_keep_their_sign_and_order(target, source):
    values, vectors = target.file(source).byMagnitude(np.diag([1e-9, -1e-8, 1e10, -1e-30]), 4)
    assert_allclose(values, [1e10, -1e-8, 1e-9, -1e-30], 1e-14)
    assert abs(vectors).argmax(axis=0).tolist() == [2, 1, 0, 3]


def test_the_partial_solver_keeps_small_eigenvalues(compiled, source):
    b = np.diag(np.pad([1, 5e-14], (0, 498)))
    assert_allclose(compiled.file(source).byValue(b, 2), [1, 5e-14], 0.05)


def test_lowest_eigenvalues_beside_a_large_one(target, source):
    values, vectors = target.file(source).lowest([0, 1, 2], [0, 1, 2], [1e10, 2e-8, 1e-8], 3, 2)
    assert_allclose(values, [1e-8, 2e-8], 1e-14)
    assert vectors.argmax(axis=0).tolist() == [2, 1]


def test_singular_values_of_a_graded_diagonal(target, source):
    actual = target.file(source).singularValues(np.diag([1e-50, 1e10, 0, 1e-20]), 4)
    assert_allclose(actual, [1e10, 1e-20, 1e-50, 0], 1e-14)


def test_singular_values_of_nearly_equal_columns(target, source):
    u, v = np.random.default_rng(0).normal(size=(2, 5000))
    a = np.column_stack([u, u + 1e-13 * v])
    assert_allclose(target.file(source).singularValues(a, 2), linalg.svdvals(a), 0.01)


def test_singular_values_of_a_gaussian_kernel(target, source):
    a = make_kernel(60, 3e-14)
    actual = target.file(source).singularValues(a, 60)
    assert np.log(actual).sum() == pytest.approx(np.log(linalg.svdvals(a)).sum(), abs=2)


def test_singular_values_of_a_graded_sparse_matrix(compiled, source):
    a = sparse.csr_array(([1e-8, 1e10, 3e-8], ([5, 7, 9], [200, 100, 50])), (400, 300))
    assert_allclose(compiled.file(source).singularValues(a, 3), [1e10, 3e-8, 1e-8], 1e-9)
