"""Estimators on float32 data, equal rows and tables of the wrong kind."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn import decomposition
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.manifold import trustworthiness

import hb_reduce as hb
from hb_reduce.estimators import KINDS

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
RANDOM = np.random.default_rng(0)
RANK_5 = RANDOM.laplace(size=(300, 5)).astype("f4") @ RANDOM.normal(size=(5, 6)).astype("f4")
SHIFTED = RANK_5 + np.float32(1000)


@pytest.fixture(autouse=True)
def _use_numpy_engine(monkeypatch):
    monkeypatch.setenv("HB_ENGINE", "numpy")


@pytest.mark.parametrize(
    "x",
    [
        RANK_5,
        SHIFTED,
        RANK_5.astype(np.float16),
        list(RANK_5),
        csr_array(RANK_5),
        pd.DataFrame(RANK_5).astype("Float32"),
        pd.DataFrame(RANK_5).astype({0: float}),
    ],
    ids=["array", "shifted", "float16", "rows", "sparse", "nullable", "mixed"],
)
def test_fast_ica_finds_the_rank_at_the_precision_of_the_input(x):
    model = hb.FastICA(random_state=0).fit(x)
    assert model.components_.shape == (5, 6)
    assert abs(model.components_).max() < 100


def test_a_float64_column_keeps_its_precision_beside_float32_ones():
    frame = pd.DataFrame(RANK_5).assign(time=1.7e9 + RANDOM.random(300)).rename(columns=str)
    assert len(hb.FastICA(random_state=0).fit(frame).components_) == 6


def test_fast_ica_keeps_a_small_column_beside_large_dependent_ones():
    x = np.column_stack([1e6 * RANK_5, 1e-3 * RANDOM.random(300, "f4")])
    sources = hb.FastICA(random_state=0).fit_transform(x)
    assert sources.shape[1] == 6
    assert abs(np.corrcoef(x[:, 6], sources.T)[0, 1:]).max() > 0.95


@pytest.mark.parametrize("x", [RANK_5, SHIFTED], ids=["centred", "shifted"])
def test_float32_rounding_is_no_axis(x):
    assert_allclose(
        hb.PCA(whiten=True).fit_transform(x).std(axis=0, ddof=1), [1] * 5 + [0], atol=1e-3
    )
    for k in (5, 6):
        with pytest.raises(ValueError, match="no variance along some direction"):
            hb.PCA(k).fit(x).score(x)
    assert hb.FastICA(random_state=0).fit_standardised(x).shape[1] == 5
    assert hb.KernelPCA().fit_transform(x).shape[1] == 5
    assert hb.KernelPCA(n_landmarks=30, random_state=0).fit_transform(x).shape[1] == 5
    assert hb.ClassicalMDS(6).fit(x).eigenvalues_[5] == 0
    with pytest.raises(ValueError, match="at most 5, the data's rank"):
        hb.dimension_reduce(x, 6)


def test_float32_tables_have_the_rank_of_their_points():
    distances = cdist(RANK_5, RANK_5).astype("f4")
    assert (
        np.count_nonzero(hb.ClassicalMDS(9, metric="precomputed").fit(distances).eigenvalues_) == 5
    )
    assert hb.KernelPCA(kernel="precomputed").fit_transform(RANK_5 @ RANK_5.T).shape[1] == 5
    assert hb.TruncatedSVD(6).fit(RANK_5).singular_values_[5] == 0
    line = np.linspace(9, 10, 50, dtype="f4")[:, None] * np.float32([1.1, 2.3, 0.7])
    assert not hb.Isomap().fit_transform(line)[:, 1].any()


def test_a_column_that_varies_by_rounding_is_constant():
    fractions = RANDOM.dirichlet(np.ones(4), 300).astype("f4")
    x = np.column_stack([RANK_5[:, :3], fractions.sum(axis=1)])
    assert np.ptp(x[:, 3]) > 0
    assert abs(hb.PCA().fit_standardised(x)[:, 3]).max() < 1e-6
    assert hb.FastICA(random_state=0).fit_standardised(x).shape[1] == 3
    expected = hb.FactorAnalysis(1).fit_transform(x[:, :3])
    assert_allclose(hb.FactorAnalysis(1).fit_transform(x), expected, atol=1e-3)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "cosine", "chebyshev"])
def test_kernel_pca_raises_for_distances(metric):
    with pytest.raises(ValueError, match=r"^KernelPCA: .* not positive semi-definite"):
        hb.KernelPCA(kernel="precomputed").fit(cdist(RANK_5, RANK_5, metric))


def test_kernel_pca_accepts_a_slightly_indefinite_kernel():
    gram = np.tanh(0.05 * cdist(RANK_5[:60], RANK_5[:60], np.dot) + 0.1)
    expected = decomposition.KernelPCA(2, kernel="precomputed").fit_transform(gram)
    assert_allclose(hb.KernelPCA(2, kernel="precomputed").fit_transform(gram), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("x", "count"),
    [(load_digits().data[:600], 10), (load_wine().data, 10), (load_iris().data, 40)],
    ids=["digits", "wine", "iris"],
)
def test_default_lle_does_not_collapse(x, count):
    with pytest.warns(UserWarning, match=f"raised n_neighbors from 5 to {count}"):
        model = hb.LocallyLinearEmbedding().fit(x)
    assert model.n_neighbors_ == count
    assert len(np.unique(model.embedding_.round(8), axis=0)) == len(np.unique(x, axis=0))
    assert model.reconstruction_error_ > 1e-10
    assert trustworthiness(x, model.embedding_) > 0.9


def test_lle_names_the_parameter_to_raise():
    with pytest.raises(ValueError, match=r"null space is degenerate.*raise n_neighbors"):
        hb.LocallyLinearEmbedding().fit(np.vstack([RANK_5, SHIFTED]))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "x",
    [
        np.random.default_rng(0).integers(1, 4, (400, 3)),
        np.random.default_rng(0).random((200, 6)) < 0.15,
        abs(RANK_5)[[*range(60), *[0] * 30, 7]],
    ],
    ids=["ratings", "flags", "one repeated"],
)
@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"TSNE", "UMAP"}))
def test_equal_rows_lie_together_and_transform_agrees(kind, x):
    model = KINDS[kind](n_components=2)
    coordinates = model.fit_transform(x)
    _, first, inverse = np.unique(x, axis=0, return_index=True, return_inverse=True)
    tolerance = 1e-8 * abs(coordinates).max()
    assert_allclose(coordinates, coordinates[first][inverse.ravel()], 0, tolerance)
    assert_allclose(model.transform(x), coordinates, 0, tolerance)
