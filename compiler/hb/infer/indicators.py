"""A false `[condition]` removes the product that it is a factor of, even one that is ∞ or NaN."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hb.infer import effects
from hb.infer.effects import Effect
from hb.ir import build
from hb.ir.nodes import At, Check, Const, Node, Op, Table, arena, bits
from hb.ir.walk import element, reachable, transform

_REAL_SELECT = ("select", "real")


class MaskedTerm(NamedTuple):
    """A real scalar that is `value` where all `conditions` hold, and 0 elsewhere."""

    conditions: tuple[Node, ...]
    value: Node

    @property
    def is_indicator(self) -> bool:
        return bool(self.conditions) and self.value is build.const(1.0)

    @property
    def condition(self) -> Node:
        return build.folded("and", self.conditions, True)


def build_indicator(condition: Node) -> Node:
    """`[condition]`. A constant is not folded, since 0 · ∞ would then be NaN."""
    return Op.make((condition,), ("to_real", "real"))


def split_indicators(node: Node) -> MaskedTerm:
    """Separate the indicator factors of a scalar from its other factors."""
    cache = arena().terms
    if (split_indicators, node) not in cache:
        cache[split_indicators, node] = _split_uncached(node) or MaskedTerm((), node)
    term: MaskedTerm = cache[split_indicators, node]
    return term


def _split_uncached(node: Node) -> MaskedTerm | None:
    one = build.const(1.0)
    match node:
        case _ if node.dtype != "real":
            return None
        case Op("to_real", (condition,)) if condition.dtype == "bool":
            return MaskedTerm((condition,), one)
        case Op("mul", operands):
            left, right = map(split_indicators, operands)
            if conditions := tuple(dict.fromkeys(left.conditions + right.conditions)):
                values = [term.value for term in (left, right) if not term.is_indicator]
                return MaskedTerm(conditions, build.folded("mul", values, one))
        case Op("divide" | "neg" | "abs" | "sqrt", (operand, *rest)):
            conditions, value = split_indicators(operand)
            if conditions:
                return MaskedTerm(conditions, build.op(node.op, value, *rest))
        case Op("power", (base, Const(exponent))) if exponent > 0:
            conditions, value = split_indicators(base)
            if conditions:
                return MaskedTerm(conditions, build.op("power", value, exponent))
        case Op("sub", (Const(1.0), operand)) if split_indicators(operand).is_indicator:
            return MaskedTerm((build.op("not", split_indicators(operand).condition),), one)
        case Op("add" | "sub", operands) if all(map(_is_sum_of_indicators, operands)):
            return MaskedTerm((build.op("ne", node, 0.0),), node)
        case Op("select", (test, *branches)):
            terms = [*map(split_indicators, branches)]
            if all(term.conditions for term in terms):
                return MaskedTerm((build.op("select", test, *(x.condition for x in terms)),), node)
        case At(Table(bound, body), indices) if (term := split_indicators(body)).conditions:
            conditions = tuple(_read_condition(x, bound, indices) for x in term.conditions)
            return MaskedTerm(conditions, one if term.is_indicator else node)
    return None


def _is_sum_of_indicators(node: Node) -> bool:
    term = split_indicators(node)
    is_sum = isinstance(node, Op) and node.op in ("add", "sub")
    return term.is_indicator or (is_sum and bool(term.conditions))


def _read_condition(condition: Node, bound: Sequence[Node], indices: Sequence[Node]) -> Node:
    """`condition` at `indices`, read from a table so that it need not be computed again."""
    axes = [axis for axis, index in enumerate(bound) if condition.uses(index)]
    table = build.table([bound[axis] for axis in axes], condition)
    return build.at(table, [indices[axis] for axis in axes])


def lower_indicators(roots: Sequence[Node]) -> list[Node]:
    """`[c] · a / b` → `if c then a / b else 0`"""

    def lower_product(_: Node, node: Node) -> Node:
        if not (isinstance(node, Op) and node.op in ("mul", "divide")):
            return node
        term = split_indicators(node)
        is_finite = isinstance(term.value, Const) and math.isfinite(term.value.value)
        if not term.conditions or is_finite:
            return node
        selection = Op.make((term.condition, term.value, build.const(0.0)), _REAL_SELECT)
        arena().terms[split_indicators, selection] = term
        return selection

    def fold_constant(_: Node, node: Node) -> Node:
        is_constant = isinstance(node, Op) and isinstance(node.args[0], Const)
        return build.op(node.attr[0], *node.args) if is_constant else node

    return transform(transform(roots, lower_product, only=Op), fold_constant, only=Op)


def mask_effects(factor: Node, checks: Iterable[Effect]) -> list[Effect]:
    """The checks of another factor, made only where the indicators in `factor` are true."""
    checks = list(checks)
    if not checks or factor.dtype != "real":
        return checks
    indices = build.indices_for(factor.shape)
    conditions = split_indicators(build.at(factor, indices)).conditions
    if not conditions:
        return checks
    # A loop runs regardless, and may depend on the checks before it to terminate.
    first = max((n + 1 for n, check in enumerate(checks) if _runs_loop(check.unit)), default=0)
    masked = checks[:first]
    for check in checks[first:]:
        relevant = [x for x in conditions if _can_guard(x, indices, check)]
        mask = build.table(indices, build.folded("and", relevant, True))
        masked += effects.masked(mask, [check]) if relevant else [check]
    return masked


def _runs_loop(unit: Node) -> bool:
    return any(node.may_fail() for node in reachable([unit], lambda node: node.dtype == "unit"))


def _can_guard(condition: Node, indices: Sequence[Node], check: Effect) -> bool:
    """Whether `condition` can select among the evaluations of `check` without multiplying them."""
    condition_indices = condition.free & arena().indices
    check_indices = check.unit.free | (bits(indices[-len(check.axes) :]) if check.axes else 0)
    if not condition_indices:
        return isinstance(check.unit, Check)
    if not condition_indices & check_indices:
        return False
    # Under `[bin[j] = b]`, a check of element j would be repeated for every bin.
    return not (condition_indices & ~check_indices and _has_int_equality(condition))


def _has_int_equality(condition: Node) -> bool:
    pending, visited = [condition], set()
    while pending:
        if (node := pending.pop()) not in visited:
            visited.add(node)
            match node:
                case Op("eq", (left, _)) if left.dtype == "int":
                    return True
                case Op("and", operands):
                    pending += operands
                case At(Table() as table, indices):
                    pending.append(element(table, indices))
    return False
