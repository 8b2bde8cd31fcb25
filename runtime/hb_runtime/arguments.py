"""The checks at a doorway: what comes in has the declared form, and what goes out is new."""

import math
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray

from hb_runtime.conversion import complaint, converted, numeric, real_entries, restore_integers
from hb_runtime.errors import InputError
from hb_runtime.finite import first_not_finite
from hb_runtime.memory import DTYPES, Reals, room
from hb_runtime.sparse.matrix import Sparse
from hb_runtime.sparse.reading import compressed, is_sparse

Element = TypeVar("Element", bound=np.generic)

_RANKS = ("a single value", "a vector", "a matrix")
_ANNOTATIONS = {float: "", int: "int ", bool: "bool "}
_SIZE_NAMES = "npqrstuvw"


class Arguments:
    """Converts the arguments of one call, and remembers where each named size came from.

    `inferred=True` says that the source does not state the parameter's rank, so a caller who
    passes more axes is shown the annotation that would allow them.
    """

    __slots__ = ("_doorway", "_sizes")

    def __init__(self, doorway: str) -> None:
        self._doorway = doorway
        self._sizes: dict[str, tuple[int, str, int, int]] = {}  # size, argument, axis, rank

    def reals(
        self, name: str, value: object, *axes: str, inferred: bool = False, finite: bool = True
    ) -> Reals:
        """A float64 array. With `finite=False` the search for NaN is left to `finite`."""
        array = self._array(name, value, float, axes, inferred)
        if finite:
            self.finite(name, array)
        return array

    def sparse(
        self, name: str, value: Any, rows: str, columns: str, entries: str, inferred: bool = False
    ) -> Sparse:
        """A finite matrix in compressed rows. `entries` names the number that are stored."""
        if is_sparse(value):
            try:
                if value.ndim != 2:
                    raise InputError(_wrong_rank(name, value.shape, 2, float, inferred))
                matrix = compressed(real_entries(name, value))
            except InputError as error:
                self._refuse(str(error))
            self._bind(name, matrix.shape, (rows, columns))
            if (at := first_not_finite(matrix.values)) is not None:
                position = matrix.rows()[at], matrix.columns[at]
                self._refuse(complaint(name, position, matrix.values[at], float))
        else:
            array = self.reals(name, value, rows, columns, inferred=inferred)
            i, j = array.nonzero()
            matrix = Sparse.of(i, j, array[i, j], (len(array), array.shape[1]), fused=False)
        self._bind(name, matrix.values.shape, (entries,))
        return matrix

    def ints(
        self, name: str, value: object, *axes: str, inferred: bool = False
    ) -> NDArray[np.int64]:
        """An int64 array; whole floats below 2^53 serve."""
        return self._array(name, value, int, axes, inferred)

    def bools(
        self, name: str, value: object, *axes: str, inferred: bool = False
    ) -> NDArray[np.bool_]:
        """A bool array; 0 and 1 serve."""
        return self._array(name, value, bool, axes, inferred)

    def real(self, name: str, value: object, *, inferred: bool = False) -> np.float64:
        """A finite number."""
        if isinstance(value, float) and math.isfinite(value):
            return np.float64(value)
        number = self._number(name, value, float, inferred)
        self.finite(name, number)
        return np.float64(number.item())

    def whole(self, name: str, value: object, *, inferred: bool = False) -> int:
        """A whole number that fits in 64 bits; 200.0 serves."""
        if type(value) is int and -(2**63) <= value < 2**63:
            return value
        return int(self._number(name, value, int, inferred))

    def flag(self, name: str, value: object, *, inferred: bool = False) -> np.bool_:
        """True or false; 0 and 1 serve."""
        if type(value) is bool:
            return np.bool_(value)
        return np.bool_(self._array(name, value, bool, (), inferred).item())

    def record(self, name: str, value: object, record: str, *fields: str) -> list[Any]:
        """The fields of a record, which may have come from another module's class."""
        if not all(hasattr(value, field) for field in fields):
            self._refuse(f"{name} must be a {record}, with the fields {', '.join(fields)}")
        return [getattr(value, field) for field in fields]

    def size(self, axis: str) -> int:
        """The size that an earlier array gave to this name."""
        return self._sizes[axis][0]

    def finite(self, name: str, array: Reals) -> None:
        """Refuse an array that holds a NaN or an infinity."""
        flat = first_not_finite(array)
        if flat is not None:
            position = tuple(map(int, np.unravel_index(flat, array.shape)))
            self._refuse(complaint(name, position, array[position], float))

    def _number(self, name: str, value: object, dtype: type, inferred: bool) -> NDArray[Any]:
        if isinstance(value, bool | np.bool_):
            self._refuse(complaint(name, (), value, dtype))
        return self._array(name, value, dtype, (), inferred)

    def _array(
        self, name: str, value: object, dtype: type, axes: tuple[str, ...], inferred: bool
    ) -> NDArray[Any]:
        rank = len(axes)
        if type(value) is np.ndarray and value.ndim == rank and _ready(value, dtype):
            array = value
        else:
            try:
                array = numeric(name, value)
                if array.ndim != rank:
                    raise InputError(_wrong_rank(name, array.shape, rank, dtype, inferred))
                if dtype is int:
                    array = restore_integers(name, value, array)
                if not _ready(array, dtype):
                    array = converted(name, array, dtype)
            except InputError as error:
                self._refuse(str(error))
        self._bind(name, array.shape, axes)
        return array

    def _bind(self, name: str, shape: tuple[int, ...], axes: tuple[str, ...]) -> None:
        for axis, size in enumerate(shape):
            source = (size, name, axis, len(axes))
            first = self._sizes.setdefault(axes[axis], source)
            if first[0] != size:
                self._refuse(f"{_origin(*first)} and {_origin(*source)} must be equal")

    def _refuse(self, message: str) -> NoReturn:
        raise InputError(f"{self._doorway}: {message}") from None


def fresh(result: NDArray[Element], *arguments: object) -> NDArray[Element]:
    """`result` as a writable C-contiguous array that shares no memory with the arguments."""
    base = result.base
    # A slice would keep the whole of its base alive; a reshape of a new array is fine.
    own = result.flags.carray and (base is None or getattr(base, "nbytes", -1) == result.nbytes)
    for argument in arguments:
        if own and isinstance(argument, np.ndarray):
            own = argument is not result and not np.may_share_memory(result, argument)
    if own:
        return result
    room(*result.shape)
    return np.array(result, order="C")


def _ready(array: NDArray[Any], dtype: type) -> bool:
    flags = array.flags
    return array.dtype == DTYPES[dtype] and flags.c_contiguous and flags.aligned


def _origin(size: int, name: str, axis: int, rank: int) -> str:
    if rank == 1:
        return f"the length of {name} ({size})"
    if rank == 2:
        return f"the {('rows', 'columns')[axis]} of {name} ({size})"
    return f"axis {axis} of {name} ({size})"


def _wrong_rank(name: str, shape: tuple[int, ...], rank: int, dtype: type, inferred: bool) -> str:
    message = f"{name} must be {_rank_name(rank)}, but it is {_rank_name(len(shape))}"
    if shape:
        message += f" of size {'×'.join(map(str, shape))}"
    if inferred and len(shape) > rank:
        sizes = "×".join([size for size in _SIZE_NAMES if size != name][: len(shape)])
        annotation = f"{name}: {_ANNOTATIONS[dtype]}{sizes}"
        message += f"; to allow that, annotate the parameter as `{annotation}`"
    return message


def _rank_name(rank: int) -> str:
    return _RANKS[rank] if rank < len(_RANKS) else f"an array with {rank} axes"
