"""The probabilities, the gradient and the plain descent of t-SNE."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform
from scipy.special import softmax
from sklearn.manifold._t_sne import _kl_divergence

from hb_runtime import InputError


@pytest.fixture
def manifold(target):
    return target.prelude("Manifold")


def points(n, p, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


def near(x, g):
    return squareform(softmax(-g * pdist(x, "sqeuclidean"))) / 2


def gradient(p, y):
    return _kl_divergence(y.ravel(), squareform(p), 1, *y.shape)[1].reshape(y.shape)


def test_affinities(manifold):
    x = points(9, 4)
    assert_array_equal(manifold.notSelf(points(9, 9)), 1 - np.eye(9))
    raw = squareform(np.exp(-0.3 * pdist(x, "sqeuclidean")))
    assert_allclose(manifold.rawNear(x, 0.3), raw, rtol=1e-13)
    assert_allclose(manifold.nearProbs(x, 0.3), near(x, 0.3), rtol=1e-13)


def test_layout_weights(manifold):
    y = points(9, 2)
    weights = squareform(1 / (1 + pdist(y, "sqeuclidean")))
    assert_allclose(manifold.rawFar(y), weights, rtol=1e-13)
    assert_allclose(manifold.farWeight(y), weights, rtol=1e-13)
    assert_allclose(manifold.farProbs(y), weights / weights.sum(), rtol=1e-13)
    assert_array_equal(manifold.spreadY(y), y[:, None] - y)


@pytest.mark.parametrize("d", [1, 2, 3, 5])
def test_gradient(manifold, d):
    p, y = near(points(9, 4), 0.3), points(9, d, seed=1)
    assert_allclose(manifold.sneGrad(p, y), gradient(p, y), atol=1e-14)


@pytest.mark.parametrize("d", [2, 50])
def test_gradient_over_several_blocks_of_rows(compiled, d):
    p, y = near(points(301, 4), 0.3), points(301, d, seed=1)
    assert_allclose(compiled.prelude("Manifold").sneGrad(p, y), gradient(p, y), atol=1e-14)


def test_gradient_reads_p_by_rows(manifold):
    p, y = np.abs(points(6, 6)), points(6, 2, seed=1)
    weights = squareform(1 / (1 + pdist(y, "sqeuclidean")))
    forces = (p - weights / weights.sum()) * weights
    expected = 4 * (forces.sum(axis=1)[:, None] * y - forces @ y)
    assert_allclose(manifold.sneGrad(p, y), expected, atol=1e-13)


def test_descent(manifold):
    x, start = points(7, 4), 0.1 * points(7, 2, seed=1)
    p, y = near(x, 0.3), start
    for _ in range(4):
        y = y - 2.0 * gradient(p, y)
    assert_allclose(manifold.sneLoop(4, 2.0, p, start), y, atol=1e-12)
    assert_allclose(manifold.embedded(4, 2.0, x, 0.3, start), y, atol=1e-12)
    assert_array_equal(manifold.embedded(0, 2.0, x, 0.3, start), start)


def test_a_large_offset_changes_nothing(manifold):
    x = np.array([[0.0], [1], [3]])
    assert_allclose(manifold.nearProbs(x + 1e9, 0.3), near(x, 0.3), rtol=1e-13)


def test_equal_points(manifold):
    same, uniform = np.full((5, 2), 0.1), (1 - np.eye(5)) / 20
    assert_allclose(manifold.nearProbs(same, 1), uniform, rtol=1e-14)
    assert_allclose(manifold.farProbs(same), uniform, rtol=1e-14)
    assert_array_equal(manifold.embedded(2, 10, points(5, 3), 1, same), same)


@pytest.mark.parametrize("n", [0, 1])
def test_too_few_points(manifold, n):
    y = points(n, 2)
    assert_array_equal(manifold.sneGrad(np.zeros((n, n)), y), np.zeros((n, 2)), strict=True)
    with pytest.raises(InputError, match=f"at least 2 points, not {n}"):
        manifold.nearProbs(y, 1)


def test_refusals(manifold):
    x, y = 100 * np.eye(3), points(3, 2)
    with pytest.raises(InputError, match="g = 1 is too large for these distances"):
        manifold.nearProbs(x, 1)
    with pytest.raises(InputError, match="g = 1 is too large for these distances"):
        manifold.embedded(1, 1, x, 1, y)
    with pytest.raises(InputError, match="g must be 0 or more"):
        manifold.nearProbs(x, -1)
    with pytest.raises(InputError, match=r"of p \(4\).*rows of y \(3\)"):
        manifold.sneGrad(np.zeros((4, 4)), y)
    with pytest.raises(InputError, match=r"rows of x \(3\) and the rows of y0 \(2\)"):
        manifold.embedded(1, 1, x, 1e-4, y[:2])
