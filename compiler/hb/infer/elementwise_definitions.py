"""Definitions that work element by element, whose checks an `if` on an array can therefore skip."""

from __future__ import annotations

from collections.abc import Iterable

from hb.infer import effects
from hb.infer.builtins import ELEMENTWISE
from hb.infer.effects import Effect
from hb.infer.sizes import Sizes
from hb.infer.values import Array, Value
from hb.ir.nodes import arena, extent
from hb.syntax import tree
from hb.syntax.modules import Definition, Module, Record


def is_elementwise_call(callee: Definition | Record | None, name: str, argument_count: int) -> bool:
    """Whether each element of the result reads only that element of each argument."""
    if callee is None:
        return name in ELEMENTWISE or (name in ("min", "max") and argument_count > 1)
    if isinstance(callee, Record):
        return False
    cache = arena().terms
    if (is_elementwise_call, callee) not in cache:
        cache[is_elementwise_call, callee] = _is_elementwise_definition(callee)
    return bool(cache[is_elementwise_call, callee])


def _is_elementwise_definition(definition: Definition) -> bool:
    clause = definition.head
    if definition.is_loop or definition.clauses[1:] or clause.indices:
        return False
    expressions = [clause.body, *(x.default for x in clause.parameters if x.default)]
    for step in clause.steps:
        if isinstance(step, tree.Binding) and step.indices:
            return False
        expressions.append(step.value if isinstance(step, tree.Binding) else step.condition)
    return all(_is_elementwise_expression(x, definition.module) for x in expressions)


def _is_elementwise_expression(expression: tree.Expression, module: Module) -> bool:
    match expression:
        case tree.Call(span=span, name=name, arguments=arguments):
            if not is_elementwise_call(module.find(name, span), name, len(arguments)):
                return False
        case tree.Element() | tree.Reduction() | tree.Update() | tree.Tuple() | tree.Field():
            return False
    return all(_is_elementwise_expression(part, module) for part in expression.parts())


def close_unaligned_checks(checks: Iterable[Effect], result: Value, sizes: Sizes) -> list[Effect]:
    """Only a check whose axes are the last axes of `result` belongs to one of its elements."""
    shape = result.node.shape if isinstance(result, Array) else ()

    def is_aligned(check: Effect) -> bool:
        if not check.axes or len(check.axes) > len(shape):
            return not check.axes
        extents = [*map(extent, check.axes)]
        return sizes.final(extents) == sizes.final([*shape[-len(extents) :]])

    checks = list(checks)
    return checks if all(map(is_aligned, checks)) else effects.closed(checks)
