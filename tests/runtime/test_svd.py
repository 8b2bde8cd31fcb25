import numpy as np
import pytest
from scipy.linalg.lapack import dgejsv
from sklearn.decomposition import PCA

from hb_runtime.singular import svd

pytestmark = pytest.mark.usefixtures("quiet_blas")


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def jacobi_values(a):
    """An oracle whose accuracy does not depend on the units of the columns or the rows."""
    values, _, _, scales, _, _ = dgejsv(a if len(a) >= a.shape[1] else a.T, joba=2, jobu=3, jobv=3)
    return values * scales[0] / scales[1]


def assert_axes(a, values, vectors):
    assert vectors.flags.c_contiguous
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(len(values)), atol=1e-11)
    np.testing.assert_allclose(np.linalg.norm(a @ vectors, axis=0), values, atol=1e-11 * values[0])
    assert all(column[np.abs(column) > 1e-8][0] > 0 for column in vectors.T)


@pytest.mark.parametrize("fused", [False, True])
@pytest.mark.parametrize(
    ("n", "p", "k"), [(5, 3, 2), (3, 7, 2), (5000, 30, 30), (40, 9000, 3), (900, 300, 5)]
)
def test_matches_scikit_learn(n, p, k, fused):
    x = normal(n, p) / np.arange(1, p + 1) ** 0.5 + 3
    expected = PCA(k, svd_solver="full").fit(x)
    values, vectors = svd(x, k, x.mean(axis=0), fused=fused)
    np.testing.assert_allclose(values, expected.singular_values_, rtol=1e-12)
    axes = expected.components_.T
    np.testing.assert_allclose(vectors, axes * np.sign(axes[0]), atol=1e-10)


@pytest.mark.parametrize("shape", [(500, 300), (300, 500)])
def test_a_large_gram_matrix_is_never_formed(shape, monkeypatch):
    monkeypatch.setattr("hb_runtime.singular._LARGEST_GRAM", 0)
    monkeypatch.setattr("hb_runtime.shifted.Shifted.gram", None)
    x = normal(*shape) * 0.9 ** np.arange(shape[1])
    values, vectors = svd(x + 1, 3, np.ones(shape[1]), fused=True)
    np.testing.assert_allclose(values, np.linalg.svd(x, compute_uv=False)[:3])
    assert_axes(x, values, vectors)


def test_documents_over_two_terms():
    values, vectors = svd(np.array([[2.0, 0], [0, 1], [0, 0]]), 2)
    assert (values.tolist(), vectors.tolist()) == ([2, 1], [[1, 0], [0, 1]])


@pytest.mark.parametrize("scale", [1e-200, 1e-20, 1e20, 1e200])
@pytest.mark.parametrize("copies", [1, 400])
def test_tolerances_are_relative(scale, copies):
    values, vectors = svd(scale * np.tile([[3.0, 1], [1, 3]], (copies, 1)), 2)
    np.testing.assert_allclose(values / scale / copies**0.5, [4, 2], rtol=1e-13)
    np.testing.assert_allclose(vectors * 2**0.5, [[1, 1], [1, -1]], rtol=1e-13)


@pytest.mark.parametrize("shape", [(6, 3), (30_000, 3), (200, 60), (40, 90)])
@pytest.mark.parametrize("column", [0, -1])
@pytest.mark.parametrize("unit", [1e8, 1e18, 1e-12])
def test_one_column_in_other_units(shape, column, unit):
    a = normal(*shape)
    a[:, column] *= unit
    values, vectors = svd(a, min(shape), fused=True)
    np.testing.assert_allclose(values, jacobi_values(a), rtol=1e-11)
    assert_axes(a, values, vectors)


@pytest.mark.parametrize("shape", [(200, 60), (50, 60)])
def test_every_column_in_its_own_units(shape):
    a = normal(*shape) * np.random.default_rng(0).permutation(np.logspace(-9, 9, shape[1]))
    np.testing.assert_allclose(svd(a, min(shape))[0], jacobi_values(a), rtol=1e-9)


@pytest.mark.parametrize("shape", [(6, 3), (3000, 8), (8, 300)])
def test_a_large_offset_costs_nothing(shape):
    a = np.round(10 * normal(*shape))
    for part, expected in zip(svd(a + 1e12, 3, np.full(shape[1], 1e12)), svd(a, 3), strict=True):
        np.testing.assert_allclose(part, expected, rtol=1e-13, atol=1e-14)


def test_values_beyond_the_rank_are_rounding_errors():
    random = np.random.default_rng(0)
    for _ in range(200):
        n, p = random.integers(2, random.choice([6, 60]), 2)
        used = random.permutation(p) < random.integers(1, p + 1)
        rank = random.integers(1, min(n, used.sum()) + 1)
        units = used * 10 ** random.uniform(-3, 3, p)
        a = random.normal(size=(n, rank)) @ random.normal(size=(rank, p)) * units
        values, vectors = svd(a, p)
        assert values[rank - 1] > 0
        assert (values[rank:] < 1e-14 * values[0]).all()
        assert_axes(a, values, vectors)


def test_the_rounding_of_a_mean_is_not_an_axis():
    same = np.full((3, 2), 0.1)
    assert not svd(same, 1, same.mean(axis=0))[0].any()
    wide = normal(4, 6) + 1e9
    assert svd(wide, 6, wide.mean(axis=0))[0][3] < 1e-6


@pytest.mark.parametrize(("n", "p", "k"), [(0, 3, 2), (3, 0, 0), (3, 2, 0), (4, 3, 3), (900, 2, 1)])
def test_nothing_to_decompose(n, p, k):
    values, vectors = svd(np.zeros((n, p)), k)
    assert values.tolist() == [0] * k
    assert vectors.shape == (p, k)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(k))


@pytest.mark.parametrize("shape", [(3, 3), (900, 3), (3, 900)])
@pytest.mark.parametrize("fault", [np.nan, np.inf])
def test_not_finite_gives_nan(shape, fault):
    a = normal(*shape)
    a[1, 2] = fault
    assert all(np.isnan(part).all() for part in svd(a, 2))


@pytest.mark.parametrize("n", [50, 5000])
def test_constant_columns_less_their_rounded_mean_have_no_axes(n):
    a = np.full((n, 3), 0.1)
    assert svd(a, 3, a.mean(axis=0))[0].tolist() == [0, 0, 0]


@pytest.mark.parametrize("seed", range(5))
def test_large_dependent_columns_do_not_tilt_a_small_axis(seed):
    u, v = np.random.default_rng(seed).normal(size=(2, 40))
    values, vectors = svd(np.column_stack([1e8 * u, 3e8 * u, 1e-3 * v]), 3)
    assert values[2] < 1e-15 * values[0]
    np.testing.assert_allclose(vectors[:, 1], [0, 0, 1], atol=1e-10)
