"""Neighbour graphs, shortest paths and Isomap."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import csgraph_from_dense, shortest_path
from scipy.spatial.distance import cdist
from sklearn.datasets import make_swiss_roll
from sklearn.manifold import Isomap
from sklearn.neighbors import kneighbors_graph

from harness import ROOT
from hb_runtime import InputError

NO_PATH = 1e12
U = np.array([[0, 0], [0, 1], [0, 2], [1, 2], [2, 2], [2, 1], [2, 0]], float)
GROUPS = np.array([[0], [1], [2], [100], [101], [102]], float)


@pytest.fixture
def manifold(target):
    return target.prelude("Manifold")


def points(n, p, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


def paths(x, k, *, directed):
    found = shortest_path(kneighbors_graph(x, k, mode="distance"), directed=directed)
    return np.minimum(found, NO_PATH)


def test_links_and_graph(manifold):
    x = points(9, 3)
    links = kneighbors_graph(x, 3).toarray() + np.eye(9)
    assert_array_equal(manifold.isoLinks(x, 3), links)
    assert_allclose(manifold.isoGraph(x, 3), np.where(links, cdist(x, x), NO_PATH), rtol=1e-13)


@pytest.mark.parametrize(("n", "p", "k"), [(9, 2, 1), (10, 3, 3)])
def test_geodesics(manifold, n, p, k):
    x = points(n, p)
    assert_allclose(manifold.geodesics(x, k), paths(x, k, directed=True), rtol=1e-13)
    assert_allclose(manifold.twoWayGeodesics(x, k), paths(x, k, directed=False), rtol=1e-13)


def test_geodesics_of_many_points_in_many_columns(compiled):
    x, manifold = points(203, 40), compiled.prelude("Manifold")
    assert_allclose(manifold.geodesics(x, 4), paths(x, 4, directed=True), rtol=1e-10)
    assert_allclose(manifold.twoWayGeodesics(x, 4), paths(x, 4, directed=False), rtol=1e-10)


def test_isomap(manifold):
    x = points(10, 3) * [3, 2, 1]
    peer = Isomap(n_neighbors=4, n_components=2, eigen_solver="dense").fit_transform(x)
    assert_allclose(manifold.isomap(x, 4)[:, :2], peer * np.sign(peer[0]), atol=1e-9)


def test_two_axes_of_a_swiss_roll(compiled):
    x, _ = make_swiss_roll(400, random_state=0)
    peer = Isomap(n_neighbors=10, n_components=2, eigen_solver="dense").fit_transform(x)
    doorways = compiled.file(ROOT / "tests" / "prelude" / "ManifoldLeading.hb")
    assert_allclose(doorways.flattened(x, 10, 2), peer * np.sign(peer[0]), atol=1e-6)


@pytest.mark.parametrize("low", [0, -1], ids=["lengths", "any numbers"])
def test_min_plus_squaring(manifold, low):
    d = np.random.default_rng(0).uniform(low, 5, (7, 7))
    via = d[:, :, None] + d[None, :, :]
    assert_array_equal(manifold.viaK(d), via)
    once = via.min(axis=1)
    assert_array_equal(manifold.relaxed(d), once)
    assert_array_equal(manifold.pathLoop(0, d), d)
    assert_allclose(manifold.pathLoop(2, d), (once[:, :, None] + once).min(axis=1), rtol=1e-13)


def test_path_loop_doubles_the_steps_allowed(manifold):
    apart = np.abs(np.subtract.outer(np.arange(9.0), np.arange(9.0)))
    chain = np.where(apart <= 1, apart, NO_PATH)
    for turns in (1, 2, 3, 40):
        expected = np.where(apart <= 2**turns, apart, NO_PATH)
        assert_array_equal(manifold.pathLoop(turns, chain), expected)


def test_path_loop_finds_shortest_paths(manifold):
    d = np.random.default_rng(1).uniform(0, 5, (8, 8)) ** 3 * (1 - np.eye(8))
    assert_allclose(manifold.pathLoop(3, d), shortest_path(csgraph_from_dense(d)), rtol=1e-13)


def test_hops(manifold):
    for n in (0, 1, 2, 3, 4, 5, 8, 9, 32, 33):
        assert manifold.hops(np.zeros((n, n))) == (max(n, 2) - 1).bit_length()


def test_ties_survive_scaling_and_shifting(manifold):
    along = manifold.geodesics(U * 0.3 + 0.7, 1)
    assert_allclose(along, 0.3 * np.abs(np.subtract.outer(range(7), range(7))), rtol=1e-13)


def test_a_large_offset_changes_nothing(manifold):
    assert_array_equal(manifold.geodesics(U + 1e9, 1), manifold.geodesics(U, 1))
    assert_array_equal(manifold.isomap(U + 1e9, 1), manifold.isomap(U, 1))


def test_an_edge_beside_the_marker_keeps_its_digits(manifold):
    x = [[0], [0.123456789], [50], [51]]
    for table in (manifold.isoGraph(x, 1), manifold.geodesics(x, 1)):
        assert_array_equal(table[0], [0, 0.123456789, NO_PATH, NO_PATH])


def test_an_edge_of_length_zero_is_an_edge(compiled):
    x = np.array([[0.0]] * 20 + [[1], [3]])
    manifold = compiled.prelude("Manifold")
    assert_array_equal(manifold.twoWayGeodesics(x, 1), cdist(x, x))
    assert_allclose(manifold.isomap(x, 1)[:, :1], x.mean() - x, atol=1e-12)
    assert_array_equal(manifold.isomap(np.full((5, 2), 0.1), 2), np.zeros((5, 5)))


def test_a_graph_in_pieces(manifold):
    across = cdist(GROUPS, GROUPS) > 50
    expected = np.where(across, NO_PATH, cdist(GROUPS, GROUPS))
    assert_array_equal(manifold.geodesics(GROUPS, 2), expected)
    with pytest.raises(InputError, match="no path from point 0 to point 3; raise k"):
        manifold.isomap(GROUPS, 2)


@pytest.mark.parametrize("name", ["geodesics", "twoWayGeodesics", "isomap", "isoLinks", "isoGraph"])
def test_bad_neighbour_counts_are_refused(manifold, name):
    function = getattr(manifold, name)
    for k in (0, -1, 7):
        with pytest.raises(InputError, match=f"k must be from 1 to 6.*not {k}"):
            function(U, k)
    with pytest.raises(InputError, match=r"k must be a whole number, but it is 2\.5"):
        function(U, 2.5)
    for n in (0, 1):
        with pytest.raises(InputError, match="number of points"):
            function(U[:n], 1)


def test_two_points(manifold):
    assert_allclose(manifold.isomap([[0, 0], [3, 4]], 1), [[2.5, 0], [-2.5, 0]], atol=1e-13)


@pytest.mark.parametrize("name", ["geodesics", "twoWayGeodesics", "isomap", "isoGraph"])
def test_distances_near_the_marker_are_refused(manifold, name):
    with pytest.raises(InputError, match="rescale"):
        getattr(manifold, name)(U * 1e12, 1)
