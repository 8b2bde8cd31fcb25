"""Estimators that place a row with one product."""

# ruff: noqa: RUF009 (each of these calls makes a dataclass field)

from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self

from sklearn.exceptions import DataDimensionalityWarning
from sklearn.utils import assert_all_finite

from hb_prelude import (
    factor_analysis,
    linear_algebra,
    loadings,
    multivariate,
    projection,
    reduction,
)
from hb_reduce.estimators.base import Estimator, Fit, extra, fitted
from hb_reduce.estimators.density import Density
from hb_reduce.estimators.options import flag, option, seed
from hb_reduce.steps import Step
from hb_runtime import InputError
from hb_runtime.memory import Reals


class _Singular(Estimator):
    _least_rows = 1

    components_ = fitted("axes.T")
    explained_variance_ = fitted("variance")
    explained_variance_ratio_ = fitted("share")
    singular_values_ = fitted("singular")

    def inverse_transform(self, X: Any) -> Reals:
        """The rows that these coordinates stand for."""
        return self._restored(reduction.restore, X)


@dataclass(eq=False, repr=False)
class PCA(Density, _Singular):
    """Principal components. A fraction as `n_components` keeps that share of the variance.

    The result is always exact, so the solver's options have no effect.
    """

    n_components: float | None = option(None, Real)
    _: KW_ONLY
    copy: bool = flag(True)
    whiten: bool = flag(False)
    svd_solver: str = option("auto", "full", "covariance_eigh", "arpack", "randomized")
    tol: float = option(0.0, Real)
    iterated_power: int | str = option("auto", Integral)
    n_oversamples: int = option(10, Integral)
    power_iteration_normalizer: str = option("auto", "QR", "LU", "none")
    random_state: Any = seed()

    _last_steps = ("place",)
    _source_fields = ("variance",)
    _likelihood = staticmethod(factor_analysis.pca_likelihood)
    _covariance = staticmethod(loadings.pca_covariance)

    mean_ = fitted("mean")
    noise_variance_ = fitted("noise")
    n_samples_ = extra("rows")

    @property
    def n_components_(self) -> int:
        return len(self.components_)

    def _rederive(self, record: Any) -> Any:
        return reduction.whitened(record) if self.whiten else record

    def _fit(self, X: Any, **given: Any) -> Fit:
        k: Any = min(X.shape) if self.n_components is None else self.n_components
        precision = given["precision"].columns
        if not isinstance(k, Integral):
            if not 0 < k < 1:
                raise InputError(f"n_components must be an int, or between 0 and 1, not {k}")
            k = max(multivariate.components_for(X, k, precision), 1)
        reducer = reduction.fit_pca(X, k, precision)
        if self.whiten:
            reducer = reduction.whitened(reducer)
        return Fit([Step("place", reducer)], int(k), extras={"rows": X.shape[0]})


@dataclass(eq=False, repr=False)
class TruncatedSVD(_Singular):
    """Latent semantic analysis: the leading singular vectors of a table that is not centred.

    The result is always exact, so the solver's options have no effect.
    """

    n_components: int = option(2, Integral)
    _: KW_ONLY
    algorithm: str = option("randomized", "arpack")
    n_iter: int = option(5, Integral)
    n_oversamples: int = option(10, Integral)
    power_iteration_normalizer: str = option("auto", "QR", "LU", "none")
    random_state: Any = seed()
    tol: float = option(0.0, Real)

    _last_steps = ("place",)

    def _fit(self, X: Any, **given: Any) -> Fit:
        reducer = reduction.fit_lsa(X, self.n_components, given["precision"].columns)
        return Fit([Step("place", reducer)], int(self.n_components))


@dataclass(eq=False, repr=False)
class GaussianRandomProjection(Estimator):
    """A random linear map. With "auto", it has enough axes to keep distances within `eps`."""

    n_components: int | str = option("auto", Integral)
    _: KW_ONLY
    eps: float = option(0.1, Real)
    compute_inverse_components: bool = flag(False)
    random_state: Any = seed()

    _last_steps = ("placeProjection",)
    _least_rows = 1
    _renamed: ClassVar = {"distortion": "eps"}

    components_ = fitted("axes.T")
    inverse_components_ = extra("inverse_components")

    @property
    def n_components_(self) -> int:
        return len(self.components_)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Draw the map. Only the shape of `X` matters."""
        # No doorway sees these numbers.
        assert_all_finite(self._rows(X, reset=True), input_name="X")
        return super().fit(X, y)

    def inverse_transform(self, X: Any) -> Reals:
        """The shortest rows that are placed at these coordinates."""
        return self._restored(projection.restore_projection, X)

    def _fit(self, X: Any, **given: Any) -> Fit:
        rows, width = X.shape
        if isinstance(self.n_components, str):
            k = projection.projection_size(rows, self.eps)
            if not 0 < k <= width:
                raise InputError(
                    f"eps={self.eps} with n_samples={rows} calls for {k} components, but X has "
                    f"{width} features; raise eps, or set n_components"
                )
        elif (k := int(self.n_components)) > width:
            self._warn(f"widens {width} features to {k} components", DataDimensionalityWarning)
        model, extras = projection.fit_projection(width, k, self._seed()), {}
        if self.compute_inverse_components:
            inverse = projection.restore_projection(model, linear_algebra.identity(k))
            extras["inverse_components"] = inverse.T
        return Fit([Step("placeProjection", model)], k, extras=extras)
