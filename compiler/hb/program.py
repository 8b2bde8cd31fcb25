"""A source file, checked and ready for any target."""

from __future__ import annotations

import itertools
import linecache
import os
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from hb.diagnostics import Diagnostic
from hb.limits import with_deep_stack
from hb.lint import lint
from hb.pipeline import Compiled, doorways
from hb.syntax.modules import Loader, Module
from hb.targets.csharp.module import CSharpModule
from hb.targets.python.module import PythonModule

PathLike = str | os.PathLike[str]
_numbers = itertools.count(1)


@dataclass
class Program:
    module: Module
    doorways: list[Compiled]

    @classmethod
    def of(cls, module: Module, loader: Loader, export_all: bool) -> Program:
        found = with_deep_stack(lambda: doorways(module, loader, export_all=export_all))
        return cls(module, [Compiled(each) for each in found])

    @classmethod
    def from_file(
        cls, file: PathLike, path: Sequence[PathLike] = (), *, export_all: bool = False
    ) -> Program:
        loader = Loader([Path(folder) for folder in path])
        return cls.of(loader.from_file(Path(file)), loader, export_all)

    @classmethod
    def from_text(
        cls,
        text: str,
        name: str = "source",
        path: Sequence[PathLike] = (),
        *,
        export_all: bool = False,
    ) -> Program:
        loader = Loader([Path(folder) for folder in path])
        return cls.of(loader.from_text(text, name), loader, export_all)

    def python_files(self) -> dict[str, str]:
        return with_deep_stack(lambda: PythonModule(self.module, self.doorways).files)

    def csharp_files(self, namespace: str = "") -> dict[str, str]:
        """The sources of the module's class. It needs `csharp.runtime_files()` beside it."""
        return with_deep_stack(lambda: CSharpModule(self.module, self.doorways, namespace).files)

    def warnings(self) -> list[Diagnostic]:
        """What is allowed but suspect. Mistakes in definitions that nothing calls are raised."""
        return with_deep_stack(lambda: lint(self.module, self.doorways))

    def imported(self) -> ModuleType:
        """The Python module, made in memory. Its kernels are generated at its first large call."""
        target = PythonModule(self.module, self.doorways)
        module = _executed(target.name, with_deep_stack(lambda: target.text))

        def kernels() -> dict[str, Any]:
            text = with_deep_stack(lambda: target.kernels)
            return vars(_executed(f"{target.name}_kernels", text))

        module._fused.load = kernels
        return module


def _executed(name: str, text: str) -> ModuleType:
    """A module whose text tracebacks and `inspect` can find, for as long as it is referenced."""
    module = ModuleType(f"_hb_{next(_numbers)}_{name}")
    module.__file__ = f"<{module.__name__}>"
    linecache.cache[module.__file__] = (len(text), None, text.splitlines(True), module.__file__)
    vars(module)["__module_object__"] = module  # a function references only the module's globals
    weakref.finalize(module, linecache.cache.pop, module.__file__, None)
    exec(compile(text, module.__file__, "exec", dont_inherit=True), vars(module))
    return module
