"""What an expression stands for while its doorway is being built."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from hb.ir.nodes import Node
from hb.syntax.modules import Record

Blame = frozenset[str]
NOBODY: Blame = frozenset()


@dataclass(frozen=True)
class Array:
    """An array or a scalar, with the doorway's parameters that might yet change its type."""

    node: Node
    ranked_by: Blame = NOBODY  # a higher rank for these would raise its own
    real_by: Blame = NOBODY  # it would be an int if these were


@dataclass(frozen=True)
class Group:
    """A tuple, or a record."""

    items: tuple[Value, ...]
    record: Record | None = None


Value = Array | Group


def leaves(value: Value) -> Iterator[Array]:
    if isinstance(value, Array):
        yield value
    else:
        for item in value.items:
            yield from leaves(item)


def mapped(value: Value, change: Callable[[Array], Array]) -> Value:
    if isinstance(value, Array):
        return change(value)
    return Group(tuple([mapped(item, change) for item in value.items]), value.record)


def refilled(value: Value, arrays: Iterable[Array]) -> Value:
    """`value` with these in the place of its leaves."""
    rest = iter(arrays)
    return mapped(value, lambda _: next(rest))


def outline(value: Value) -> object:
    """What two values must have in common to stand in for each other."""
    if isinstance(value, Array):
        return None
    return (value.record, *map(outline, value.items))


def derived(node: Node, *sources: Array) -> Array:
    """A result whose rank and element type follow those of `sources`."""
    rank = max(source.node.rank for source in sources)
    ranked_by = NOBODY.union(*(each.ranked_by for each in sources if each.node.rank == rank))
    reals = [each.real_by for each in sources if each.node.dtype == "real"]
    could_be_int = node.dtype == "real" and all(reals)
    return Array(node, ranked_by, NOBODY.union(*reals) if could_be_int else NOBODY)


def rank_name(rank: int) -> str:
    names = ("a single number", "a vector", "a matrix")
    return names[rank] if rank < len(names) else f"an array of rank {rank}"


def described(value: Value) -> str:
    if isinstance(value, Group):
        return f"a {value.record.name}" if value.record else f"a tuple of {len(value.items)}"
    if value.node.dtype == "bool":
        return "an array of conditions" if value.node.rank else "a condition"
    return rank_name(value.node.rank)
