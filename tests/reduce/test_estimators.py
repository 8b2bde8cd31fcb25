"""The estimators keep scikit-learn's protocol, and refuse what they cannot do."""

import inspect
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn import decomposition, manifold, random_projection
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils import estimator_checks

import hb_reduce as hb
from harness.models import MODELS
from hb_prelude import units
from hb_reduce.estimators import KINDS

X = np.random.default_rng(0).random((30, 4))
QUICK = {"TSNE": {"max_iter": 8}, "UMAP": {"n_epochs": 5, "target_weight": 0}}
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(autouse=True)
def _no_kernels(monkeypatch):
    """The Prelude's own tests cover the engines."""
    monkeypatch.setenv("HB_ENGINE", "numpy")


def quick(kind, **options):
    model = KINDS[kind](**{"n_components": 2} | QUICK.get(kind, {}) | options)
    return model.set_params(random_state=0) if "random_state" in model.get_params() else model


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_check_estimator(kind, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    # As in scikit-learn, "auto" asks for more components than the checks' data has columns.
    model = (
        quick(kind) if kind == "GaussianRandomProjection" else KINDS[kind](**QUICK.get(kind, {}))
    )
    excused = {"check_array_api_input": "it scores rows of too low a rank to have a density"}
    results = estimator_checks.check_estimator(
        model, expected_failed_checks=excused if kind == "PCA" else None, on_skip=None
    )
    assert sum(x["status"] == "passed" for x in results) > 40
    for check in (
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
    ):
        check(kind, model)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", [x for x in MODELS if x.endswith(("cosine", "precomputed"))])
def test_check_estimator_with_other_metrics(name):
    estimator_checks.check_estimator(quick(name.partition("-")[0], **MODELS[name]), on_skip=None)


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"UMAP"}))
def test_the_parameters_are_those_of_scikit_learn(kind):
    peers = [
        getattr(x, kind) for x in (decomposition, manifold, random_projection) if hasattr(x, kind)
    ]
    if not peers:
        pytest.skip(f"this scikit-learn has no {kind}")
    ours, theirs = (inspect.signature(x).parameters for x in (KINDS[kind], peers[0]))
    adaptive = {"perplexity": None, "max_iter": None, "init": "auto"} if kind == "TSNE" else {}
    for name, peer in theirs.items():
        if peer.default != "deprecated":
            assert ours[name].kind == peer.kind
            assert ours[name].default == adaptive.get(name, peer.default)


@pytest.mark.filterwarnings("ignore:.* connected components")
@pytest.mark.parametrize("kind", KINDS)
def test_a_grid_search_over_a_pipeline(kind):
    x, y = load_iris(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(quick(kind), KNeighborsClassifier()).set_output(transform="pandas")
    grid = {f"{kind.lower()}__n_components": [1, 2]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(x, y)
    assert search.best_score_ > 0.6
    placed = pickle.loads(pickle.dumps(search.best_estimator_))[0].transform(x)
    assert placed.columns[0] == f"{kind.lower()}0"


@pytest.mark.parametrize("kind", KINDS)
def test_every_form_of_a_table_gives_one_answer(kind):
    x = np.round(X * 64).astype(np.float32)
    expected = quick(kind).fit_transform(x.astype(float))
    for form in (x, x.astype(np.uint8), x.astype(">f8"), x.tolist(), pd.DataFrame(x), csr_array(x)):
        assert_allclose(quick(kind).fit_transform(form), expected, 1e-6, 1e-6)
    with pytest.raises(ValueError, match=r"X\[0, 0\] .* masked"):
        quick(kind).fit(np.ma.array(x, mask=np.eye(30, 4)))


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_shares_no_memory_with_its_user(kind):
    model, x = quick(kind), X.copy()
    placed = model.fit_transform(x)
    before = model.transform(X + 0.01)
    x[:], placed[:] = 0, 0
    assert_array_equal(model.transform(X + 0.01), before)


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"NMF"}))
def test_standardising_is_part_of_the_model(kind):
    x, model = X * [1, 10, 100, 1000], quick(kind)
    scaler = StandardScaler()
    if kind in ("TSNE", "UMAP"):  # their random draws follow a hash of the exact values
        scaler = FunctionTransformer(partial(units.place_standardised, units.fit_standardiser(x)))
    pipeline = make_pipeline(scaler, clone(model))
    assert_allclose(model.fit_standardised(x), pipeline.fit_transform(x), 0, 1e-6)
    assert_allclose(model.transform(x * 0.9), pipeline.transform(x * 0.9), 0, 1e-6)
    if hasattr(model, "inverse_transform"):
        assert_allclose(model.inverse_transform(X[:, :2]), pipeline.inverse_transform(X[:, :2]))
    assert model.fit(x).standardiser_ is None
    assert isinstance(model.set_output(transform="pandas").fit_standardised(x), pd.DataFrame)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (hb.PCA("mle"), "n_components='mle' is not supported; it must be a number or None"),
        (hb.PCA(2.5), "must be an int, or between 0 and 1"),
        (hb.PCA(True), "n_components=True is not supported"),
        (hb.PCA(5), "^PCA: n_components must be from 1 to 4"),
        (hb.PCA(svd_solver="ful"), "it must be 'auto' or 'full'"),
        (hb.GaussianRandomProjection(), "raise eps, or set n_components"),
        (hb.ClassicalMDS(metric="cityblock"), "metric='precomputed'"),
        (hb.ClassicalMDS(metric="precomputed"), "must be square"),
        (hb.KernelPCA(kernel=np.dot), "kernel=.* is not supported"),
        (hb.KernelPCA(kernel="rbf", gamma=-1), "gamma must be 0 or more"),
        (hb.Isomap(p=1), "p=1 is not supported"),
        (hb.Isomap(radius=1.0), "radius=1.0 is not supported"),
        (hb.Isomap(n_neighbors=30), "n_neighbors must be from 1 to 29"),
        (hb.Isomap(metric="cosine", n_landmarks=5), "needs the Euclidean metric"),
        (hb.LocallyLinearEmbedding(method="ltsa"), "it must be 'standard'"),
        (hb.NMF(alpha_W=0.1), "alpha_W=0.1 is not supported"),
        (hb.NMF(beta_loss="kullback-leibler"), "beta_loss"),
        (hb.NMF(init="custom"), "needs both W and H"),
        (hb.FactorAnalysis(noise_variance_init=np.ones(4)), "noise_variance_init"),
        (hb.FastICA(algorithm="deflation"), "it must be 'parallel'"),
        (hb.FastICA(fun_args={"alpha": 2}), "fun_args"),
        (hb.TSNE(perplexity=30), "perplexity must be from 1 to 29"),
        (hb.TSNE(perplexity=-1), "perplexity must be from 1 to 29"),
        (hb.TSNE(init=X), r"init must have the shape \(30, 2\)"),
        (hb.TSNE(init=pd.DataFrame(X)), "(?s)init=.* must be an array"),
        (hb.UMAP(densmap=True), "densmap=True is not supported"),
        (hb.UMAP(n_neighbors=1), "n_neighbors must be from 2 to 30"),
        (hb.UMAP(n_epochs=-1), "n_epochs must be 0 or more"),
        (hb.UMAP(precomputed_knn=(X, X)), "precomputed_knn"),
    ],
    ids=lambda x: type(x).__name__,
)
def test_a_refusal_names_the_parameter(model, words):
    with pytest.raises(ValueError, match=words):
        model.fit(X)


def test_a_failed_fit_leaves_no_model():
    model = hb.PCA(3).fit(X)
    with pytest.raises(ValueError, match=r"X\[0, 0\] must be a finite number"):
        model.fit(np.full((5, 5), np.nan))
    with pytest.raises(NotFittedError):
        model.transform(X)
    assert not hasattr(model, "components_")


@pytest.mark.parametrize(
    ("model", "category", "words"),
    [
        (hb.Isomap(n_neighbors=2), UserWarning, "2 connected components"),
        (hb.LocallyLinearEmbedding(n_neighbors=2), UserWarning, "2 connected components"),
        (hb.UMAP(n_epochs=1, target_weight=0), UserWarning, "n_neighbors from 15 to 6"),
        (hb.UMAP(3, n_epochs=1), UserWarning, "does not use y"),
        (hb.NMF(2, init="random", max_iter=1), ConvergenceWarning, "did not converge in 1 "),
    ],
    ids=lambda x: type(x).__name__,
)
def test_warnings(model, category, words):
    with pytest.warns(category, match=words):
        model.fit(X[:6] + np.repeat([[0], [100]], 3, axis=0), [0, 1] * 3)


@pytest.mark.parametrize("kind", ["TSNE", "UMAP", "FastICA", "GaussianRandomProjection"])
def test_the_seed_decides_the_result(kind):
    def placed(state):
        return quick(kind).set_params(random_state=state).fit_transform(X)

    assert_array_equal(placed(1), placed(1))
    assert_array_equal(placed(np.random.RandomState(1)), placed(np.random.RandomState(1)))
    assert not np.array_equal(placed(1), placed(2))
    assert not np.array_equal(placed(None), placed(None))


@pytest.mark.parametrize("kind", ["ClassicalMDS", "Isomap", "TSNE", "UMAP"])
def test_a_distance_may_be_negative_by_rounding_only(kind):
    model, d = quick(kind, metric="precomputed"), cdist(X, X)
    rounded = d - 4e-16 * np.eye(30)
    assert_array_equal(model.fit_transform(rounded), clone(model).fit_transform(d))
    assert_array_equal(model.transform(rounded), model.transform(d))
    assert rounded.min() < 0
    with pytest.raises(ValueError, match=r"cannot be negative, but X holds -0\.01"):
        model.fit(d - 0.01 * np.eye(30))


def test_a_precomputed_table_cannot_be_standardised():
    with pytest.raises(ValueError, match="cannot be standardised"):
        hb.Isomap(metric="precomputed").fit_standardised(cdist(X, X))


@pytest.mark.parametrize("kind", sorted(KINDS))
@pytest.mark.parametrize("unit", [1e-200, 1e-160, 1e160, 1e200])
def test_a_magnitude_beyond_squaring_is_served_or_named(kind, unit):
    if kind in ("FastICA", "GaussianRandomProjection"):
        size = 1 if kind == "FastICA" else unit
        assert_allclose(quick(kind).fit_transform(unit * X) / size, quick(kind).fit_transform(X))
    else:
        with pytest.raises(ValueError, match=r"magnitude.*rescale"):
            quick(kind).fit(unit * X)


def test_umap_takes_ensure_all_finite_and_still_refuses_nan():
    expected = quick("UMAP").fit_transform(X)
    assert_array_equal(quick("UMAP").fit_transform(X, ensure_all_finite=False), expected)
    model = quick("UMAP").fit(X, ensure_all_finite="allow-nan")
    assert_array_equal(model.transform(X, ensure_all_finite=False), expected)
    with pytest.raises(ValueError, match=r"X\[0, 0\]"):
        model.fit(X * np.nan, ensure_all_finite=False)
