"""Decides whether two targets gave the same answer."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from hb_runtime import InputError

TOLERANCE = 1e-9
# A result that should be zero, such as a residual, holds only the rounding of larger numbers.
_ROUNDING = 1e-12


def outcome(function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
    """The result of a call, or the `InputError` that refused it."""
    try:
        return function(*arguments, **named)
    except InputError as refusal:
        return refusal


def difference(got: Any, expected: Any, tolerance: float = TOLERANCE) -> str | None:
    """How two outcomes differ, or None. Reals are judged against the largest in their array."""
    if isinstance(got, InputError) or isinstance(expected, InputError):
        if type(got) is type(expected) and str(got) == str(expected):
            return None
        return f"{_described(got)}, against {_described(expected)}"
    if isinstance(expected, tuple):
        for number, pair in enumerate(zip(got, expected, strict=True)):
            if found := difference(pair[0], pair[1], tolerance):
                return f"in part {number}, {found}"
        return None
    a, b = np.asarray(got), np.asarray(expected)
    if (a.dtype, a.shape) != (b.dtype, b.shape):
        return f"{_described(a)}, against {_described(b)}"
    same = a == b
    if b.dtype.kind == "f":
        slack = tolerance * np.abs(b[np.isfinite(b)]).max(initial=0) + _ROUNDING
        with np.errstate(all="ignore"):
            same = np.isclose(a, b, rtol=0, atol=slack, equal_nan=True)
    if np.all(same):
        return None
    first = tuple(np.argwhere(~same)[0].tolist())
    return f"{a[first]}, against {b[first]}" + (f" at {list(first)}" if first else "")


def _described(result: Any) -> str:
    if isinstance(result, InputError):
        return f'the refusal "{result}"'
    if isinstance(result, np.ndarray):
        return f"{result.dtype} of shape {result.shape}"
    return "a result"
