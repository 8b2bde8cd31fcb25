"""`einsum` for the NumPy engine: one loop for small work, and matrix products for large."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from hb_runtime.arguments import fresh
from hb_runtime.memory import Reals, room

_SMALL_WORK = 1 << 14  # multiplications that cost less than arranging a call to BLAS

Term = tuple[str, Reals]  # an array, after a letter for each of its axes


def einsum(spec: str, *operands: Reals) -> Any:
    """A new array, or a scalar, for a spec such as `"ij,jk->ik"`: with an arrow, and no dots."""
    inputs, output, sizes, steps = _plan(spec, *[operand.shape for operand in operands])
    if steps:
        terms = list(zip(inputs, operands, strict=True))
        for step in steps:
            taken = [terms.pop(position) for position in sorted(step, reverse=True)]
            needed = output + "".join(letters for letters, _ in terms)
            terms.append(_contract(taken, needed, sizes))
        result = _loop(terms, output)
    else:
        result = np.einsum(spec, *operands)
    return fresh(result, *operands) if output else result[()]


@lru_cache(maxsize=1024)
def _plan(
    spec: str, *shapes: tuple[int, ...]
) -> tuple[list[str], str, dict[str, int], list[tuple[int, ...]]]:
    """The letters, their sizes, and which terms to contract at each step (none for one loop)."""
    left, output = spec.replace(" ", "").split("->")
    inputs = left.split(",")
    sizes = dict(zip("".join(inputs), (size for shape in shapes for size in shape), strict=True))
    room(*[sizes[letter] for letter in output])
    if len(inputs) == 1 or math.prod(sizes.values()) <= _SMALL_WORK:
        return inputs, output, sizes, []
    # The greedy search makes no intermediate larger than the largest operand or the result.
    stand_ins = [np.broadcast_to(0.0, shape) for shape in shapes]
    return inputs, output, sizes, np.einsum_path(spec, *stand_ins, optimize="greedy")[0][1:]


def _contract(terms: list[Term], needed: str, sizes: dict[str, int]) -> Term:
    """Multiply the terms, and sum over every letter that is not needed later."""
    letters = dict.fromkeys(needed + "".join(letters for letters, _ in terms))
    holders = {letter: [letter in own for own, _ in terms] for letter in letters}
    kept = "".join(letter for letter in letters if letter in needed and any(holders[letter]))
    if len(terms) != 2:
        return kept, _loop(terms, kept)

    batch = "".join(letter for letter in kept if all(holders[letter]))
    rows = "".join(letter for letter in kept if holders[letter] == [False, True])
    columns = "".join(letter for letter in kept if holders[letter] == [True, False])
    inner = "".join(letter for letter in letters if letter not in kept and all(holders[letter]))
    if not inner or not rows + columns:  # no element is used twice in a sum, so BLAS cannot help
        return kept, _loop(terms, kept)

    def stack(term: Term, *groups: str) -> Reals:
        shape = [math.prod(sizes[letter] for letter in group) for group in groups]
        return _loop([term], "".join(groups)).reshape(shape)

    product = stack(terms[1], batch, rows, inner) @ stack(terms[0], batch, inner, columns)
    order = batch + rows + columns
    return order, product.reshape([sizes[letter] for letter in order])


def _loop(terms: list[Term], output: str) -> Reals:
    """NumPy's own loop; a view when it only reorders the axes of one term."""
    spec = ",".join(letters for letters, _ in terms) + "->" + output
    return np.asarray(np.einsum(spec, *[array for _, array in terms]))
