"""Estimators that decompose a table of distances or of inner products."""

# ruff: noqa: RUF009 (each of these calls makes a dataclass field)

from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.utils.metaestimators import available_if

from hb_prelude import kernel_pca, kernels, metrics, reduction, scaling
from hb_reduce.estimators.base import Estimator, Fit, Precision, convert_assigned, extra, fitted
from hb_reduce.estimators.options import distance, flag, option, seed
from hb_reduce.steps import Step, applied
from hb_runtime import Arguments, InputError, fresh
from hb_runtime.memory import Reals

_KERNELS = {"linear": 0, "rbf": 1, "poly": 2, "sigmoid": 3, "cosine": 4}


def own_rows(X: Any) -> Reals:
    """A dense copy, for a model to keep."""
    return fresh(Arguments("fit").reals("X", X, "n", "p", finite=False), X)


def table_of(X: Any, metric: str) -> tuple[list[Step], Reals]:
    """The steps that lead from rows to their cosine or precomputed distances, and those of `X`."""
    steps = [Step("cosineTo", metrics.Reference(own_rows(X)))] if metric == "cosine" else []
    return steps, applied(steps, X)


@dataclass(eq=False, repr=False)
class ClassicalMDS(Estimator):
    """Classical scaling. With Euclidean distances it builds no n×n table."""

    n_components: int = option(2, Integral)
    _: KW_ONLY
    metric: str = distance()
    metric_params: None = option(None, {})

    _last_steps = ("place", "placeScaling")

    embedding_ = extra("embedding")
    eigenvalues_ = extra("eigenvalues")

    @property
    def dissimilarity_matrix_(self) -> Reals:
        """Measured when asked for, from the rows of `fit`, which a model file does not hold."""
        if self._record and not hasattr(self, "_fitted_rows"):
            raise AttributeError("a loaded ClassicalMDS has no dissimilarity_matrix_")
        rows: Any = self._fitted_rows
        return kernels.distance(rows, rows) if self._distances is None else self._distances

    @dissimilarity_matrix_.setter
    def dissimilarity_matrix_(self, value: Any) -> None:
        self._distances = convert_assigned(value, self.dissimilarity_matrix_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = not self._takes_distances
        return tags

    def _fit(self, X: Any, **given: Any) -> Fit:
        if self._is_listed(X):
            raise InputError("scaling needs every distance, so a sparse table is not supported")
        k, precision = int(self.n_components), given["precision"]
        if self.metric in ("cosine", "precomputed"):
            steps, X = table_of(X, self.metric)
            model = scaling.fit_scaling(X, k, precision.dtype)
            self._fitted_rows, self._distances = None, X
            steps, placed, values = [*steps, Step("placeScaling", model)], *model[:2]
        else:
            reducer = reduction.fit_euclidean_scaling(X, k, precision.columns)
            steps, placed = [Step("place", reducer)], reduction.place(reducer, X)
            values = reduction.scaling_values(reducer)
            self._fitted_rows, self._distances = X.copy(), None
        return Fit(steps, k, placed, {"embedding": placed, "eigenvalues": values})


@dataclass(eq=False, repr=False)
class KernelPCA(Estimator):
    """Principal components in a kernel's feature space.

    `n_landmarks` approximates it from that many random rows, with no n×n table.
    """

    n_components: int | None = option(None, Integral)
    _: KW_ONLY
    kernel: str = option(*_KERNELS, "precomputed", instead="pass your kernel's matrix as X")
    gamma: float | None = option(None, Real)
    degree: float = option(3, Real)
    coef0: float = option(1, Real)
    kernel_params: None = option(None, {})
    alpha: float = option(1.0, Real)
    fit_inverse_transform: bool = flag(False)
    eigen_solver: str = option("auto", "dense", "arpack", "randomized")
    tol: float = option(0, Real)
    max_iter: int | None = option(None, Integral)
    iterated_power: int | str = option("auto", Integral)
    remove_zero_eig: bool = flag(False)
    random_state: Any = seed()
    copy_X: bool = flag(True)
    n_jobs: int | None = option(None, Integral)
    n_landmarks: int | None = option(None, Integral)

    _last_steps = ("placeKernelPca", "placeGram")
    _renamed: ClassVar = {"width g": "gamma", "ridge": "alpha"}
    _source_fields = ("values",)

    eigenvalues_ = fitted("values")
    X_fit_ = fitted("points")
    gamma_ = fitted("g")
    dual_coef_ = extra("dual_coef")
    X_transformed_fit_ = extra("X_transformed_fit")

    @property
    def eigenvectors_(self) -> Reals:
        return kernels.unit_rows(self._record.coordinates.T).T

    @eigenvectors_.setter
    def eigenvectors_(self, value: Any) -> None:
        record = self._rederive(self._record, convert_assigned(value, self.eigenvectors_))
        steps = [*self._steps[:-1], self._steps[-1]._replace(record=record)]
        self._keep(steps, self._n_features_out, self._extras)

    def _rederive(self, record: Any, vectors: Reals | None = None) -> Any:
        vectors = self.eigenvectors_ if vectors is None else vectors
        model = scaling.with_eigenpairs(record._replace(**self._sources), record.values, vectors)
        return record._replace(**model._asdict())

    def _has_inverse(self) -> bool:
        if not self.fit_inverse_transform:
            raise AttributeError("inverse_transform needs a fit with fit_inverse_transform=True")
        return True

    @available_if(_has_inverse)  # type: ignore[untyped-decorator]
    def inverse_transform(self, X: Any) -> Reals:
        """Rows that would be placed near these coordinates, by kernel ridge regression."""
        inverse = kernel_pca.KernelInverse(self.X_transformed_fit_, self.dual_coef_)
        return self._restored(kernel_pca.restore_kernel_pca_by, X, inverse)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    def _fit(self, X: Any, **given: Any) -> Fit:
        model, extras = self._decomposed(X, given["precision"]), {}
        if self.n_components is None or self.remove_zero_eig:
            mask, cut = model.values > 0, ("coordinates", "values", "weights")
            model = model._replace(**{x: np.compress(mask, getattr(model, x), -1) for x in cut})
        if self.fit_inverse_transform:
            inverse = kernel_pca.fit_kernel_inverse(model, self.alpha)
            extras = {"X_transformed_fit": inverse.known, "dual_coef": inverse.dual}
        step = Step("placeGram" if self.kernel == "precomputed" else "placeKernelPca", model)
        return Fit([step], len(model.values), model.coordinates, extras)

    def _decomposed(self, X: Any, precision: Precision) -> Any:
        landmarks, k = self.n_landmarks, self.n_components
        if k is None or k > X.shape[0]:
            k = X.shape[0] if landmarks is None else landmarks
        if self.kernel == "precomputed":
            if self.fit_inverse_transform or landmarks is not None:
                raise InputError("fit_inverse_transform and n_landmarks need rows, not a kernel")
            return scaling.fit_gram(X, k, precision.dtype)
        kernel = _KERNELS[self.kernel], self.gamma, self.degree, self.coef0
        if landmarks is None:
            return kernel_pca.fit_kernel_pca(X, k, *kernel, precision.columns)
        return kernel_pca.fit_nystrom(X, k, landmarks, *kernel, self._seed(), precision.columns)
