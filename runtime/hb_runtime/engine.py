"""The choice between a module's two engines: plain NumPy, and its fused kernels."""

import os
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

from hb_runtime.blas import one_blas_thread
from hb_runtime.errors import InputError
from hb_runtime.native import NativeUnavailable

T = TypeVar("T")

# Element operations from which kernels repay their loading. Below it NumPy takes milliseconds.
FUSED_WORK = 2e7

_warned = False


def wants_fused(work: float) -> bool:
    """Whether a call of this many element operations runs the kernels. HB_ENGINE overrides."""
    engine = os.environ.get("HB_ENGINE")
    if not engine:
        return work >= FUSED_WORK
    if engine not in ("numpy", "fused"):
        raise InputError(f"HB_ENGINE must be 'numpy' or 'fused', not {engine!r}")
    return engine == "fused"


def run_fused(function: Callable[..., T], *args: Any) -> T | None:
    """function(*args) with BLAS on one thread, or None if kernels cannot run on this machine."""
    global _warned
    try:
        with one_blas_thread():
            return function(*args)
    except NativeUnavailable as reason:
        if not _warned:
            _warned = True
            message = f"hb is running on NumPy alone, which is slower: {reason}"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        return None
