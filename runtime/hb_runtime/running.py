"""Running totals along the first axis."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hb_runtime.memory import empty
from hb_runtime.sweeps import COMBINE, Fold, neutral


def running(terms: NDArray[Any], fold: Fold, *, fused: bool = False) -> NDArray[Any]:
    """Row m holds the total of the first m rows, so there is one more row than was given."""
    dtype = float if terms.dtype.kind == "f" else int
    totals = empty((len(terms) + 1, *terms.shape[1:]), dtype)
    totals[0] = neutral(fold, dtype)
    totals[1:] = terms
    with np.errstate(all="ignore"):
        return COMBINE[fold].accumulate(totals, out=totals)
