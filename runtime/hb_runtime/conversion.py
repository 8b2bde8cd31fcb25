"""Turns whatever a caller passes into an array of numbers, or says which element is not one.

The messages start with the argument's name; `Arguments` puts the doorway's name before them.
"""

import numbers
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from hb_runtime.errors import InputError, shown
from hb_runtime.memory import empty
from hb_runtime.sparse.reading import checked, is_sparse

_WANTED = {float: "a finite number", int: "a whole number", bool: "true or false"}
_INEXACT_FROM = np.float64(2**53)  # a float64 this large may be a rounded integer
_MOST_AXES = 64  # NumPy's own limit, which also ends the walk of a list that holds itself


def numeric(name: str, value: Any) -> NDArray[Any]:
    """`value` as an array of bools, ints or floats, of any width and layout."""
    if is_sparse(value):
        out = empty(value.shape)
        value = real_entries(name, value)
        value = value.toarray(out=out) if value.dtype == out.dtype else value.toarray(order="C")
    if "numpy.ma" in sys.modules:
        _refuse_masked(name, value)
    try:
        array = np.asarray(value)
    except (ValueError, TypeError) as error:
        _refuse_ragged(name, value)
        raise InputError(f"{name} cannot be read as an array of numbers") from error
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind == "c" and array.size:
        _refuse_kind(name, _first(array.imag != 0), "complex")
    if array.dtype.kind in "mM" and array.size:
        _refuse_kind(name, (0,) * array.ndim, "a date or a time")
    # One text in a list turns all its numbers into text, so look at the original objects.
    return _from_objects(name, np.asarray(value, dtype=object))


def real_entries(name: str, value: Any) -> Any:
    """A sparse matrix as a sound one of float64 or int64."""
    matrix = checked(name, value)
    if matrix.dtype.kind == "c":
        entries = matrix.tocoo()
        places = np.column_stack(entries.coords)[entries.data.imag != 0].tolist()
        _refuse_kind(name, min(places, default=[0] * matrix.ndim), "complex")
    return matrix


def restore_integers(name: str, value: Any, array: NDArray[Any]) -> NDArray[Any]:
    """`array`, which is `numeric(value)`, without the rounding of mixing integers with floats."""
    if array.dtype.kind != "f" or not (abs(array) >= _INEXACT_FROM).any():
        return array
    is_frame = type(value).__module__.partition(".")[0] == "pandas"
    objects = value.to_numpy(dtype=object) if is_frame else np.asarray(value, dtype=object)
    if objects.shape != array.shape:  # a sparse matrix, which has one dtype
        return array
    result = empty(array.shape, int)
    for index, item in np.ndenumerate(objects):
        result[index] = converted(_element(name, index), np.asarray(_plain(item)), int)
    return result


def converted(name: str, array: NDArray[Any], dtype: type) -> NDArray[Any]:
    """A C-contiguous copy of a numeric array as `float`, `int` or `bool`, if no value changes."""
    result = empty(array.shape, dtype)
    with np.errstate(all="ignore"):
        np.copyto(result, array, casting="unsafe")
        if dtype is float or np.can_cast(array.dtype, result.dtype):
            return result
        changed = result != array
    if array.dtype.kind == "f":
        changed |= abs(array) >= _INEXACT_FROM
    if changed.any():
        position = _first(changed)
        raise InputError(complaint(name, position, array[position], dtype))
    return result


def complaint(name: str, position: Sequence[int], value: Any, dtype: type) -> str:
    """Says that a number cannot serve as a `float`, an `int` or a `bool`."""
    wanted = _WANTED[dtype]
    if np.isfinite(value):
        text = shown(value)
        if dtype is int and abs(float(value)) >= 2**63:
            wanted += " that fits in 64 bits"
        elif dtype is int and abs(float(value)) >= _INEXACT_FROM:
            wanted = "of an integer type, since a float from 2^53 on may be rounded"
    else:
        text = "NaN" if np.isnan(value) else "infinity" if value > 0 else "-infinity"
    return f"{_element(name, position)} must be {wanted}, but it is {text}"


def _refuse_kind(name: str, position: Sequence[int], kind: str) -> NoReturn:
    raise InputError(f"{_element(name, position)} must be a real number, but it is {kind}")


def _element(name: str, position: Sequence[int]) -> str:
    return f"{name}[{', '.join(map(str, position))}]" if position else name


def _first(mask: NDArray[np.bool_]) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(mask.argmax(), mask.shape)))


def _from_objects(name: str, objects: NDArray[Any]) -> NDArray[Any]:
    if objects.ndim:
        _refuse_ragged(name, objects)
    values: list[int | float] = []
    for position, item in np.ndenumerate(objects):
        if isinstance(item, str | bytes):
            _refuse_kind(name, position, "text")
        if isinstance(item, complex | np.complexfloating):
            _refuse_kind(name, position, "complex")
        if item is None or type(item).__name__ == "NAType":
            _refuse_kind(name, position, "missing")
        if not isinstance(item, numbers.Number | np.bool_):
            _refuse_kind(name, position, f"of type {type(item).__name__}")
        values.append(_plain(item))
    return np.array(values).reshape(objects.shape)


def _plain(number: Any) -> int | float:
    try:
        rounded = float(number)
    except OverflowError:
        return np.inf if number > 0 else -np.inf
    is_exact_type = not isinstance(number, float | np.floating)  # Decimal and Fraction too
    if is_exact_type and abs(rounded) <= 2**63 and (integer := int(number)) == number:
        return integer if -(2**63) <= integer < 2**63 else rounded
    return rounded


def _refuse_masked(name: str, value: Any, position: tuple[int, ...] = ()) -> None:
    """NumPy drops a mask without a word, also from the rows of a list."""
    if isinstance(value, np.ma.MaskedArray):
        if np.ma.is_masked(value):
            _refuse_kind(name, position + _first(np.ma.getmaskarray(value)), "masked")
    elif isinstance(value, list | tuple) and len(position) < _MOST_AXES:
        for index, row in enumerate(value):
            if type(row) is not float and type(row) is not int:
                _refuse_masked(name, row, (*position, index))


def _refuse_ragged(name: str, value: Any) -> None:
    """Walk nested sequences a level at a time, and refuse the first two that differ in length."""
    level: list[tuple[tuple[int, ...], Any]] = [((), value)]
    while level and len(level[0][0]) < _MOST_AXES:
        first, expected = level[0][0], _extent(level[0][1])
        for position, item in level:
            if (extent := _extent(item)) != expected:
                raise InputError(
                    f"{name} is ragged: {_element(name, first)} {expected or 'is one value'}, "
                    f"but {_element(name, position)} {extent or 'is one value'}"
                )
        if expected is None:
            return
        level = [((*at, index), item) for at, row in level for index, item in enumerate(row)]


def _extent(item: Any) -> str | None:
    nested = isinstance(item, list | tuple | range) or (isinstance(item, np.ndarray) and item.ndim)
    return f"has length {len(item)}" if nested else None
