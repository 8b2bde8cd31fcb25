"""Stretches a term to more axes, and widens its ints to reals."""

from collections.abc import Sequence

from hb.ir import build
from hb.ir.nodes import Node


def aligned(array: Node, indices: Sequence[Node]) -> Node:
    """The element of `array` that broadcasting puts at `indices`."""
    return build.at(array, indices[len(indices) - array.rank :])


def widened(scalar: Node, dtype: str) -> Node:
    return build.real(scalar) if dtype == "real" else scalar


def spread(array: Node, shape: Sequence[Node], dtype: str) -> Node:
    """`array` with this shape and element type. Its own axes are the last ones."""
    return build.tabulate(shape, lambda i: widened(aligned(array, i), dtype))


def reals(array: Node) -> Node:
    return array if array.dtype == "real" else spread(array, array.shape, "real")
