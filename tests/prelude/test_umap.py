"""UMAP's memberships, curve and entry points."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit
from scipy.spatial.distance import cdist, pdist

from hb_runtime import InputError


@pytest.fixture
def umap(target):
    return target.prelude("Umap")


def points(n, p, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


@pytest.mark.parametrize("unit", [1e-100, 1, 1e100])
def test_memberships(umap, unit):
    distance = np.sort(abs(points(3, 7)))
    found = umap.memberships(unit * distance)
    assert_allclose(found.sum(axis=1), 3, rtol=1e-6)
    slopes = np.diff(np.log(found)) / np.diff(distance)
    assert_allclose(slopes / slopes[:, :1], 1)
    assert_allclose(found[:, 0], 1)


def test_copies_are_full_members(umap):
    found = umap.memberships(np.array([[0.0, 0, 0, 0], [0, 0, 1, 2]]))
    assert_allclose(found, [[1, 1, 1, 1], [1, 1, 1, 0]], atol=1e-12)


@pytest.mark.parametrize(("least", "spread"), [(0.1, 1), (0, 1), (1, 1), (0.5, 3)])
def test_the_likeness_curve(compiled, least, spread):
    d = np.linspace(0, 3 * spread, 300)
    goal = np.minimum(1, np.exp((least - d) / spread))
    expected = curve_fit(lambda d, a, b: 1 / (1 + a * d ** (2 * b)), d, goal)[0]
    assert_allclose(compiled.prelude("Umap").likenessCurve(least, spread), expected, rtol=1e-4)


def test_every_entry_point_draws_the_same_map(compiled):
    umap, links, x = compiled.prelude("Umap"), compiled.prelude("Links"), points(20, 4)
    distinct, rows = compiled.prelude("Distinct").distinctRows(x)
    new, start = points(3, 4, seed=1), compiled.prelude("Starts").pcaStart(rows)
    fitted = umap.fitUmap(x, neighbours=6, turns=3)
    found = umap.umapFrom(links.nearbyOf(cdist(rows, rows), 5), start, turns=3)
    found = found[distinct.pointIndex]
    assert_allclose(found, fitted.coords, atol=1e-9)
    assert_allclose(compiled.prelude("Layout").umap(x, neighbours=6, turns=3), found, atol=1e-9)
    placed = umap.placeUmapFrom(fitted.coords, links.nearbyInOf(cdist(new, x), 6))
    assert_allclose(umap.placeUmap(fitted, new), placed, atol=1e-9)


@pytest.mark.chaotic
def test_the_settings_take_effect(compiled):
    def drawn(**settings):
        return compiled.prelude("Umap").fitUmap(points(60, 3), turns=60, **settings).coords

    def nearest_gap(y):
        return np.sort(cdist(y, y))[:, 1].mean()

    usual = drawn()
    assert not np.allclose(drawn(seed=1), usual)
    assert nearest_gap(drawn(minDist=0.9)) > 1.5 * nearest_gap(usual)
    assert pdist(drawn(spread=4)).mean() > 2 * pdist(usual).mean()
    assert pdist(drawn(negatives=0)).mean() < pdist(usual).mean() / 2
    assert pdist(drawn(repulsion=5)).mean() > 1.2 * pdist(usual).mean()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"neighbours": 1}, "from 2 to 8"),
        ({"neighbours": 9}, "from 2 to 8"),
        ({"minDist": 2}, "from 0 to the spread"),
        ({"spread": 0}, "spread must be positive"),
        ({"turns": -1}, "0 or more"),
        ({"rate": 0}, "rate must be positive"),
        ({"negatives": -1}, "0 or more"),
    ],
)
def test_impossible_settings(umap, settings, message):
    with pytest.raises(InputError, match=message):
        umap.fitUmap(points(8, 3), **settings)
