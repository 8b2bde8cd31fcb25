import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree

import hb_runtime as rt
from hb_runtime.sparse import subspace

pytestmark = [
    pytest.mark.parametrize("fused", [False, True]),
    pytest.mark.usefixtures("quiet_blas"),
]


def neighbours(n, columns, seed=0):
    points = np.random.default_rng(seed).random((n, columns))
    ends = KDTree(points).query(points, 9)[1][:, 1:].ravel()
    return sparse.csr_array((np.ones(ends.size), (np.arange(n).repeat(8), ends)), (n, n))


def laplacian(n, columns, seed=0):
    graph = neighbours(n, columns, seed)
    return csgraph.laplacian(graph + graph.T, normed=True)


def ring(n):
    step = sparse.eye_array(n, k=1) + sparse.eye_array(n, k=1 - n)
    return 2 * sparse.eye_array(n) - step - step.T


def reconstruction(n):
    rest = sparse.eye_array(n) - neighbours(n, 2) / 8
    return rest.T @ rest


def clique(n):
    return sparse.coo_array(n * np.eye(n) - 1)


MATRICES = {
    "small": lambda: laplacian(30, 2),
    "laplacian": lambda: laplacian(500, 10),
    "tiny values": lambda: reconstruction(500),
    "pairs of values": lambda: ring(500),
    "far from 0": lambda: ring(500) - 50 * sparse.eye_array(500),
    "huge": lambda: 1e200 * ring(400),
    "adjacency": lambda: neighbours(400, 5) + neighbours(400, 5).T,
    "one value many times": lambda: clique(320),
    "pieces": lambda: sparse.block_diag([laplacian(350, 4), ring(5), ring(5), [[3.0]], ring(340)]),
    "weak links": lambda: sparse.block_diag([clique(12)] * 40) + 1e-7 * ring(480),
    "zero": lambda: sparse.coo_array((400, 400)),
}


def lowest(matrix, k, fused):
    a = sparse.coo_array(matrix)
    rows, columns = a.row.astype(np.int64), a.col.astype(np.int64)
    return rt.lowest_eigen(rows, columns, a.data, a.shape[0], k, fused=fused)


def check(matrix, k, fused):
    values, vectors = lowest(matrix, k, fused)
    dense = (matrix + matrix.T).toarray() / 2
    expected = np.linalg.eigvalsh(dense)
    size = np.abs(expected).max()
    np.testing.assert_allclose(values, expected[:k], rtol=0, atol=1e-13 * size)
    np.testing.assert_allclose(dense @ vectors, vectors * values, rtol=0, atol=1e-11 * size)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(k), atol=1e-12)
    assert all(vector[np.abs(vector) > 1e-8][0] > 0 for vector in vectors.T)


@pytest.mark.parametrize("name", MATRICES)
def test_lowest_pairs_agree_with_lapack(name, fused):
    check(MATRICES[name](), 5, fused)


@pytest.mark.parametrize("name", ["laplacian", "adjacency", "far from 0"])
def test_without_room_for_a_factor(name, fused, monkeypatch):
    monkeypatch.setattr(subspace, "_FACTOR_ELEMENTS", 0)
    monkeypatch.setattr(subspace.Band, "factorise", None)
    check(MATRICES[name](), 3, fused)


def test_every_pair_and_none(fused):
    check(laplacian(20, 2), 20, fused)
    assert lowest(ring(5), 0, fused)[1].shape == (5, 0)


def test_duplicates_add_and_ties_go_to_the_earlier_piece(fused):
    rows, columns = np.array([[0, 1], [1, 2]]), np.array([[0, 1], [1, 2]])
    values, vectors = rt.lowest_eigen(
        rows, columns, np.array([[2.0, 1], [1, -1]]), 3, 3, fused=fused
    )
    assert values.tolist() == [-1, 2, 2]
    assert vectors.argmax(axis=0).tolist() == [2, 0, 1]


def test_a_nan_gives_nans(fused):
    assert np.isnan(lowest(ring(5) * np.nan, 2, fused)[0]).all()
