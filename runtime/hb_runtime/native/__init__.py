"""Kernels: Python functions over pointers and 8-lane vectors, run as machine code.

    function ─frontend→ LLVM IR ─machine→ object code ─cache→ disk ─machine→ an address for ctypes

Only `frontend` and `bindings` import Numba, and only when the cache misses. `primitives`,
`access` and `elementary` give the functions of `hb_runtime.lanes` their meaning.
"""

from hb_runtime.native.availability import NativeUnavailable
from hb_runtime.native.fingerprint import helper
from hb_runtime.native.kernels import Kernel, kernel
from hb_runtime.native.pointers import Bools, Ints, Reals, Singles
from hb_runtime.native.polling import POLL_BUDGET, poll

__all__ = [
    "POLL_BUDGET",
    "Bools",
    "Ints",
    "Kernel",
    "NativeUnavailable",
    "Reals",
    "Singles",
    "helper",
    "kernel",
    "poll",
]
