"""How each definition of a module is called from hb, Python and C#."""

from __future__ import annotations

import os
from pathlib import Path

from hb.diagnostics import CompileError
from hb.infer.doorway import infer
from hb.infer.signature import Fields, Parameter
from hb.program import Program
from hb.syntax import tree
from hb.syntax.modules import Definition
from hb.targets import describe
from hb.targets.csharp.module import CSharpModule
from hb.targets.python.module import PythonModule


class Signatures:
    """Each signature comes in pieces, between which a narrow page may wrap it."""

    def __init__(self, program: Program) -> None:
        module = program.module
        self.in_prelude = module.file.source.in_prelude
        folder = Path(os.path.abspath(module.path)).parent.name if module.path else ""
        self.exported = {each.doorway.name: each.doorway for each in program.doorways}
        self.python = PythonModule(module, program.doorways)
        namespace = "Hb.Prelude" if self.in_prelude else folder
        self.csharp = CSharpModule(module, program.doorways, namespace)

    def imports(self) -> dict[str, str]:
        """The line that brings the module's doorways into each language."""
        if not self.exported:
            return {}
        package = "from hb_prelude " if self.in_prelude else ""
        lines = {"Python": f"{package}import {self.python.name}"}
        return lines | ({"C#": f"using {self.csharp.namespace};"} if self.csharp.namespace else {})

    def inferred(self, definition: Definition) -> list[str]:
        """`f(x: n×p, k: int) → n×k`, or nothing where the types depend on the caller."""
        if definition.head.is_private:
            return []
        try:
            doorway = self.exported.get(definition.name) or infer(definition)
        except CompileError:
            return []
        parameters = list(map(_declared, doorway.parameters, definition.head.parameters))
        head = _call(doorway.name, parameters) if parameters else [doorway.name]
        return [*head, f" → {describe.result_text(doorway.result)}"]

    def calls(self, name: str) -> dict[str, list[str]]:
        doorway = self.exported.get(name)
        if doorway is None:
            return {}
        function, parameters, result = self.python.signature(doorway)
        python = [*_call(f"{self.python.name}.{function}", parameters), f" -> {result}"]
        method, parameters, result = self.csharp.signature(doorway)
        csharp = [f"{result} ", *_call(f"{self.csharp.name}.{method}", parameters)]
        return {"Python": python, "C#": csharp}


def _call(name: str, parameters: list[str]) -> list[str]:
    return [f"{name}(", *(f"{each}, " for each in parameters[:-1]), "".join(parameters[-1:]) + ")"]


def _declared(parameter: Parameter, written: tree.Parameter) -> str:
    form = parameter.form
    kind = form.record.name if isinstance(form, Fields) else describe.type_text(form.node)
    if written.default is None:
        return f"{parameter.name}: {kind}"
    at = written.default.span
    return f"{parameter.name}: {kind} = {' '.join(at.source.text[at.start : at.end].split())}"
