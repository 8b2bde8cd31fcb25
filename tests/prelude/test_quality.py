"""The measures of a layout, against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.manifold import trustworthiness

from hb_runtime import InputError


@pytest.fixture
def quality(target):
    return target.prelude("Quality")


def pair(n, p=5):
    rng = np.random.default_rng(n)
    x = rng.normal(size=(n, p))
    return x, x[:, :2] + 0.3 * rng.normal(size=(n, 2))


def ranks(x, sign=1):
    """Each point's place, from 0, in each other's list. Ties go by position."""
    d = sign * cdist(x, x, "sqeuclidean")
    np.fill_diagonal(d, np.inf)
    return d.argsort(kind="stable").argsort()


def overlap(x, y, k, sign):
    return ((ranks(x, sign) < k) & (ranks(y, sign) < k)).sum() / len(x) / k


def test_neighbours_kept(quality):
    x, y = pair(14)
    assert quality.preservation(x, y, 3) == pytest.approx(overlap(x, y, 3, 1))
    assert quality.tablePreservation(cdist(x, x), y, 3) == pytest.approx(overlap(x, y, 3, 1))
    assert quality.farPreservation(x, y, 3) == pytest.approx(overlap(x, y, 3, -1))
    assert quality.trustworthiness(x, y, 3) == pytest.approx(trustworthiness(x, y, n_neighbors=3))
    assert quality.continuity(x, y, 3) == pytest.approx(trustworthiness(y, x, n_neighbors=3))
    assert quality.chanceLevel(14, 3) == 3 / 13


def test_many_rows_and_columns(compiled):
    quality, (x, y) = compiled.prelude("Quality"), pair(150, 40)
    assert quality.farPreservation(x, y, 7) == pytest.approx(overlap(x, y, 7, -1))
    expected = trustworthiness(x, y, n_neighbors=7)
    assert quality.trustworthiness(x, y, 7) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("p", [2, 40])
def test_ties_go_to_the_earlier_row(compiled, p):
    quality, rng = compiled.prelude("Quality"), np.random.default_rng(p)
    x = rng.normal(size=(8, p))[rng.integers(8, size=40)]
    y = rng.integers(3, size=(40, 2)).astype(float)
    missed = np.maximum(ranks(x) + 1 - 6, 0)[ranks(y) < 6].sum()
    assert quality.trustworthiness(x, y, 6) == pytest.approx(1 - missed / (40 * 3 * 61), abs=1e-12)
    assert quality.trustworthiness(x, x, 6) == 1
    assert quality.farPreservation(x, y, 6) == pytest.approx(overlap(x, y, 6, -1))


def test_distances_kept(quality):
    x, y = pair(12)
    true, shown = pdist(x), pdist(y) * pdist(x).mean() / pdist(y).mean()
    assert quality.meanDistance(x) == pytest.approx(true.mean())
    expected = np.linalg.norm(true - shown) / np.linalg.norm(true)
    assert quality.stress(x, y) == pytest.approx(expected)
    change = abs(true - shown) / np.maximum(true, shown)
    assert tuple(quality.runSpread(x, y)) == pytest.approx((change.mean(), (change > 0.5).mean()))
    band = np.sort(true[abs(shown / true.mean() - 1) <= 0.4])
    places = [0, len(band) // 10, len(band) * 9 // 10, -1]
    assert tuple(quality.distanceBand(x, y, 0.4)) == pytest.approx((len(band), *band[places]))


def test_a_moved_and_scaled_copy_is_perfect(quality):
    x = np.random.default_rng(0).integers(99, size=(9, 2)).astype(float)
    y = 4 * x[:, ::-1] + 1e9
    assert quality.preservation(x, y, 2) == quality.trustworthiness(x, y, 2) == 1
    assert quality.stress(x, y) == pytest.approx(0, abs=1e-14)


@pytest.mark.parametrize("name", ["preservation", "farPreservation"])
@pytest.mark.parametrize("k", [-1, 0, 8])
def test_k_must_be_below_n(quality, name, k):
    with pytest.raises(InputError, match="from 1 to 7"):
        quality.call(name, *pair(8), k)


@pytest.mark.parametrize("name", ["trustworthiness", "continuity"])
@pytest.mark.parametrize("k", [0, 4, 5])
def test_k_must_be_below_half_of_n(quality, name, k):
    with pytest.raises(InputError, match="from 1 to 3"):
        quality.call(name, *pair(8), k)


@pytest.mark.parametrize("name", ["stress", "distanceBand", "runSpread"])
def test_distances_need_two_places(quality, name):
    with pytest.raises(InputError, match="at one place"):
        quality.call(name, pair(4)[0], np.ones((4, 2)))
    with pytest.raises(InputError, match="at least 2 points"):
        quality.call(name, *pair(1))


def test_an_empty_band(quality):
    x = np.array([[0.0], [1], [10]])
    with pytest.raises(InputError, match="raise the width"):
        quality.distanceBand(x, x)
