"""Words for a doorway's parameters and results, shared by the documentation of every target."""

from __future__ import annotations

from hb.infer.signature import Fields, Parameter
from hb.infer.values import Array, Value
from hb.ir.nodes import Const, Node, Op, Variable

_SYMBOLS = {"add": "+", "sub": "−", "mul": "·"}


def size_text(size: Node, depth: int = 0) -> str:
    """A size in the source's names, or `?` if it depends on the data."""
    match size:
        case Const(value):
            return str(value)
        case Variable():
            return size.name
        case Op(name, args) if size.dtype == "int" and depth < 3:
            parts = [size_text(arg, depth + 1) for arg in args]
            if "?" not in parts and name in _SYMBOLS:
                return f"({f' {_SYMBOLS[name]} '.join(parts)})"
            if "?" not in parts and name in ("min", "max", "div"):
                return f"{name}({', '.join(parts)})"
    return "?"


def type_text(node: Node) -> str:
    """As an annotation says it: `n×p`, `int n×k`, `real`."""
    sizes = "×".join(map(size_text, node.shape[:2] if node.dtype == "sparse" else node.shape))
    return sizes if sizes and node.dtype == "real" else f"{node.dtype} {sizes}".strip()


def parameter_text(parameter: Parameter) -> str:
    form = parameter.form
    text = form.record.name if isinstance(form, Fields) else type_text(form.node)
    return f"{text}, by default {parameter.default_text}" if parameter.default_text else text


def result_text(value: Value) -> str:
    if isinstance(value, Array):
        return type_text(value.node)
    return value.record.name if value.record else f"({', '.join(map(result_text, value.items))})"
