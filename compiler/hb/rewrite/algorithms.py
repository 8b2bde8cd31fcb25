"""Replaces formulas by the algorithms that compute the same thing faster."""

from __future__ import annotations

import math

from hb.ir import build
from hb.ir.bounds import at_most
from hb.ir.loops import row_loops, rows_of_state, turns
from hb.ir.nodes import At, Cond, Const, Item, Loop, Node, Op, Reduce, Table, bits, extent
from hb.ir.primitives import Prim, prim
from hb.ir.walk import element, reachable, transform, users
from hb.rewrite.branches import needed_where, on_risky_sides
from hb.rewrite.patterns import (
    as_array,
    as_distance,
    free_indices,
    is_rectangular,
    nesting,
    unfolded,
)
from hb.rewrite.rules import Terms, apply
from hb.rewrite.running import running_total


def use_algorithms(roots: Terms, *, kernels: bool) -> list[Node]:
    roots = apply(roots, _solvable_where_untaken, only=Cond)
    order, own_rows = nesting(roots), rows_of_state(roots)
    own_states = bits([state for loop in row_loops(roots) for state in loop.bound])
    return _values_only(
        apply(
            roots,
            _shortest_paths,
            lambda node: None if node.free & own_rows(node) else _batched(node, order),
            _nearest,
            lambda node: None if node.free & own_states else running_total(node, order, kernels),
            only=(Item, Reduce),
        )
    )


def _shortest_paths(node: Node) -> Node | None:
    """Enough turns of `d ← [i, j](min[k](d[i, k] + d[k, j]))` on a graph → its shortest paths."""
    if not (isinstance(node, Item) and isinstance(loop := node.source, Loop) and node.rank == 2):
        return None
    state, start, step = (each[node.attr] for each in (loop.bound, loop.starts, loop.steps))
    is_counted = isinstance(loop.condition, Op) and loop.condition.op in ("lt", "gt")
    count, size = turns(loop), node.shape[0]
    if not (isinstance(step, Table) and is_counted and count and node.dtype == "real"):
        return None
    i, j = step.bound
    body = step.body
    if isinstance(body, Op) and body.op == "min" and build.at(state, [i, j]) in body.args:
        body = body.args[body.args[0] is build.at(state, [i, j])]
    match body:
        case Reduce("min", k, Op("add", legs)) if node.shape[1] is size is extent(k):
            if set(legs) == {build.at(state, [i, k]), build.at(state, [k, j])}:
                hops = build.op("power", 2.0, build.real(count))
                enough = build.op("ge", hops, build.real(build.op("sub", size, 1)))
                applies = build.op("and", enough, prim("is_graph", start)[0])
                paths = prim("shortest_paths", start)
                return build.cond(applies, paths, [node], rare="otherwise")[0]
    return None


def shifted_svd(node: Node) -> Node | None:
    """The singular pairs of `[i, c](x[i, c] − m[c])` need no centred copy of `x`."""
    match node:
        case Prim("svd", (Table((i, c), Op("sub", (At() as entry, shift))), count)):
            matrix = as_array([i, c], entry)
            if matrix is entry.array and not shift.uses(i):
                return prim("svd", matrix, count, as_array([c], shift))[0].args[0]
    return None


def transposed_paths(roots: Terms) -> list[Node]:
    """Paths whose transpose is wanted whole are found that way round, and not copied."""
    flipped = {
        node.body.array
        for node in reachable(roots)
        if isinstance(node, Table)
        and isinstance(node.body, At)
        and node.body.indices == node.bound[::-1]
        and node.shape == node.body.array.shape[::-1]
    }

    def change(old: Node, new: Node) -> Node:
        match new:
            case Item(Prim("paths_from", args)) if old in flipped:
                s, t = build.indices_for(new.shape)
                (paths,) = prim("paths_from", *args, options=(True,))
                return build.table([s, t], build.at(paths, [t, s]))
        return new

    return transform(roots, change, only=Item)


def _solvable_where_untaken(node: Node) -> Node | None:
    """`if c[i] then solve(a[i], …)` → the same, with the identity for `a[i]` where not `c[i]`.

    One call can then serve every row.
    """

    def masked(taken: Node, values: Terms, choice: Cond) -> list[Node]:
        tested = set(reachable([choice.condition]))

        def rule(solver: Node) -> Node | None:
            match solver:
                case Prim("solve", (a, b)) if solver.is_indexed and solver not in tested:
                    needed, places = needed_where(taken, solver), build.indices_for(a.shape)
                    unit = build.real(build.op("eq", *places[-2:]))
                    a = build.table(places, build.op("select", needed, element(a, places), unit))
                    return prim("solve", a, b)[0].args[0]
            return None

        return apply(values, rule)

    return on_risky_sides(node, masked)


def _batched(node: Node, order: dict[Node, int]) -> Node | None:
    """`sort(x[i])[m]` → `sort(x)[i, m]`: one call serves every row."""
    match node:
        case Item(Prim("sort" | "argsort" | "smallest" | "solve" as name, args)) if node.is_indexed:
            outer = sorted(free_indices(node), key=lambda index: order.get(index, 0))
            if not is_rectangular(outer) or any(size.is_indexed for size in node.shape):
                return None
            if any(size.is_indexed for arg in args for size in arg.shape):
                return None
            batches = []
            for arg in args:
                rest = build.indices_for(arg.shape)
                entry = unfolded(build.at(arg, rest)) if arg.is_indexed else build.at(arg, rest)
                batches.append(as_array([*outer, *rest], entry) if rest else arg)
            return build.part(_nearest(whole := prim(name, *batches)[0]) or whole, outer)
    return None


def _nearest(node: Node) -> Node | None:
    """`smallest` of a table of squared distances, its diagonal perhaps ∞ → a neighbour search."""
    match node:
        case Item(Prim("smallest", (Table((i, j), body), count))):
            body, skips_self = unfolded(body), False
            match body:
                case Op("select", (Op("eq", pair), Const(math.inf), rest)) | Op(
                    "select", (Op("ne", pair), rest, Const(math.inf))
                ) if set(pair) == {i, j}:
                    body, skips_self = unfolded(rest), True
            if (found := as_distance(body)) and {found.i, found.j} == {i, j}:
                x, y = (found if found.i is i else found.swapped()).matrices()
                return prim("nearest", x, y, count, options=(skips_self,))[0]
    return None


def _padded(values: Node, size: Node) -> Node:
    i = build.index("i", size)
    beyond = build.op("mul", 0.0, build.at(values, [build.const(0)]))  # NaN, if they all are
    is_found = build.op("lt", i, values.shape[0])
    return build.table([i], build.op("select", is_found, build.at(values, [i]), beyond))


def _values_only(roots: Terms) -> list[Node]:
    """Values whose vectors nobody reads are found without them, or without a whole basis."""
    used_by = users(roots)

    def change(old: Node, new: Node) -> Node:
        match new:
            case Item(Prim("eigen", args) as source, 0) if len(used_by[old.args[0]]) == 1:
                return prim("eigenvalues", *args, options=source.options)[0]
            case Item(Prim("svd" | "sparse_svd" as name, (a, k, *shift)), 0):
                if len(used_by[old.args[0]]) == 1 and not at_most(k, a.shape[0]):
                    return _padded(prim(name, a, build.op("min", k, a.shape[0]), *shift)[0], k)
        return new

    return transform(roots, change, only=Item)
