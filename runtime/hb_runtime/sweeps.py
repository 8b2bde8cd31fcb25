"""Run a kernel over fixed chunks of rows, on the pool, and combine what the chunks find."""

import math
import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from hb_runtime.errors import refuse
from hb_runtime.memory import empty, room
from hb_runtime.pool import raise_if_cancelled, spread

Element = type[float] | type[int] | type[bool]
Fold = Literal["sum", "prod", "min", "max", "all"]

# Work is counted in element operations.
_CHUNK_OVERHEAD = 1e5  # starting a chunk, waking a thread included
_TOTAL_OVERHEAD = 16  # filling and combining one element of a Total
_LONGEST_CHUNK = 1e8  # some 50 ms, after which Python can notice Ctrl-C
_TOTAL_ELEMENTS = 1 << 24  # held by all chunks together
_MAX_CHUNK_COUNT = 1 << 16
_CACHE_LINE = 64
_KEPT_ELEMENTS = 1 << 12

COMBINE: dict[str, np.ufunc] = {
    "sum": np.add,
    "prod": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "all": np.logical_and,
}
_RANGE: dict[Element, tuple[float, float]] = {
    float: (-math.inf, math.inf),
    int: (-(2**63), 2**63 - 1),
    bool: (False, True),
}


def neutral(fold: Fold, dtype: Element) -> float:
    least, greatest = _RANGE[dtype]
    return dtype({"sum": 0, "prod": 1, "min": greatest, "max": least, "all": True}[fold])


class Scratch(NamedTuple):
    """Stands for an uninitialised buffer that no other running chunk shares."""

    size: int
    dtype: Element = float

    def allocate(self) -> NDArray[Any]:
        """The buffer starts on a cache line, so that a vector does not straddle two."""
        width = np.dtype(self.dtype).itemsize
        buffer = empty((self.size + _CACHE_LINE // width,), self.dtype)
        start = -buffer.ctypes.data % _CACHE_LINE // width
        return buffer[start : start + self.size]


class Total(NamedTuple):
    """Stands for a chunk's own accumulator, which starts at the neutral element of `op`."""

    op: Fold
    shape: tuple[int, ...]
    dtype: Element = float

    def allocate(self) -> NDArray[Any]:
        room(*self.shape)
        if self.op == "sum":
            return np.zeros(self.shape, self.dtype)
        return np.full(self.shape, neutral(self.op, self.dtype), self.dtype)


class Faults:
    """Stands for a buffer in which a kernel leaves numbers before it returns a code c > 0.

    Message c - 1 is then raised. Each type among its texts takes the buffer's next number.
    """

    SIZE = 16

    def __init__(self, *messages: tuple[str | Element, ...]) -> None:
        self.messages = messages

    def allocate(self) -> NDArray[np.float64]:
        return np.zeros(self.SIZE)

    def report(self, code: int, buffer: NDArray[np.float64]) -> NoReturn:
        numbers = iter(buffer)
        parts = self.messages[code - 1]
        refuse(*(part if isinstance(part, str) else part(next(numbers)) for part in parts))


def sweep(
    kernel: Callable[..., int],
    rows: int,
    cost: float,
    *args: Any,
    grain: int = 1,
    serial: bool = False,
) -> list[NDArray[Any]]:
    """Call kernel(start, stop, *args) on chunks that cover range(rows); return the Totals.

    `cost` is roughly the element operations in a row, and chunks start at multiples of `grain`.
    Chunks never depend on the number of threads and are combined in order, so neither do results.
    """
    private = [at for at, arg in enumerate(args) if type(arg) in (Scratch, Faults)]
    totals = {at: arg for at, arg in enumerate(args) if type(arg) is Total}
    by_thread: dict[int, list[Any]] = {}
    max_call_rows = rows

    def run_chunk(start: int, stop: int) -> list[NDArray[Any]]:
        thread = threading.get_ident()
        if (own := by_thread.get(thread)) is None:
            own = by_thread[thread] = list(args)
            for at in private:
                is_small = type(args[at]) is Scratch and args[at].size <= _KEPT_ELEMENTS
                own[at] = _kept(thread, at, args[at]) if is_small else args[at].allocate()
        for at, total in totals.items():
            own[at] = total.allocate()
        while stop - start > max_call_rows:
            call_kernel(start, start + max_call_rows, own)
            start += max_call_rows
            raise_if_cancelled()
        call_kernel(start, stop, own)
        return [own[at] for at in totals]

    def call_kernel(start: int, stop: int, own: list[Any]) -> None:
        if (code := kernel(start, stop, *own)) > 0:
            for at in private:
                if type(args[at]) is Faults:
                    args[at].report(code, own[at])
            raise RuntimeError(f"a kernel returned the code {code}, but was given no Faults")

    if serial or rows * cost < 4 * _CHUNK_OVERHEAD:
        return run_chunk(0, rows)
    # Large totals limit the number of chunks, so a chunk may need several calls to stay responsive.
    max_call_rows = max(1, int(_LONGEST_CHUNK / cost) // grain) * grain
    bounds = chunk_bounds(rows, cost, grain, sum(math.prod(x.shape) for x in totals.values()))
    combined = _InOrder(list(totals.values()))
    spread(lambda n: combined.add(n, run_chunk(bounds[n], bounds[n + 1])), len(bounds) - 1)
    return combined.results


@lru_cache(maxsize=256)
def _kept(thread: int, position: int, scratch: Scratch) -> NDArray[Any]:
    """Aligning a small buffer takes longer than a short sweep, so each thread keeps its own."""
    return scratch.allocate()


class _InOrder:
    """Combines the chunks' totals in their order, each as soon as those before it are in."""

    def __init__(self, totals: list[Total]) -> None:
        self.totals = totals
        self.results: list[NDArray[Any]] = []
        self._waiting: dict[int, list[NDArray[Any]]] = {}
        self._count = 0
        self._lock = threading.Lock()

    def add(self, number: int, parts: list[NDArray[Any]]) -> None:
        if not parts:
            return
        with self._lock:
            self._waiting[number] = parts
            while ready := self._waiting.pop(self._count, None):
                if self._count:
                    with np.errstate(all="ignore"):
                        for total, result, part in zip(
                            self.totals, self.results, ready, strict=True
                        ):
                            COMBINE[total.op](result, part, out=result)
                else:
                    self.results = ready
                self._count += 1


def chunk_bounds(rows: int, cost: float, grain: int = 1, total_size: int = 0) -> list[int]:
    """Where the chunks of a sweep start, followed by `rows`."""
    work = rows * cost
    # Overhead grows with the count, and the wait for the last chunk shrinks with it: their sum is
    # least at a square root. A power of two shares out evenly on most machines.
    balanced = math.sqrt(max(work, 0) / (_CHUNK_OVERHEAD + _TOTAL_OVERHEAD * total_size))
    grains = -(-rows // grain)
    affordable = max(2, _TOTAL_ELEMENTS // max(total_size, 1))
    wanted = int(min(max(balanced, work / _LONGEST_CHUNK), affordable, _MAX_CHUNK_COUNT))
    count = min(1 << max(wanted.bit_length() - 1, 0), max(grains, 1))
    return [number * grains // count * grain for number in range(count)] + [rows]
