"""Cuts work into blocks that depend on the sizes alone, so that threads never change a result."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import iadd
from typing import TypeVar

from hb_runtime.memory import Reals
from hb_runtime.pool import spread

Block = TypeVar("Block")
Result = TypeVar("Result")

_PARTIAL_SUMS = 32
_PARTIAL_SUM_ELEMENTS = 1 << 22


def cut(size: int, longest: int) -> list[slice]:
    """`range(size)` as nearly equal slices, none longer than `longest` (or than 1).

    Their number is a power of two where it can be, which the usual thread counts share evenly.
    """
    needed = -(-size // max(longest, 1))
    count = min(size, 1 << (needed - 1).bit_length())
    return [slice(size * i // count, size * (i + 1) // count) for i in range(count)]


def each(task: Callable[[Block], Result], blocks: Sequence[Block], fused: bool) -> list[Result]:
    """The task's result for every block, in order; on the pool if `fused`."""
    if fused:
        return spread(lambda index: task(blocks[index]), len(blocks))
    return [task(block) for block in blocks]


def total(
    term: Callable[[slice], Reals], blocks: Sequence[slice], elements: int, fused: bool
) -> Reals:
    """The sum of `term` over one or more blocks. Each term is a new array of `elements` numbers."""

    def partial_sum(group: slice) -> Reals:
        return reduce(iadd, map(term, blocks[group]))

    groups = min(_PARTIAL_SUMS, max(2, _PARTIAL_SUM_ELEMENTS // elements)) if fused else 1
    return reduce(iadd, each(partial_sum, cut(len(blocks), -(-len(blocks) // groups)), fused))
