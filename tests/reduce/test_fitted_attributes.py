"""Changing a fitted attribute works as in scikit-learn, or changes nothing."""

import operator
from contextlib import suppress

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition

import hb_reduce as hb
from harness.models import MODELS, fitted

X = np.random.default_rng(0).normal(size=(40, 5)) @ np.random.default_rng(1).normal(size=(5, 5))


@pytest.fixture(autouse=True)
def _use_numpy_engine(monkeypatch):
    monkeypatch.setenv("HB_ENGINE", "numpy")


@pytest.mark.parametrize("name", MODELS)
def test_augmented_assignment_works_or_changes_nothing(name):
    model, _ = fitted(name)
    names = [x for x in dir(model) if x.endswith("_") and x[0] != "_" and hasattr(model, x)]
    for attribute in names:
        value = getattr(model, attribute)
        if isinstance(value, np.ndarray) and value.dtype.kind == "f":
            expected = value.copy()
            with suppress(AttributeError):
                setattr(model, attribute, operator.imul(value, -1))
                expected = -expected
            assert_allclose(getattr(model, attribute), expected, 0, 1e-12, err_msg=attribute)
            with suppress(AttributeError):
                setattr(model, attribute, abs(expected))


@pytest.mark.parametrize(
    ("kind", "options", "attribute", "factor"),
    [
        ("PCA", {}, "components_", -1),
        ("PCA", {}, "mean_", 0),
        ("PCA", {"whiten": True}, "explained_variance_", 4),
        ("TruncatedSVD", {}, "components_", -1),
        ("KernelPCA", {"kernel": "rbf"}, "eigenvectors_", [1, -1]),
        ("KernelPCA", {"kernel": "rbf"}, "eigenvalues_", 4),
    ],
)
def test_a_changed_attribute_acts_as_in_scikit_learn(kind, options, attribute, factor, tmp_path):
    model, peer = (getattr(x, kind)(2, **options).fit(X) for x in (hb, decomposition))
    for each in (model, peer):
        setattr(each, attribute, operator.imul(getattr(each, attribute), factor))
    assert_allclose(model.transform(X + 1), peer.transform(X + 1), atol=1e-9)
    model.save(tmp_path / "model")
    assert_allclose(hb.load(tmp_path / "model").transform(X + 1), peer.transform(X + 1), atol=1e-9)


@pytest.mark.parametrize("kind", ["PCA", "FactorAnalysis"])
def test_one_component_can_be_flipped_in_place(kind):
    model = getattr(hb, kind)(2).fit(X)
    coordinates = model.transform(X)
    rows = model.inverse_transform(coordinates)
    model.components_[1] *= -1
    assert_allclose(model.transform(X), coordinates * [1, -1])
    assert_allclose(model.inverse_transform(coordinates * [1, -1]), rows)


def test_a_value_of_another_shape_raises_and_changes_nothing():
    model = hb.PCA(3).fit(X)
    expected = model.transform(X)
    with pytest.raises(ValueError, match=r"shape \(3, 5\), but the assigned value has \(2, 5\)"):
        model.components_ = model.components_[:2]
    assert_array_equal(model.transform(X), expected)
