"""Estimators that explain each row as a mix of hidden parts."""

# ruff: noqa: RUF009 (each of these calls makes a dataclass field)

from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, Self

from hb_prelude import factor_analysis, independent, loadings, multivariate, nonnegative
from hb_reduce.estimators.base import Estimator, Fit, fitted
from hb_reduce.estimators.density import Density
from hb_reduce.estimators.options import flag, option, seed, verbosity
from hb_reduce.steps import Step
from hb_runtime import InputError
from hb_runtime.conversion import numeric
from hb_runtime.memory import Reals

_NMF_STARTS = {None: None, "random": 0, "nndsvd": 1, "nndsvda": 2}
_CONTRASTS = {"logcosh": 0, "exp": 1, "cube": 2}
_BALANCES = {"varimax": 1, "quartimax": 0}


def _fit_of(estimator: Estimator, model: Any) -> Fit:
    """These models place a row without the fitted rows' coordinates, so they do not keep them."""
    estimator._warn_unless_converged(model)
    step = Step(estimator._last_steps[0], model._replace(coordinates=model.coordinates[:0].copy()))
    return Fit([step], model.coordinates.shape[1], model.coordinates)


@dataclass(eq=False, repr=False)
class NMF(Estimator):
    """Non-negative factors that minimise the squared error, by coordinate descent."""

    n_components: int | str | None = option("auto", None, Integral)
    _: KW_ONLY
    init: str | None = option(*_NMF_STARTS, "custom")
    solver: str = option("cd")
    beta_loss: str | float = option("frobenius", 2)
    tol: float = option(1e-4, Real)
    max_iter: int = option(200, Integral)
    random_state: Any = seed()
    alpha_W: float = option(0.0)
    alpha_H: float | str = option("same", 0.0)
    l1_ratio: float = option(0.0, Real)
    verbose: int = verbosity()
    shuffle: bool = option(False)

    _last_steps = ("placeNmfExact", "placeNmf")
    _least_rows = 1

    components_ = fitted("parts")
    reconstruction_err_ = fitted("error")
    n_iter_ = fitted("turns")

    @property
    def n_components_(self) -> int:
        return len(self.components_)

    def fit(self, X: Any, y: Any = None, W: Any = None, H: Any = None) -> Self:
        """Fit the rows of `X`, starting from `W` and `H` if `init` is "custom"."""
        self._learn(X, y, place=False, W=W, H=H)
        return self

    def fit_transform(
        self, X: Any, y: Any = None, W: Any = None, H: Any = None, *, _standardise: bool = False
    ) -> Any:
        """As `fit`, and give the amounts of the parts in each row."""
        return self._learn(X, y, standardise=_standardise, W=W, H=H)

    def inverse_transform(self, X: Any) -> Reals:
        """The rows that these amounts of the parts make up."""
        return self._restored(nonnegative.restore_nmf, X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags

    def _fit(self, X: Any, W: Any = None, H: Any = None, **given: Any) -> Fit:
        k, is_custom = self.n_components, self.init == "custom"
        if (W is not None, H is not None) != (is_custom, is_custom):
            raise InputError("init='custom' needs both W and H, and no other init takes them")
        rank = X.shape[1] if k is None or isinstance(k, str) else k
        if is_custom:
            if k != "auto" and numeric("H", H).shape[:1] != (rank,):
                raise InputError(f"H must have a row for each of the {rank} components")
            return _fit_of(self, nonnegative.fit_nmf_from(X, W, H, self.max_iter, self.tol))
        start = _NMF_STARTS[self.init]
        model = nonnegative.fit_nmf(X, rank, self.max_iter, self.tol, start, self._seed())
        return _fit_of(self, model)


@dataclass(eq=False, repr=False)
class FactorAnalysis(Density):
    """Hidden normal factors, with noise of its own in each column, by maximum likelihood."""

    n_components: int | None = option(None, Integral)
    _: KW_ONLY
    tol: float = option(1e-2, Real)
    copy: bool = flag(True)
    max_iter: int = option(1000, Integral)
    noise_variance_init: None = option(None)
    svd_method: str = option("randomized", "lapack")
    iterated_power: int = option(3, Integral)
    rotation: str | None = option(None, *_BALANCES)
    random_state: Any = seed(0)

    _last_steps = ("placeFactorAnalysis",)
    _source_fields = ("loadings", "noise")
    _likelihood = staticmethod(factor_analysis.factor_likelihood)
    _covariance = staticmethod(loadings.factor_covariance)

    components_ = fitted("loadings.T")
    mean_ = fitted("mean")
    noise_variance_ = fitted("noise")
    n_iter_ = fitted("turns")

    @property
    def loglike_(self) -> list[float]:
        """The last iteration's log-likelihood alone."""
        return [self._record.likelihood]

    def inverse_transform(self, X: Any) -> Reals:
        """The expected rows, given these factors."""
        return self._restored(factor_analysis.restore_factor_analysis, X)

    def _rederive(self, record: Any) -> Any:
        return factor_analysis.reweighted_factors(record)

    def _fit(self, X: Any, **given: Any) -> Fit:
        k = X.shape[1] if self.n_components is None else self.n_components
        settings = self.max_iter, self.tol, given["precision"].columns
        model: Any = factor_analysis.fit_factor_analysis(X, k, *settings)
        if self.rotation:
            turned = loadings.rotated_factors(model, _BALANCES[self.rotation])
            model = factor_analysis.FactorModel(*turned)
        return _fit_of(self, model)


@dataclass(eq=False, repr=False)
class FastICA(Estimator):
    """Independent sources of variance 1. By default there are as many as the data's rank."""

    n_components: int | None = option(None, Integral)
    _: KW_ONLY
    algorithm: str = option("parallel")
    whiten: str = option("unit-variance")
    fun: str = option(*_CONTRASTS)
    fun_args: dict[str, float] | None = option(None, {}, {"alpha": 1.0})
    max_iter: int = option(200, Integral)
    tol: float = option(1e-4, Real)
    w_init: None = option(None)
    whiten_solver: str = option("svd", "eigh")
    random_state: Any = seed()

    _last_steps = ("placeFastIca",)

    components_ = fitted("unmixing.T")
    mixing_ = fitted("mixing")
    mean_ = fitted("mean")
    whitening_ = fitted("whitening.T")
    n_iter_ = fitted("turns")

    def transform(self, X: Any, copy: bool = True) -> Any:
        """The sources of the rows of `X`, which is never changed."""
        return super().transform(X)

    def inverse_transform(self, X: Any, copy: bool = True) -> Reals:
        """The rows that these sources mix into."""
        return self._restored(independent.restore_fast_ica, X)

    def _fit(self, X: Any, **given: Any) -> Fit:
        k, precision = self.n_components, given["precision"].columns
        if k is None:
            k = max(multivariate.components_for(X, 1, precision), 1)
        settings = _CONTRASTS[self.fun], self.max_iter, self.tol, self._seed(), precision
        model = independent.fit_fast_ica(X, k, *settings)
        return _fit_of(self, model)
