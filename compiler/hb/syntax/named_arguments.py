"""Rejects `f(x, cap = 3)`, which reads as a keyword argument but parses as a comparison."""

from __future__ import annotations

from collections.abc import Container, Sequence

from hb.diagnostics import Diagnostic
from hb.syntax import tree


def find_argument_name(argument: tree.Expression) -> tree.Name | None:
    """The `name` of an argument that starts with `name =`, outside parentheses."""
    start = argument.span.start
    while isinstance(argument, tree.Operation) and argument.operator in ("and", "or"):
        argument = argument.operands[0]
    match argument:
        case tree.Comparison(relations=("eq", *_), operands=(tree.Name() as name, *_)):
            if name.span.start == start and name.span.text == name.name:
                return name
    return None


def check_named_arguments(
    call: tree.Call, parameters: Sequence[tree.Parameter], scope: Container[str]
) -> dict[tree.Name, Diagnostic]:
    """A diagnostic for each `name =` in `call` that names one of the callee's parameters."""
    parameter_names = {parameter.name for parameter in parameters}
    named = {
        argument: name
        for argument in call.arguments
        if (name := find_argument_name(argument)) and name.name in parameter_names
    }
    diagnostics = {}
    for argument, name in named.items():
        message = f"`{name.name}` is a parameter of `{call.name}`, but arguments have no names"
        hint = f"pass it by position, as in `{_format_positional_call(call, parameters, named)}`"
        if name.name in scope:
            hint += f"; to pass the comparison, write `({argument.span.text})`"
        diagnostics[name] = Diagnostic(argument.span, message, hint)
    return diagnostics


def _format_positional_call(
    call: tree.Call, parameters: Sequence[tree.Parameter], named: dict[tree.Expression, tree.Name]
) -> str:
    """The call with each named argument at its parameter's position."""
    values = {name.name: argument.span.text.partition("=")[2] for argument, name in named.items()}
    positional = [argument.span.text for argument in call.arguments if argument not in named]
    texts: list[str] = []
    for parameter in parameters:
        if parameter.name in values:
            texts.append(values.pop(parameter.name))
        elif positional:
            texts.append(positional.pop(0))
        elif values:
            texts.append(_format_skipped_parameter(parameter))
    return f"{call.name}({', '.join(map(str.strip, texts))})"


def _format_skipped_parameter(parameter: tree.Parameter) -> str:
    """Its default, or a placeholder if the default could mean something else to the caller."""
    if parameter.default and _is_literal(parameter.default):
        return parameter.default.span.text
    return f"<{parameter.name}>"


def _is_literal(expression: tree.Expression) -> bool:
    if isinstance(expression, tree.Name):
        return expression.name in ("true", "false")
    is_arithmetic = isinstance(expression, tree.Number | tree.Operation)
    return is_arithmetic and all(map(_is_literal, expression.parts()))
