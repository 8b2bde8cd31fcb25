"""Disturbs the interpreter's last digits, to learn how much of a result is rounding."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from hb.ir.ops import OPS

_INEXACT = ("add", "sub", "mul", "divide", "power", "sqrt", "exp", "log")
_SHARE = 4e-15


def nudged(value: Any, seed: int) -> Any:
    """Equal numbers stay equal, so a symmetric matrix stays so. Whole numbers do not move."""
    if isinstance(value, list | tuple):
        return type(value)(nudged(item, seed) for item in value)
    reals = np.asarray(value.toarray() if hasattr(value, "toarray") else value)
    if reals.dtype != np.float64:
        return value
    with np.errstate(all="ignore"):
        noise = (reals.view(np.int64) + seed) * 0x2545F4914F6CDD1D / 2.0**63
        return np.where(reals == np.floor(reals), reals, reals * (1 + _SHARE * noise))[()]


def shaken(call: Callable[..., Any], arguments: list[Any], seed: int) -> Any:
    """The call with its arguments and operations nudged. Nothing else may compile meanwhile."""
    exact = dict(OPS)

    def rough(name: str) -> Callable[..., Any]:
        def meaning(*operands: Any) -> Any:
            if name == "mul" and 0 in operands:  # a term that a scatter skips may be 0 · ∞
                operands = tuple(x if np.isfinite(x) else 1.0 for x in operands)
            return nudged(exact[name].meaning(*operands), seed)

        return meaning

    OPS.update({name: exact[name]._replace(meaning=rough(name)) for name in _INEXACT})
    try:
        return call(*nudged(arguments, seed))
    finally:
        OPS.update(exact)
