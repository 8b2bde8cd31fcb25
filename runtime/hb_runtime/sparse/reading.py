"""Reads a SciPy sparse matrix without changing it, and without trusting its index arrays."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hb_runtime.errors import InputError
from hb_runtime.memory import room
from hb_runtime.sparse.matrix import Sparse


def is_sparse(value: object) -> bool:
    """Whether this is a SciPy sparse matrix or array, which can exist only after its import."""
    module = sys.modules.get("scipy.sparse")
    return module is not None and bool(module.issparse(value))


def checked(name: str, value: Any) -> Any:
    """The matrix in a form whose indices SciPy may follow, with numbers too wide to wrap."""
    from scipy import sparse

    kind = value.dtype if value.dtype.kind == "c" or value.dtype == np.int64 else np.float64
    try:
        if value.format in ("csr", "csc", "bsr"):
            starts, indices = np.asarray(value.indptr), np.asarray(value.indices)
            _check_whole(starts, indices)
            if (starts[1:] < starts[:-1]).any():
                raise ValueError("indptr must not decrease")
            # A new object, because the check may trim and convert the arrays that it holds.
            own = type(value)((np.asarray(value.data, kind), indices, starts), value.shape)
            own.check_format()
            return own
        entries = value.tocoo()
        _check_whole(*entries.coords)
        return sparse.coo_array((np.asarray(entries.data, kind), entries.coords), value.shape)
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} is not a valid sparse matrix: {error}") from None


def compressed(matrix: Any) -> Sparse:
    """A real matrix from `checked`, with its duplicates summed."""
    room(max(matrix.shape) + 1)
    rows = matrix.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    starts, columns = (np.require(x, np.int64, ["C", "A"]) for x in (rows.indptr, rows.indices))
    values = np.require(rows.data, np.float64, ["C", "A"])
    return Sparse((int(rows.shape[0]), int(rows.shape[1])), starts, columns, values)


def _check_whole(*indices: NDArray[Any]) -> None:
    if any(part.dtype.kind not in "iu" for part in indices):
        raise ValueError("indices must be whole numbers")
