"""The C# solvers at sizes that reach their iterations. The harness compares them with Python."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, sparse
from scipy.sparse import csgraph

pytestmark = [
    pytest.mark.parametrize("compiled", ["csharp"], indirect=True),
    pytest.mark.parametrize("source", [Path(__file__).with_name("Primitives.hb")], ids=["hb"]),
    pytest.mark.usefixtures("quiet_blas"),
]


def graph(n, reach):
    """A ring with further links that go at most this far."""
    random = np.random.default_rng(0)
    starts = np.arange(n).repeat(4)
    steps = np.where(np.arange(4 * n) % 4, random.integers(1, reach, 4 * n), 1)
    return sparse.csr_array((random.random(4 * n), (starts, (starts + steps) % n)), (n, n))


@pytest.mark.parametrize(("m", "n"), [(1, 37), (5, 1), (8, 16), (27, 14), (70, 50)])
def test_convolution(compiled, source, m, n):
    random = np.random.default_rng(0)
    a, weights = random.normal(size=(2, m, n)), random.normal(size=(2 * m - 1, 2 * n - 1))
    expected = [signal.convolve(weights, one, "valid") for one in a]
    assert_allclose(compiled.file(source).convolved(a, weights), expected, atol=1e-11)


@pytest.mark.parametrize("unevenness", [1, 40])
@pytest.mark.parametrize("reach", [5, 2000])
@pytest.mark.parametrize("count", [3, 70, 300])
def test_paths(compiled, source, count, reach, unevenness):
    a = graph(2000, reach).power(unevenness).tocoo()
    sources = np.arange(count) * 61 % 60 * 33
    found = compiled.file(source).paths(a.row, a.col, a.data, 2000, sources)
    narrow = sparse.csr_matrix((a.data, (a.row, a.col)), a.shape)  # SciPy 1.13 needs int32 indices
    assert_array_equal(found, csgraph.dijkstra(narrow, indices=sources))
    by_point = compiled.file(source).pathsByPoint(a.row, a.col, a.data, 2000, sources)
    assert_array_equal(by_point, found.T)


@pytest.mark.parametrize("pieces", [[(600, 5)], [(1200, 1200)], [(400, 30), (7, 3), (350, 9)]])
def test_lowest_pairs(compiled, source, pieces):
    links = sparse.block_diag([graph(*piece) for piece in pieces])
    a = sparse.coo_array(csgraph.laplacian(links + links.T, normed=True))
    values, vectors = compiled.file(source).lowest(a.row, a.col, a.data, a.shape[0], 4)
    assert_allclose(values, np.linalg.eigvalsh(a.toarray())[:4], atol=1e-13)
    assert_allclose(a @ vectors, vectors * values, atol=1e-11)


@pytest.mark.parametrize("is_symmetric", [False, True])
@pytest.mark.parametrize("reach", [5, None], ids=["sparse", "dense"])
def test_paths_between_all_pairs(compiled, source, reach, is_symmetric):
    a = graph(300, reach).toarray() if reach else np.random.default_rng(0).random((300, 300))
    a = a + a.T if is_symmetric else a
    steps = np.where(a > 0, a, 1e6) * (1 - np.eye(300))
    found = compiled.file(source).closed(steps / 2)
    assert_allclose(found, csgraph.dijkstra(sparse.csr_array(steps)), rtol=1e-14)
    assert np.array_equal(found, found.T) == is_symmetric
