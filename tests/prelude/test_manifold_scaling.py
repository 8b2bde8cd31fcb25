"""Classical scaling, kernel PCA, the truncated SVD and random projection."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA, KernelPCA, TruncatedSVD
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.random_projection import GaussianRandomProjection

from harness import ROOT
from hb_runtime import InputError

LEADING = ROOT / "tests" / "prelude" / "ManifoldLeading.hb"


@pytest.fixture
def manifold(target):
    return target.prelude("Manifold")


def points(n, p, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


def signed(columns):
    """The Prelude's sign rule, for columns whose first entry is clearly not zero."""
    return columns * np.sign(columns[0])


def polygon(n):
    angles = 2 * np.pi * np.arange(n) / n
    return np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize(("n", "p"), [(4, 2), (11, 3)])
def test_scaling_euclidean_distances_is_pca(manifold, n, p):
    x = points(n, p)
    d, pca, centred = cdist(x, x), PCA(p).fit(x), x - x.mean(axis=0)
    assert_allclose(manifold.mdsGram(d), centred @ centred.T, atol=1e-12)
    coords, strength = manifold.mdsCoords(d), manifold.mdsStrength(d)
    assert_allclose(coords[:, :p], signed(pca.transform(x)), atol=1e-10)
    assert_allclose(strength[:p], pca.singular_values_**2, rtol=1e-10)
    assert_array_equal(coords[:, p:], np.zeros((n, n - p)))
    assert_array_equal(strength[p:], np.zeros(n - p))


def test_a_negative_eigenvalue_has_an_axis_of_zeros(manifold):
    triple = np.repeat([0, 1], 3)
    d = np.where(triple[:, None] == triple, 2.0, 1.0) * (1 - np.eye(6))
    assert_allclose(manifold.mdsStrength(d), [-2.5, 2, 2, 2, 2, 0], atol=1e-12)


@pytest.mark.chaotic  # any rotation within a repeated eigenvalue's space is right
def test_axes_follow_the_strengths_even_when_one_is_negative(manifold):
    triple = np.repeat([0, 1], 3)
    d = np.where(triple[:, None] == triple, 2.0, 1.0) * (1 - np.eye(6))
    assert_allclose((manifold.mdsCoords(d) ** 2).sum(axis=0), [0, 2, 2, 2, 2, 0], atol=1e-12)


@pytest.mark.chaotic
@pytest.mark.parametrize("n", [12, 2000])
def test_a_regular_polygon_scales_to_a_circle(compiled, n):
    x = polygon(n)
    coords = compiled.file(LEADING).scaled(cdist(x, x), 2)
    assert_allclose(np.hypot(*coords.T), 1, atol=1e-8)
    assert_allclose(pdist(coords), pdist(x), atol=1e-7)


def test_leading_axes_are_a_slice_of_all_axes(compiled):
    x = points(300, 6) * [6, 5, 4, 3, 2, 1]
    expected = signed(PCA(3).fit_transform(x))
    assert_allclose(compiled.file(LEADING).scaled(cdist(x, x), 3), expected, atol=1e-7)


def test_distances_asymmetric_by_rounding_are_accepted(manifold):
    d = cdist(*[points(6, 2)] * 2)
    rounded = d * (1 + 1e-15 * np.triu(np.ones_like(d)))
    assert_allclose(manifold.mdsCoords(rounded)[:, :2], manifold.mdsCoords(d)[:, :2], atol=1e-10)


@pytest.mark.parametrize("name", ["mdsCoords", "mdsStrength", "mdsGram"])
@pytest.mark.parametrize(
    ("d", "message"),
    [
        ([[0, 1, 1], [1, 0, 1e12], [1, 1e12, 0]], "no path from point 1 to point 2; raise k"),
        ([[0, 1], [2, 0]], "must be symmetric"),
        ([[0, -1], [-1, 0]], "cannot be negative"),
        ([[0, 1, 2], [1, 0, 2]], r"rows of d \(2\) and the columns of d \(3\)"),
        ([[0, np.nan], [1, 0]], r"d\[0, 1\] must be a finite number"),
        ([0, 1], "d must be a matrix"),
    ],
)
def test_tables_that_are_not_distances_are_refused(manifold, name, d, message):
    with pytest.raises(InputError, match=message):
        getattr(manifold, name)(d)


@pytest.mark.parametrize("n", [0, 1, 2, 5])
def test_equal_points_stay_at_the_origin(manifold, n):
    assert_array_equal(manifold.mdsCoords(np.zeros((n, n))), np.zeros((n, n)), strict=True)
    assert_array_equal(manifold.kpcaScores(np.ones((n, n))), np.zeros((n, n)), strict=True)


def test_kernel_pca(manifold):
    k = rbf_kernel(points(9, 3), gamma=0.4)
    peer = KernelPCA(8, kernel="precomputed", eigen_solver="dense").fit(k)
    assert_allclose(manifold.kpcaAxes(k)[:, :8], signed(peer.eigenvectors_), atol=1e-9)
    scores = manifold.kpcaScores(k)
    assert_allclose(scores[:, :8], signed(peer.transform(k)), atol=1e-9)
    assert_array_equal(scores[:, 8], 0)


def test_leading_kernel_scores(compiled):
    x = points(300, 4) * [4, 3, 2, 1]
    peer = KernelPCA(2, kernel="rbf", gamma=0.02, eigen_solver="dense").fit_transform(x)
    assert_allclose(compiled.file(LEADING).unfolded(x, 0.02, 2), signed(peer), atol=1e-7)


@pytest.mark.parametrize(("n", "p"), [(10, 4), (3, 7)])
def test_topics(manifold, n, p):
    a, k = np.abs(points(n, p)), min(n, p) - 1
    peer = TruncatedSVD(k, algorithm="arpack", random_state=0).fit(a)
    topics = manifold.topics(a)
    assert_allclose(topics[:, :k], signed(peer.components_.T), atol=1e-9)
    assert_allclose(topics.T @ topics, np.eye(p), atol=1e-12)
    weights = np.pad(np.linalg.svd(a, compute_uv=False), (0, p - min(n, p)))
    assert_allclose(manifold.topicWeights(a), weights, rtol=1e-10)
    placed = peer.transform(a) * np.sign(peer.components_[:, 0])
    assert_allclose(manifold.documentsIn(a)[:, :k], placed, atol=1e-9)


def test_projection(manifold):
    x = points(7, 19)
    peer = GaussianRandomProjection(5, random_state=0).fit(x)
    draws = peer.components_.T * np.sqrt(5)
    assert_allclose(manifold.projected(x, draws), peer.transform(x), atol=1e-12)
    assert manifold.projected(x[:0], draws).shape == (0, 5)
    with pytest.raises(InputError, match=r"columns of x \(19\) and the rows of r \(5\)"):
        manifold.projected(x, draws.T)
