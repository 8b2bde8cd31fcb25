"""Isomap as a fitted model, and the graphs under it."""

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.manifold import Isomap

from harness.axes import assert_close, cloud, sheet
from hb_runtime import InputError

pytestmark = pytest.mark.filterwarnings("ignore:.*(connected components|sparsity structure)")

NEW = sheet(5, seed=1)
WHOLE = sheet(24)
IN_PIECES = WHOLE + 10 * cloud(4, 3)[np.arange(24) % 4]
GRAPHS = pytest.mark.parametrize(("x", "pieces"), [(WHOLE, 1), (IN_PIECES, 4)])


@pytest.fixture
def isomap(target):
    return target.prelude("Isomap")


@pytest.fixture
def graphs(target):
    return target.prelude("Graphs")


def test_new_points_find_their_nearest(target):
    got = target.prelude("Neighbours").nearestIn(NEW, WHOLE, 3)
    assert got.tolist() == cdist(NEW, WHOLE).argsort()[:, :3].tolist()


@pytest.mark.parametrize("seed", range(3))
def test_pieces_match_scipy(graphs, seed):
    near = np.random.default_rng(seed).permutation(30)[:, None]
    count, labels = connected_components(np.eye(30)[near[:, 0]], directed=False)
    assert graphs.pieceCount(near) == count
    assert graphs.pieceOf(near).tolist() == [(labels == label).argmax() for label in labels]


@GRAPHS
def test_paths_match_scikit_learn(graphs, x, pieces):
    want = Isomap(n_neighbors=5).fit(x).dist_matrix_
    paths, count = graphs.bridgedPaths(x, 5, [3, 0])
    assert_close(paths, want[[3, 0]])
    table, table_count = graphs.bridgedTable(cdist(x, x), 5)
    assert_close(table, want)
    assert count == table_count == pieces


@GRAPHS
def test_isomap_matches_scikit_learn(isomap, x, pieces):
    peer, model = Isomap(n_neighbors=5).fit(x), isomap.fitIsomap(x, 5, 2)
    assert model.pieces == pieces
    assert_close(model.coordinates, peer.embedding_)
    assert_close(isomap.isomapError(model), peer.reconstruction_error())
    assert_close(isomap.placeIsomap(model, NEW), peer.transform(NEW))
    assert_close(isomap.placeIsomap(model, x), model.coordinates)
    assert_close(isomap.fitLandmarkIsomap(x, 5, 2).coordinates, model.coordinates)


def test_a_table_in_another_metric_matches_scikit_learn(isomap):
    peer = Isomap(n_neighbors=6, metric="cosine").fit(WHOLE)
    model = isomap.fitIsomapTable(cdist(WHOLE, WHOLE, "cosine"), 6, 2)
    assert_close(model.coordinates, peer.embedding_)
    assert_close(isomap.placeIsomapTable(model, cdist(NEW, WHOLE, "cosine")), peer.transform(NEW))


def test_a_few_landmarks_unroll_a_sheet(compiled):
    isomap, x = compiled.prelude("Isomap"), sheet(1500)
    model = isomap.fitLandmarkIsomap(x, 10, 2, 30)
    flat = np.column_stack([np.arctan2(x[:, 1], x[:, 0]) % (2 * np.pi), x[:, 2]])
    assert model.paths.shape == (1500, 30)
    assert np.corrcoef(*(cdist(y[:50], y).ravel() for y in (flat, model.coordinates)))[0, 1] > 0.995
    assert_close(isomap.placeIsomap(model, x), model.coordinates)


def test_copies_of_a_row_stay_together(isomap):
    x = np.vstack([WHOLE, WHOLE[[0] * 20]])
    model = isomap.fitIsomap(x, 5, 2)
    assert_close(model.coordinates[24:], model.coordinates[[0] * 20])
    assert_close(isomap.placeIsomap(model, x), model.coordinates)
    assert not isomap.fitIsomap(np.full((6, 2), 0.1), 2, 2).coordinates.any()


def test_a_bridge_is_the_shortest_link(isomap):
    line = np.array([[0], [1], [2], [100], [101], [102]])
    model = isomap.fitIsomap(line + 1e9, 2, 1)
    assert model.pieces == 2
    assert_close(model.coordinates, 51 - line)


def test_too_many_pieces_are_refused(compiled):
    pairs = np.add.outer(10.0 * np.arange(1001), [0, 1]).reshape(-1, 1)
    with pytest.raises(InputError, match="1001 pieces"):
        compiled.prelude("Isomap").fitLandmarkIsomap(pairs, 1, 1)


def test_refusals(isomap):
    for neighbours in (0, 24):
        with pytest.raises(InputError, match="neighbours must be from 1 to 23"):
            isomap.fitIsomap(WHOLE, neighbours, 2)
    with pytest.raises(InputError, match="k must be from 1 to 4"):
        isomap.fitLandmarkIsomap(WHOLE, 5, 5, 4)
    with pytest.raises(InputError, match="only those to landmarks"):
        isomap.isomapError(isomap.fitLandmarkIsomap(WHOLE, 5, 2, 4))
    with pytest.raises(InputError, match="each of the 24 fitted points"):
        isomap.placeIsomapTable(isomap.fitIsomap(WHOLE, 5, 2), np.ones((1, 7)))
