"""Classical scaling and kernel PCA as fitted models, exact and from landmarks."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA, KernelPCA
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics import pairwise

from harness.axes import TABLE, assert_close, cloud, oriented, signs_of
from hb_runtime import InputError

X, NEW = cloud(16, 4), cloud(5, 4, seed=1)
KERNELS = list(enumerate(["linear", "rbf", "poly", "sigmoid", "cosine"]))


@pytest.fixture
def scaling(target):
    return target.prelude("Scaling")


@pytest.fixture
def kernel_pca(target):
    return target.prelude("KernelPca")


def test_scaling_places_points_as_pca_does(scaling):
    peer, model = PCA(2).fit(X), scaling.fitScaling(cdist(X, X), 2)
    signs = signs_of(peer.transform(X))
    assert_close(model.values, peer.singular_values_**2)
    assert_close(model.coordinates, peer.transform(X) * signs)
    assert_close(scaling.placeScaling(model, cdist(NEW, X)), peer.transform(NEW) * signs)


def test_fitted_points_are_placed_where_they_are_in_any_metric(scaling):
    d = cdist(X, X, "cityblock")
    model = scaling.fitScaling(d + 1e-13 * np.tri(16, k=-1), 16)
    assert model.values[-1] < 0 and not model.coordinates[:, -1].any()
    assert_close(scaling.placeScaling(model, d), model.coordinates)


def test_landmarks_that_span_the_points_keep_all_distances(scaling):
    landmarks = scaling.landmarksAmong(16, 7, 3)
    assert len(set(landmarks)) == 7
    assert set(landmarks) != set(scaling.landmarksAmong(16, 7, 4))
    model = scaling.fitLandmarkScaling(cdist(X, X[landmarks]), landmarks, 4)
    placed = scaling.placeScaling(model, cdist(NEW, X[landmarks]))
    assert_close(pdist(np.vstack([model.coordinates, placed])), pdist(np.vstack([X, NEW])))
    assert (signs_of(model.coordinates) == 1).all()


def test_a_precomputed_kernel_matches_scikit_learn(scaling):
    gram, rows = pairwise.laplacian_kernel(X), pairwise.laplacian_kernel(NEW, X)
    peer, model = KernelPCA(3, kernel="precomputed").fit(gram), scaling.fitGram(gram, 3)
    assert_close(scaling.placeGram(model, rows), peer.transform(rows))


@pytest.mark.parametrize(("kernel", "name"), KERNELS)
def test_kernels_match_scikit_learn(kernel_pca, kernel, name):
    peer = KernelPCA(
        2, kernel=name, gamma=0.1, degree=2, coef0=0.5, alpha=0.3, fit_inverse_transform=True
    )
    model = kernel_pca.fitKernelPca(X, 2, kernel, 0.1, 2, 0.5)
    assert_close(model.coordinates, peer.fit_transform(X))
    assert_close(model.values, peer.eigenvalues_)
    assert_close(kernel_pca.placeKernelPca(model, X), model.coordinates)
    assert_close(y := kernel_pca.placeKernelPca(model, NEW), peer.transform(NEW))
    assert_close(kernel_pca.restoreKernelPca(model, y, 0.3), peer.inverse_transform(y))


@pytest.mark.parametrize("kernel", [0, 1])
def test_an_offset_leaves_the_map(kernel_pca, kernel):
    far, near = (kernel_pca.fitKernelPca(x, 2, kernel, 0.1) for x in (TABLE + 1e9, TABLE))
    assert_close(far.coordinates, near.coordinates)


def test_nystrom_matches_scikit_learn_on_the_same_landmarks(kernel_pca):
    model = kernel_pca.fitNystrom(X, 2, 8, 1, 0.3)
    features = Nystroem(gamma=0.3, n_components=8, random_state=0).fit(model.points).transform
    peer = PCA(2).fit(features(X))
    signs = signs_of(peer.transform(features(X)))
    assert_close(model.coordinates, peer.transform(features(X)) * signs)
    assert_close(kernel_pca.placeKernelPca(model, NEW), peer.transform(features(NEW)) * signs)


def test_nystrom_on_every_row_is_exact_despite_copies(kernel_pca):
    x = np.vstack([X[:8], X[[0] * 6]])
    peer = KernelPCA(2, kernel="rbf").fit_transform(x)
    assert_close(kernel_pca.fitNystrom(x, 2).coordinates, oriented(peer))


@pytest.mark.parametrize("kernel", range(5))
def test_equal_rows_go_to_zero(kernel_pca, kernel):
    x = np.full((6, 2), 0.1)
    for model in (kernel_pca.fitKernelPca(x, 2, kernel), kernel_pca.fitNystrom(x, 2, 4, kernel)):
        np.testing.assert_allclose(model.coordinates, 0, atol=1e-7)


def test_the_rounding_of_centring_is_no_axis(scaling, target):
    random = np.random.default_rng(0)
    for n in (3, 6, 7, 37) if target.name == "interpreter" else (3, 6, 7, 37, 150):
        for entry in random.uniform(0.1, 100, 8):
            model = scaling.fitGram(np.full((n, n), entry), 2)
            assert not (model.values.any() or model.coordinates.any() or model.weights.any())


def test_cosines_match_scikit_learn(target):
    kernels, x = target.prelude("Kernels"), np.vstack([NEW, np.zeros(4)])
    assert_close(np.linalg.norm(kernels.unitRows(x), axis=1), [1, 1, 1, 1, 1, 0])
    assert_close(kernels.cosine(x, X), pairwise.cosine_similarity(x, X))
    assert_close(d := kernels.cosineDistance(x, x), pairwise.cosine_distances(x))
    assert not d.diagonal().any()


def test_the_first_of_nearly_tied_entries_settles_a_sign(target):
    algebra, v = target.prelude("LinearAlgebra"), np.array([[-1, 1, 0], [1 + 1e-12, -2, 0]])
    assert algebra.axisSigns(v).tolist() == [-1, -1, 1]
    assert_close(algebra.largestPositive(v), -v)


def test_refusals(scaling, kernel_pca):
    with pytest.raises(InputError, match="symmetric"):
        scaling.fitGram([[1, 0], [1, 1]], 1)
    with pytest.raises(InputError, match="negative"):
        scaling.placeScaling(scaling.fitScaling([[0, 1], [1, 0]], 1), [[1, -1]])
    with pytest.raises(InputError, match="landmarks must be from 1 to 16"):
        kernel_pca.fitNystrom(X, 2, 17)
    with pytest.raises(InputError, match="k must be from 1 to 4"):
        kernel_pca.fitNystrom(X, 5, 4)
    with pytest.raises(InputError, match="degree must be a whole number"):
        kernel_pca.fitKernelPca(X, 2, 2, 1, 2.5)
    with pytest.raises(InputError, match="overflows"):
        kernel_pca.fitKernelPca(X * 1e60, 2, 2)
    with pytest.raises(InputError, match="overflows"):
        kernel_pca.fitNystrom(X * 1e60, 2, 8, 2)
    with pytest.raises(InputError, match="kernel must be"):
        kernel_pca.fitKernelPca(X, 2, 5)
