"""The precision at which a table was stored, which the Prelude needs to judge its rank."""

from typing import Any

import numpy as np

from hb_runtime.memory import Reals


def get_precision(table: Any) -> Reals | None:
    """The machine epsilon of each column stored in less than float64, and 0 for the others.

    It is None, which asks for the Prelude's default, if there is no such column.
    """
    if hasattr(table, "columns") and hasattr(table, "dtypes"):
        epsilons = np.array([_get_epsilon(dtype) for dtype in table.dtypes])
    elif len(getattr(table, "shape", ())) == 2:
        epsilons = np.full(table.shape[1], _get_epsilon(getattr(table, "dtype", None)))
    elif isinstance(table, list | tuple) and table and getattr(table[0], "ndim", 0) == 1:
        epsilons = np.full(len(table[0]), _get_epsilon(table[0].dtype))
    else:
        return None
    return epsilons if epsilons.any() else None


def _get_epsilon(dtype: Any) -> float:
    # By name, since pandas and Polars have dtypes of their own.
    name = (dtype.name if isinstance(dtype, np.dtype) else str(dtype)).lower()
    kinds = [kind for kind in ("float16", "float32") if kind in name]
    return float(np.finfo(kinds[0]).eps) if kinds else 0.0
