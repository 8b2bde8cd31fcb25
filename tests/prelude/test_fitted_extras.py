"""What the estimators' options and attributes rest on: inverses, covariances, metrics, defaults."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA, KernelPCA
from sklearn.preprocessing import StandardScaler

normal = np.random.default_rng(3).normal
X = normal(size=(30, 2)) @ normal(size=(2, 5)) + 0.3 * normal(size=(30, 5))
COORDS, NEW = normal(size=(30, 2)), normal(size=(4, 5))


def test_the_inverse_of_kernel_pca(compiled):
    module, peer = (
        compiled.prelude("KernelPca"),
        KernelPCA(2, kernel="rbf", fit_inverse_transform=True),
    )
    model = module.fitKernelPca(X, 2)
    restored = module.restoreKernelPcaBy(model, model.coordinates, module.fitKernelInverse(model))
    assert_allclose(restored, peer.inverse_transform(peer.fit_transform(X)), atol=1e-8)


def test_the_covariance_and_values_of_pca(compiled):
    loadings, reduction = compiled.prelude("Loadings"), compiled.prelude("Reduction")
    peer = PCA(2).fit(X)
    covariance = loadings.pcaCovariance(reduction.fitPca(X, 2))
    assert_allclose(covariance, peer.get_covariance(), atol=1e-10)
    assert_allclose(loadings.precisionOf(covariance), peer.get_precision(), atol=1e-9)
    values = reduction.scalingValues(reduction.fitEuclideanScaling(X, 2))
    assert_allclose(values, peer.singular_values_**2)


def test_turning_the_factors_simplifies_them_and_keeps_their_covariance(compiled):
    module = compiled.prelude("Loadings")
    model = compiled.prelude("FactorAnalysis").fitFactorAnalysis(X, 2)
    turned = module.rotatedFactors(model)
    expected = model.loadings @ model.loadings.T + np.diag(model.noise)
    assert_allclose(module.factorCovariance(turned), expected, atol=1e-10)
    assert (turned.loadings**2).var(axis=0).sum() > (model.loadings**2).var(axis=0).sum()


def test_cosine_distances_to_the_fitted_rows(compiled):
    module, d = compiled.prelude("Metrics"), cdist(NEW, X, "cosine")
    assert_allclose(module.cosineTo((X,), NEW), d, atol=1e-12)
    near = module.cosineNearbyIn(NEW, X, 3)
    assert_array_equal(near.position, d.argsort()[:, :3])
    assert_allclose(near.distance, np.sort(d)[:, :3], atol=1e-12)


@pytest.mark.parametrize(
    ("method", "fitted"), [("Tsne", (X, COORDS, 5.0, 0.0, 1)), ("Umap", (X, COORDS, 5))]
)
def test_placing_by_cosine_is_placing_by_its_table(compiled, method, fitted):
    module = compiled.prelude("Metrics")
    by_table = module.call(f"place{method}Table", fitted, cdist(NEW, X, "cosine"))
    assert_allclose(module.call(f"place{method}Cosine", fitted, NEW), by_table, atol=1e-6)


def test_defaults_adapt_to_the_number_of_points(compiled):
    tsne, umap = compiled.prelude("Tsne"), compiled.prelude("Umap")
    assert [tsne.usualPerplexity(n) for n in (2, 10, 1000)] == [1, 3, 30]
    assert [tsne.tsneNeighbours(n, 30) for n in (100, 1000)] == [99, 90]
    assert [tsne.tsneAnchors(n) for n in (4, 1000)] == [4, 15]
    assert tsne.tsneRate(1000) == 250
    assert [umap.umapTurns(n) for n in (100, 50_000)] == [400, 200]


def test_standard_units_go_back(compiled):
    module = compiled.prelude("Units")
    restored = module.restoreStandardised(module.fitStandardiser(X), NEW)
    assert_allclose(restored, StandardScaler().fit(X).inverse_transform(NEW))
