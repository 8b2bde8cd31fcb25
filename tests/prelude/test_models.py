"""The steps around fitted models: standard units and the cosine distance."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import cosine_distances
from sklearn.preprocessing import StandardScaler

X = np.random.default_rng(0).normal(size=(12, 4))


def test_standard_units(target):
    units, x = target.prelude("Units"), X * [1, 100, 0, 1] + 0.1
    model = units.fitStandardiser(x)
    assert_allclose(units.placeStandardised(model, X), StandardScaler().fit(x).transform(X))


def test_a_row_of_zeros_is_at_cosine_distance_1(target):
    x = np.vstack([X, np.zeros(4)])
    near = target.prelude("Metrics").cosineNearby(x, 9)
    table = cosine_distances(x) + np.diag([np.inf] * 13)
    assert_allclose(near.distance, np.sort(table)[:, :9], 0, 1e-12)
    assert_array_equal(near.position[:12], np.argsort(table)[:12, :9])
