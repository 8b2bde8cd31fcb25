"""Changing the import gives scikit-learn's results and fitted attributes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import decomposition, manifold, random_projection
from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale

import hb_reduce as hb
from hb_prelude import layout, tsne

WINE = np.random.default_rng(0).permutation(scale(load_wine().data))
X, NEW = WINE[:80], WINE[80:95]


@pytest.fixture(autouse=True)
def _no_kernels(monkeypatch):
    """The Prelude's own tests cover the engines."""
    monkeypatch.setenv("HB_ENGINE", "numpy")


def both(module, kind, x=X, **options):
    return [getattr(each, kind)(**options).fit(x) for each in (hb, module)]


def agree(ours, theirs, names, tolerance=1e-8):
    for name in names.split():
        assert_allclose(getattr(ours, name), getattr(theirs, name), 0, tolerance, err_msg=name)


def same_axes(ours, theirs, tolerance=1e-8):
    assert_allclose(ours * np.sign((ours * theirs).sum(0)), theirs, 0, tolerance)


@pytest.mark.parametrize(
    "options", [{}, {"n_components": 0.8}, {"n_components": 3, "whiten": True}]
)
def test_pca(options):
    ours, theirs = both(decomposition, "PCA", **options)
    agree(ours, theirs, "components_ explained_variance_ explained_variance_ratio_ mean_")
    agree(ours, theirs, "singular_values_ n_components_ n_samples_ noise_variance_")
    placed = theirs.transform(NEW)
    assert_allclose(ours.transform(NEW), placed, 0, 1e-8)
    assert_allclose(ours.inverse_transform(placed), theirs.inverse_transform(placed), 0, 1e-8)
    theirs.whiten = False  # whitening the coordinates does not change the density of the rows
    assert_allclose(ours.get_covariance(), theirs.get_covariance(), 0, 1e-8)
    assert_allclose(ours.get_precision(), theirs.get_precision(), 0, 1e-8)
    assert ours.score(NEW) == pytest.approx(theirs.score(NEW))


def test_truncated_svd():
    ours, theirs = both(decomposition, "TruncatedSVD", X + 1, n_components=3, algorithm="arpack")
    agree(
        ours, theirs, "components_ explained_variance_ explained_variance_ratio_ singular_values_"
    )
    assert_allclose(ours.transform(NEW), theirs.transform(NEW), 0, 1e-8)


def test_random_projection():
    x = np.random.default_rng(0).random((10, 400))
    options = {"eps": 0.5, "compute_inverse_components": True}
    ours, theirs = both(random_projection, "GaussianRandomProjection", x, **options)
    assert ours.n_components_ == theirs.n_components_
    assert_allclose(ours.transform(x), x @ ours.components_.T, 0, 1e-10)
    assert_allclose(ours.inverse_components_, np.linalg.pinv(ours.components_), 0, 1e-10)


@pytest.mark.skipif(not hasattr(manifold, "ClassicalMDS"), reason="scikit-learn is too old")
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "precomputed"])
def test_classical_mds(metric):
    x = cdist(X, X, "cityblock") if metric == "precomputed" else X
    ours, theirs = both(manifold, "ClassicalMDS", x, metric=metric)
    agree(ours, theirs, "embedding_ eigenvalues_ dissimilarity_matrix_", 1e-7)
    assert_allclose(ours.transform(x), theirs.embedding_, 0, 1e-8)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly", "sigmoid", "cosine"])
def test_kernel_pca(kernel):
    options = {"kernel": kernel, "degree": 2, "coef0": 0.5, "alpha": 3.0}
    ours, theirs = both(
        decomposition, "KernelPCA", n_components=3, fit_inverse_transform=True, **options
    )
    agree(ours, theirs, "eigenvalues_ eigenvectors_ dual_coef_ X_transformed_fit_ X_fit_ gamma_")
    placed = theirs.transform(NEW)
    assert_allclose(ours.transform(NEW), placed, 0, 1e-8)
    assert_allclose(ours.inverse_transform(placed), theirs.inverse_transform(placed), 0, 1e-8)


@pytest.mark.parametrize("options", [{}, {"n_components": 20, "remove_zero_eig": True}])
def test_kernel_pca_drops_empty_axes(options):
    ours, theirs = both(decomposition, "KernelPCA", X @ X.T, kernel="precomputed", **options)
    assert_allclose(ours.transform(NEW @ X.T), theirs.transform(NEW @ X.T), 0, 1e-8)


@pytest.mark.parametrize("metric", ["minkowski", "cosine", "precomputed"])
def test_isomap(metric):
    x, new = (cdist(a, X, "cityblock") if metric == "precomputed" else a for a in (X, NEW))
    ours, theirs = both(manifold, "Isomap", x, n_neighbors=8, metric=metric)
    agree(ours, theirs, "embedding_ dist_matrix_")
    agree(ours.kernel_pca_, theirs.kernel_pca_, "eigenvalues_ eigenvectors_")
    assert_allclose(ours.transform(new), theirs.transform(new), 0, 1e-8)
    assert ours.reconstruction_error() == pytest.approx(theirs.reconstruction_error())


def test_isomap_bridges_pieces_as_scikit_learn_does():
    x = X + np.repeat([[0], [30]], 40, axis=0)
    with pytest.warns(UserWarning, match="connected components"):
        ours, theirs = both(manifold, "Isomap", x)
    agree(ours, theirs, "dist_matrix_")
    graph = KNeighborsTransformer(n_neighbors=5).fit_transform(x)
    with pytest.raises(ValueError, match="2 pieces"):
        hb.Isomap(metric="precomputed").fit(graph)


def test_locally_linear_embedding():
    ours, theirs = both(manifold, "LocallyLinearEmbedding", n_neighbors=10, reg=0.01)
    same_axes(ours.transform(NEW), theirs.transform(NEW))
    agree(ours, theirs, "reconstruction_error_")
    assert_array_equal(ours.nbrs_.kneighbors(NEW)[1], theirs.nbrs_.kneighbors(NEW)[1])


@pytest.mark.parametrize("init", [None, "random", "nndsvd", "nndsvda"])
def test_nmf(init):
    ours, theirs = both(
        decomposition, "NMF", abs(X), n_components=3, init=init, max_iter=3000, random_state=0
    )
    assert ours.reconstruction_err_ == pytest.approx(theirs.reconstruction_err_, rel=0.01)
    missed = abs(X) - ours.inverse_transform(ours.transform(abs(X)))
    assert np.linalg.norm(missed) == pytest.approx(ours.reconstruction_err_)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_nmf_from_given_factors():
    start = {"W": abs(X[:, :2]), "H": abs(NEW[:2])}
    ours = hb.NMF(init="custom", max_iter=5, tol=0).fit(abs(X), **start)
    theirs = decomposition.NMF(init="custom", max_iter=5, tol=0).fit(abs(X), **start)
    agree(ours, theirs, "components_ n_components_ n_iter_")


@pytest.mark.parametrize("rotation", [None, "varimax", "quartimax"])
def test_factor_analysis(rotation):
    options = {"n_components": 3, "tol": 1e-9, "svd_method": "lapack", "rotation": rotation}
    ours, theirs = both(decomposition, "FactorAnalysis", max_iter=5000, **options)
    # scikit-learn stops its rotation early, so ours is near it, and at least as simple.
    same_axes(ours.components_.T, theirs.components_.T, 1e-2 if rotation else 1e-3)
    same_axes(ours.transform(NEW), theirs.transform(NEW), 3e-2 if rotation else 1e-3)
    if rotation:
        squares = [each.components_**2 for each in (ours, theirs)]
        own, peer = (x.var(1).sum() if rotation == "varimax" else (x**2).sum() for x in squares)
        assert own >= peer * (1 - 1e-4)
    agree(ours, theirs, "noise_variance_ mean_", 1e-4)
    assert_allclose(ours.get_precision(), theirs.get_precision(), 0, 1e-3)
    assert ours.loglike_[-1] == pytest.approx(theirs.loglike_[-1])
    assert ours.score(NEW) == pytest.approx(theirs.score(NEW), rel=1e-4)


@pytest.mark.parametrize("fun", ["logcosh", "exp", "cube"])
def test_fast_ica(fun):
    x = np.random.default_rng(0).random((500, 3)) @ X[:3]
    ours, theirs = both(
        decomposition, "FastICA", x, n_components=3, fun=fun, tol=1e-12, random_state=0
    )
    order = abs(theirs.transform(x).T @ ours.transform(x)).argmax(axis=0)
    same_axes(ours.components_.T, theirs.components_[order].T, 1e-4)
    same_axes(ours.mixing_, theirs.mixing_[:, order], 1e-4)
    assert hb.FastICA(random_state=0).fit(x).whitening_.shape == theirs.whitening_.shape


def test_the_layouts_are_those_of_the_prelude():
    ours = hb.TSNE(max_iter=30, random_state=3).fit(X)
    assert_allclose(ours.embedding_, tsne.tsne(X, turns=30, seed=3), 0, 1e-6)
    assert (ours.n_iter_, ours.learning_rate_) == (30, 20)
    ours = hb.UMAP(7, 3, min_dist=0.3, n_epochs=10, random_state=3).fit(X)
    assert_allclose(ours.embedding_, layout.umap(X, 3, 7, 0.3, 10, 3), 0, 1e-6)
    graph = ours.graph_.toarray()
    assert_allclose(graph, graph.T)
    assert_allclose(graph[range(80), np.argsort(cdist(X, X))[:, 1]], 1)


@pytest.mark.parametrize(
    "model",
    [hb.TSNE(perplexity=20), *(hb.UMAP(init=x) for x in ("auto", "spectral", "random"))],
    ids=repr,
)
def test_a_layout_keeps_neighbours(model):
    assert manifold.trustworthiness(X, model.set_params(random_state=0).fit_transform(X)) > 0.92


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(
    "model",
    [
        hb.TSNE(max_iter=8, init=X[:, :2]),
        # This rate draws each of the 80 rows once, whatever order the metric gives them.
        hb.UMAP(n_epochs=3, init=X[:, :2], negative_sample_rate=16, random_state=0),
        hb.Isomap(n_neighbors=8),
    ],
    ids=["TSNE", "UMAP", "Isomap"],
)
def test_a_metric_equals_its_table_dense_or_sparse(model, metric):
    expected = model.set_params(metric=metric).fit_transform(X), model.transform(NEW)
    model.set_params(metric="precomputed")
    dense = model.fit_transform(cdist(X, X, metric)), model.transform(cdist(NEW, X, metric))
    count = 79 if isinstance(model, hb.TSNE) else 20
    pipeline = make_pipeline(KNeighborsTransformer(n_neighbors=count, metric=metric), model)
    sparse = pipeline.fit_transform(X), pipeline.transform(NEW)
    for found in (dense, sparse):
        assert_allclose(np.vstack(found), np.vstack(expected), 0, 1e-5)
    with pytest.raises(ValueError, match=r"must list at least .* but row 0 has 3"):
        pipeline.set_params(kneighborstransformer__n_neighbors=3).fit(X)
