"""One call that reduces a table by a method given by name."""

import re

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hb_prelude import multivariate, reduction
from hb_reduce.precision import get_precision
from hb_runtime import InputError

_KEPT_SHARE = 0.95

# For each method: how to count the axes that hold a share of the variance, and how to fit them.
_METHODS = {
    "PrincipalComponentsAnalysis": (multivariate.components_for, reduction.fit_pca),
    "LatentSemanticAnalysis": (reduction.topics_for, reduction.fit_lsa),
    "MultidimensionalScaling": (multivariate.components_for, reduction.fit_euclidean_scaling),
}


def dimension_reduce(
    data: ArrayLike, k: int | None = None, method: str = "PrincipalComponentsAnalysis"
) -> NDArray[np.float64]:
    """The coordinates of each row of `data` along `k` axes, the strongest first.

    Args:
        data: n×p, one point in each row. Columns count by their units, so standardise unlike ones.
        k: the number of axes; without it, the fewest that keep 95% of the variance. Finding that
            number can take a whole decomposition, so give `k` for a large sparse table.
        method: "PrincipalComponentsAnalysis", "LatentSemanticAnalysis" (which centres nothing)
            or "MultidimensionalScaling" (of the Euclidean distances, for any number of rows).

    Raises:
        InputError: for an unknown method, for data that is not a table of finite numbers or whose
            spread is beyond about 1e±150, and for a `k` below 1 or above the rank of the data.
            No axis is ever filled with zeros.
    """
    if not isinstance(method, str) or method not in _METHODS:
        names = ", ".join(map(repr, _METHODS))
        raise InputError(f"dimension_reduce: method must be one of {names}, not {method!r}")
    try:
        return _reduced(data, k, method)
    except InputError as refusal:
        # The caller knows neither the Prelude's function nor its name for the table.
        cause = re.sub(r"\bx\b", "data", re.sub(r"^\w+: ", "", str(refusal)))
        raise InputError(f"dimension_reduce: {cause}") from None


def _reduced(data: ArrayLike, k: int | None, method: str) -> NDArray[np.float64]:
    (count_for, fit), precision = _METHODS[method], get_precision(data)
    if k is None:
        k = count_for(data, _KEPT_SHARE, precision)
        if k == 0:
            raise InputError("all rows are equal, so there is no variance to keep")
    reducer = fit(data, k, precision)
    rank = np.count_nonzero(reducer.singular)
    if rank < k:
        raise InputError(f"k must be at most {rank}, the data's rank, not {k}")
    return reduction.place(reducer, data)
