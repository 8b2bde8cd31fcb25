"""The linear and non-negative methods on sparse tables."""

from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA, TruncatedSVD

from harness.axes import assert_close

SMALL = sparse.random_array((40, 25), density=0.2, format="csr", random_state=0)

# Three blocks of rank one, in a table that would take 80 GB if it were made dense.
STRENGTHS = [30, 20, 10]
HUGE = sparse.block_diag(
    [*(np.full((5, 5), s / 5) for s in STRENGTHS), sparse.csr_array((99_985, 99_985))], "csr"
)


def test_principal_components_match_scikit_learn(compiled):
    reduction, peer = compiled.prelude("Reduction"), PCA(3).fit(SMALL.toarray())
    reducer = reduction.fitPca(SMALL, 3)
    assert_close(reducer.share, peer.explained_variance_ratio_)
    assert_close(reduction.place(reducer, SMALL), peer.transform(SMALL))
    assert_close(reduction.pca(SMALL, 3), peer.transform(SMALL))


def test_latent_semantic_analysis_matches_scikit_learn(compiled):
    reduction, peer = compiled.prelude("Reduction"), TruncatedSVD(3, algorithm="arpack").fit(SMALL)
    assert_close(reduction.fitLsa(SMALL, 3).share, peer.explained_variance_ratio_)
    assert_close(reduction.lsa(SMALL, 3), peer.transform(SMALL))


def test_factors_are_those_of_the_dense_table(compiled):
    nmf = compiled.prelude("Nonnegative")
    model, dense = nmf.fitNmf(SMALL, 3, 10), nmf.fitNmf(SMALL.toarray(), 3, 10)
    assert_close(model.parts, dense.parts)
    assert_close(model.error, dense.error)
    assert_close(nmf.placeNmf(model, SMALL), dense.coordinates)


def test_a_huge_table_is_never_made_dense(compiled):
    reduction, nmf = compiled.prelude("Reduction"), compiled.prelude("Nonnegative")
    assert_close(np.linalg.norm(reduction.lsa(HUGE, 2), axis=0), STRENGTHS[:2])
    assert_close(np.linalg.norm(reduction.pca(HUGE, 2), axis=0), STRENGTHS[:2], 1e-3)
    assert_close(nmf.fitNmf(HUGE, 2).error, STRENGTHS[2])
    w, h = reduction.nmf(HUGE, 2, 2)
    assert (w.shape, h.shape) == ((100_000, 2), (2, 100_000))


def test_nor_by_the_textbook_forms(compiled):
    topics, documents = compiled.file(Path(__file__).parent / "ManifoldLeading.hb").themes(HUGE, 2)
    assert_close(documents, HUGE @ topics)
    assert_close(np.linalg.norm(documents, axis=0), STRENGTHS[:2])
    assert_close(compiled.prelude("Manifold").projected(HUGE, topics), documents / np.sqrt(2))
