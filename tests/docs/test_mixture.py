"""The example of a Gaussian mixture, against scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.mixture import GaussianMixture

import hb
import hb_runtime
from harness import ROOT

MIXTURE = ROOT / "definitions" / "Examples" / "Mixture.hb"


def groups(count):
    label = np.arange(count) % 2
    return np.random.default_rng(0).normal(size=(count, 3)) + 1.5 * label[:, None], label


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("path", [MIXTURE], ids=["Mixture"])
def test_it_takes_the_steps_of_scikit_learn(path, compiled):
    (x, label), ridge = groups(41), 0.01
    parts = [x[label == m] for m in range(2)]
    oracle = GaussianMixture(
        2,
        tol=0,
        reg_covar=ridge,
        max_iter=5,
        init_params="random",
        weights_init=[len(part) / len(x) for part in parts],
        means_init=[part.mean(axis=0) for part in parts],
        precisions_init=[np.linalg.inv(np.cov(p.T, ddof=0) + ridge * np.eye(3)) for p in parts],
    ).fit(x)
    mixture = compiled.file(path)
    fitted = mixture.fitMixture(x, label, 2, turns=5, gain=-1, ridge=ridge)
    assert_allclose(fitted.weights, oracle.weights_, rtol=1e-9)
    assert_allclose(fitted.means, oracle.means_, rtol=1e-9)
    assert_allclose(fitted.covariances, oracle.covariances_, rtol=1e-9)
    far = np.vstack([x, 100 * x])
    assert_allclose(mixture.logDensity(fitted, far), oracle.score_samples(far), rtol=1e-9)
    assert_allclose(mixture.memberships(fitted, x), oracle.predict_proba(x), rtol=1e-9)


@pytest.fixture(scope="module")
def mixture():
    return hb.load(MIXTURE)


def test_it_stops_after_a_turn_that_gains_too_little(mixture):
    x, label = groups(41)
    stopped = mixture.fit_mixture(x, label, 2, gain=1e9)
    assert_allclose(stopped.means, mixture.fit_mixture(x, label, 2, turns=1).means)
    assert not np.allclose(stopped.means, mixture.fit_mixture(x, label, 2, turns=2).means)


@pytest.mark.parametrize(
    ("label", "message"),
    [([0, 0, 2], "from 0 to 1"), ([0, 0, 0], "needs a point"), ([0, 0, 1], "larger ridge")],
)
def test_it_refuses_groups_that_give_no_density(mixture, label, message):
    with pytest.raises(hb_runtime.InputError, match=message):
        mixture.fit_mixture([[0], [1], [5]], label, 2, ridge=0)


def test_covariances_are_not_decomposed_again_for_each_row(mixture, monkeypatch):
    x, label = groups(41)
    fitted, calls, eigen = mixture.fit_mixture(x, label, 2, turns=0), [], hb_runtime.eigen
    monkeypatch.setattr(hb_runtime, "eigen", lambda *a, **k: calls.append(a) or eigen(*a, **k))
    mixture.log_density(fitted, x)
    assert 0 < len(calls) < len(x)
