"""C#'s types, literals, reserved words and operators, for expressions of the loop IR."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

from hb.lower.code import Apply, Constant, Expression, Local
from hb.targets.names import camel_case, pascal_case
from hb.targets.text import ATOM, Text, infix

TYPES = {"real": "double", "int": "long", "bool": "bool"}
KEYWORDS = frozenset(
    """abstract as async await base bool break byte case catch char checked class const continue
    decimal default delegate do double else enum event explicit extern false field finally fixed
    float for foreach global goto if implicit in int interface internal is lock long nameof
    namespace new null object operator out override params private protected public readonly ref
    return sbyte scoped sealed short sizeof stackalloc static string struct switch this throw true
    try typeof uint ulong unchecked unsafe ushort using var virtual void volatile when while with
    yield""".split()  # noqa: SIM905
)
_CHOICE, _RELATION, _UNARY = 0, 7, 12
_OPERATORS = {
    **{"or": ("|", 3), "xor": ("^", 4), "and": ("&", 5), "eq": ("==", 6), "ne": ("!=", 6)},
    **{"lt": ("<", _RELATION), "le": ("<=", _RELATION)},
    **{"gt": (">", _RELATION), "ge": (">=", _RELATION)},
    **{"add": ("+", 9), "sub": ("-", 9), "mul": ("*", 10), "divide": ("/", 10)},
}
_LAZY = {"or": ("||", 1), "and": ("&&", 2)}
_VECTOR_RELATIONS = {
    **{"eq": "Vector.Equals", "ne": "~Vector.Equals"},
    **{"lt": "Vector.LessThan", "le": "Vector.LessThanOrEqual"},
    **{"gt": "Vector.GreaterThan", "ge": "Vector.GreaterThanOrEqual"},
}
_FUNCTIONS = {
    **{"min": "Minimum", "max": "Maximum", "abs": "Absolute", "shift": "ShiftRight"},
    "lane_all": "AllLanes",
}


def local_case(name: str) -> str:
    """camelCase, so that no local hides a type."""
    name = camel_case(name)
    lowered = name[0].lower() + name[1:]
    return lowered if len(name) > 1 and lowered.isidentifier() else name


def local_type(local: Local) -> str:
    element = TYPES[local.dtype]
    if local.kind == "vector":
        return "Vector<double>" if local.dtype == "real" else "Vector<long>"
    return f"Pointer<{element}>" if local.kind == "pointer" else element


def array_type(dtype: str, rank: int) -> str:
    if dtype == "sparse":
        return "(int Columns, int[] RowStarts, int[] ColumnIndices, double[] Values)"
    return TYPES[dtype] + (f"[{',' * (rank - 1)}]" if rank else "")


def tuple_of(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"({', '.join(items)})"


def literal(value: bool | int | float) -> Text:
    if isinstance(value, bool):
        return Text(str(value).lower())
    if isinstance(value, float) and not math.isfinite(value):
        kind = "NaN" if math.isnan(value) else f"{'Positive' if value > 0 else 'Negative'}Infinity"
        return Text(f"double.{kind}")
    text = f"{value}L" if isinstance(value, int) else repr(value)
    return Text(text, _UNARY if text.startswith("-") else ATOM)


def string(text: str) -> str:
    def escaped(char: str) -> str:
        if char in '"\\':
            return "\\" + char
        return char if char.isprintable() else f"\\U{ord(char):08X}"

    return f'"{"".join(map(escaped, text))}"'


def refusal(parts: Iterable[str | Expression], name: Callable[[Local], str]) -> list[str]:
    """The arguments of `Errors.Refusal`."""
    return [string(x) if isinstance(x, str) else expression(x, name).text for x in parts]


def expression(value: Expression, name: Callable[[Local], str]) -> Text:
    if isinstance(value, Local):
        return Text(name(value))
    if isinstance(value, Constant):
        return literal(value.value)
    op, args = value.op, [expression(arg, name) for arg in value.args]
    is_vector = value.kind == "vector"
    if is_vector and op in _VECTOR_RELATIONS:
        return Text(f"{_VECTOR_RELATIONS[op]}({args[0].text}, {args[1].text})", _UNARY)
    if op in _OPERATORS:
        symbol, level = _OPERATORS[op] if is_vector else _LAZY.get(op, _OPERATORS[op])
        return infix(args[0], symbol, args[1], level)
    if op in ("neg", "not"):
        symbol = "-" if op == "neg" else "~" if is_vector else "!"
        return Text(symbol + args[0].within(ATOM), _UNARY)
    if op == "choose" or (op == "select" and not is_vector):
        # Brackets keep `a < b ? c : d` from being read as a generic name.
        return Text(
            f"{args[0].within(_UNARY)} ? {args[1].within(1)} : {args[2].within(1)}", _CHOICE
        )
    match op:
        case "width":
            return Text("Lanes.Width")
        case "read":
            return Text(f"{args[0].text}[{args[1].text}]")
        case "shifted":
            return Text(f"{args[0].text}.Shifted({args[1].text})")
    return Text(f"Lanes.{_function(value)}({', '.join(arg.text for arg in args)})")


def _function(value: Apply) -> str:
    if value.args[0].dtype == "bool" and value.op in ("to_real", "lane"):
        return "MaskToReal" if value.op == "to_real" else "LaneIsSet"
    return _FUNCTIONS.get(value.op) or pascal_case(value.op)
