"""Declares an estimator's parameter once: its default, and the other values that it may take.

Ranges are left to the Prelude, which knows them for the data at hand.
"""

from dataclasses import field, fields
from numbers import Integral, Real
from typing import Any

import numpy as np

from hb_runtime import InputError

_KINDS = {
    Integral: "a whole number",
    Real: "a number",
    np.ndarray: "an array",
    np.random.RandomState: "a RandomState",
    dict: "a dict",
    str: "a text",
}


def option(default: Any, *others: Any, instead: str = "") -> Any:
    """`others` are values or types. With none, it is a peer's option that is refused when set."""
    return field(default=default, metadata={"allowed": (default, *others), "instead": instead})


def flag(default: bool) -> Any:
    return option(default, not default)


def seed(default: int | None = None) -> Any:
    return option(default, None, Integral, np.random.RandomState)


def verbosity(default: int = 0) -> Any:
    return option(default, False, True, Integral)


def distance(default: str = "euclidean") -> Any:
    names = ("euclidean", "l2", "minkowski", "cosine", "precomputed")
    return option(default, *names, instead="pass a table of your own with metric='precomputed'")


def check_options(estimator: Any) -> None:
    for each in fields(estimator):
        value, allowed = getattr(estimator, each.name), each.metadata.get("allowed")
        if allowed and not any(_fits(value, x) for x in allowed):
            kinds = [x for x in allowed if isinstance(x, type)]
            values = [x for x in allowed if x not in kinds and not any(_fits(x, y) for y in kinds)]
            names = [*(_KINDS[x] for x in kinds), *dict.fromkeys(map(repr, values))]
            instead = each.metadata["instead"]
            raise InputError(
                f"{each.name}={value!r:.60} is not supported; it must be {' or '.join(names)}"
                + (f", or {instead}" if instead else "")
            )


def _fits(value: Any, allowed: Any) -> bool:
    if isinstance(value, bool | np.bool_) or isinstance(allowed, bool):
        return isinstance(value, bool | np.bool_) and bool(value) is allowed
    if isinstance(allowed, type):
        return isinstance(value, allowed)
    if isinstance(allowed, tuple):
        return isinstance(value, tuple | list) and all(x is None for x in value)
    # An array, a data frame or a sparse matrix would compare element by element.
    return isinstance(value, str | Real | dict | None) and bool(value == allowed)
