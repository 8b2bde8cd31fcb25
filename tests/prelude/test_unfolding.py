"""The start that follows the graph of neighbours."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import spearmanr
from sklearn.neighbors import NearestNeighbors

from hb_runtime import InputError


def find_neighbours(x, count):
    return NearestNeighbors(n_neighbors=count).fit(x).kneighbors()[::-1]


@pytest.mark.parametrize("dims", [1, 2])
def test_a_folded_curve_is_unfolded_and_a_cluster_is_kept(compiled, dims):
    angle = np.linspace(0, 8 * np.pi, 200) ** 1.01
    cluster = 50 + np.random.default_rng(0).normal(size=(60, 3)) * [1, 0.1, 0.1]
    x = np.r_[np.c_[np.cos(angle), np.sin(angle), angle / 5], cluster]
    start = x[:, :dims]
    actual = compiled.prelude("Unfolding").unfoldedStart(find_neighbours(x, 8), start)
    assert abs(spearmanr(actual[:200, 0], angle).statistic) > 0.999
    assert_allclose(actual[:200].mean(axis=0), start[:200].mean(axis=0), atol=1e-3)
    assert_array_equal(actual[200:], start[200:])


def test_the_graph_must_match_the_start(compiled):
    near = find_neighbours(np.arange(41.0)[:, None] ** 2, 2)
    with pytest.raises(InputError, match=r"near.*40|40.*near"):
        compiled.prelude("Unfolding").unfoldedStart(near, np.ones((40, 2)))


def test_the_start_of_distinct_rows(compiled):
    unfolding, points = compiled.prelude("Unfolding"), np.array([[0.0, 1], [1, 3], [5, 2]])
    inputs = (np.array([3, 0, 1]), np.array([1, 2, 1, 0])), points, find_neighbours(points, 2)
    given = np.arange(4.0)[:, None]
    assert_array_equal(unfolding.distinctStart(*inputs, given, 0).ravel(), [3, 0, 1])
    default = unfolding.distinctStart(*inputs, unfolding.defaultStart(3), 7)
    assert_allclose(default, compiled.prelude("Starts").pcaStart(points, 3, 7))
    with pytest.raises(InputError, match="start must have 4 rows"):
        unfolding.distinctStart(*inputs, given[:3], 0)


def test_link_length_is_relative_to_the_components(target):
    y = np.array([[0.0], [2], [100], [102]])
    assert target.prelude("Unfolding").relativeLinkLength(find_neighbours(y, 1), y) == 2


def test_only_outliers_are_clipped(compiled):
    starts, y = compiled.prelude("Starts"), np.random.default_rng(0).normal(size=(200, 2))
    assert_allclose(starts.clippedUnitSpread(y), starts.unitSpread(y))
    y[0] = 1e9
    assert starts.clippedUnitSpread(y)[1:].std() > 0.8
