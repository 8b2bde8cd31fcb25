"""Squared distances and nearest neighbours against the direct sum, on awkward data."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from hb_runtime.distances import middle, squared_distances
from hb_runtime.neighbours import nearest

engines = pytest.mark.parametrize("fused", [False, True])

DATA = {
    "normal": lambda rng, x: x,
    "whole numbers far from 0": lambda rng, x: np.rint(x) + 1e9,
    "tight clusters": lambda rng, x: x + 1e7 * rng.integers(3, size=(len(x), 1)),
    "copies": lambda rng, x: x[rng.integers(20, size=len(x))],
    "all equal": lambda rng, x: np.full_like(x, 0.1),
    "an outlier": lambda rng, x: np.vstack([x[1:], 1e30 * x[:1]]),
    "small": lambda rng, x: x * 1e-90,
    "underflowing": lambda rng, x: x * 1e-170,
    "overflowing": lambda rng, x: x * np.where(rng.random((len(x), 1)) < 0.5, 1e200, 1),
    "not finite": lambda rng, x: np.where(
        rng.random(x.shape) < 0.02, rng.choice([np.nan, np.inf, -np.inf], x.shape), x
    ),
}


def points(kind, n, p):
    rng = np.random.default_rng(p)
    x = DATA[kind](rng, rng.normal(size=(n, p)))
    x.flags.writeable = False
    return x


def direct_order(x, y, skip_self):
    squares = cdist(x, y, "sqeuclidean")
    if skip_self:
        np.fill_diagonal(squares, np.inf)
    return squares.argsort(kind="stable")


@engines
@pytest.mark.parametrize("p", [3, 16, 37])
@pytest.mark.parametrize("kind", DATA)
def test_squared_distances(kind, p, fused):
    x = points(kind, 531, p)
    for a in (x[:45], x):
        squares = squared_distances(a, x, fused=fused)
        exact = kind.startswith("whole")
        assert_allclose(squares, cdist(a, x, "sqeuclidean"), rtol=0 if exact else 1e-12)
    assert_array_equal(squares, squares.T)


@engines
@pytest.mark.parametrize("p", [1, 3, 11, 37])
@pytest.mark.parametrize("kind", DATA)
def test_nearest(kind, p, fused):
    x = points(kind, 203, p)
    for a, b, skip_self in [(x, x, True), (x, x, False), (x[:45], x, True), (x, x[:70], True)]:
        expected = direct_order(a, b, skip_self)
        for k in (1, 10, len(b)):
            assert_array_equal(nearest(a, b, k, skip_self, fused=fused), expected[:, :k])


@engines
@pytest.mark.parametrize("p", [2, 20])
def test_nearest_over_many_tiles_and_leaves(p, fused, monkeypatch):
    monkeypatch.setenv("HB_THREADS", "4")
    x = points("whole numbers far from 0", 2049, p)
    expected = direct_order(x, x, True)[:, :7]
    for y in (x, x.copy()):
        assert_array_equal(nearest(x, y, 7, True, fused=fused), expected)


@engines
@pytest.mark.parametrize("p", [0, 2, 20])
@pytest.mark.parametrize(("n", "m"), [(0, 0), (0, 3), (3, 0), (1, 1), (2, 3)])
def test_tiny_sizes(n, m, p, fused):
    x, y = np.zeros((n, p)), np.ones((m, p))
    assert_array_equal(squared_distances(x, y, fused=fused), np.full((n, m), p))
    assert_array_equal(nearest(x, y, m, False, fused=fused), np.tile(np.arange(m), (n, 1)))


def test_middle():
    assert middle(np.array([[1, np.inf], [1e9, np.nan], [2, 3]])).tolist() == [2, 0]
    assert middle(np.zeros((0, 2))).tolist() == [0, 0]
    assert abs(middle(np.arange(10_000.0)[:, None])[0] - 5000) < 100


def test_the_numpy_engine_loads_no_heavy_library():
    program = """
import sys
import numpy as np
from hb_runtime import distances, neighbours, paths
x = np.eye(20)
neighbours.nearest(x, x, 2, True)
paths.shortest_paths(distances.squared_distances(x, x))
assert not {"numba", "llvmlite", "scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
