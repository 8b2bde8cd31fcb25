"""Allocation that raises an error at once for arrays that the machine cannot hold.

Most systems grant any request and kill the process later, when the pages are touched, so waiting
for a MemoryError is not enough.
"""

import gc
import mmap
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from hb_runtime import cgroups
from hb_runtime.errors import InputError

Reals = NDArray[np.float64]

UNCHECKED_BYTES = 1 << 26  # bytes; below this the system is not asked
DTYPES: dict[type, np.dtype[Any]] = {
    float: np.dtype(np.float64),
    int: np.dtype(np.int64),
    bool: np.dtype(np.bool_),
}

_STATM_FILE = Path("/proc/self/statm")
_large_arrays: WeakValueDictionary[int, NDArray[Any]] = WeakValueDictionary()


def empty(shape: Sequence[int], dtype: type = float) -> NDArray[Any]:
    """A new array of `float` (float64), `int` (int64) or `bool`, with its elements unset."""
    element = DTYPES[dtype]
    needed = _checked_bytes(shape, element.itemsize)
    if needed > UNCHECKED_BYTES:
        require_memory((element.itemsize, *shape))
    try:
        array = np.empty(shape, element)
    except MemoryError:
        raise InputError(f"{_needs(shape, needed)}, which is more than is free") from None
    if needed > UNCHECKED_BYTES:
        _large_arrays[id(array)] = array
    return array


def require_memory(*arrays: Sequence[int]) -> None:
    """Raise an InputError unless these new arrays fit beside what the process holds already.

    Each array is given as its element size in bytes, followed by its shape.
    """
    valid = [(itemsize, shape) for itemsize, *shape in arrays if min(shape, default=0) >= 0]
    needed, limit = sum(_checked_bytes(shape, size) for size, shape in valid), get_memory_limit()
    if needed + _measure_used_bytes() <= limit:
        return
    gc.collect()
    if needed + (used := _measure_used_bytes()) > limit:
        demand = f"{len(valid)} arrays need {_gigabytes(needed)} of memory together"
        demand = demand if len(valid) > 1 else _needs(valid[0][1], needed)
        if needed <= limit:
            total = _gigabytes(needed + used)
            demand += f", which makes {total} with the {_gigabytes(used)} already in use"
        raise InputError(f"{demand}, but this machine has {_gigabytes(limit)}")


def room(*shape: int) -> None:
    """Refuse a shape whose 8-byte elements cannot fit in this machine's memory."""
    _checked_bytes(shape, 8)


def _checked_bytes(shape: Sequence[int], itemsize: int) -> int:
    needed = itemsize
    for size in shape:
        if size < 0:
            raise InputError(f"an array cannot have the negative size {size}")
        needed *= int(size)  # a product of NumPy's ints would wrap
    if needed > UNCHECKED_BYTES and needed > (installed := get_memory_limit()):
        raise InputError(f"{_needs(shape, needed)}, but this machine has {_gigabytes(installed)}")
    return needed


def _needs(shape: Sequence[int], needed: int) -> str:
    return f"an array of {'×'.join(map(str, shape))} elements needs {_gigabytes(needed)} of memory"


def _gigabytes(count: int) -> str:
    return f"{count / 1e9:.1f} GB"


def _measure_used_bytes() -> int:
    """A lower bound. An array is resident only once written, and mapped files do not count."""
    used = sum(array.nbytes for ref in _large_arrays.valuerefs() if (array := ref()) is not None)
    with suppress(OSError):
        _, resident, shared, *_ = map(int, _STATM_FILE.read_bytes().split())
        used = max(used, (resident - shared) * mmap.PAGESIZE)
    return used


@cache
def get_memory_limit() -> int:
    """The bytes of physical memory, or the control group's limit if that is lower."""
    if sys.platform == "win32":
        import ctypes

        kilobytes = ctypes.c_ulonglong()
        known = ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes))
        return kilobytes.value * 1024 if known else sys.maxsize
    else:
        installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        return int(min(installed, cgroups.read_memory_limit()))
