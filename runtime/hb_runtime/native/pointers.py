# mypy: disable-error-code="empty-body"
"""The annotations of a kernel's array parameters."""

from typing import ClassVar, Generic, TypeVar

import numpy as np

T = TypeVar("T")


class Pointer(Generic[T]):
    """The address of a C-contiguous array of any rank. Indices are flat, and are not checked."""

    dtypes: ClassVar[tuple[np.dtype[np.generic], ...]]

    def __getitem__(self, at: int) -> T: ...
    def __setitem__(self, at: int, value: T) -> None: ...


class Reals(Pointer[float]):
    """Elements of float64."""

    dtypes = (np.dtype(np.float64),)


class Singles(Pointer[float]):
    """Elements of float32, widened as they are read and rounded as they are written."""

    dtypes = (np.dtype(np.float32),)


class Ints(Pointer[int]):
    """Elements of int64."""

    dtypes = (np.dtype(np.int64),)


class Bools(Pointer[bool]):
    """Bytes, which are true unless 0."""

    dtypes = (np.dtype(np.bool_), np.dtype(np.uint8))
