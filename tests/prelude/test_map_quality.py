"""What a default t-SNE or UMAP map must show: continuity, large-scale order, and no row order."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import coo_array, csc_array, csr_array
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr
from sklearn.datasets import load_digits, make_s_curve, make_swiss_roll
from sklearn.neighbors import KNeighborsTransformer, kneighbors_graph

import hb_reduce

pytestmark = pytest.mark.chaotic

rng = np.random.default_rng
MAX_JUMP = 0.2  # as a fraction of the map's widest axis
METHODS = ["Tsne", "Umap"]


@pytest.fixture(params=METHODS)
def embed(request, compiled):
    """The default fit, on each engine that a table of the given size can get."""
    module = compiled.prelude(request.param)

    def compute_coordinates(x, **settings):
        if compiled.name == "numpy" and len(x) > 100:
            pytest.skip("a table of this size runs on the kernels")
        return module.call(f"fit{request.param}", x, **settings).coords

    return compute_coordinates


@pytest.fixture(params=["TSNE", "UMAP"])
def estimator(request):
    return getattr(hb_reduce, request.param)(random_state=0)


def make_walk(seed, row_count=600):
    return rng(seed).normal(size=(row_count, 20)).cumsum(axis=0)


def make_helix(row_count=800):
    angle = np.linspace(0, 10 * np.pi, row_count)
    return np.c_[np.cos(angle), np.sin(angle), angle / 10]


def make_knot(row_count=500):
    t = np.linspace(0, 2 * np.pi, row_count, endpoint=False)
    return np.c_[np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), np.sin(3 * t)]


def make_roll(noise):
    """The points, and their coordinates in the unrolled sheet."""
    x, t = make_swiss_roll(1500, noise=noise, random_state=0)
    return x, np.c_[(t * np.hypot(1, t) + np.arcsinh(t)) / 2, x[:, 1]]


def make_s_sheet():
    x, t = make_s_curve(700, random_state=0)
    return x, np.c_[t, x[:, 1]]


def measure_jump(y, first, second):
    return np.linalg.norm(y[first] - y[second], axis=1).max() / np.ptp(y, axis=0).max()


def measure_curve_jump(y):
    return measure_jump(y, slice(None, -1), slice(1, None))


def correlate_distances(expected, actual):
    stride = max(len(actual) // 400, 1)
    return spearmanr(pdist(expected[::stride]), pdist(actual[::stride])).statistic


def find_map_neighbours(y, count):
    """Ties, as between copies of a row, are broken at random."""
    distances = cdist(y, y) + 1e-9 * rng(0).random((len(y), len(y)))
    np.fill_diagonal(distances, np.inf)
    return distances.argsort(axis=1)[:, :count]


CURVES = {"walk": make_walk(1), "short walk": make_walk(2, 100), "helix": make_helix()}


@pytest.mark.parametrize("name", CURVES)
def test_a_curve_is_continuous_and_in_order(embed, name):
    y = embed(CURVES[name])
    assert measure_curve_jump(y) < MAX_JUMP
    assert correlate_distances(np.arange(len(y))[:, None], y) > 0.9


def test_a_knot_becomes_a_loop(embed):
    y = embed(make_knot())
    assert measure_curve_jump(np.r_[y, y[:1]]) < MAX_JUMP / 2


SHEETS = {"roll": make_roll(0), "noisy roll": make_roll(0.5), "S": make_s_sheet()}


@pytest.mark.parametrize("name", SHEETS)
def test_a_sheet_is_unrolled_in_one_piece(embed, name):
    x, sheet = SHEETS[name]
    y = embed(x)
    assert correlate_distances(sheet, y) > 0.9
    assert measure_jump(y, *kneighbors_graph(sheet, 4).nonzero()) < MAX_JUMP


def test_no_walk_of_twenty_tears():
    maps = (hb_reduce.UMAP(random_state=seed).fit_transform(make_walk(seed)) for seed in range(20))
    assert max(map(measure_curve_jump, maps)) < MAX_JUMP


def test_a_long_time_course_is_continuous(estimator):
    assert measure_curve_jump(estimator.fit_transform(make_walk(0, 3000))) < MAX_JUMP


def test_each_component_is_unfolded(estimator):
    y = estimator.fit_transform(np.r_[make_walk(3, 400), make_walk(4, 400) + 500])
    assert max(map(measure_curve_jump, np.split(y, 2))) < MAX_JUMP


@pytest.mark.parametrize("metric", ["cosine", "dense", "sparse"])
def test_a_curve_is_continuous_under_any_metric(estimator, metric):
    x = make_helix(700)
    tables = {
        "cosine": np.c_[x, np.full(len(x), 50)],
        "dense": cdist(x, x, "cityblock"),
        "sparse": KNeighborsTransformer(n_neighbors=91).fit_transform(x),
    }
    estimator.set_params(metric="cosine" if metric == "cosine" else "precomputed")
    y = estimator.fit_transform(tables[metric])
    assert measure_curve_jump(y) < MAX_JUMP
    assert correlate_distances(np.arange(len(y))[:, None], y) > 0.9


def test_the_digits_keep_their_arrangement(embed):
    x = load_digits().data
    assert spearmanr(pdist(x), pdist(embed(x))).statistic > 0.47  # umap-learn reaches 0.36


def test_groups_of_clusters_stay_together(embed):
    random = rng(0)
    centres = 12 * random.normal(size=(3, 1, 20)) + 3 * random.normal(size=(3, 3, 20))
    x = centres.reshape(9, 20).repeat(60, axis=0) + random.normal(size=(540, 20))
    y = embed(x)
    assert correlate_distances(x, y) > 0.6


def test_an_outlier_does_not_shrink_the_map(estimator):
    x = load_digits().data[:600]
    x[0] *= 1e6
    y = estimator.fit_transform(x)
    assert np.ptp(y, axis=0).max() < 1.5 * np.ptp(y[1:], axis=0).max()


@pytest.mark.parametrize("pair_count", [2, 3, 5])
def test_clear_pairs_stay_together(embed, pair_count):
    for seed in range(4):
        random = rng(seed)
        x = 10 * random.normal(size=(pair_count, 4)).repeat(2, axis=0)
        y = embed(x + 0.1 * random.normal(size=x.shape))
        assert_array_equal(find_map_neighbours(y, 1)[:, 0], np.arange(len(x)) ^ 1)


REPEATED_ROWS = {
    "ratings": rng(0).integers(1, 4, (400, 3)).astype(float),
    "flags": (rng(0).random((600, 6)) < 0.15).astype(float),
    "mostly zeros": np.r_[np.zeros((60, 3)), rng(0).normal(size=(20, 3))],
    "beside a huge value": np.r_[rng(0).integers(0, 9, (60, 1)) * 1e-3, [[1e30]]],
    "an ulp apart": np.tile([[0.1 + 0.2], [0.3], [5], [7], [8]], (6, 1)),
    "all equal": np.full((12, 3), 0.1),
}


def assert_copies_coincide(x, y):
    _, first, group = np.unique(x, axis=0, return_index=True, return_inverse=True)
    assert_array_equal(y, y[first][group.ravel()])


@pytest.mark.parametrize("name", REPEATED_ROWS)
def test_equal_rows_share_their_coordinates(embed, name):
    assert_copies_coincide(REPEATED_ROWS[name], embed(REPEATED_ROWS[name], turns=40))


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "dense", "sparse"])
@pytest.mark.parametrize("name", ["ratings", "mostly zeros", "all equal"])
def test_transform_agrees_with_fit_transform(estimator, name, metric):
    x = table = REPEATED_ROWS[name]
    if metric in ("dense", "sparse"):
        search = KNeighborsTransformer(n_neighbors=min(len(x) - 1, 91), algorithm="kd_tree")
        table = cdist(x, x) if metric == "dense" else search.fit_transform(x)
        metric = "precomputed"
    is_umap = isinstance(estimator, hb_reduce.UMAP)
    settings = {"n_epochs": 20, "n_neighbors": 10} if is_umap else {"max_iter": 20}
    y = estimator.set_params(metric=metric, **settings).fit_transform(table)
    assert_copies_coincide(x, y)
    assert_array_equal(estimator.transform(table), y)


@pytest.mark.parametrize("class_count", [2, 3, 6])
def test_a_few_distinct_rows_stay_apart(embed, class_count):
    y = embed(np.eye(class_count).repeat(10, axis=0))
    assert pdist(y[::10]).min() > 0.02


def test_no_copy_is_a_hub_of_the_graph():
    x = rng(0).normal(size=(40, 3)).repeat(10, axis=0)
    degrees = np.diff(hb_reduce.UMAP(n_epochs=1).fit(x).graph_.indptr).reshape(40, 10)
    assert_array_equal(degrees.max(axis=1), degrees.min(axis=1))


TIED_ROWS = {
    "flags": REPEATED_ROWS["flags"],
    "identity": np.eye(300),
    "wide flags": (rng(0).random((500, 40)) < 0.05).astype(float),
}


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "precomputed"])
@pytest.mark.parametrize("name", TIED_ROWS)
def test_row_order_is_not_shown_as_structure(estimator, name, metric):
    x = TIED_ROWS[name]
    table = cdist(x, x) if metric == "precomputed" else x
    y = estimator.set_params(metric=metric).fit_transform(table)
    is_first_half = np.arange(len(x)) < len(x) / 2
    same_half = is_first_half[find_map_neighbours(y, 10)] == is_first_half[:, None]
    assert same_half.mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("name", ["flags", "identity", "normal"])
def test_permuting_the_rows_permutes_the_map(embed, name):
    x = TIED_ROWS.get(name, rng(0).normal(size=(80, 5)))
    order = rng(1).permutation(len(x))
    assert_array_equal(embed(x[order], turns=40), embed(x, turns=40)[order])


@pytest.mark.parametrize("sparse_type", [csr_array, csc_array, coo_array])
def test_a_sparse_table_gets_the_map_of_the_dense_one(estimator, sparse_type):
    x = rng(0).poisson(0.4, (60, 25)).astype(float)
    estimator.set_params(
        **{"n_epochs" if isinstance(estimator, hb_reduce.UMAP) else "max_iter": 30}
    )
    assert_array_equal(estimator.fit_transform(sparse_type(x)), estimator.fit_transform(x))
    assert_array_equal(estimator.fit_standardised(sparse_type(x)), estimator.fit_standardised(x))
