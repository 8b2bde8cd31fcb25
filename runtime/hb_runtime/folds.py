"""Reductions along one axis, for the NumPy engine.

NumPy pays for a call of its inner loop at each row, which dwarfs the work when rows are short.
"""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hb_runtime.sweeps import COMBINE, Element, Fold, neutral

_MANY_ROWS = 512
_JOINED = 64  # rows that are taken as one
_FEW_COLUMNS = 6  # up to so many, a pass for each is quicker
_ELEMENTS: dict[str, Element] = {"f": float, "i": int, "b": bool}


def down(fold: Fold, terms: NDArray[Any]) -> NDArray[Any]:
    """The totals along the first axis."""
    rows = len(terms)
    if rows >= _MANY_ROWS and rows < terms.size < _JOINED * rows and terms.flags.c_contiguous:
        whole = rows - rows % _JOINED
        joined = _reduced(fold, terms[:whole].reshape(-1, _JOINED, *terms.shape[1:]), 0)
        terms = np.concatenate([joined, terms[whole:]])
    return _reduced(fold, terms, 0)


def along(fold: Fold, terms: NDArray[Any]) -> NDArray[Any]:
    """The totals along the last axis."""
    columns = terms.shape[-1]
    if 1 < columns <= _FEW_COLUMNS and terms.size >= _MANY_ROWS * columns:
        return reduce(COMBINE[fold], np.moveaxis(terms, -1, 0))  # type: ignore[no-any-return]
    return _reduced(fold, terms, -1)


def _reduced(fold: Fold, terms: NDArray[Any], axis: int) -> NDArray[Any]:
    start = neutral(fold, _ELEMENTS[terms.dtype.kind])
    return COMBINE[fold].reduce(terms, axis, initial=start)  # type: ignore[no-any-return]
