"""Functions that decide a rank cut off rounding errors, at the precision of the data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA, FactorAnalysis

import hb_reduce
from hb_runtime import InputError

FLOAT32 = float(np.finfo(np.float32).eps)


def make_low_rank(n, p, rank, dtype=np.float64):
    random = np.random.default_rng(0)
    return random.normal(size=(n, rank)).astype(dtype) @ random.normal(size=(rank, p)).astype(dtype)


def test_significant_values_follow_numpy_rank(target):
    rank, a = target.prelude("Rank"), make_low_rank(8, 5, 2)
    assert_array_equal(rank.fullPrecision(2), [0, 0])
    _, values, rows = linalg.svd(a)
    expected = values * (np.arange(5) < np.linalg.matrix_rank(a))
    assert_array_equal(rank.significantSingular(values, rows.T, 8), expected)
    assert_allclose(rank.significantPairs(a, 4)[0], expected[:4], 1e-12)
    eigenvalues = linalg.eigvalsh(a @ a.T)[::-1]
    assert_allclose(rank.significantEigenvalues(eigenvalues, 8)[:5], expected**2, 1e-12)


@pytest.mark.chaotic  # vectors past the rank are arbitrary
def test_the_rank_of_random_tables_in_mixed_units(compiled):
    random = np.random.default_rng(0)
    for _ in range(150):
        n, p = random.integers(2, random.choice([6, 60]), 2)
        used = random.permutation(p) < random.integers(1, p + 1)
        rank = random.integers(1, min(n, used.sum()) + 1)
        a = random.normal(size=(n, rank)) @ random.normal(size=(rank, p))
        a *= used * 10 ** random.uniform(-3, 3, p)
        values, _ = compiled.prelude("Rank").significantPairs(a, p)
        assert np.count_nonzero(values) == rank


@pytest.mark.chaotic
def test_the_rounding_of_a_mean_is_no_axis(compiled):
    for n, p in ((4, 6), (5, 900)):
        x = np.random.default_rng(0).normal(size=(n, p)) + 1e9
        assert np.count_nonzero(compiled.prelude("Reduction").fitPca(x, n).singular) == n - 1


@pytest.mark.chaotic
def test_the_rank_of_a_large_sparse_table(compiled):
    x = make_low_rank(400, 300, 3) * (np.arange(400) % 5 == 0)[:, None] * (np.arange(300) % 3 > 0)
    for table in (sparse.csr_array(x), sparse.csr_array(x.T)):
        for fit in (compiled.prelude("Reduction").fitPca, compiled.prelude("Reduction").fitLsa):
            assert np.count_nonzero(fit(table, 6).singular) == 3


@pytest.mark.chaotic
def test_float32_rounding_is_no_axis(compiled):
    x, precision = make_low_rank(200, 6, 5, np.float32) + np.float32(30), np.full(6, FLOAT32)
    assert compiled.prelude("Multivariate").componentsFor(x, 1) == 6
    assert compiled.prelude("Multivariate").componentsFor(x, 1, precision) == 5
    assert compiled.prelude("Reduction").fitPca(x, 5, precision).noise == 0
    with pytest.raises(InputError, match="rank 5, too low"):
        compiled.prelude("Independent").fitFastIca(x, 6, precision=precision)


@pytest.mark.parametrize(
    "column",
    [(1.7e9 + 2 * np.arange(300)).astype("f4"), (2018 + np.arange(300) % 5).astype("f2")],
    ids=["float32 timestamps", "float16 years"],
)
def test_a_few_ulps_above_a_large_offset_are_an_axis(column):
    x = np.c_[column, np.random.default_rng(0).normal(size=(300, 3)).astype(column.dtype)]
    expected = PCA(svd_solver="full").fit(x.astype(float)).explained_variance_
    assert_allclose(hb_reduce.PCA().fit(x).explained_variance_, expected, 1e-6)
    model = hb_reduce.PCA()
    model.fit_standardised(x)
    assert model.explained_variance_.min() > 0.5


def test_a_small_column_outranks_the_rounding_of_large_ones(compiled):
    u, v = np.random.default_rng(0).normal(size=(2, 300))
    x = np.column_stack([1e6 * u, 3.1e6 * u, 1e-3 * v]).astype(np.float32)
    values, vectors = compiled.prelude("Rank").significantPairs(x, 2, precision=np.full(3, FLOAT32))
    assert values[1] == pytest.approx(1e-3 * np.linalg.norm(v), rel=0.02)
    assert abs(vectors[2, 1]) > 0.999


def test_the_noise_of_pca_beside_a_huge_column(compiled):
    x = np.random.default_rng(0).normal(size=(40, 4)) * [1e9, 3, 2, 1]
    expected = PCA(2, svd_solver="full").fit(x).noise_variance_
    assert compiled.prelude("Reduction").fitPca(x, 2).noise == pytest.approx(expected)


def test_standardising_does_not_magnify_rounding(target):
    units = target.prelude("Units")
    x = np.array([[0.1 + 0.2, 1 + FLOAT32, 99], [0.3, 1, 101]])
    model = units.fitStandardiser(x, [0, FLOAT32, FLOAT32])
    z = units.placeStandardised(model, x)
    assert_allclose(z, [[0, 0, -1], [0, 0, 1]], atol=1e-7)
    assert_allclose(
        units.standardisedPrecision(model, z, [0, FLOAT32, FLOAT32])[1:], [1, 21 * FLOAT32]
    )


def test_a_table_of_distances_is_not_a_kernel(target):
    x = make_low_rank(9, 3, 3)
    for metric in ("euclidean", "sqeuclidean", "cosine", "braycurtis"):
        with pytest.raises(InputError, match="not positive semi-definite"):
            target.prelude("Scaling").fitGram(cdist(x, x, metric), 2)
    with pytest.raises(InputError, match="not positive semi-definite"):
        target.prelude("Manifold").kpcaScores(cdist(x, x))
    assert target.prelude("Kernels").ifKernelMatrix(-cdist(x, x), 7) == 7
    assert not target.prelude("Scaling").fitIndefiniteGram(-x @ x.T, 1).coordinates.any()


def test_a_kernel_is_not_a_table_of_distances(target):
    x = make_low_rank(9, 3, 3)
    with pytest.raises(InputError, match=r"0 on its diagonal, but entry \[0, 0\] is 1"):
        target.prelude("Scaling").fitScaling(np.exp(-cdist(x, x)), 2)
    with pytest.raises(InputError, match="0 on its diagonal"):
        target.prelude("Isomap").fitIsomapTable(np.exp(-cdist(x, x)), 3, 2)


@pytest.mark.chaotic  # centring leaves four digits
def test_a_nearly_constant_kernel_counts_as_symmetric(compiled):
    x = make_low_rank(30, 3, 3)
    gram, expected = 1 + 1e-12 * x @ x.T, 1e-12 * PCA(2).fit(x).singular_values_ ** 2
    scores = compiled.prelude("Manifold").kpcaScores(gram)[:, :2]
    assert_allclose((scores**2).sum(axis=0), expected, 1e-3)
    gram[0, 1] = np.nextafter(gram[0, 1], 2)
    assert_allclose(compiled.prelude("Scaling").fitGram(gram, 2).values, expected, 1e-3)


def test_changed_eigenpairs_place_points_as_they_imply(target):
    scaling, x = target.prelude("Scaling"), make_low_rank(9, 3, 3)
    model = scaling.fitGram(x @ x.T, 2)
    vectors = (model.coordinates / np.sqrt(model.values))[:, ::-1] * [1, -1]
    changed = scaling.withEigenpairs(model, model.values[::-1], vectors)
    assert_allclose(scaling.placeGram(changed, x @ x.T), model.coordinates[:, ::-1] * [1, -1])


def test_changed_loadings_place_rows_as_in_scikit_learn(target):
    analysis, x = target.prelude("FactorAnalysis"), make_low_rank(12, 4, 4)
    model, peer = analysis.fitFactorAnalysis(x, 2, 1), FactorAnalysis(2).fit(x)
    model = model._replace(loadings=peer.components_.T, noise=peer.noise_variance_)
    actual = analysis.placeFactorAnalysis(analysis.reweightedFactors(model), x)
    assert_allclose(actual, peer.transform(x))
