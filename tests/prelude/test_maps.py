"""What t-SNE and UMAP both promise: good maps, new points among their kind, and hard inputs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier, kneighbors_graph

from hb_runtime import InputError

pytestmark = pytest.mark.chaotic

DIGITS, LABELS = load_digits(return_X_y=True)
HELD_OUT, KNOWN = np.split(np.random.default_rng(0).permutation(len(DIGITS)), [len(DIGITS) // 4])
# What openTSNE and umap-learn reach with their defaults and seed 0: the share of ten neighbours
# kept on all the digits, and the share of the held-out ones that land among their own class.
PEERS = {"Tsne": (0.5835, 0.9688), "Umap": (0.4924, 0.9710)}


class Method:
    def __init__(self, target, name):
        self.name, module = name, target.prelude(name)
        self.fit, self.place = (getattr(module, verb + name) for verb in ("fit", "place"))
        self.start = target.prelude("Starts").pcaStart


@pytest.fixture(params=PEERS)
def method(request, compiled):
    return Method(compiled, request.param)


@pytest.fixture(params=PEERS)
def native(request, compiled):
    if compiled.name == "numpy":
        pytest.skip("a table of this size runs on the kernels")
    return Method(compiled, request.param)


def points(n, p):
    return np.random.default_rng(0).normal(size=(n, p))


def kept(x, y, k):
    return kneighbors_graph(x, k).multiply(kneighbors_graph(y, k)).sum() / len(x) / k


def test_the_digits_keep_their_neighbours(native):
    assert kept(DIGITS, native.fit(DIGITS).coords, 10) > PEERS[native.name][0] - 0.008


def test_held_out_digits_land_among_their_class(native):
    fitted = native.fit(DIGITS[KNOWN])
    placed = native.place(fitted, DIGITS[HELD_OUT])
    voter = KNeighborsClassifier(10).fit(fitted.coords, LABELS[KNOWN])
    assert voter.score(placed, LABELS[HELD_OUT]) >= PEERS[native.name][1]
    assert_allclose(native.place(fitted, DIGITS[HELD_OUT[5:8]]), placed[5:8], atol=1e-9)
    assert_array_equal(native.place(fitted, DIGITS[KNOWN[:50]]), fitted.coords[:50])


@pytest.mark.parametrize("name", PEERS)
def test_threads_do_not_change_the_bits(name, compiled, monkeypatch):
    if compiled.name != "fused":
        pytest.skip("only the kernels' pool reads HB_THREADS at each call")
    maps = []
    for threads in ("1", "2"):
        monkeypatch.setenv("HB_THREADS", threads)
        maps.append(Method(compiled, name).fit(DIGITS, turns=60).coords)
    assert_array_equal(*maps)


@pytest.mark.parametrize("dims", [1, 2, 3, 5])
def test_a_graph_in_pieces_stays_in_pieces(method, dims):
    piece = np.arange(60) % 3
    x = points(60, 4) + 1e3 * piece[:, None]
    y = method.fit(x, method.start(x, dims), neighbours=20, turns=100).coords
    assert y.shape == (60, dims)
    assert (piece[kneighbors_graph(y, 1).indices] == piece).mean() > 0.9


HARD = {
    "two rows": points(2, 3),
    "three rows": points(3, 3),
    "five rows": points(5, 1),
    "equal rows": np.full((12, 3), 0.1),
    "copies": np.r_[points(10, 3), np.ones((20, 3))],
    "outlier": np.r_[points(12, 3), [[1e12, 0, 0]]],
}


@pytest.mark.parametrize("kind", HARD)
def test_hard_tables_give_finite_maps(method, kind):
    fitted = method.fit(HARD[kind], turns=40)
    assert fitted.coords.shape == (len(HARD[kind]), 2)
    assert abs(fitted.coords).max() < 500
    assert abs(method.place(fitted, HARD[kind] + 0.5)).max() < 500


@pytest.mark.parametrize("n", [0, 1])
def test_too_few_rows(method, n):
    with pytest.raises(InputError, match="at least 2 points"):
        method.fit(points(n, 3))


def test_offset_and_unit_do_not_matter(method):
    x = np.random.default_rng(0).integers(99, size=(20, 3)).astype(float)
    expected = method.fit(x, turns=3).coords
    for same in (x + 1e9, x * 2.0**-200, x * 2.0**200):
        assert_allclose(method.fit(same, turns=3).coords, expected, atol=1e-4 * abs(expected).max())
