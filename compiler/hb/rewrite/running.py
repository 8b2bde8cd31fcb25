"""Running totals take one pass, not one for each position."""

from __future__ import annotations

from collections.abc import Sequence

from hb.ir import build
from hb.ir.bounds import difference
from hb.ir.nodes import Node, Reduce, Seq, Type, With, arena, extent
from hb.ir.ops import FOLDS, neutral
from hb.ir.primitives import prim
from hb.ir.walk import dependents, substitute
from hb.rewrite.cost import cost
from hb.rewrite.patterns import as_array, free_indices, is_plain_read, is_rectangular


def running_total(node: Node, order: dict[Node, int], kernels: bool) -> Node | None:
    """`sum[j < i + 1](x[j])` → `totals[i + 1]`, where `totals[m]` sums the first m terms."""
    if isinstance(node, Reduce) and node.attr == "each":
        return _checked_once(node)
    if not (isinstance(node, Reduce) and node.attr in ("sum", "prod", "min", "max")):
        return None
    count = extent(node.index)
    match free_indices(count):
        case [position] if difference(count, position) in (0, 1):
            step = build.index(node.index.name, extent(position))
        case _:
            return None
    (term,) = substitute([node.body], {node.index: step})
    others = sorted((x for x in free_indices(term) if x is not step), key=lambda x: order.get(x, 0))
    if position in others or not is_rectangular([step, *others]) or term.costly & arena().loops:
        return None
    inner = [x for x in others if order.get(x, 0) >= order.get(position, 0)]
    if kernels and inner != others:  # each row has totals of its own, which last no longer than it
        others = inner
        totals = _in_turns(node.attr, step, others, term)
    elif inner == others or _reads_plainly(term, [step, *others]):
        totals = prim("running", as_array([step, *others], term), options=(node.attr,))[0]
    else:
        return None
    if others and not cost(term, [step, *others]).reads_all_axes:
        return None  # the table would be larger than the data
    return build.at(totals.called(node.name), [count, *others])


def _reads_plainly(term: Node, indices: Sequence[Node]) -> bool:
    """Whether it reads an array with these very axes, as a sliding window does not."""
    reads = filter(is_plain_read, dependents([term], indices))
    return any(all(map(read.uses, indices)) for read in reads)


def _in_turns(fold: str, step: Node, others: Sequence[Node], term: Node) -> Node:
    """What the primitive `running` gives, as a loop that a kernel can hold."""
    shape = [build.op("add", extent(step), 1), *map(extent, others)]
    turn, totals = build.var("turn", Type("int")), build.var("totals", Type(term.dtype, (*shape,)))
    (term,) = substitute([term], {step: turn})
    row = build.table(others, build.op(FOLDS[fold], build.at(totals, [turn, *others]), term))
    following = build.op("add", turn, 1)
    starts = [build.const(0), build.filled(shape, build.const(neutral(fold, term.dtype)))]
    steps = [following, With.make((totals, following, row))]
    return build.loop([turn, totals], starts, build.op("lt", turn, extent(step)), steps)[1]


def _checked_once(checks: Reduce) -> Node:
    """Checking each `j < i + 1` for each `i < n` → checking each `j < n`."""
    position, body = checks.index, checks.body
    once = []
    for unit in body.args if isinstance(body, Seq) else [body]:
        # Among other checks, these would come out of turn, and a refusal could name another cause.
        if not isinstance(unit, Reduce):
            return checks
        more, count = difference(extent(unit.index), position), extent(position)
        if more not in (0, 1):
            return checks
        count = count if more else build.op("max", build.op("sub", count, 1), 0)
        step = build.index(unit.index.name, count)
        (term,) = substitute([unit.body], {unit.index: step})
        if term.uses(position):
            return checks
        once.append(build.reduce("each", [step], term))
    return build.seq(*once)
