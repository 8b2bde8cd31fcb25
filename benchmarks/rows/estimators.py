"""What each estimator adds to the generated calls that it makes: it may be a tenth."""

from functools import partial

from benchmarks.cases import Race, case
from benchmarks.checks import keeps_neighbours, same
from hb_prelude import (
    factor_analysis,
    independent,
    isomap,
    kernel_pca,
    layout,
    locally_linear,
    nonnegative,
    projection,
    reduction,
    tsne,
)


def _placed(fit, k):
    return lambda x: reduction.place(fit(x, k), x)


def _projected(x):
    return projection.place_projection(projection.fit_projection(x.shape[1], 50, 0), x)


# For each estimator: its data, its options, and the same work in generated calls.
_RACES = {
    "PCA": ("tall", {"n_components": 10}, _placed(reduction.fit_pca, 10)),
    "TruncatedSVD": ("terms", {"n_components": 10}, _placed(reduction.fit_lsa, 10)),
    "ClassicalMDS": ("tall", {}, _placed(reduction.fit_euclidean_scaling, 2)),
    "GaussianRandomProjection": ("tall", {"n_components": 50}, _projected),
    "KernelPCA": (
        "mnist50",
        {"n_components": 2, "kernel": "rbf"},
        lambda x: kernel_pca.fit_kernel_pca(x, 2).coordinates,
    ),
    "Isomap": ("roll", {"n_neighbors": 10}, lambda x: isomap.fit_isomap(x, 10, 2).coordinates),
    "LocallyLinearEmbedding": (
        "roll",
        {"n_neighbors": 10},
        lambda x: locally_linear.fit_lle(x, 10, 2).coordinates,
    ),
    "NMF": ("mnist", {"n_components": 10}, lambda x: nonnegative.fit_nmf(x, 10).coordinates),
    "FactorAnalysis": (
        "tall",
        {"n_components": 5},
        lambda x: factor_analysis.fit_factor_analysis(x, 5).coordinates,
    ),
    "FastICA": (
        "mnist50",
        {"n_components": 10},
        lambda x: independent.fit_fast_ica(x, 10).coordinates,
    ),
    "TSNE": ("mnist50", {}, tsne.tsne),
    "UMAP": ("mnist50", {}, layout.umap),
}


def _race(kind, options, generated, x):
    import hb_reduce

    model = getattr(hb_reduce, kind)(**options)
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    # A layout is chaotic, and its parts round differently when they are called one by one.
    check = keeps_neighbours(x) if kind in ("TSNE", "UMAP") else same(1e-9)
    return Race(lambda: model.fit_transform(x), lambda: generated(x), check)


for _kind, (_data, _options, _generated) in _RACES.items():
    _declare = case(21, f"{_kind}.fit_transform", "the generated calls", speedup=0.91, on=_data)
    _declare(partial(_race, _kind, _options, _generated))
