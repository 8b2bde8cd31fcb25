"""Estimators that lay out each row beside its neighbours."""

# ruff: noqa: RUF009 (each of these calls makes a dataclass field)

from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_matrix, issparse

from hb_prelude import distinct, links, metrics, reduction, starts, tsne, umap, unfolding
from hb_reduce.estimators.base import Estimator, Fit, extra, fitted
from hb_reduce.estimators.listed import nearby_listed
from hb_reduce.estimators.options import distance, flag, option, seed, verbosity
from hb_reduce.estimators.scaling import own_rows
from hb_reduce.steps import Step
from hb_runtime import InputError
from hb_runtime.memory import Reals

_SUFFIXES = {"cosine": "Cosine", "precomputed": "Table"}


class _Inputs(NamedTuple):
    """The neighbour lists and the start of a table's distinct rows."""

    distinct_rows: distinct.DistinctRows
    near: Any
    start: Reals


class _Layout(Estimator):
    embedding_ = fitted("coords")

    def _rows(self, X: Any, reset: bool) -> Any:
        # The search is dense, and a sparse decomposition would round the start differently.
        X = super()._rows(X, reset)
        return own_rows(X) if issparse(X) and not self._takes_distances else X

    def _prepare_inputs(
        self, X: Any, min_neighbours: int, max_neighbours: int, seed: int
    ) -> _Inputs:
        """`min_neighbours` applies to a sparse table of distances, whose rows may be short."""
        if self._is_listed(X):
            indices = np.arange(X.shape[0])
            rows = distinct.DistinctRows(indices, indices)
            near: Any = nearby_listed(X, min_neighbours, max_neighbours, skip_self=True)
            return _Inputs(rows, near, self._compute_start(None, rows, near, seed))
        if self._takes_distances:
            rows, points = distinct.distinct_rows_of(X), X
        else:
            is_cosine = self.metric == "cosine"
            rows, points = distinct.distinct_rows(metrics.sphere_rows(X) if is_cosine else X)
        count = min(max_neighbours, len(rows.representative) - 1)
        if self._takes_distances:
            near = distinct.distinct_nearby_of(X, rows, count)
        else:
            near = links.nearby(points, count)
            near = metrics.sphere_nearby(near) if is_cosine else near
        return _Inputs(rows, near, self._compute_start(points, rows, near, seed))

    def _compute_start(
        self, points: Any, rows: distinct.DistinctRows, near: Any, seed: int
    ) -> Reals:
        """`points` holds the distinct rows or all the distances. It is None for a sparse table."""
        dims = self.n_components
        if isinstance(self.init, np.ndarray):
            if self.init.shape != (shape := (len(rows.point_index), dims)):
                raise InputError(f"init must have the shape {shape}, not {self.init.shape}")
            return self.init[rows.representative]
        if self.init == "random":
            return starts.random_start(len(rows.representative), dims, seed)
        if self.init in ("spectral", "tswspectral") or points is None:
            start = starts.spectral_start(near, dims, seed)
        else:
            if self._takes_distances:
                coordinates = reduction.classical_scaling(points, min(len(points), dims))
                points = coordinates[rows.representative]
            start = starts.pca_start(points, dims, seed)
        return unfolding.unfolded_start(near, start, seed) if self.init == "auto" else start

    def _points(self, X: Any) -> Reals:
        """What the map keeps of `X`, to measure new rows against."""
        return np.empty((X.shape[0], 0)) if self._takes_distances else own_rows(X)

    def _fit_of(self, record: Any, extras: dict[str, Any]) -> Fit:
        step = Step(self._last_steps[0] + _SUFFIXES.get(self.metric, ""), record)
        return Fit([step], int(self.n_components), record.coords, extras)


@dataclass(eq=False, repr=False)
class TSNE(_Layout):
    """t-SNE, which can also place new rows.

    Left at None, `perplexity` is 30 (less for under 91 rows), and `max_iter` is 500 (1,000 for up
    to 1,000 rows).
    """

    n_components: int = option(2, Integral)
    _: KW_ONLY
    perplexity: float | None = option(None, Real)
    early_exaggeration: float = option(12.0, Real)
    learning_rate: float | str = option("auto", Real)
    max_iter: int | None = option(None, Integral)
    n_iter_without_progress: int = option(300, instead="stop early with min_grad_norm")
    min_grad_norm: float = option(1e-7, Real)
    metric: str = distance()
    metric_params: None = option(None, {})
    init: Any = option("auto", "pca", "random", "spectral", np.ndarray)
    verbose: int = verbosity()
    random_state: Any = seed()
    method: str = option("barnes_hut", "exact")
    angle: float = option(0.5, instead="set method='exact' for more accuracy")
    n_jobs: int | None = option(None, Integral)

    _last_steps = ("placeTsne", "placeTsneCosine", "placeTsneTable")
    _renamed: ClassVar = {"exaggeration": "early_exaggeration", "rates": "learning_rate"}

    kl_divergence_ = fitted("cost")
    n_iter_ = fitted("turns")
    learning_rate_ = extra("learning_rate")

    def _place_listed(self, X: Any) -> Reals:
        near = nearby_listed(X, 1, tsne.tsne_anchors(X.shape[1]))
        return tsne.place_tsne_from(self.embedding_, near, self._record.perplexity)

    def _fit(self, X: Any, **given: Any) -> Fit:
        n, exact = X.shape[0], self.method == "exact"
        perplexity = tsne.usual_perplexity(n) if self.perplexity is None else self.perplexity
        rate = None if isinstance(self.learning_rate, str) else self.learning_rate
        count = tsne.tsne_neighbours(n, perplexity, exact)
        min_count = count if exact else max(int(perplexity), 1)
        rows, near, start = self._prepare_inputs(X, min_count, count, self._seed())
        distinct_rate = None if rate is None else len(start) / n * rate
        coords, cost, turns = tsne.tsne_from(
            near,
            start,
            tsne.distinct_perplexity(n, len(start), perplexity),
            tsne.tsne_turns(n) if self.max_iter is None else self.max_iter,
            self.early_exaggeration,
            rate=distinct_rate,
            early_rate=distinct_rate,
            tolerance=self.min_grad_norm,
            exact=exact,
        )
        record = tsne.TsneMap(
            self._points(X), coords[rows.point_index], float(perplexity), cost, turns
        )
        return self._fit_of(record, {"learning_rate": float(rate or tsne.tsne_rate(n))})


@dataclass(eq=False, repr=False)
class UMAP(_Layout):
    """Unsupervised UMAP, with the parameters of umap-learn."""

    n_neighbors: int = option(15, Integral)
    n_components: int = option(2, Integral)
    metric: str = distance()
    _: KW_ONLY
    n_epochs: int | None = option(None, Integral)
    learning_rate: float = option(1.0, Real)
    init: Any = option("auto", "pca", "spectral", "tswspectral", "random", np.ndarray)
    min_dist: float = option(0.1, Real)
    spread: float = option(1.0, Real)
    repulsion_strength: float = option(1.0, Real)
    negative_sample_rate: int = option(5, Integral)
    random_state: Any = seed()
    target_weight: float = option(0.5, 0.0)

    # The search for neighbours is exact and placing draws nothing, so these have no effect.
    low_memory: bool = flag(True)
    n_jobs: int | None = option(-1, None, Integral)
    transform_queue_size: float = option(4.0, Real)
    angular_rp_forest: bool = flag(False)
    transform_seed: int = option(42, Integral)
    force_approximation_algorithm: bool = flag(False)
    nearest_neighbor_backend: str = option("auto", str)
    verbose: int = verbosity(False)
    tqdm_kwds: dict[str, Any] | None = option(None, dict)

    metric_kwds: None = option(None, {})
    output_metric: str = option("euclidean")
    output_metric_kwds: None = option(None, {})
    set_op_mix_ratio: float = option(1.0)
    local_connectivity: float = option(1.0)
    a: None = option(None, instead="set min_dist and spread")
    b: None = option(None, instead="set min_dist and spread")
    target_n_neighbors: int = option(-1)
    target_metric: str = option("categorical")
    target_metric_kwds: None = option(None, {})
    transform_mode: str = option("embedding")
    unique: bool = option(False)
    densmap: bool = option(False)
    dens_lambda: float = option(2.0)
    dens_frac: float = option(0.3)
    dens_var_shift: float = option(0.1)
    output_dens: bool = option(False)
    disconnection_distance: None = option(None)
    precomputed_knn: Any = option((None, None, None), None)
    compatibility_layout: bool | None = option(None, False)
    optimizer: str | None = option(None, "adam")
    negative_selection_range: str = option("auto")
    negative_sample_scale: None = option(None)
    exclude_graph_neighbors: bool = option(False)
    negative_sample_scale_adaptation_samples: int = option(128)
    recursive_coarsening_ratio: int = option(4)
    coarse_layout_weights: str = option("transition")
    coarsen_on_layout_weights: bool = option(True)
    init_rescale: str = option("balance")
    init_scale_factor: float = option(1.0)
    recursive_init_kwds: None = option(None, {})
    umato: bool = option(False)
    umato_n_hubs: None = option(None)
    umato_global_epochs: None = option(None)

    _last_steps = ("placeUmap", "placeUmapCosine", "placeUmapTable")
    _renamed: ClassVar = {"turns": "n_epochs", "minDist": "min_dist", "rate": "learning_rate"}

    _positions = extra("near_position")
    _distances = extra("near_distance")

    # With `ensure_all_finite=False`, umap-learn lets NaN through. Here it is always refused.

    def fit(self, X: Any, y: Any = None, ensure_all_finite: bool | str = True) -> Self:
        """Fit the rows of `X`. `y` is there for pipelines."""
        return super().fit(X, y)

    def fit_transform(
        self,
        X: Any,
        y: Any = None,
        ensure_all_finite: bool | str = True,
        *,
        _standardise: bool = False,
    ) -> Any:
        """Fit the rows of `X`, and give their coordinates."""
        return self._learn(X, y, standardise=_standardise)

    def transform(self, X: Any, ensure_all_finite: bool | str = True) -> Any:
        """The coordinates of the rows of `X`, seen before or not."""
        return super().transform(X)

    @property
    def graph_(self) -> Any:
        """The weights of the links, as a sparse matrix that is built when asked for."""
        graph = links.two_way_graph(self._positions, umap.memberships(self._distances), 1)
        edges = np.append(graph.first, len(graph.to))
        return csr_matrix((graph.weight, graph.to, edges), (len(graph.first),) * 2)

    def _place_listed(self, X: Any) -> Reals:
        count = self._record.neighbours
        return umap.place_umap_from(self.embedding_, nearby_listed(X, count, count))

    def _learn(self, X: Any, y: Any, *more: Any, **named: Any) -> Any:
        # umap-learn would follow the labels. Every pipeline passes them, so they cannot be refused.
        if y is not None and self.target_weight != 0:
            self._warn("is unsupervised and does not use y; target_weight=0 silences this")
        return super()._learn(X, y, *more, **named)

    def _fit(self, X: Any, **given: Any) -> Fit:
        n, seed = X.shape[0], self._seed()
        if self.n_neighbors < 2:
            raise InputError(f"n_neighbors must be from 2 to {n}, not {self.n_neighbors}")
        if self.n_neighbors > n:
            self._warn(
                f"has only {n} rows, so it lowers n_neighbors from {self.n_neighbors} to {n}"
            )
        neighbours = min(int(self.n_neighbors), n)
        count = neighbours - 1  # n_neighbors includes the row itself
        rows, near, start = self._prepare_inputs(X, count, count, seed)
        coords = umap.umap_from(
            near,
            start,
            seed,
            self.min_dist,
            self.spread,
            umap.umap_turns(n) if self.n_epochs is None else self.n_epochs,
            self.learning_rate,
            self.negative_sample_rate,
            self.repulsion_strength,
        )
        near = distinct.nearby_of_every_row(rows, near)
        extras = {"near_position": near.position, "near_distance": near.distance}
        record = umap.UmapMap(self._points(X), coords[rows.point_index], neighbours)
        return self._fit_of(record, extras)
