"""Shortest paths against SciPy's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

from harness.fences import fenced
from hb_runtime import InputError, paths_from
from hb_runtime.paths import is_graph, shortest_paths, sparse

engines = pytest.mark.parametrize("fused", [False, True])


def random_graph(n, share, marker=1e12):
    rng = np.random.default_rng(n)
    lengths = rng.random((n, n)) * (rng.random((n, n)) > 0.05)  # some edges have length 0
    d = np.where(rng.random((n, n)) < share, lengths, marker)
    np.fill_diagonal(d, 0)
    d.flags.writeable = False
    return d


def oracle(d):
    return dijkstra(csgraph_from_dense(d, null_value=np.inf))


@engines
@pytest.mark.parametrize("n", [1, 2, 33, 203])
@pytest.mark.parametrize("share", [0, 0.006, 0.03, 0.3, 1])
@pytest.mark.parametrize("marker", [1e12, np.inf, 1.5])
def test_directed_graphs(n, share, marker, fused):
    d = random_graph(n, share, marker)
    assert_allclose(shortest_paths(d, fused=fused), oracle(d), rtol=1e-14)


@engines
@pytest.mark.parametrize("share", [0.01, 0.5])
def test_symmetry_is_kept_exactly(share, fused):
    d = random_graph(300, share)
    d = np.minimum(d, d.T)
    paths = shortest_paths(d, fused=fused)
    assert_array_equal(paths, paths.T)
    assert_allclose(paths, oracle(d), rtol=1e-14)


@engines
def test_a_shuffled_chain(fused):
    order = np.random.default_rng(0).permutation(300)
    d = np.where(abs(order[:, None] - order) <= 1, abs(order[:, None] - order), 1e12)
    assert_array_equal(shortest_paths(d, fused=fused), abs(order[:, None] - order))


@engines
def test_trivial_graphs(fused):
    for d in (np.zeros((0, 0)), np.zeros((40, 40)), np.array([[0, 0.123456789], [1e12, 0]])):
        assert_array_equal(shortest_paths(d, fused=fused), d)


@pytest.mark.parametrize("share", [0.01, 0.5])
def test_threads_and_giving_up_on_sweeps_change_no_bit(share, monkeypatch):
    d = random_graph(500, share)
    monkeypatch.setenv("HB_THREADS", "1")
    expected = shortest_paths(d, fused=True)
    monkeypatch.setenv("HB_THREADS", "3")
    monkeypatch.setattr(sparse, "_PATIENCE", 0)
    assert_array_equal(shortest_paths(d, fused=True), expected)


@engines
def test_is_graph(fused):
    good = [np.zeros((0, 0)), [[0, np.inf], [0, 0]]]
    bad = [np.zeros((2, 3)), np.zeros(2), np.eye(2), [[0, -1], [1, 0]], [[0, np.nan], [1, 0]]]
    assert all(is_graph(np.array(d, float), fused=fused) for d in good)
    assert not any(is_graph(np.array(d, float), fused=fused) for d in bad)


@pytest.mark.parametrize("fused", [False, True])
@pytest.mark.parametrize(
    ("n", "degree", "count"), [(1, 1, 1), (30, 2, 5), (2000, 8, 70), (900, 2, 33), (90, 3, 50)]
)
def test_paths_from_sources_agree_with_scipy(n, degree, count, fused):
    random = np.random.default_rng(n)
    starts, ends = random.integers(0, n, (2, n, degree))
    lengths, sources = random.random((n, degree)).round(1), random.integers(0, n, count)
    dense = np.full((n, n), np.inf)
    np.minimum.at(dense, (starts, ends), lengths)
    expected = dijkstra(csgraph_from_dense(dense, np.inf), indices=sources)
    assert np.array_equal(paths_from(starts, ends, lengths, n, sources, fused=fused), expected)
    transposed = paths_from(starts, ends, lengths, n, sources, True, fused=fused)
    assert np.array_equal(transposed, expected.T)
    assert transposed.flags.c_contiguous


@pytest.mark.parametrize("length", [-1.0, np.nan])
def test_a_bad_length_is_refused(length):
    points = np.array([0, 1])
    with pytest.raises(InputError, match=f"must be 0 or more, not {length:g}"):
        paths_from(points, points[::-1], np.array([1, length]), 2, points)


@pytest.mark.parametrize("unevenness", [0, 1, 30])
@pytest.mark.parametrize("count", [1, 3, 30])
def test_a_few_sources_on_a_grid_with_uneven_lengths(unevenness, count):
    random = np.random.default_rng(0)
    starts = np.arange(1600).repeat(4)
    ends = (starts + np.tile([-40, -1, 1, 40], 1600)) % 1600
    lengths, sources = (
        np.exp(unevenness * random.normal(size=6400)),
        np.arange(count) ** 2 % 7 * 200,
    )
    places = starts.astype(np.int32), ends.astype(np.int32)  # as SciPy 1.13 needs them
    expected = dijkstra(csr_array((lengths, places)), indices=sources)
    assert_array_equal(paths_from(starts, ends, lengths, 1600, sources, fused=True), expected)


def test_a_few_sources_on_a_chain_too_long_for_sweeps():
    points = np.random.default_rng(0).permutation(20_000)
    starts, ends = np.r_[points[1:], points[:-1]], np.r_[points[:-1], points[1:]]
    lengths, sources = np.ones(len(starts)), np.arange(20)
    expected = np.abs(points.argsort() - points.argsort()[sources, None])
    assert_array_equal(paths_from(starts, ends, lengths, 20_000, sources, fused=True), expected)


@fenced()
def test_a_source_may_be_given_many_times():
    starts, sources = np.arange(9), np.zeros(40, int)
    found = paths_from(starts, starts + 1, np.ones(9), 10, sources, fused=True)
    assert_array_equal(found, np.tile(np.arange(10), (40, 1)))
