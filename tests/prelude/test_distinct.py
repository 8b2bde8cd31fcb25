"""The distinct rows of a table, against `numpy.unique`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist

from hb_runtime import InputError

ROWS = np.random.default_rng(0).integers(-1, 2, (14, 2)).astype(float)
DISTINCT_COUNT = len(np.unique(ROWS, axis=0))


@pytest.fixture
def distinct(target):
    return target.prelude("Distinct")


def test_each_distinct_row_is_one_point(distinct):
    (representative, point_index), points = distinct.distinctRows(ROWS + 1e6)
    assert len(representative) == DISTINCT_COUNT
    assert_array_equal(ROWS[representative][point_index], ROWS)
    assert_allclose(pdist(points), pdist(ROWS[representative]), rtol=1e-6)
    assert len(np.unique(pdist(points))) == len(pdist(points)), "ties are broken"


def test_the_order_depends_on_the_values_alone(distinct):
    assert_array_equal(distinct.distinctRows(ROWS[::-1])[1], distinct.distinctRows(ROWS)[1])


def test_the_perturbation_spares_tight_distant_clusters(distinct):
    x = np.random.default_rng(0).normal(size=(12, 2)) + np.tile([[1e9], [-1e9]], (6, 1))
    (representative, _), points = distinct.distinctRows(x)
    assert_allclose(pdist(points), pdist(x[representative]), rtol=1e-5)


def test_equal_rows_keep_two_points(distinct):
    (representative, _), points = distinct.distinctRows(np.ones((5, 2)))
    assert len(set(representative)) == 2
    assert_array_equal(points[0], points[1])
    assert len(distinct.distinctRowsOf(np.zeros((5, 5)))[0]) == 2


def test_a_table_of_distances(distinct):
    table = cdist(ROWS, ROWS)
    representative, point_index = rows = distinct.distinctRowsOf(table)
    assert len(representative) == DISTINCT_COUNT
    assert_array_equal(ROWS[representative][point_index], ROWS)
    position, distance = distinct.distinctNearbyOf(table, rows, 3)
    between = table[np.ix_(representative, representative)]
    assert_allclose(distance, np.sort(between)[:, 1:4])
    assert_allclose(distance, np.take_along_axis(between, position, axis=1))
    with pytest.raises(InputError, match="cannot be negative"):
        distinct.distinctNearbyOf(-table, rows, 3)


def test_a_copy_lists_the_next_copy_first(distinct):
    rows = np.array([2, 0, 1]), np.array([1, 2, 0, 1])
    near = np.array([[1, 2], [0, 2], [1, 0]]), np.array([[1.0, 3], [1, 2], [2, 3]])
    position, distance = distinct.nearbyOfEveryRow(rows, near)
    assert_array_equal(position, [[3, 2], [3, 2], [3, 1], [0, 2]])
    assert_array_equal(distance, [[0, 1], [2, 3], [1, 3], [0, 1]])


def test_points_at_distance_zero_are_merged(distinct):
    position, y = np.array([[1], [3], [1], [2]]), np.arange(4.0)[:, None]
    merged = distinct.mergedCopies((position, np.array([[1.0], [0], [0], [0]])), y)
    assert_array_equal(merged.ravel(), [0, 1, 1, 1])
    assert_array_equal(distinct.mergedCopies((position, np.ones((4, 1))), y), y)
