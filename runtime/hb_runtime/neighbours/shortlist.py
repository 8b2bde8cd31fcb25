"""The k nearest points that a search has met so far, as a heap with the worst of them first."""

import math

from hb_runtime import heap
from hb_runtime.native import Ints, Reals, helper

# A shortlist starts full of this position at an infinite distance, which any real point beats.
NOBODY = 2**63 - 1


@helper
def has_room(squares: Reals, positions: Ints, square: float, position: int) -> bool:
    """Whether a point at this squared distance would make the list."""
    return heap.precedes(square, position, squares[0], positions[0])


@helper
def offer(
    squares: Reals, positions: Ints, k: int, square: float, position: int, skipped: bool
) -> None:
    key = math.inf if skipped else square
    if has_room(squares, positions, key, position):
        heap.replace_first(squares, positions, k, key, position)


@helper
def write_in_order(squares: Reals, positions: Ints, k: int, out: Ints) -> None:
    """Empty the list into `out`, nearest first."""
    for size in range(k, 0, -1):
        out[size - 1] = heap.pop(squares, positions, size)[1]
