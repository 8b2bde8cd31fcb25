"""The methods of estimators that fit a normal distribution to their rows."""

from typing import Any, ClassVar

from hb_prelude import loadings, multivariate
from hb_reduce.estimators.base import Estimator
from hb_runtime.memory import Reals


class Density(Estimator):
    _likelihood: ClassVar[Any]
    _covariance: ClassVar[Any]

    def score_samples(self, X: Any) -> Reals:
        """The log-density of each row."""
        with self._own_words():
            densities: Reals = self._likelihood(self._record, self._prepared(X))
        return densities

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-density of the rows."""
        return float(multivariate.means(self.score_samples(X)[:, None])[0])

    def get_covariance(self) -> Reals:
        """The covariance of the columns under the model."""
        covariance: Reals = self._covariance(self._record)
        return covariance

    def get_precision(self) -> Reals:
        """The inverse of `get_covariance()`."""
        covariance = self.get_covariance()
        with self._own_words():
            return loadings.precision_of(covariance)
