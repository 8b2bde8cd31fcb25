"""Python's operators, literals and reserved words."""

from __future__ import annotations

import keyword
import math

from hb.targets.text import ATOM, Text, infix

CHOICE, NOT, COMPARISON, SUM, PRODUCT, UNARY, POWER = 0, 3, 4, 9, 10, 11, 12
OPERATORS = {
    **{"add": ("+", SUM), "sub": ("-", SUM), "mul": ("*", PRODUCT), "divide": ("/", PRODUCT)},
    **{"or": ("|", 5), "xor": ("^", 6), "and": ("&", 7)},
    **{"eq": ("==", COMPARISON), "ne": ("!=", COMPARISON), "lt": ("<", COMPARISON)},
    **{"le": ("<=", COMPARISON), "gt": (">", COMPARISON), "ge": (">=", COMPARISON)},
}
TYPES = {"real": "float", "int": "int", "bool": "bool"}
NUMPY_TYPES = {"real": "np.float64", "int": "np.int64", "bool": "np.bool_"}
RESERVED = frozenset(
    [*keyword.kwlist, *TYPES.values(), "np", "rt", "range", "tuple", "min", "max", "annotations"]
)


def literal(value: bool | int | float, module: str = "np") -> Text:
    text = repr(value)
    if isinstance(value, float) and not math.isfinite(value):
        text = text.replace("inf", f"{module}.inf").replace("nan", f"{module}.nan")
    return Text(text, UNARY if text.startswith("-") else ATOM)


def string(text: str) -> str:
    quoted = repr(text)
    return f'"{quoted[1:-1]}"' if quoted[0] == "'" and '"' not in text else quoted


def operation(name: str, args: list[Text], *, is_scalar: bool) -> Text | None:
    """The operation as one of Python's operators, if it has one."""
    if name in OPERATORS:
        symbol, level = OPERATORS[name]
        if is_scalar and name in ("and", "or"):
            symbol, level = name, 2 if name == "and" else 1
            if name == "or":  # brackets show what `and` binds
                args = [Text(f"({arg.text})") if arg.binds == 2 else arg for arg in args]
        return infix(args[0], symbol, args[1], level, chains=level != COMPARISON)
    if name == "neg" or (name == "not" and not is_scalar):
        return Text(("-" if name == "neg" else "~") + args[0].within(POWER), UNARY)
    if name == "not":
        return Text(f"not {args[0].within(ATOM)}", NOT)
    return None


def choice(condition: Text, then: Text, otherwise: Text) -> Text:
    return Text(f"{then.within(1)} if {condition.within(1)} else {otherwise.within(1)}", CHOICE)


def listed(items: list[str]) -> str:
    """A tuple."""
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


def docstring(text: str) -> str:
    escaped = "".join(x if x == "\n" or x.isprintable() else " " for x in text)
    escaped = escaped.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    lines = [line.rstrip() for line in escaped.strip().split("\n")]
    return '"""' + "\n".join(lines) + ("\n" if lines[1:] or lines[0].endswith('"') else "") + '"""'
