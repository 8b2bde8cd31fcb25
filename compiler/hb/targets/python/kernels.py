"""Prints the loop IR as Python functions for Numba, over the vectors of hb_runtime.lanes."""

from __future__ import annotations

from hb.lower import code
from hb.lower.code import Apply, Constant, Expression, Kernel, Local, Statement, whole
from hb.targets.kernels import LocalNames
from hb.targets.names import Names, snake_case
from hb.targets.python import syntax
from hb.targets.text import Lines, Text

POINTERS = {"real": "Reals", "int": "Ints", "bool": "Bools"}
RESERVED = syntax.RESERVED | {"v", "math", "kernel", "fault", "BUILD", *POINTERS.values()}
RESERVED |= {"poll", "budget", "POLL_BUDGET"}
_FUNCTIONS = {
    **{"min": "minimum", "max": "maximum", "abs": "absolute", "shift": "shift_right"},
    "lane_all": "all_lanes",
}


def printed(kernel: Kernel, name: str) -> str:
    printer = _Printer()
    parameters = [
        f"{printer.names[x]}: {(POINTERS if x.kind == 'pointer' else syntax.TYPES)[x.dtype]}"
        for x in kernel.parameters
    ]
    printer.out.add("@kernel")
    printer.out.call(f"def {name}(", parameters + ["fault: Reals"] * kernel.can_fail, ") -> int:")
    with printer.out.indented():
        if kernel.has_polls:
            printer.out.add("budget = POLL_BUDGET")
        printer.statements(kernel.body)
        printer.out.add("return 0")
    return str(printer.out)


class _Printer:
    def __init__(self) -> None:
        self.names = LocalNames(Names(snake_case, RESERVED))
        self.out = Lines()

    def statements(self, body: list[Statement]) -> None:
        for statement in body:
            self._statement(statement)

    def _nested(self, opening: str, body: list[Statement]) -> None:
        self.out.add(opening)
        with self.out.indented():
            self.statements(body)
            if not body:
                self.out.add("pass")

    def _statement(self, statement: Statement) -> None:
        text, add = self._text, self.out.add
        match statement:
            case code.Let(local, value) | code.Set(local, value):
                add(f"{self.names[local]} = {text(value)}")
            case code.Write(pointer, offset, value, None):
                add(f"{text(pointer)}[{text(offset)}] = {text(value)}")
            case code.Write(pointer, offset, value, live) if live:
                self.out.call("v.store(", map(text, (pointer, offset, value, live)))
            case code.For(local, start, stop, step, body):
                ends = [start, stop, step]
                if step == whole(1):
                    ends = ends[start == whole(0) : 2]
                self._nested(
                    f"for {self.names[local]} in range({', '.join(map(text, ends))}):", body
                )
            case code.Forever(body):
                self._nested("while True:", body)
            case code.Break():
                add("break")
            case code.If(condition, body, otherwise):
                self._nested(f"if {text(condition)}:", body)
                if otherwise:
                    self._nested("else:", otherwise)
            case code.Fail(number, parts):
                shown = [part for part in parts if not isinstance(part, str)]
                for position, value in enumerate(shown):
                    real = text(value) if value.dtype == "real" else f"v.to_real({text(value)})"
                    add(f"fault[{position}] = {real}")
                add(f"return {number}")
            case code.Multiply(args):
                self.out.call("v.gemm(", map(text, args))
            case code.Poll(cost):
                add(f"budget = poll(budget - {self._expression(cost).within(syntax.PRODUCT)})")
                add("if budget < 0:")
                add("    return 0")

    def _text(self, value: Expression) -> str:
        return self._expression(value).text

    def _expression(self, value: Expression) -> Text:
        if isinstance(value, Local):
            return Text(self.names[value])
        if isinstance(value, Constant):
            return syntax.literal(value.value, "math")
        args = [self._expression(arg) for arg in _without_splats(value)]
        if operation := syntax.operation(value.op, args, is_scalar=value.kind == "scalar"):
            return operation
        match value.op:
            case "width":
                return Text("v.WIDTH")
            case "read":
                return Text(f"{args[0].text}[{args[1].text}]")
            case "choose":
                return syntax.choice(*args)
        return Text(f"v.{_FUNCTIONS.get(value.op, value.op)}({', '.join(x.text for x in args)})")


def _without_splats(value: Apply) -> list[Expression]:
    """The operands, with scalars left for the lanes to broadcast beside a vector."""
    bare = [x.args[0] if isinstance(x, Apply) and x.op == "splat" else x for x in value.args]
    is_arithmetic = value.op in syntax.OPERATORS or value.op in ("select", "fma", "min", "max")
    return bare if is_arithmetic and any(x.kind == "vector" for x in bare) else list(value.args)
