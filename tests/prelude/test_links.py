"""Lists of near points, their graph, and the starts and repulsion that layouts are built from."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import subspace_angles
from scipy.sparse import csr_array
from scipy.sparse.csgraph import laplacian
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from hb_runtime import InputError


def points(n, p, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


def listed(x, k, new=None, metric="euclidean"):
    return NearestNeighbors(n_neighbors=k, metric=metric).fit(x).kneighbors(new)[::-1]


def dense(position, weight):
    matrix = np.zeros((len(position), len(position)))
    np.put_along_axis(matrix, position, weight, axis=1)
    return matrix


def test_near_points(target):
    links, x, new = target.prelude("Links"), points(12, 3), points(4, 3, seed=1)
    assert_allclose(links.nearby(x, 4), listed(x, 4))
    assert_allclose(links.nearbyIn(new, x, 4), listed(x, 4, new))
    assert_allclose(links.nearbyOf(cdist(x, x, "cityblock"), 4), listed(x, 4, None, "cityblock"))
    assert_allclose(links.nearbyInOf(cdist(new, x, "cityblock"), 4), listed(x, 4, new, "cityblock"))
    with pytest.raises(InputError, match="cannot be negative"):
        links.nearbyOf(-cdist(x, x), 4)


@pytest.mark.parametrize(("k", "overlap"), [(1, 0), (4, 1), (11, 0.5)])
def test_the_graph_lists_each_link_once_at_each_end(target, k, overlap):
    position, weight = listed(points(12, 3), k)[0], np.random.default_rng(0).random((12, k))
    first, size, to, both = target.prelude("Links").twoWayGraph(position, weight, overlap)
    a = dense(position, weight)
    found = csr_array((both, to, np.append(first, len(to))))
    assert_allclose(found.toarray(), a + a.T - overlap * a * a.T)
    assert_array_equal(size, np.count_nonzero(a + a.T, axis=1))


def test_runs(target):
    links, group = target.prelude("Links"), np.array([3, 0, 3, -1, 0, 2])
    assert_array_equal(links.offsets(np.array([2, 0, 3, 1])), [0, 2, 2, 5])
    assert_array_equal(links.orderOf(group), group.argsort(kind="stable"))


def test_a_new_point_joins_the_heavier_cluster(target):
    coords = np.array([[50.0, 0], [0, 0.1], [0, -0.1]])
    near = np.array([[0, 1, 2]] * 2), np.array([[1.0, 2, 2], [0, 2, 2]])
    placed = target.prelude("Links").placeAmong(coords, near, np.array([[0.4, 0.3, 0.3]] * 2))
    assert_allclose(placed, [[0, 0], [50, 0]], atol=0.02)


def test_random_and_principal_starts(target):
    starts, x = target.prelude("Starts"), points(30, 3) * [1, 5, 2]
    noise = starts.randomStart(30, 4, 7)
    assert 0.8 < noise.std() < 1.2
    assert not np.isin(noise, starts.randomStart(30, 4, 8)).any()
    scores = PCA(3).fit_transform(x)
    expected = np.c_[scores / scores[:, 0].std(), np.zeros(30)]
    assert_allclose(starts.pcaStart(x, 4, 7), expected + 1e-3 * noise, atol=1e-12)
    assert_allclose(starts.unitSpread(x), (x - x.mean(axis=0)) / x[:, 1].std(), atol=1e-14)


def test_the_spectral_start(target):
    near = listed(points(25, 2), 5)
    a = dense(near[0], 1)
    expected = np.linalg.eigh(laplacian(a + a.T, normed=True))[1][:, 1:3]
    assert subspace_angles(target.prelude("Starts").spectralStart(near), expected).max() < 0.005


def repulsion(y):
    w = 1 / (1 + cdist(y, y, "sqeuclidean"))
    return (w**2).sum(axis=1)[:, None] * y - w**2 @ y, w.sum() - len(y)


@pytest.mark.parametrize("d", [1, 2, 3])
def test_exact_repulsion(target, d):
    push, total = target.prelude("Repulsion").exactRepulsion(points(11, d))
    assert_allclose(push, repulsion(points(11, d))[0], atol=1e-13)
    assert total == pytest.approx(repulsion(points(11, d))[1])


@pytest.mark.parametrize("scale", [1e-5, 0.1, 0.4, 1, 5, 50])
@pytest.mark.parametrize("outlier", [0, 1e3])
def test_the_grid_follows_the_exact_sum_at_every_scale(compiled, scale, outlier):
    y = scale * (points(400, 2) + 5 * points(8, 2, seed=1).repeat(50, axis=0))
    y[0] += outlier * scale
    y[1:21] = y[21]
    push, total = compiled.prelude("Repulsion").gridRepulsion(y)
    exact_push, exact_total = repulsion(y)
    assert np.linalg.norm(push - exact_push) < 0.03 * np.linalg.norm(exact_push)
    assert total == pytest.approx(exact_total, rel=0.01)


@pytest.mark.parametrize("extent", [(300, 1), (0.5, 40), (2000, 0), (3, 0.01)])
def test_the_grid_follows_the_exact_sum_in_a_narrow_layout(compiled, extent):
    y = points(400, 2) * extent
    push, total = compiled.prelude("Repulsion").gridRepulsion(y)
    exact_push, exact_total = repulsion(y)
    assert np.linalg.norm(push - exact_push) < 0.03 * np.linalg.norm(exact_push)
    assert total == pytest.approx(exact_total, rel=0.01)


def test_cosine_distances_on_the_sphere(target):
    metrics, x = target.prelude("Metrics"), points(8, 3)
    near = listed(metrics.sphereRows(x), 3)
    assert_allclose(metrics.sphereNearby(near), listed(x, 3, metric="cosine"))


def test_the_grid_is_for_the_plane(target):
    with pytest.raises(InputError, match="2 columns"):
        target.prelude("Repulsion").gridRepulsion(points(5, 3))


def test_lists_that_make_no_graph(target):
    links, ones = target.prelude("Links"), np.ones((2, 1))
    with pytest.raises(InputError, match="its own neighbour"):
        links.twoWayGraph(np.array([[1], [1]]), ones, 0)
    with pytest.raises(InputError, match="out of range"):
        links.twoWayGraph(np.array([[1], [2]]), ones, 0)
    with pytest.raises(InputError, match="positive weight"):
        links.placeAmong(ones, (np.array([[1], [0]]), ones), 0 * ones)
