import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from hb_runtime.eigenpairs import eigen, eigenvalues
from hb_runtime.symmetric import Symmetric

pytestmark = pytest.mark.usefixtures("quiet_blas")


def scaling_gram(d):
    s = np.asarray(d, dtype=float) ** 2
    return -0.5 * (s - s.mean(axis=0) - s.mean(axis=1)[:, None] + s.mean())


def with_spectrum(values):
    q = np.linalg.qr(np.random.default_rng(0).normal(size=(len(values),) * 2))[0]
    return (q * values) @ q.T


def assert_eigenpairs(b, values, vectors):
    assert vectors.flags.c_contiguous
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(len(values)), atol=1e-12)
    tolerance = 1e-11 * np.abs(values).max()
    np.testing.assert_allclose((b / 2 + b.T / 2) @ vectors, vectors * values, atol=tolerance)


@pytest.fixture
def no_full_solve(monkeypatch):
    """Fails a test whose problem falls back to LAPACK."""
    monkeypatch.setattr("hb_runtime.eigenpairs.ranked", None)


@pytest.mark.parametrize("line", [[0, 1, 3], [0, 1, 2, 3, 4, 5, 6]])
def test_points_on_a_line_have_one_axis(line):
    b = scaling_gram(np.subtract.outer(line, line))
    values, vectors = eigen(b, len(b), False)
    np.testing.assert_allclose(vectors[:, 0] * values[0] ** 0.5, np.mean(line) - line, atol=1e-14)
    np.testing.assert_allclose([values[1:], eigenvalues(b, len(b), False)[1:]], 0, atol=1e-13)


@pytest.mark.parametrize("scale", [1e-300, 1e-20, 1, 1e20, 1e308])
@pytest.mark.parametrize(
    ("b", "expected"), [([[1, 0.01], [0.01, 1]], [1.01, 0.99]), ([[0, 1], [1, 0]], [1, -1])]
)
def test_two_by_two(b, expected, scale):
    values, vectors = eigen(scale * np.array(b, dtype=float), 2, False)
    np.testing.assert_allclose(values / scale, expected, rtol=1e-14)
    np.testing.assert_allclose(vectors * 2**0.5, [[1, 1], [1, -1]], rtol=1e-13)


def test_the_two_orders():
    triples = np.kron([[2, 1], [1, 2]], np.ones((3, 3))) - 2 * np.eye(6)
    b = scaling_gram(triples)
    np.testing.assert_allclose(eigenvalues(b, 6, True), [2, 2, 2, 2, 0, -2.5], atol=1e-14)
    np.testing.assert_allclose(eigenvalues(b, 6, False), [-2.5, 2, 2, 2, 2, 0], atol=1e-14)
    assert eigenvalues(np.diag([-1 - 1e-13, 1]), 1, False) == 1


@pytest.mark.parametrize("n", [0, 3, 300])
def test_no_pairs(n):
    values, vectors = eigen(np.eye(n), 0, False)
    assert values.shape == eigenvalues(np.eye(n), 0, True).shape == (0,)
    assert vectors.shape == (n, 0)


@pytest.mark.parametrize("n", [3, 300])
@pytest.mark.parametrize("fault", [np.nan, np.inf])
def test_not_finite_gives_nan(n, fault):
    b = np.eye(n)
    b[0, 2] = fault
    assert all(np.isnan(part).all() for part in (*eigen(b, 2, False), eigenvalues(b, 2, True)))


@pytest.mark.parametrize("fused", [False, True])
@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("asymmetry", [0, 1e-16, 1e-8])
def test_the_partial_solver_gives_a_slice_of_the_full_answer(asymmetry, signed, fused, request):
    n = 400
    b = with_spectrum((-0.9) ** np.arange(n))
    skew = np.random.default_rng(1).normal(size=(n, n)) * asymmetry / n
    b += skew - skew.T
    values, vectors = eigen(b, n, signed)
    request.getfixturevalue("no_full_solve")
    for k in (1, 2, 11):
        partial_values, partial_vectors = eigen(b, k, signed, fused=fused)
        np.testing.assert_allclose(partial_values, values[:k], rtol=1e-13)
        np.testing.assert_allclose(partial_vectors, vectors[:, :k], atol=1e-11)


@pytest.mark.parametrize("n", [12, 2000])
def test_a_regular_polygon_gives_a_circle(n):
    angles = 2 * np.pi * np.arange(n) / n
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    values, vectors = eigen(scaling_gram(cdist(points, points)), 4, False, fused=True)
    np.testing.assert_allclose(
        np.linalg.norm((vectors * abs(values) ** 0.5)[:, :2], axis=1), 1, rtol=1e-12
    )
    assert abs(values[2:]).max() < 1e-14 * n


@pytest.mark.usefixtures("no_full_solve")
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
@pytest.mark.parametrize(("copies", "k"), [(2, 1), (5, 6), (8, 9), (12, 14), (30, 10)])
def test_every_copy_of_a_repeated_value_is_found(copies, k, scale):
    spectrum = scale * np.r_[np.ones(copies), 0.9 * 0.5 ** np.arange(500 - copies)]
    b = with_spectrum(spectrum)
    values, vectors = eigen(b, k, False)
    np.testing.assert_allclose(values, spectrum[:k], rtol=1e-12)
    assert_eigenpairs(b, values, vectors)


@pytest.mark.usefixtures("no_full_solve")
@pytest.mark.parametrize("k", [2, 20])
@pytest.mark.parametrize("value", [0.0, 1.0, -1.0])
def test_multiples_of_the_identity(value, k):
    b = value * np.eye(400)
    values, vectors = eigen(b, k, True)
    np.testing.assert_allclose(values, value, rtol=1e-14)
    assert_eigenpairs(b, values, vectors)


def test_a_crowded_end_of_the_spectrum_is_not_overlooked():
    b = with_spectrum(np.r_[1, np.linspace(-1.0001, -0.9, 399)])
    np.testing.assert_allclose(eigenvalues(b, 1, False), [-1.0001])


def test_a_flat_spectrum_is_still_solved():
    b = np.random.default_rng(0).normal(size=(300, 300))
    b = b + b.T
    values, vectors = eigen(b, 3, True)
    np.testing.assert_allclose(values, np.linalg.eigvalsh(b)[:-4:-1])
    assert_eigenpairs(b, values, vectors)


@pytest.mark.usefixtures("no_full_solve")
def test_a_matrix_symmetric_to_rounding_is_not_copied(monkeypatch):
    monkeypatch.setattr("hb_runtime.eigenpairs._symmetric_part", None)
    x = np.random.default_rng(0).normal(size=(1000, 3))
    b = scaling_gram(cdist(x, x, "cityblock"))
    assert not np.array_equal(b, b.T)
    assert_eigenpairs(b, *eigen(b, 2, False))


@pytest.mark.parametrize("n", [1208, 1237])
def test_passes_over_one_triangle(n, quiet_blas):
    random = np.random.default_rng(n)
    b, x = random.normal(size=(n, n)), random.normal(size=(n, 8))
    b += b.T
    matrix, expected = Symmetric(b, fused=True), b @ x
    matrix.times(x)
    b[np.tril_indices(n, -8)] = np.nan
    np.testing.assert_allclose(matrix.times(x), expected, rtol=0, atol=1e-11)


def test_a_few_pairs_take_little_memory_beside_the_matrix():
    x = np.random.default_rng(0).normal(size=(1500, 3))
    b = x @ x.T
    tracemalloc.start()
    try:
        eigen(b, 2, True)
        assert tracemalloc.get_traced_memory()[1] < b.nbytes / 4
    finally:
        tracemalloc.stop()
