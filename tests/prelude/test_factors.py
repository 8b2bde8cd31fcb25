"""Locally linear embedding, factor analysis and FastICA."""

import numpy as np
import pytest
from sklearn.decomposition import PCA, FactorAnalysis, FastICA
from sklearn.manifold import LocallyLinearEmbedding

from harness.axes import TABLE, assert_close, cloud, oriented, sheet, signs_of
from hb_runtime import InputError

RANDOM = np.random.default_rng(0)
MEASURED = RANDOM.normal(size=(200, 2)) @ RANDOM.normal(size=(2, 7))
MEASURED += RANDOM.normal(size=(200, 7)) * np.linspace(0.5, 1, 7) + 3
SOURCES = np.column_stack(
    [RANDOM.uniform(-1, 1, 600), RANDOM.laplace(size=600), RANDOM.choice([-1, 1], 600)]
)
MIXED = SOURCES @ RANDOM.normal(size=(3, 4)) + 5


@pytest.fixture
def factors(compiled):
    return compiled.prelude("Factors")


def test_lle_matches_scikit_learn(target):
    x, new, lle = cloud(20, 8), cloud(4, 8, seed=1), target.prelude("LocallyLinear")
    peer, model = LocallyLinearEmbedding(n_neighbors=4, reg=0.1).fit(x), lle.fitLle(x, 4, 2, 0.1)
    signs = signs_of(peer.embedding_)
    assert model.pieces == 1
    assert_close(model.coordinates, peer.embedding_ * signs)
    assert_close(model.error, peer.reconstruction_error_)
    assert_close(lle.placeLle(model, new), peer.transform(new) * signs)
    assert_close(lle.placeLle(model, x), model.coordinates)
    want = LocallyLinearEmbedding(n_neighbors=4).fit_transform(x)
    assert_close(target.prelude("Factors").lle(x, 4, 2), oriented(want))


@pytest.mark.chaotic  # the eigenvalues are about 1e-8 apart
def test_lle_of_a_large_sheet_matches_scikit_learn(factors):
    x = sheet(700)
    want = LocallyLinearEmbedding(n_neighbors=10, eigen_solver="dense").fit_transform(x)
    assert_close(factors.lle(x, 10, 2), oriented(want), 1e-4)


@pytest.mark.chaotic  # repeated eigenvalues leave a rotation free
@pytest.mark.parametrize(
    ("x", "pieces"),
    [
        (sheet(24)[[*range(24), *[0] * 20]], 1),
        (sheet(24) + 10 * (np.arange(24) % 4)[:, None], 4),
    ],
)
def test_lle_of_copies_and_pieces_is_centred_and_orthonormal(compiled, x, pieces):
    model = compiled.prelude("LocallyLinear").fitLle(x, 5, 2)
    axes = np.column_stack([model.coordinates, np.full(len(x), len(x) ** -0.5)])
    assert model.pieces == pieces
    assert_close(axes.T @ axes, np.eye(3))


def test_factor_analysis_matches_scikit_learn(compiled):
    analysis, new = compiled.prelude("FactorAnalysis"), cloud(5, 7)
    peer = FactorAnalysis(2, tol=1e-10, svd_method="lapack").fit(MEASURED)
    model = analysis.fitFactorAnalysis(MEASURED, 2, 1000, 1e-8)
    signs = signs_of(peer.transform(MEASURED))
    assert model.converged and model.turns < 1000
    assert_close(model.likelihood, peer.loglike_[-1])
    assert_close(model.noise, peer.noise_variance_, 1e-3)
    assert_close(model.loadings, peer.components_.T * signs, 1e-3)
    assert_close(analysis.placeFactorAnalysis(model, new), peer.transform(new) * signs, 1e-3)
    assert_close(analysis.placeFactorAnalysis(model, MEASURED), model.coordinates)
    assert_close(analysis.factorLikelihood(model, new), peer.score_samples(new), 1e-3)
    restored = analysis.restoreFactorAnalysis(model, np.diag(signs))
    assert_close(restored, peer.components_ + peer.mean_, 1e-3)


@pytest.mark.parametrize("shape", [(12, 5), (5, 9)])
def test_a_capped_factor_analysis_says_so_and_reports_its_own_likelihood(target, shape):
    analysis, x = target.prelude("FactorAnalysis"), cloud(*shape)
    model = analysis.fitFactorAnalysis(x, 2, 3)
    assert (model.turns, model.converged) == (3, False)
    assert_close(model.likelihood, analysis.factorLikelihood(model, x).sum())


def test_factors_do_not_depend_on_units(factors):
    units = 10.0 ** np.array([-20, -8, 0, 0, 3, 8, 20])
    assert_close(factors.factorAnalysis(MEASURED * units, 2), factors.factorAnalysis(MEASURED, 2))


@pytest.mark.chaotic  # noise at its floor magnifies rounding
def test_as_many_factors_as_columns_fit_degenerate_tables(compiled):
    analysis = compiled.prelude("FactorAnalysis")
    assert not analysis.fitFactorAnalysis(np.full((5, 3), 0.1), 2).coordinates.any()
    for x in (TABLE[:2], TABLE[:, [0, 0, 1]], TABLE * [1, 0, 1]):
        model = analysis.fitFactorAnalysis(x, 3, 1000, 1e-4)
        covariance = model.loadings @ model.loadings.T + np.diag(model.noise)
        assert np.isfinite(model.coordinates).all()
        assert_close(covariance, np.cov(x.T, bias=True), 0.02)


@pytest.mark.parametrize("k", [2, 7])
def test_pca_likelihood_matches_scikit_learn(compiled, k):
    reducer, new = compiled.prelude("Reduction").fitPca(MEASURED, k), cloud(5, 7)
    got = compiled.prelude("FactorAnalysis").pcaLikelihood(reducer, new)
    assert_close(got, PCA(k).fit(MEASURED).score_samples(new))


@pytest.mark.parametrize(("contrast", "name"), list(enumerate(["logcosh", "exp", "cube"])))
def test_fast_ica_matches_scikit_learn(compiled, contrast, name):
    ica = compiled.prelude("Independent")
    peer = FastICA(3, fun=name, tol=1e-13, random_state=0).fit(MIXED)
    model = ica.fitFastIca(MIXED, 3, contrast, 200, 1e-12)
    order = np.argsort(-np.linalg.norm(peer.mixing_, axis=0))
    want = peer.transform(MIXED)[:, order]
    assert model.converged and model.turns < 200
    assert_close(model.coordinates, oriented(want), 1e-4)
    assert_close(model.mixing, peer.mixing_[:, order] * signs_of(want), 1e-4)
    assert_close(ica.placeFastIca(model, MIXED), model.coordinates)
    assert_close(ica.restoreFastIca(model, model.coordinates), MIXED)


def test_fast_ica_finds_the_sources(factors):
    likeness = np.corrcoef(SOURCES.T, factors.fastIca(MIXED, 3).T)[:3, 3:]
    assert np.abs(likeness).max(axis=1).min() > 0.99


@pytest.mark.chaotic  # a mean near 1e9 is only known to 1e-7
def test_an_offset_leaves_factors_and_sources(factors):
    for method, x in ((factors.factorAnalysis, MEASURED), (factors.fastIca, MIXED)):
        whole = np.round(100 * x)
        assert_close(method(whole + 1e9, 2), method(whole, 2), 1e-6)


def test_a_capped_fast_ica_says_so_and_is_still_white(target):
    model = target.prelude("Independent").fitFastIca(MIXED[:20], 3, 0, 2)
    assert (model.turns, model.converged) == (2, False)
    assert_close(np.cov(model.coordinates.T, bias=True), np.eye(3))


def test_refusals(factors):
    with pytest.raises(InputError, match="2 pieces; raise neighbours"):
        factors.lle(np.array([[0], [1], [2], [100], [101], [102]]), 2, 1)
    with pytest.raises(InputError, match="neighbours must be from 1 to 4"):
        factors.lle(TABLE, 5, 1)
    with pytest.raises(InputError, match="rank 0, too low"):
        factors.fastIca(np.full((5, 3), 0.1), 1)
    with pytest.raises(InputError, match="rank 3, too low"):
        factors.fastIca(MIXED, 4)
    for method in (factors.factorAnalysis, factors.fastIca):
        for k in (0, -1, 5):
            with pytest.raises(InputError, match="k must be from 1 to 3"):
                method(TABLE, k)
        for n in (0, 1):
            with pytest.raises(InputError, match="at least 2 rows"):
                method(TABLE[:n], 1)
