"""What all estimators share: scikit-learn's protocol around a chain of fitted steps."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from numbers import Integral
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from hb_prelude import units
from hb_reduce.archive import Path
from hb_reduce.estimators.options import check_options
from hb_reduce.model_file import Saved, damaged, write_model
from hb_reduce.precision import get_precision
from hb_reduce.rounding import without_rounding
from hb_reduce.steps import Step, applied
from hb_runtime import InputError
from hb_runtime.conversion import converted, numeric
from hb_runtime.memory import Reals

# The Prelude's messages start with its own name for the argument at fault.
_PARAMETERS = {
    "x": "X",
    "v": "X",
    "d": "X",
    "gram": "X",
    "y": "X",
    "k": "n_components",
    "rank": "n_components",
    "dims": "n_components",
    "neighbours": "n_neighbors",
    "turns": "max_iter",
    "tolerance": "tol",
}


class Fit(NamedTuple):
    steps: list[Step]
    outputs: int
    coordinates: Reals | None = None  # of the fitted rows, if the fit finds them anyway
    extras: dict[str, Any] = {}  # noqa: RUF012


class Precision(NamedTuple):
    """The relative rounding error that `X` already held when it was passed to `fit`."""

    columns: Reals | None  # of the rows that `_fit` gets; None for float64
    dtype: float  # of the coarsest dtype in `X`; 0 for float64


def fitted(field: str) -> Any:
    """A fitted attribute that is a field of the last step's record, or with ".T" its transpose."""
    read, name = attrgetter(f"_record.{field}"), field.removesuffix(".T")

    def write(self: "Estimator", value: Any) -> None:
        value = convert_assigned(value, read(self))
        self._replace_fields(**{name: value if name == field else value.T.copy()})

    return property(read, write)


def extra(name: str) -> Any:
    """A fitted attribute that no record holds."""

    def read(self: "Estimator") -> Any:
        check_is_fitted(self)
        if name not in self._extras:
            raise AttributeError(f"this {type(self).__name__} was fitted without its {name}")
        return self._extras[name]

    def write(self: "Estimator", value: Any) -> None:
        self._extras = self._extras | {name: convert_assigned(value, read(self))}

    return property(read, write)


def convert_assigned(value: Any, current: Any) -> Any:
    """A copy of `value` in the type of the fitted attribute `current`, whose shape it must have."""
    array, current = numeric("value", value), np.asarray(current)
    if array.shape != current.shape:
        raise InputError(
            f"this fitted attribute has the shape {current.shape}, but the assigned value has "
            f"{array.shape}; to change a size, fit again"
        )
    array = converted("value", array, int if current.dtype.kind == "i" else float)
    return array if array.ndim else array.item()


class Estimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass is a dataclass of options, with a `_fit`."""

    _last_steps: ClassVar[tuple[str, ...]]
    _least_rows: ClassVar[int] = 2
    _renamed: ClassVar[dict[str, str]] = {}
    # Fields of the last record that users can change, and from which `_rederive` computes others.
    _source_fields: ClassVar[tuple[str, ...]] = ()

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the rows of `X`. `y` is there for pipelines."""
        self._learn(X, y, place=False)
        return self

    def fit_transform(self, X: Any, y: Any = None, *, _standardise: bool = False) -> Any:
        """Fit the rows of `X`, and give their coordinates."""
        return self._learn(X, y, standardise=_standardise)

    def fit_standardised(self, X: Any) -> Any:
        """As `fit_transform`, after giving each column mean 0 and variance 1.

        That step becomes part of the model and of its file, so both take rows in their own units.
        """
        return self.fit_transform(X, _standardise=True)  # the method that `set_output` wraps

    def transform(self, X: Any) -> Any:
        """The coordinates of the rows of `X`, seen before or not."""
        check_is_fitted(self)
        with self._own_words():
            X = self._rows(X, reset=False)
            return self._place_listed(X) if self._is_listed(X) else applied(self._get_steps(), X)

    def save(self, path: Path) -> None:
        """Write a file for `hb_reduce.load`, or `Model.Load` in C#, at exactly this path."""
        check_is_fitted(self)
        with self._own_words():
            check_options(self)
        # A user's subclass is saved as the estimator that it extends.
        kind = next(x for x in type(self).__mro__ if "_last_steps" in vars(x))
        names = getattr(self, "feature_names_in_", None)
        saved = Saved(
            kind.__name__,
            {x.name: getattr(self, x.name) for x in fields(kind)},
            self.n_features_in_,
            self._n_features_out,
            None if names is None else list(names),
            self._get_steps(),
            self._extras,
        )
        write_model(path, saved)

    @property
    def standardiser_(self) -> units.Standardiser | None:
        """The record that `fit_standardised` fitted, or None after any other fit."""
        check_is_fitted(self)
        first = self._steps[0]
        return first.record if first.function == "placeStandardised" else None

    def __sklearn_is_fitted__(self) -> bool:
        return "_steps" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._takes_distances
        tags.input_tags.positive_only = self._takes_distances
        tags.input_tags.sparse = True
        return tags

    def _fit(self, X: Any, **given: Any) -> Fit:
        """`given` holds the `precision` of `X`, and any other arguments of `fit`."""
        raise NotImplementedError

    def _is_listed(self, X: Any) -> bool:
        """Whether `X` lists only some distances. A doorway would read its gaps as zeros."""
        return self._takes_distances and issparse(X)

    def _place_listed(self, X: Any) -> Reals:
        raise InputError("a sparse table of distances is not supported; pass a dense one")

    def _learn(
        self, X: Any, y: Any, place: bool = True, standardise: bool = False, **given: Any
    ) -> Any:
        self.__dict__.pop("_steps", None)  # a fit that fails must not leave half of two models
        with self._own_words():
            check_options(self)
            columns = get_precision(X)
            precision = Precision(columns, 0.0 if columns is None else float(columns.max()))
            X, before = self._rows(X, reset=True), []
            if self.__sklearn_tags__().input_tags.pairwise:
                if standardise:
                    raise InputError("a precomputed table cannot be standardised")
                if X.shape[0] != X.shape[1]:
                    raise InputError(f"a precomputed X must be square, but its shape is {X.shape}")
            if standardise:
                standardiser = units.fit_standardiser(X, columns)
                before = [Step("placeStandardised", standardiser)]
                X = applied(before, X)
                columns = units.standardised_precision(standardiser, X, columns)
            fit = self._fit(X, precision=precision._replace(columns=columns), **given)
            placed = None
            if place:
                # A copy, since the model places new rows by its own coordinates.
                placed = (
                    applied(fit.steps, X) if fit.coordinates is None else fit.coordinates.copy()
                )
        self._keep([*before, *fit.steps], fit.outputs, fit.extras)
        return placed

    def _keep(self, steps: list[Step], outputs: int, extras: dict[str, Any]) -> None:
        self._steps, self._n_features_out, self._extras = steps, outputs, dict(extras)
        self._sources = {x: getattr(steps[-1].record, x).copy() for x in self._source_fields}

    def _replace_fields(self, **values: Any) -> None:
        *before, (function, record) = self._steps
        self._steps = [*before, Step(function, record._replace(**values))]

    def _get_steps(self) -> list[Step]:
        """The steps, made consistent with fitted attributes that were changed, in place or not."""
        record = self._steps[-1].record
        if all(np.array_equal(getattr(record, name), x) for name, x in self._sources.items()):
            return self._steps
        return [*self._steps[:-1], self._steps[-1]._replace(record=self._rederive(record))]

    def _rederive(self, record: Any) -> Any:
        return record

    @classmethod
    def _from_saved(cls, saved: Saved) -> Self:
        if saved.steps[-1].function not in cls._last_steps:
            raise damaged(f"a {saved.kind} cannot end with {saved.steps[-1].function}")
        if unknown := saved.parameters.keys() - {x.name for x in fields(cls)}:
            raise damaged(f"a {saved.kind} has no parameter {min(unknown)!r:.60}")
        self = cls(**saved.parameters)
        try:
            check_options(self)
        except InputError as error:
            raise damaged(str(error)) from None
        self._keep(saved.steps, saved.outputs, saved.extras)
        self.n_features_in_ = saved.inputs
        if saved.feature_names is not None:
            self.feature_names_in_ = np.array(saved.feature_names, object)
        return self

    @property
    def _record(self) -> Any:
        check_is_fitted(self)
        return self._steps[-1].record

    @property
    def _takes_distances(self) -> bool:
        return getattr(self, "metric", None) == "precomputed"

    def _rows(self, X: Any, reset: bool) -> Any:
        """`X` in the form that doorways take as it is. They look for NaN, so this does not."""
        if np.ma.isMaskedArray(X):
            X = numeric("X", X)  # scikit-learn would drop the mask
        # In a precomputed table of the wrong shape, scikit-learn wants a NaN reported first.
        shape = getattr(X, "shape", ())
        width = shape[:1] if reset else (self.n_features_in_,)
        X = validate_data(
            self,
            X,
            reset=reset,
            accept_sparse=("csr", "csc", "coo"),
            ensure_all_finite=self.__sklearn_tags__().input_tags.pairwise and shape[1:] != width,
            ensure_min_samples=self._least_rows if reset else 1,
        )
        if issparse(X):
            return X
        X = np.ascontiguousarray(X, np.float64)
        return without_rounding(X) if self._takes_distances else X

    def _prepared(self, X: Any) -> Any:
        """The rows as the last step sees them."""
        return applied(self._steps[:-1], self._rows(X, reset=False))

    def _restored(self, restore: Callable[..., Reals], X: Any, *more: Any) -> Reals:
        check_is_fitted(self)
        with self._own_words():
            rows = restore(self._get_steps()[-1].record, X, *more)
        return units.restore_standardised(self.standardiser_, rows) if self.standardiser_ else rows

    def _seed(self) -> int:
        state = self.random_state
        return int(
            state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1)
        )

    def _warn_unless_converged(self, record: Any) -> None:
        if not record.converged:
            message = f"did not converge in {record.turns} iterations; raise max_iter or tol"
            self._warn(message, ConvergenceWarning)

    def _warn(self, message: str, category: type[Warning] = UserWarning) -> None:
        warnings.warn(f"{type(self).__name__} {message}", category, stacklevel=2)

    @contextmanager
    def _own_words(self) -> Iterator[None]:
        """Puts the estimator's names in place of the Prelude's at the start of a refusal."""
        try:
            yield
        except InputError as error:
            names = _PARAMETERS | self._renamed
            cause = re.sub(r"^\w+: ", "", str(error))
            start = rf"^(?:the )?({'|'.join(names)})(?=\[| must| needs)"
            cause = re.sub(start, lambda found: names[found[1]], cause)
            cause = cause.replace("; raise neighbours", "; raise n_neighbors")
            if "negative entry" in cause or "cannot be negative" in cause:
                # scikit-learn's checks want these words.
                cause = f"Negative values in data: {cause.replace('but d ', 'but X ')}"
            raise InputError(f"{type(self).__name__}: {cause}") from None
