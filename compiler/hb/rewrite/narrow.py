"""Computes only the leading part of an array when no more of it is read."""

from __future__ import annotations

from collections.abc import Sequence

from hb.ir import build
from hb.ir.bounds import at_most
from hb.ir.nodes import At, Cond, Const, Index, Item, Node, Op, Table, Type, extent
from hb.ir.primitives import Prim, prim
from hb.ir.walk import element, reachable, transform, users
from hb.rewrite.rules import Terms

_ROUNDS = 12


def narrow(roots: Terms, known: int) -> list[Node]:
    """`leading(eigenvectors(b), k)` asks for k vectors. `known` has the parameters' bits."""
    for _ in range(_ROUNDS):  # each round moves the demand one array further back
        roots, before = _once(roots, known), list(roots)
        if roots == before:
            break
    return list(roots)


def _known_bound(size: Node, known: int, solver: Node | None) -> Node | None:
    """A size at least as large, which needs no work on the data, or none by the `solver`."""
    if not size.free & ~known and (not size.costly or _can_precede(size, solver)):
        return size
    if isinstance(size, Op) and size.op in ("min", "max"):
        bounds = [bound for arg in size.args if (bound := _known_bound(arg, known, solver))]
        if len(bounds) == 2 or (bounds and size.op == "min"):
            return build.folded(size.op, bounds, 0)
    return None


def _can_precede(size: Node, solver: Node | None) -> bool:
    """A loop or a branch with checks cannot move ahead, since the program may not reach it."""
    return solver is not None and not any(
        node is solver or node.may_fail() or _has_checks(node) for node in reachable([size])
    )


def _has_checks(node: Node) -> bool:
    if isinstance(node, Cond):
        return any(
            x.dtype == "unit" and x is not build.seq() for x in (*node.then, *node.otherwise)
        )
    return bool(node.results) and Type("unit") in node.results


def _once(roots: Terms, known: int) -> list[Node]:
    used_by = users(roots)

    def reach(arrays: Sequence[Node], solver: Node | None = None) -> Node | None:
        """How far along their last axis the arrays are read, if not certainly to the end."""
        size, ends = arrays[0].shape[-1], []
        for user in [user for array in arrays for user in used_by[array]]:
            last = user.args[-1] if isinstance(user, At) else None
            if isinstance(last, Index) and (end := _known_bound(extent(last), known, solver)):
                ends.append(end)
            elif isinstance(last, Const):
                ends.append(build.const(max(last.value, 0) + 1))
            else:
                return None
        end = build.folded("max", dict.fromkeys(ends), 0)
        if not at_most(build.const(0), end):
            end = build.op("max", end, 0)
        if at_most(size, end):
            return None
        end = end if at_most(end, size) else build.op("min", end, size)
        return end

    def change(old: Node, new: Node) -> Node:
        if isinstance(old, Table) and isinstance(new, Table) and (end := reach([old])):
            return build.tabulate([*new.shape[:-1], end], lambda i: element(new, i))
        if isinstance(old, Item) and isinstance(source := new.args[0], Prim):
            read = used_by[old.source]
            if source.op in ("eigen", "svd") and (end := reach(read, old.source)):
                matrix, _, *rest = source.args
                return prim(source.op, matrix, end, *rest, options=source.options)[old.position]
        return new

    return transform(roots, change)
