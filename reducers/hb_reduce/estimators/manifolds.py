"""Estimators that flatten a sheet along its graph of neighbours."""

# ruff: noqa: RUF009 (each of these calls makes a dataclass field)

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np

from hb_prelude import graphs, isomap, locally_linear, scaling
from hb_reduce.estimators.base import Estimator, Fit, fitted
from hb_reduce.estimators.listed import as_table, nearby_listed
from hb_reduce.estimators.options import distance, option, seed
from hb_reduce.estimators.scaling import KernelPCA, table_of
from hb_reduce.steps import Step
from hb_runtime import InputError
from hb_runtime.memory import Reals

_SEARCHES = ("auto", "brute", "kd_tree", "ball_tree")


class _Sheet(Estimator):
    embedding_ = fitted("coordinates")

    @property
    def nbrs_(self) -> Any:
        """scikit-learn's search among the fitted rows, built when asked for."""
        from sklearn.neighbors import NearestNeighbors

        record = self._record
        if not record.points.size:
            raise AttributeError("nbrs_ needs the Euclidean metric")
        return NearestNeighbors(n_neighbors=record.neighbours).fit(record.points)


@dataclass(eq=False, repr=False, kw_only=True)
class Isomap(_Sheet):
    """Classical scaling of the distances along a graph of neighbours.

    `n_landmarks` uses only the paths to that many random rows, with no n×n table.
    """

    n_neighbors: int = option(5, Integral)
    radius: None = option(None)
    n_components: int = option(2, Integral)
    eigen_solver: str = option("auto", "arpack", "dense")
    tol: float = option(0, Real)
    max_iter: int | None = option(None, Integral)
    path_method: str = option("auto", "FW", "D")
    neighbors_algorithm: str = option(*_SEARCHES)
    n_jobs: int | None = option(None, Integral)
    metric: str = distance("minkowski")
    p: float = option(2)
    metric_params: None = option(None, {})
    n_landmarks: int | None = option(None, Integral)
    random_state: Any = seed(0)

    _last_steps = ("placeIsomap", "placeIsomapTable")

    dist_matrix_ = fitted("paths")

    @property
    def kernel_pca_(self) -> KernelPCA:
        """A copy of the scaling of the paths, as an estimator."""
        model = scaling.ScalingModel(
            *map(np.copy, self._record[: len(scaling.ScalingModel._fields)])
        )
        inner = KernelPCA(len(model.values), kernel="precomputed")
        inner._keep([Step("placeGram", model)], len(model.values), {})
        inner.n_features_in_ = len(model.centre)
        return inner

    def reconstruction_error(self) -> float:
        """How far the map's inner products are from those that the paths call for."""
        with self._own_words():
            return isomap.isomap_error(self._record)

    def _place_listed(self, X: Any) -> Reals:
        count = self._record.neighbours
        table = as_table(nearby_listed(X, count, count), X.shape[1])
        return isomap.place_isomap_table(self._record, table)

    def _fit(self, X: Any, **given: Any) -> Fit:
        sizes, precision = (self.n_neighbors, self.n_components), given["precision"].dtype
        if self._is_listed(X):
            count = max(self.n_neighbors, 1)  # the fit refuses fewer
            near = nearby_listed(X, count, count, skip_self=True)
            if (pieces := graphs.piece_count(near.position)) > 1:
                raise InputError(
                    f"a sparse graph in {pieces} pieces cannot be bridged; raise n_neighbors"
                )
            X = as_table(near, X.shape[1])
        if self.metric in ("cosine", "precomputed"):
            if self.n_landmarks is not None:
                raise InputError("n_landmarks needs the Euclidean metric")
            steps, table = table_of(X, self.metric)
            steps.append(
                Step("placeIsomapTable", isomap.fit_isomap_table(table, *sizes, precision))
            )
        elif self.n_landmarks is None:
            steps = [Step("placeIsomap", isomap.fit_isomap(X, *sizes, precision))]
        else:
            sampled = isomap.fit_landmark_isomap(
                X, *sizes, self.n_landmarks, self._seed(), precision
            )
            steps = [Step("placeIsomap", sampled)]
        model = steps[-1].record
        if model.pieces > 1:
            self._warn(
                f"found {model.pieces} connected components in the graph of neighbours, and "
                "bridged them by their shortest links; raise n_neighbors to avoid that"
            )
        return Fit(steps, int(self.n_components), model.coordinates)


@dataclass(eq=False, repr=False, kw_only=True)
class LocallyLinearEmbedding(_Sheet):
    """The map in which each row is still the same mix of its neighbours."""

    n_neighbors: int = option(5, Integral)
    n_components: int = option(2, Integral)
    reg: float = option(1e-3, Real)
    eigen_solver: str = option("auto", "arpack", "dense")
    tol: float = option(1e-6, Real)
    max_iter: int = option(100, Integral)
    method: str = option("standard")
    hessian_tol: float = option(1e-4, Real)
    modified_tol: float = option(1e-12, Real)
    neighbors_algorithm: str = option(*_SEARCHES)
    random_state: Any = seed()
    n_jobs: int | None = option(None, Integral)

    _last_steps = ("placeLle",)
    _renamed: ClassVar = {"ridge": "reg"}

    reconstruction_error_ = fitted("error")

    @property
    def n_neighbors_(self) -> int:
        """The count that was used: above `n_neighbors` where that would collapse the map."""
        return int(self._record.neighbours)

    def _fit(self, X: Any, **given: Any) -> Fit:
        model = locally_linear.fit_lle(X, self.n_neighbors, self.n_components, self.reg)
        if model.neighbours > self.n_neighbors:
            cause = "closed groups"
            if model.pieces > 1:
                cause = f"{model.pieces} connected components"
            self._warn(
                f"raised n_neighbors from {self.n_neighbors} to {model.neighbours}, since {cause} "
                "in the graph of neighbours made the null space degenerate"
            )
        return Fit([Step("placeLle", model)], int(self.n_components), model.coordinates)
