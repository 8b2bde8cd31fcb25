"""Catches a kernel that reads or writes outside its arrays."""

import ctypes
import mmap
import os
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from hb_runtime.native import Kernel

_MARGIN, _MARK = 512, 77  # bytes before each array, and what they hold


def _guarded(array):
    """A copy, and the margin before it. Touching the page after it crashes the process."""
    end = ((array.nbytes + _MARGIN) // mmap.PAGESIZE + 1) * mmap.PAGESIZE
    pages = np.frombuffer(mmap.mmap(-1, end + mmap.PAGESIZE), np.uint8)
    if os.name == "posix":
        last_page = ctypes.c_void_p(pages.ctypes.data + end), ctypes.c_size_t(mmap.PAGESIZE)
        assert ctypes.CDLL(None).mprotect(*last_page, 0) == 0
    start = end - array.nbytes
    copy, margin = pages[start:end].view(array.dtype), pages[start - _MARGIN : start]
    copy[:], margin[:] = array.ravel(), _MARK
    return copy, margin


@contextmanager
def fenced():
    """Runs each kernel on guarded copies of its arrays."""
    plain = Kernel.__call__

    def call(kernel, *arguments):
        arrays = {id(x): x for x in arguments if isinstance(x, np.ndarray)}
        copies = {key: _guarded(array) for key, array in arrays.items()}
        code = plain(kernel, *(copies[id(x)][0] if id(x) in copies else x for x in arguments))
        for key, (copy, margin) in copies.items():
            assert (margin == _MARK).all(), "written out of range"
            if arrays[key].flags.writeable:
                arrays[key][...] = copy.reshape(arrays[key].shape)
        return code

    # Copies of an array that threads share would undo each other's work.
    with patch.object(Kernel, "__call__", call), patch.dict(os.environ, HB_THREADS="1"):
        yield
