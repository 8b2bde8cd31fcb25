"""Holds an argument to its parameter's annotation, and names the sizes that it mentions."""

from __future__ import annotations

from hb.infer.broadcast import reals
from hb.infer.context import Context
from hb.infer.elementwise import Operand
from hb.infer.expressions import Named
from hb.infer.sizes import Axis, axis_of
from hb.infer.values import Array, Group, Value
from hb.ir import build
from hb.syntax import tree
from hb.syntax.modules import Module
from hb.syntax.names import record_of


def bind(
    context: Context, module: Module, pairs: list[tuple[tree.Parameter, Operand]]
) -> dict[str, Named]:
    """The names that these parameters bring into scope."""
    values = {each.name: _typed(context, module, each, operand) for each, operand in pairs}
    given = {each.name: operand.span for each, operand in pairs}
    sizes: dict[str | int, Axis] = {}
    for parameter, (_, at) in pairs:
        annotation, value = parameter.annotation, values[parameter.name]
        if annotation is None or not isinstance(value, Array):
            continue
        for position, name in enumerate(annotation.sizes):
            axis = axis_of(value.node, position, at)
            if isinstance(name, int):
                sizes[name] = Axis(build.const(name), annotation.span)
            elif name in values:
                sizes[name] = Axis(context.count(values[name], given[name], "a size"), given[name])
            context.same_size(sizes.setdefault(name, axis), axis, at)
    named = {name: Array(axis.size) for name, axis in sizes.items() if isinstance(name, str)}
    return {name: Named(value) for name, value in (named | values).items()}


def _typed(context: Context, module: Module, parameter: tree.Parameter, operand: Operand) -> Value:
    annotation, (value, at) = parameter.annotation, operand
    if annotation is None:
        return value
    hint = f"`{parameter.name}` is declared as `{annotation.span.text}` at {annotation.span}"
    if record := record_of(annotation, module):
        if not isinstance(value, Group) or value.record is not record:
            raise context.wrong_kind(value, at, f"a {record.name}", hint)
        return value
    if annotation.element == "int":
        array = context.whole(value, at, f"`{parameter.name}`")
    else:
        array = (context.number if annotation.element == "real" else context.condition)(value, at)
    node = context.rank_exactly(array, len(annotation.sizes), at, hint)
    return Array(reals(node) if annotation.element == "real" else node)
