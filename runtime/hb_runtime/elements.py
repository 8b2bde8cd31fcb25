"""What generated NumPy code needs beyond NumPy's own functions."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hb_runtime.errors import refuse
from hb_runtime.memory import empty
from hb_runtime.sweeps import COMBINE, Fold, neutral

_BLOCK_ELEMENTS = 1 << 17  # a few temporaries of this size stay in cache


def row_blocks(rows: int, *row_shape: int) -> Iterator[slice]:
    """Blocks of `range(rows)`, each so short that an array of such rows is small."""
    elements = 1
    for size in row_shape:
        elements *= max(int(size), 1)
    length = max(1, _BLOCK_ELEMENTS // elements)
    return (slice(start, min(start + length, rows)) for start in range(0, rows, length))


def spread(value: Any, *shape: int) -> NDArray[Any]:
    """A new array of that shape, filled by broadcasting."""
    result = empty(shape, {"f": float, "i": int, "b": bool}[np.asarray(value).dtype.kind])
    result[...] = value
    return result


def gather(array: NDArray[Any], *indices: Any) -> Any:
    """`array[indices]`, with some element in the place of those out of range."""
    if array.size == 0:
        return np.zeros(np.broadcast(*indices).shape + array.shape[len(indices) :], array.dtype)[()]
    if len(indices) == 1 and np.ndim(indices[0]) and array.flags.c_contiguous:
        return array.take(indices[0], axis=0, mode="clip")
    sizes = zip(indices, array.shape, strict=False)
    return array[tuple(np.maximum(np.minimum(index, size - 1), 0) for index, size in sizes)]


def scatter(
    shape: tuple[int, ...], values: NDArray[Any], *targets: Any, fold: Fold = "sum"
) -> NDArray[Any]:
    """The total of the values at each target. Targets out of range add nothing."""
    result = spread(neutral(fold, float if values.dtype.kind == "f" else int), *shape)
    flat: Any = 0
    inside: Any = np.True_
    for target, size in zip(targets, shape, strict=True):
        flat = flat * size + target
        inside = inside & (np.asarray(target, np.int64).view(np.uint64) < size)
    places = np.broadcast_to(flat, values.shape)
    if not inside.all():
        inside = np.broadcast_to(inside, values.shape)
        places, values = places[inside], values[inside]
    # NumPy's quick loop is for one axis only.
    COMBINE[fold].at(result.reshape(-1), places.ravel(), values.ravel())
    return result


def put(array: NDArray[Any], value: Any, *indices: int) -> None:
    """Replace one part of `array` in place, unless it is out of range."""
    if all(0 <= index < size for index, size in zip(indices, array.shape, strict=False)):
        array[indices] = value


def argmin(values: NDArray[Any]) -> Any:
    return values.argmin(axis=-1) if values.shape[-1] else np.zeros(values.shape[:-1], int)[()]


def argmax(values: NDArray[Any]) -> Any:
    return values.argmax(axis=-1) if values.shape[-1] else np.zeros(values.shape[:-1], int)[()]


def to_int(value: Any) -> Any:
    """Truncates. What does not fit gives the nearest int, and NaN gives 0."""
    fits = np.abs(value) < 2.0**63
    if fits.all():
        return np.asarray(value).astype(np.int64)[()]
    beyond = np.where(value > 0, 2**63 - 1, np.where(value < 0, -(2**63), 0))
    return np.where(fits, np.where(fits, value, 0).astype(np.int64), beyond)[()]


def shift_right(value: Any, bits: int) -> Any:
    """Shifts zeros in, as for an unsigned number."""
    return (np.asarray(value).view(np.uint64) >> np.uint64(bits)).view(np.int64)[()]


def transpose(matrix: NDArray[Any], *, fused: bool = False) -> NDArray[Any]:
    """A copy, so that a kernel finds each column in one piece."""
    return np.array(matrix.T, order="C")


def require(holds: NDArray[np.bool_], *parts: Any) -> None:
    """Refuse the call at the first place where `holds` is false, showing the arrays there."""
    if not holds.all():
        place = np.unravel_index(holds.argmin(), holds.shape)
        refuse(
            *(x if isinstance(x, str) else np.broadcast_to(x, holds.shape)[place] for x in parts)
        )
