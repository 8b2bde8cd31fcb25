"""Prints the loop IR as C# methods, over the vectors of the runtime's `Lanes`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from hb.lower import code
from hb.lower.code import Expression, Kernel, Statement, whole
from hb.targets.csharp import syntax
from hb.targets.kernels import LocalNames
from hb.targets.names import Names
from hb.targets.text import Lines


@contextmanager
def braces(out: Lines, opening: str = "") -> Iterator[None]:
    if opening:
        out.add(opening)
    out.add("{")
    with out.indented():
        yield
    out.add("}")


def printed(kernel: Kernel, name: str) -> str:
    printer = _Printer()
    out = printer.out
    out.add("[MethodImpl(MethodImplOptions.AggressiveOptimization)]")
    parameters = [f"{syntax.local_type(x)} {printer.names[x]}" for x in kernel.parameters]
    out.call(f"private static void {name}(", parameters + ["Chunk chunk"] * kernel.has_polls)
    with braces(out):
        printer.nested("unchecked", kernel.body)
    return str(out)


class _Printer:
    def __init__(self) -> None:
        self.names = LocalNames(Names(syntax.local_case, {*syntax.KEYWORDS, "chunk"}))
        self.out = Lines()

    def nested(self, opening: str, body: list[Statement]) -> None:
        with braces(self.out, opening):
            for statement in body:
                self._statement(statement)

    def _text(self, value: Expression) -> str:
        return syntax.expression(value, self.names.__getitem__).text

    def _statement(self, statement: Statement) -> None:
        text, out = self._text, self.out
        match statement:
            case code.Let(local, value):
                out.add(f"{syntax.local_type(local)} {text(local)} = {text(value)};")
            case code.Set(local, value):
                out.add(f"{text(local)} = {text(value)};")
            case code.Write(pointer, offset, value, None):
                out.add(f"{text(pointer)}[{text(offset)}] = {text(value)};")
            case code.Write(pointer, offset, value, live) if live:
                out.call("Lanes.Store(", map(text, (pointer, offset, value, live)), ");")
            case code.For(local, start, stop, step, body):
                i, goes_on = text(local), text(code.apply("lt", local, stop))
                advance = f"{i}++" if step == whole(1) else f"{i} += {text(step)}"
                self.nested(f"for (long {i} = {text(start)}; {goes_on}; {advance})", body)
            case code.Forever(body):
                self.nested("while (true)", body)
            case code.Break():
                out.add("break;")
            case code.If(condition, body, otherwise):
                self.nested(f"if ({text(condition)})", body)
                if otherwise:
                    self.nested("else", otherwise)
            case code.Fail(_, parts):
                message = syntax.refusal(parts, self.names.__getitem__)
                out.call("throw Errors.Refusal(", message, ");")
            case code.Multiply(args):
                out.call("Products.Gemm(", map(text, args), ");")
            case code.Poll():
                out.add("chunk.ThrowIfCancelled();")
