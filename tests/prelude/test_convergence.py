"""Iterations finish or say so, and locally linear embedding does not collapse."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import nnls
from scipy.sparse import csgraph, csr_array
from sklearn.datasets import load_wine
from sklearn.manifold import Isomap, LocallyLinearEmbedding

from harness.axes import assert_close, oriented, sheet
from hb_runtime import InputError


def test_the_active_set_matches_scipy(target):
    random = np.random.default_rng(0)
    a, b = random.normal(size=(6, 7, 4)), random.normal(size=(6, 7))
    grams, targets = a.transpose(0, 2, 1) @ a, np.einsum("ipr,ip->ir", a, b)
    starts = random.integers(0, 2, (6, 4)).astype(float)
    actual = target.prelude("ActiveSet").nonnegativeSolutions(grams, targets, starts)
    assert_allclose(actual, [nnls(*pair)[0] for pair in zip(a, b, strict=True)], atol=1e-10)


@pytest.mark.chaotic  # the Gram matrix has a condition number of about 1e8
def test_nearly_dependent_parts_get_their_best_amounts(compiled):
    nonnegative, x = compiled.prelude("Nonnegative"), load_wine().data[::6]
    parts = x[:8] / 100
    model, rows = (np.zeros((0, 8)), parts, 0.0, 0, True), np.vstack([x[8:], np.zeros(13)])
    expected = np.array([nnls(parts.T, row)[0] for row in rows])
    assert_close(nonnegative.placeNmf(model, rows), expected, 1e-4)
    assert_close(nonnegative.placeMaskedNmf(model, rows, np.ones(rows.shape)), expected, 1e-4)
    assert abs(nonnegative.placeNmf(model, rows, False) - expected).max() > 0.1 * expected.max()


@pytest.mark.chaotic
def test_fast_ica_leaves_a_cycle(compiled):
    assert compiled.prelude("Independent").fitFastIca(load_wine().data, 13).converged


def test_closed_groups_match_scipy(target):
    random = np.random.default_rng(0)
    for n, width in ((1, 1), (12, 1), (12, 1), (30, 2), (30, 2)):
        near = (np.arange(n)[:, None] + random.integers(-2, 3, (n, width))) % n
        starts = np.arange(n).repeat(width)
        graph = csr_array(
            (np.ones(near.size), (starts.astype(np.int32), near.ravel().astype(np.int32))), (n, n)
        )
        count, labels = csgraph.connected_components(graph, connection="strong")
        open_groups = set(labels[starts][labels[starts] != labels[near.ravel()]])
        assert target.prelude("Graphs").closedGroupCount(near) == count - len(open_groups)


def test_lle_doubles_neighbours_until_one_closed_group_is_left(target):
    x = np.random.default_rng(0).normal(size=(12, 5)) + 6 * (np.arange(12) // 4)[:, None]
    model = target.prelude("LocallyLinear").fitLle(x, 3, 2, 0.1)
    assert (model.neighbours, model.pieces) == (6, 3)
    assert_close(
        model.coordinates, oriented(LocallyLinearEmbedding(n_neighbors=6, reg=0.1).fit_transform(x))
    )


def test_lle_of_large_separate_groups_names_the_null_space(compiled):
    x = np.random.default_rng(0).normal(size=(240, 3)) + 100 * (np.arange(240) % 2)[:, None]
    with pytest.raises(InputError, match=r"null space is degenerate.* 2 groups.*raise neighbours"):
        compiled.prelude("LocallyLinear").fitLle(x, 5, 2)


def test_lle_treats_equal_rows_as_one_point(target):
    lle, x = target.prelude("LocallyLinear"), sheet(12)
    indices = np.random.default_rng(0).permutation(np.arange(12).repeat(3))
    model = lle.fitLle(x[indices], 5, 2, 0.1)
    expected = LocallyLinearEmbedding(n_neighbors=5, reg=0.1).fit_transform(x)[indices] / 3**0.5
    assert_close(model.coordinates, oriented(expected))
    assert_array_equal(lle.placeLle(model, x[indices]), model.coordinates)
    with pytest.raises(InputError, match="1 to 1, one less than the number of distinct rows"):
        lle.fitLle(x[[0, 1] * 4], 5, 2)


def test_the_first_copies_match_numpy(target):
    x = np.array([[5, 1], [2, 2], [5, 1], [2, 3], [2, 2], [5, 1]])
    near = target.prelude("Neighbours").nearest(x, 1)
    originals, slots = target.prelude("Graphs").firstCopies(x, near)
    assert_array_equal(originals, np.sort(np.unique(x, axis=0, return_index=True)[1]))
    assert_array_equal(x[originals][slots], x)


def test_equal_rows_do_not_split_the_graph_of_isomap(target):
    x, indices = sheet(12), np.random.default_rng(0).permutation(np.arange(12).repeat(5))
    model = target.prelude("Isomap").fitIsomap(x[indices], 4, 2)
    assert model.pieces == 1
    assert_close(model.coordinates, oriented(Isomap(n_neighbors=4).fit_transform(x)[indices]))
