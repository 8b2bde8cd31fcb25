"""t-SNE's affinities, cost and two optimisers, against scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist, squareform
from sklearn.manifold._t_sne import _joint_probabilities, _kl_divergence

from hb_runtime import InputError


@pytest.fixture
def tsne(target):
    return target.prelude("Tsne")


def points(n, p, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


def cost_and_gradient(p, y):
    cost, gradient = _kl_divergence(y.ravel(), squareform(p, checks=False), 1, *y.shape)
    return cost, gradient.reshape(y.shape)


def test_steps(target):
    learning, (y, previous, gradient) = target.prelude("Learning"), points(3, 8).reshape(3, 4, 2)
    assert [learning.momentum(t) for t in (0, 19, 20)] == [0.5, 0.5, 0.8]
    expected = 1.5 * y - 0.5 * previous - 3 * gradient
    assert_allclose(learning.heavyStep(y, previous, gradient, 3, 0.5), expected)
    gains = learning.nextGains(*np.array([[[1, 1, 0.011]], [[1, 1, -1]], [[-2, 2, -2]]]))
    assert_allclose(gains, [[1.2, 0.8, 0.01]])


def test_entropy(tsne):
    p = np.array([0.5, 0, 0.2, 0.3])
    assert tsne.entropy(p) == pytest.approx(stats.entropy(p, base=2))
    with pytest.raises(InputError, match="negative"):
        tsne.entropy(-p)


def test_affinities(tsne):
    x = points(12, 4)
    expected = squareform(_joint_probabilities(cdist(x, x, "sqeuclidean"), 4, 0))
    found = tsne.affinities(x, 4)
    assert_allclose(found, expected, atol=1e-6)
    assert_array_equal(found, found.T)
    assert found.sum() == pytest.approx(1)


ROWS = {
    "pixels": np.random.default_rng(0).integers(256, size=(9, 784)),
    "outlier": np.r_[points(8, 2), [[1e5, 0]]],
    "remote outlier": np.r_[points(8, 2), [[1e12, 0]]],
    "tiny": 1e-100 * points(9, 2),
    "huge": 1e100 * points(9, 2),
}


@pytest.mark.parametrize("kind", ROWS)
@pytest.mark.parametrize("perplexity", [1, 3.5, 8])
def test_the_perplexity_is_reached(tsne, kind, perplexity):
    squares = cdist(ROWS[kind], ROWS[kind], "sqeuclidean")[~np.eye(9, dtype=bool)].reshape(9, 8)
    rows = tsne.calibrated(squares, perplexity)
    assert_allclose(np.exp(stats.entropy(rows, axis=1)), perplexity, rtol=1e-6)


def test_ties_beyond_the_perplexity_share_evenly(tsne):
    rows = tsne.calibrated(np.array([[0.0, 0, 0, 5], [2, 2, 2, 2]]), 2)
    assert_allclose(rows, [[1 / 3, 1 / 3, 1 / 3, 0], [0.25] * 4], atol=1e-12)


def test_settings_that_follow_the_row_count(tsne):
    assert [tsne.tsneTurns(n) for n in (1000, 1001)] == [1000, 500]
    actual = [tsne.distinctPerplexity(101, count, 50) for count in (101, 99, 31, 2)]
    assert_allclose(actual, [50, 49, 15, 1])
    assert tsne.distinctPerplexity(1000, 31, 30) == 10


def test_the_cost_and_its_gradient(target):
    tsne, manifold, y = target.prelude("Tsne"), target.prelude("Manifold"), points(6, 2, seed=1)
    p = tsne.affinities(points(6, 4), 3)

    def cost(flat):
        return tsne.klCost(p, manifold.farProbs(flat.reshape(6, 2)))

    assert cost(y) == pytest.approx(cost_and_gradient(p, y)[0])
    assert_allclose(manifold.sneGrad(p, y).ravel(), approx_fprime(y.ravel(), cost), atol=1e-6)


def test_the_classic_schedule(compiled):
    tsne, x = compiled.prelude("Tsne"), points(10, 4)
    p = tsne.affinities(x, 3)
    y, move, costs = tsne.classicTsne(x, perplexity=3, turns=0)[0], 0, []
    for t in range(210):
        gradient = cost_and_gradient(p * (4 if t < 100 else 1), y)[1] / 4
        moved = y - 0.5 * gradient + (0.5 if t < 20 else 0.8) * move
        y, move = moved - moved.mean(axis=0), moved - moved.mean(axis=0) - y
        costs.append(cost_and_gradient(p, y)[0])
    found, noted = tsne.classicTsne(x, perplexity=3, turns=210, rate=0.5)
    assert_allclose(found, y, atol=1e-6)
    assert_allclose(noted, costs[99::100], rtol=1e-6)


def test_first_turns_follow_the_exact_gradient(tsne):
    x, start = points(10, 4), points(10, 2, seed=1)
    p, y = tsne.affinities(x, 3), start - start.mean(axis=0)
    y, move, gains = 1e-4 * y / y.std(axis=0).max(), 0, 1
    for exaggeration, rate in [(6, 2), (6, 2), (1, 5), (1, 5)]:
        gradient = cost_and_gradient(exaggeration * p, y)[1]
        gains = np.where(move * gradient < 0, gains + 0.2, gains * 0.8)
        move = 0.8 * move - rate * gains * gradient
        y = y + move
    fitted = tsne.fitTsne(x, start, 3, 4, exaggeration=6, earlyTurns=2, rate=5, earlyRate=2)
    assert_allclose(fitted.coords, y - y.mean(axis=0), atol=1e-12)
    assert (fitted.cost, fitted.turns) == pytest.approx((cost_and_gradient(p, y)[0], 4))


@pytest.mark.chaotic
def test_a_flat_gradient_ends_the_descent_but_a_huddle_does_not(compiled):
    # Shapeless points shrink almost to one place while the pull is exaggerated.
    fitted = compiled.prelude("Tsne").fitTsne(points(30, 20), tolerance=1e-3)
    assert 125 < fitted.turns < 1000
    assert fitted.coords.std() > 1


def test_every_entry_point_draws_the_same_map(compiled):
    tsne, links, x = compiled.prelude("Tsne"), compiled.prelude("Links"), points(20, 4)
    distinct, rows = compiled.prelude("Distinct").distinctRows(x)
    new, start = points(3, 4, seed=1), compiled.prelude("Starts").pcaStart(rows)
    fitted = tsne.fitTsne(x, turns=8)
    assert_allclose(tsne.tsne(x, turns=8), fitted.coords, atol=1e-9)
    found = tsne.tsneFrom(links.nearbyOf(cdist(rows, rows), 19), start, turns=8)
    assert_allclose(found[0][distinct.pointIndex], fitted.coords, atol=1e-9)
    placed = tsne.placeTsneFrom(fitted.coords, links.nearbyInOf(cdist(new, x), 15))
    assert_allclose(tsne.placeTsne(fitted, new), placed, atol=1e-9)


@pytest.mark.parametrize("name", ["affinities", "classicTsne", "tsne", "fitTsne"])
def test_the_perplexity_must_suit_n(tsne, name):
    for perplexity in (0, 8, 30):
        with pytest.raises(InputError, match="perplexity must be from 1 to 7"):
            tsne.call(name, points(8, 3), perplexity=perplexity)
    for n in (0, 1):
        with pytest.raises(InputError, match="at least 2 points"):
            tsne.call(name, points(n, 3))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"neighbours": 8}, "to 7, not 8"),
        ({"turns": -1}, "0 or more"),
        ({"exaggeration": 0.5}, "1 or more"),
        ({"rate": 0}, "positive"),
        ({"start": np.ones((8, 2))}, "at one place"),
    ],
)
def test_impossible_settings(tsne, settings, message):
    with pytest.raises(InputError, match=message):
        tsne.fitTsne(points(8, 3), **settings)
