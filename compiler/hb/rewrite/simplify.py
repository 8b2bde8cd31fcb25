"""Local rules that add no work, and change no value but by rounding."""

from __future__ import annotations

from hb.ir import build
from hb.ir.bounds import LOGIC_DEPTH, at_most, decided, exact
from hb.ir.nodes import (
    At,
    Check,
    Cond,
    Const,
    Item,
    Loop,
    Node,
    Op,
    Reduce,
    Seq,
    Table,
    With,
    arena,
    bits,
    extent,
)
from hb.ir.walk import element, substitute, transform
from hb.rewrite.masks import drop_nested_masks, hoist_invariant_mask
from hb.rewrite.patterns import as_array, as_distance, factors, scaled
from hb.rewrite.proofs import proved_in_context
from hb.rewrite.rules import Rule, Terms


def simplify(roots: Terms) -> list[Node]:
    # A term that no rule has changed needs no second look.
    settled = arena().simple.setdefault((len(arena().counts), *arena().facts), set())

    def noted(old: Node, node: Node) -> Node:
        if (new := _simplest(node)) is old:
            settled.add(old)
        return new

    return transform(roots, noted, settled)


def _simplest(node: Node) -> Node:
    for rule in _RULES.get(type(node), ()):
        if (new := rule(node)) and new is not node:
            return _simplest(new)
    return node


def _read_through_view(node: Node) -> Node | None:
    """`[a, b](x[b, a])[i, j]` → `x[j, i]`, and the same for a table of one value."""
    match node:
        case At(Table(bound, body) as view, indices):
            is_copy = isinstance(body, At) and all(
                index in bound or not index.free & bits(bound) for index in body.indices
            )
            if not body.free & bits(bound) or body in bound:
                return element(view, indices)
            if is_copy and not body.args[0].free & bits(bound):
                return element(view, indices)
    return None


def _whole_array(node: Node) -> Node | None:
    """`[i, j](x[i, j])` → `x`"""
    return as_array(node.bound, node.body) if isinstance(node, Table) else None


def _small_power(node: Node) -> Node | None:
    """`x^2` → `x · x`"""
    match node:
        case Op("power", (base, Const(1.0))):
            return base
        case Op("power", (base, Const(2.0))):
            return build.op("mul", base, base)
        case Op("power", (base, Const(3.0))):
            return build.op("mul", build.op("mul", base, base), base)
        case Op("power", (base, Const(-1.0))):
            return build.op("divide", 1.0, base)
    return None


def _never_negative(node: Node) -> Node | None:
    """`max(k, 0)` → `k`, where `k ≥ 0` has been checked."""
    if isinstance(node, Op) and node.op == "max" and node.args[1] is build.const(0):
        return node.args[0] if at_most(node.args[1], node.args[0]) else None
    return None


def _settled_condition(node: Node) -> Node | None:
    """`i + 1 < n` → `true`, where `i < n − 1`."""
    if isinstance(node, Op) and node.dtype == "bool" and node.args[0].dtype == "int":
        return build.const(True) if decided(node) else None
    return None


def _position_in_range(node: Node) -> Node | None:
    """`argmax[i < n](…) < n` → `n > 0`, and the same for `mod(…, n)`."""
    match node:
        case Op("lt", (Reduce("argmin" | "argmax", index), size)) if extent(index) is size:
            return build.op("gt", size, 0)
        case Op("lt", (Op("mod", (_, divisor)), size)) if divisor is size and size.dtype == "int":
            return build.op("gt", size, 0)
    return None


def _nothing_to_check(node: Node) -> Node | None:
    """A loop, a range or a choice of no checks is no check."""
    nothing = build.seq()
    match node:
        case Reduce("each", _, body) if body is nothing:
            return nothing
        case Item(Loop() as loop) if node.dtype == "unit":
            return nothing if loop.before is nothing and loop.during is nothing else None
        case Item(Cond() as choice, position) if (
            choice.then[position] is choice.otherwise[position]
        ):
            return choice.then[position]
    return None


def _range_check(node: Node) -> Node | None:
    """Checking `i < n` for each `i < k` → checking `k ≤ n`, and `a + i < n` → its two ends."""
    if not (isinstance(node, Reduce) and node.attr == "each"):
        return None
    index, kept, settled = node.index, [], []
    for unit in node.body.args if isinstance(node.body, Seq) else [node.body]:
        match unit.args[:1]:
            case (Op("lt", (left, size)),) if isinstance(unit, Check) and left is index:
                if not size.uses(index):
                    size = size if at_most(build.const(0), size) else build.op("max", size, 0)
                    shown = substitute(unit.args[1:], {index: size})
                    fits = build.op("le", extent(index), size)
                    settled.append(build.like(unit, fits, shown))
                    continue
        if isinstance(unit, Check) and _holds_between(unit.args[0], index):
            last = build.op("sub", extent(index), 1)
            ends = [substitute(unit.args[:1], {index: end})[0] for end in (build.const(0), last)]
            fits = build.op("or", build.op("lt", last, 0), build.op("and", *ends))
            # Marked so that it is left alone, it runs only to find the position for its message.
            search = build.reduce(
                "each",
                [index],
                build.cond(unit.args[0], [build.seq()], [unit], rare="otherwise")[0],
            )
            settled.append(build.cond(fits, [build.seq()], [search], rare="otherwise")[0])
            continue
        kept.append(unit)
    if not settled:
        return None
    rest = [build.reduce("each", [index], build.seq(*kept))] if kept else []
    return build.seq(*settled, *rest)


def _holds_between(test: Node, index: Node, depth: int = LOGIC_DEPTH) -> bool:
    """Whether a test that holds for two values of the index holds for all between them."""
    match test:
        case _ if not test.uses(index):
            return True
        case Op("and", sides) if depth:
            return all(_holds_between(side, index, depth - 1) for side in sides)
        case Op("or", sides) if depth:
            return sum(side.uses(index) for side in sides) == 1 and all(
                _holds_between(side, index, depth - 1) for side in sides
            )
        case Op("lt" | "le" | "gt" | "ge", sides) if sides[0].dtype == "int":
            terms = [term for side in sides for term in exact(side) if term]
            return all(term is index or not term.uses(index) for term in terms)
    return False


def _sum_of_sums(node: Node) -> Node | None:
    """`sum[j, k](a[j] · b[j, k])` → `sum[j](a[j] · sum[k](b[j, k]))`"""
    match node:
        case Reduce("sum", outer, Reduce("sum", inner, body)):
            terms = factors(body)
            fixed = [term for term in terms if not term.uses(inner)]
            changing = [term for term in terms if term.uses(inner)]
            if fixed and changing:
                total = build.reduce("sum", [inner], build.folded("mul", changing, 1))
                return build.reduce("sum", [outer], scaled(fixed, total, extent(inner)))
    return None


def _one_way_round(node: Node) -> Node | None:
    """`sum[c]((x[j, c] − x[i, c])^2)` → `sum[c]((x[i, c] − x[j, c])^2)`, which is then shared."""
    found = as_distance(node)
    if found and found.i.id > found.j.id and extent(found.i) is extent(found.j):
        if substitute([found.left], {found.i: found.j}) == [found.right]:
            return found.swapped().distance()
    return None


def _optional_update(node: Node) -> Node | None:
    """`if c then y with [a] ≔ r else y` → `y with [a] ≔ if c then r else y[a]`"""
    match node:
        case Table(bound, Op("select", (test, At() as one, At() as other))):
            if test.free & bits(bound) or not one.indices == other.indices == bound:
                return None
            sides = [one.array, other.array]
            for update, plain in (sides, sides[::-1]):
                if isinstance(update, With) and update.array is plain and plain.type == node.type:
                    rest = build.indices_for(update.value.shape)
                    new, old = (
                        build.at(update.value, rest),
                        build.at(plain, [*update.indices, *rest]),
                    )
                    chosen = (new, old) if update is one.array else (old, new)
                    row = build.table(rest, build.op("select", test, *chosen))
                    return None if row.free & bits(bound) else With.make((*update.args[:-1], row))
    return None


_RULES: dict[type[Node], list[Rule]] = {
    At: [_read_through_view],
    Table: [_whole_array, _optional_update],
    Op: [_small_power, _never_negative, _position_in_range, _settled_condition, drop_nested_masks],
    Reduce: [_nothing_to_check, _range_check, hoist_invariant_mask, _sum_of_sums, _one_way_round],
    Item: [_nothing_to_check],
    **{kind: [proved_in_context] for kind in (Check, Loop, Cond)},
}
