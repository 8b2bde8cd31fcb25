"""The IR as text, one shared or named term to a line."""

from __future__ import annotations

from collections.abc import Sequence

from hb.ir.nodes import At, Const, Index, Item, Node, Op, Reduce, Table, Variable, extent
from hb.ir.primitives import Call, Prim
from hb.ir.walk import users


def show(roots: Sequence[Node]) -> str:
    texts: dict[Node, str] = {}
    lines = []
    for node, used_by in users(roots).items():
        text = _text(node, texts)
        if node.args and not isinstance(node, Variable) and (len(used_by) > 1 or len(text) > 60):
            lines.append(f"{node.name}%{node.id} = {text}")
            text = f"{node.name}%{node.id}"
        texts[node] = text
    return "\n".join([*lines, "→ " + ", ".join(texts[root] for root in roots)])


def _text(node: Node, texts: dict[Node, str]) -> str:
    def listed(nodes: Sequence[Node]) -> str:
        return ", ".join(texts[each] for each in nodes)

    def ranges() -> str:
        return ", ".join(f"{texts[index]} < {texts[extent(index)]}" for index in node.bound)

    match node:
        case Const(value):
            return repr(value)
        case Variable():
            return f"{node.name}{node.attr[0] if isinstance(node, Index) else ''}"
        case At(array, indices):
            return f"{texts[array]}[{listed(indices)}]"
        case Table(_, body):
            return f"[{ranges()}]({texts[body]})"
        case Reduce(fold, _, body):
            return f"{fold}[{ranges()}]({texts[body]})"
        case Item(source, position):
            return f"{texts[source]}.{position}"
        case Op(name, args) | Prim(name, args):
            return f"{name}({listed(args)})"
        case Call():
            return f"{node.function.name}({listed(node.args)})"
    return f"{type(node).__name__.lower()}({listed(node.args)})"
