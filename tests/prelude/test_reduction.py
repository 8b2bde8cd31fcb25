import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA, KernelPCA, TruncatedSVD
from sklearn.manifold import Isomap

from harness.axes import TABLE, assert_close, cloud, oriented, sheet
from hb_runtime import InputError

PRINTED_PCA = np.array(
    [
        [-5.28583, 0.302136],
        [-1.6734, -0.58098],
        [0.141634, 3.22424],
        [1.80921, -4.66364],
        [5.00839, 1.71825],
    ]
)
PRINTED_LSA = [
    [3.53625, 1.0399],
    [7.03311, -0.290957],
    [9.24375, 3.24698],
    [9.903, -4.78819],
    [13.8764, 1.13662],
]


@pytest.fixture
def reduction(target):
    return target.prelude("Reduction")


def test_printed_figures_with_their_signs(reduction):
    for got, printed in [
        (reduction.pca(TABLE, 2), PRINTED_PCA),
        (reduction.pca(TABLE, 3)[:, :2], PRINTED_PCA),
        (reduction.lsa(TABLE, 2), PRINTED_LSA),
        (reduction.classicalScaling(cdist(TABLE, TABLE), 2), -PRINTED_PCA),
        (reduction.place(reduction.fitEuclideanScaling(TABLE, 2), TABLE), -PRINTED_PCA),
    ]:
        np.testing.assert_allclose(got, printed, rtol=5e-6)


@pytest.mark.parametrize("shape", [(20, 6), (7, 15)])
@pytest.mark.parametrize("whiten", [False, True])
def test_fitted_pca_matches_scikit_learn(reduction, shape, whiten):
    x, new = cloud(*shape), cloud(4, shape[1], seed=1)
    peer, reducer = PCA(3, whiten=whiten).fit(x), reduction.fitPca(x, 3)
    if whiten:
        reducer = reduction.whitened(reducer)
    assert_close(reducer.axes, peer.components_.T)
    assert_close(reducer.singular, peer.singular_values_)
    assert_close(reducer.variance, peer.explained_variance_)
    assert_close(reducer.share, peer.explained_variance_ratio_)
    assert_close(reducer.noise, peer.noise_variance_)
    assert_close(y := reduction.place(reducer, new), peer.transform(new))
    assert_close(reduction.restore(reducer, y), peer.inverse_transform(y))


def test_fitted_lsa_matches_scikit_learn(reduction):
    x = cloud(20, 6)
    peer, reducer = TruncatedSVD(5, algorithm="arpack").fit(x), reduction.fitLsa(x, 5)
    assert_close(reducer.singular, peer.singular_values_)
    assert_close(reducer.variance, peer.explained_variance_)
    assert_close(reducer.share, peer.explained_variance_ratio_)
    assert_close(reduction.place(reducer, x), peer.transform(x))
    enough = np.cumsum(peer.explained_variance_ratio_) >= 0.9
    assert reduction.topicsFor(x, 0.9) == enough.argmax() + 1


def test_kernel_pca_and_isomap_match_scikit_learn(reduction):
    x = sheet(24)
    peer = KernelPCA(2, kernel="rbf", gamma=0.5)
    assert_close(reduction.kernelPca(x, 0.5, 2), oriented(peer.fit_transform(x)))
    assert_close(reduction.isomapCoords(x, 6, 2), oriented(Isomap(n_neighbors=6).fit_transform(x)))


def test_wide_data_forms_no_square_of_its_columns(compiled):
    x = np.random.default_rng(0).normal(size=(4, 200_000))
    assert_close(pdist(compiled.prelude("Reduction").pca(x, 3)), pdist(x))


@pytest.mark.chaotic  # a mean near 1e9 is only known to 1e-7
def test_an_offset_leaves_the_map(reduction):
    assert_close(reduction.pca(TABLE + 1e9, 2), reduction.pca(TABLE, 2), 1e-7)
    assert_close(pdist(reduction.pca(1e9 + np.array([[0], [1], [3]]), 1)), [1, 3, 2], 1e-12)


@pytest.mark.parametrize("large", [0, 2])
def test_small_axes_survive_beside_a_large_column(reduction, large):
    x = TABLE - TABLE.mean(axis=0)
    others, column = np.delete(x, large, axis=1), x[:, large]
    rest = others - np.outer(column, column @ others) / (column @ column)
    x[:, large] *= 1e8
    assert_close(reduction.fitPca(x, 3).singular[1:], np.linalg.svd(rest)[1], 1e-7)


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_tolerances_are_relative(reduction, scale):
    assert_close(reduction.pca(TABLE * scale, 2), PRINTED_PCA * scale, 1e-5)
    assert_close(reduction.fitLsa(scale * np.array([[3, 1], [1, 3]]), 2).singular / scale, [4, 2])


def test_ties_give_the_same_signs_everywhere(reduction):
    cross = np.array([[-2.0, 0], [2, 0], [0, 1], [0, -1]])
    assert_close(reduction.pca(cross, 2), cross)
    assert_close(reduction.classicalScaling(cdist(cross, cross), 2), cross * [-1, 1])


@pytest.mark.chaotic  # a repeated eigenvalue leaves a rotation free
def test_repeated_and_negative_eigenvalues(reduction):
    angles = np.arange(12) * np.pi / 6
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    assert_close(pdist(reduction.classicalScaling(cdist(ring, ring), 2)), pdist(ring))
    triples = 1 + np.kron(np.eye(2), np.ones((3, 3))) - 2 * np.eye(6)
    assert_close((reduction.classicalScaling(triples, 6) ** 2).sum(axis=0), [2, 2, 2, 2, 0, 0])


def test_isomap_keeps_tied_neighbours(reduction):
    bend = np.array([[0, 2], [0, 1], [0, 0], [1, 0], [2, 0], [2, 1], [2, 2]]) * 0.3 + 0.7
    assert_close(reduction.isomapCoords(bend, 1, 1)[:, 0], 0.9 - 0.3 * np.arange(7))


@pytest.mark.parametrize("n", [1, 2, 5])
def test_equal_rows_go_to_zero(reduction, n):
    x = np.full((n, 3), 0.1)
    reducer = reduction.whitened(reduction.fitPca(x, 1))
    for zeros in (
        reducer.share,
        reduction.place(reducer, x),
        reduction.pca(x, 1),
        reduction.kernelPca(x, 1, 1),
        reduction.classicalScaling(np.zeros((n, n)), 1),
    ):
        assert not zeros.any()


@pytest.mark.parametrize("k", [0, -1, 6])
def test_a_wrong_count_is_refused_with_the_range(reduction, k):
    for method in (reduction.pca, reduction.lsa, reduction.fitPca):
        with pytest.raises(InputError, match="from 1 to 3"):
            method(TABLE, k)
    with pytest.raises(InputError, match="from 1 to 5"):
        reduction.kernelPca(TABLE, 1, k)
    with pytest.raises(InputError, match="neighbours must be from 1 to 4"):
        reduction.isomapCoords(TABLE, k, 2)


def test_other_refusals(reduction):
    with pytest.raises(InputError, match="whole"):
        reduction.pca(TABLE, 2.5)
    with pytest.raises(InputError, match="row"):
        reduction.pca(TABLE[:0], 1)
    with pytest.raises(InputError, match="no path"):
        reduction.isomapCoords(np.array([[0], [1], [2], [100], [101], [102]]), 2, 1)
    with pytest.raises(InputError, match="symmetric"):
        reduction.classicalScaling([[0, 1], [2, 0]], 1)
