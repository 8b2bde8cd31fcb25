"""Fusion: writes a table's formula where it is read, so that the table is never stored."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from hb.ir.nodes import At, Index, Item, Loop, Node, Op, Reduce, Table, arena, bits
from hb.ir.primitives import Prim
from hb.ir.walk import dependents, element, transform, users
from hb.rewrite.cost import INNER_LOOP, LARGEST, cost
from hb.rewrite.interchange import gathers_rows
from hb.rewrite.labels import is_worth_storing
from hb.rewrite.patterns import free_indices
from hb.rewrite.rules import Terms

_CHEAP = 6  # operations that cost less than storing and loading an element
_RECOMPUTED = 24  # operations worth repeating when an array as large is stored anyway
_AVOIDS_PAIRS = 120  # operations worth repeating so that no array of all pairs is stored


def fuse(roots: Terms, *, in_registers: bool) -> list[Node]:
    """`in_registers` is true of compiled loops. NumPy stores each step, so it repeats none."""
    fused, shared = _once(roots, users(roots), in_registers)
    # The readers of a table may have been fused into one formula, and so be one reader now.
    if shared and fused != list(roots):
        used_by = users(fused)
        if sum(_is_shared(*pair) for pair in used_by.items()) < shared:
            return _once(fused, used_by, in_registers)[0]
    return fused


def _is_shared(node: Node, readers: list[Node]) -> bool:
    return isinstance(node, Table) and len(readers) > 1 and all(isinstance(x, At) for x in readers)


def _once(
    roots: Terms, used_by: dict[Node, list[Node]], in_registers: bool
) -> tuple[list[Node], int]:
    """The fused terms, and how many tables stay stored for several readers."""
    level = _loop_levels(used_by)
    stored = {
        node.shape
        for node, readers in used_by.items()
        if isinstance(node, Table) and not all(isinstance(user, At) for user in readers)
    }
    compared = _compared_with_themselves(used_by)
    verdicts: dict[Node, bool] = {}

    def is_fused(old: Table, new: Table) -> bool:
        readers = used_by[old]
        if not all(isinstance(user, At) for user in readers):
            return False
        operations, terms, reads_all_axes, has_calls = cost(new.body, new.bound)
        if terms > LARGEST or has_calls:
            return False
        if old in compared and any(
            isinstance(x, Reduce) for x in dependents([new.body], new.bound)
        ):
            return False  # two copies of a sum may round differently
        is_pairs = old.rank >= 2 and not reads_all_axes
        is_repeated = any(level[user] & ~level[old] for user in readers)  # by a loop's turns
        if is_pairs and old.rank >= 3 and not (is_repeated and operations >= INNER_LOOP):
            return True
        if is_repeated:
            return in_registers and operations <= 2
        if any(size.is_indexed for size in old.shape):
            if not any(_is_repeated(user, old, used_by) for user in readers):
                return True  # storing it would mean taking one row at a time
        if operations >= INNER_LOOP and any(is_worth_storing(old, user) for user in readers):
            return False
        if len(readers) == 1:
            spread = (readers[0].free & ~old.free & arena().indices).bit_count()
            if spread <= old.rank:
                return True
        if not in_registers:
            return False
        if is_pairs and _are_mirrored(readers):  # a stored one would be read down its columns
            return cost(new.body, new.bound, of_pairs=True).operations <= _AVOIDS_PAIRS
        if is_pairs:
            return operations <= (_RECOMPUTED if old.shape in stored else _AVOIDS_PAIRS)
        return operations <= (_CHEAP if old.rank >= 2 else 2)

    def change(old: Node, new: Node) -> Node:
        if isinstance(old, At) and isinstance(new, At):
            was, table = old.array, new.array
            if isinstance(was, Table) and isinstance(table, Table):
                if was not in verdicts:
                    verdicts[was] = is_fused(was, table)
                if verdicts[was]:
                    return element(table, new.indices)
        return new

    fused = transform(roots, change, only=At)
    return fused, sum(_is_shared(x, used_by[x]) for x, is_gone in verdicts.items() if not is_gone)


def _is_repeated(read: Node, table: Node, used_by: dict[Node, list[Node]]) -> bool:
    """Whether a read takes each element many times, in a way that lowering cannot undo."""
    if not all(isinstance(place, Index) for place in read.args[1:]):
        return True
    places, pending, seen = bits(read.args[1:]), [read], set()
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            if node.free & places:
                pending += used_by[node]
            elif more := [x for x in free_indices(node) if not table.uses(x)]:
                if more[1:] or not gathers_rows(node, more[0]):
                    return True
    return False


def _are_mirrored(readers: list[Node]) -> bool:
    return len(readers) == 2 and readers[0].args[1:] == readers[1].args[:0:-1]


def _compared_with_themselves(terms: Iterable[Node]) -> set[Node]:
    """The tables of which one element is compared with another, as in `d[j] = min(d)`."""

    @cache
    def sources(node: Node) -> frozenset[Node]:
        match node:
            case Table(_, body):
                return sources(body) | {node}
            case At(inner) | Item(inner) | Reduce("min" | "max", _, inner) | Op(_, (inner,)):
                return sources(inner)
            case Prim("sort", (inner,)):
                return sources(inner)
            case Op("min" | "max" | "select", (*_, one, other)):
                return sources(one) | sources(other)
        return frozenset()

    tests = [
        x for x in terms if isinstance(x, Op) and x.dtype == "bool" and x.args[0].dtype == "real"
    ]
    return {table for test in tests for table in sources(test.args[0]) & sources(test.args[1])}


def _loop_levels(used_by: dict[Node, list[Node]]) -> dict[Node, int]:
    """For each term, a bit for each loop in whose turns it is computed."""
    loops = [bits(node.bound) for node in used_by if isinstance(node, Loop)]
    level: dict[Node, int] = {}
    if not loops:
        return dict.fromkeys(used_by, 0)
    for node in reversed(used_by):
        level[node] = sum(1 << number for number, state in enumerate(loops) if node.free & state)
        if node.is_indexed and not node.shape:
            for user in used_by[node]:
                level[node] |= level[user]
    return level
