"""The object behind the `target` fixture."""

from functools import partial
from pathlib import Path

from harness import PRELUDE
from harness.programs import is_prelude, runner
from hb.runners import difference, outcome
from hb_runtime import InputError


class Target:
    def __init__(self, name, assemblies, compared):
        """`compared` collects the Prelude's functions that agreed. None turns comparison off."""
        self.name, self._assemblies, self._compared = name, assemblies, compared

    def prelude(self, module):
        return self.file(PRELUDE / f"{module}.hb")

    def file(self, path, *, all=False):
        path = Path(path).resolve()
        return self._runner(path, all and not is_prelude(path))

    def source(self, text, *, all=False):
        """A program given as text. In C# it costs a build of its own, which a file does not."""
        return self._runner(text, all)

    def _runner(self, source, export_all):
        if self.name != "csharp":
            return runner(source, export_all, self.name)
        csharp = self._assemblies.runner(source, export_all)
        if self._compared is None:
            return csharp
        module = source.stem if isinstance(source, Path) and is_prelude(source) else None
        return _Compared(csharp, runner(source, export_all, ""), module, self._compared)


class _Compared:
    """Makes each call in C# and in Python, and gives C#'s outcome if the two agree."""

    def __init__(self, csharp, python, module, compared):
        self._csharp, self._python = csharp, python
        self._module, self._compared = module, compared

    def __getattr__(self, name):
        getattr(self._csharp, name)
        return partial(self.call, name)

    def call(self, name, /, *arguments, **named):
        got = outcome(self._csharp.call, name, *arguments, **named)
        found = difference(got, outcome(self._python.call, name, *arguments, **named))
        if found:
            raise AssertionError(f"{name} differs between C# and Python: {found}")
        if isinstance(got, InputError):
            raise got
        if self._module:
            self._compared.add(f"{self._module}.{name}")
        return got
