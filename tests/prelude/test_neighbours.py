"""Nearest neighbours, against scikit-learn and a plain sort."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors, kneighbors_graph

from hb_runtime import InputError


@pytest.fixture
def neighbours(target):
    return target.prelude("Neighbours")


def points(n, p):
    return np.random.default_rng(0).normal(size=(n, p))


def assert_matches_scikit_learn(neighbours, x, k):
    expected = NearestNeighbors(n_neighbors=k).fit(x).kneighbors(return_distance=False)
    assert_array_equal(neighbours.nearest(x, k), expected.astype(np.int64), strict=True)
    assert_array_equal(neighbours.neighboursIn(x, k), kneighbors_graph(x, k).toarray())


@pytest.mark.parametrize(("n", "p", "k"), [(2, 1, 1), (5, 2, 4), (11, 3, 3)])
def test_a_few_points(neighbours, n, p, k):
    assert_matches_scikit_learn(neighbours, points(n, p), k)


@pytest.mark.parametrize("p", [3, 45])
def test_many_points(compiled, p):
    assert_matches_scikit_learn(compiled.prelude("Neighbours"), points(403, p), 7)


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("p", [2, 40])
def test_ties_and_copies(compiled, p, offset):
    x = np.random.default_rng(0).integers(0, 4, (130, p)).astype(float)
    x[60:80] = x[3]
    apart = cdist(x, x, "sqeuclidean")
    np.fill_diagonal(apart, np.inf)
    neighbours = compiled.prelude("Neighbours")
    assert_array_equal(neighbours.nearest(x + offset, 5), np.argsort(apart, stable=True)[:, :5])
    assert_array_equal(neighbours.neighboursIn(x + offset, 5), apart <= np.sort(apart)[:, 4:5])


def test_a_point_is_never_its_own_neighbour(neighbours):
    same = np.full((4, 2), 0.1)
    assert_array_equal(neighbours.nearest(same, 2), [[1, 2], [0, 2], [0, 1], [0, 1]])
    assert_array_equal(neighbours.neighboursIn(same, 1), 1 - np.eye(4))


def test_only_rounding_counts_as_a_tie(neighbours):
    assert_array_equal(neighbours.neighboursIn([[0], [1], [-1 - 1e-13]], 1)[0], [0, 1, 1])
    assert_array_equal(neighbours.neighboursIn([[0], [1], [-1 - 1e-11]], 1)[0], [0, 1, 0])


@pytest.mark.parametrize("name", ["nearest", "neighboursIn"])
def test_bad_counts_are_refused(neighbours, name):
    function = getattr(neighbours, name)
    for k in (0, -1, 5):
        with pytest.raises(InputError, match=f"k must be from 1 to 4.*not {k}"):
            function(points(5, 2), k)
    with pytest.raises(InputError, match=r"k must be a whole number, but it is 2\.5"):
        function(points(5, 2), 2.5)
    for n in (0, 1):
        with pytest.raises(InputError, match="number of points"):
            function(points(n, 2), 1)
