"""An import hook, so that `import shapes` finds Shapes.hb."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from hb.targets.names import snake_case

if TYPE_CHECKING:
    from hb.program import PathLike


def install_import_hook(*, path: Sequence[PathLike] = (), all: bool = False) -> None:
    """Let `import my_model` compile MyModel.hb, found on `sys.path` or in a package.

    A Python module of the same name comes first, and `importlib.reload` compiles the file again.
    The options are those of `hb.compile`.
    """
    remove_import_hook()
    sys.meta_path.append(_Hook(tuple(Path(folder).absolute() for folder in path), all))


def remove_import_hook() -> None:
    """Undo `install_import_hook`. The modules already imported stay."""
    sys.meta_path[:] = [finder for finder in sys.meta_path if not isinstance(finder, _Hook)]


@dataclass(frozen=True)
class _Hook:
    """Both the finder and the loader."""

    path: tuple[Path, ...]
    export_all: bool

    def find_spec(
        self, name: str, folders: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for folder in sys.path if folders is None else folders:
            files = sorted(x for x in Path(str(folder)).glob("*.hb") if _is_module(x, name))
            if len(files) > 1:
                clash = " and ".join(map(str, files))
                raise ImportError(f"{clash} would each be the module {name}; rename one", name=name)
            if files:
                return spec_from_file_location(name, files[0].absolute(), loader=self)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        from hb.pickling import CompiledModule

        return CompiledModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        from hb.pickling import load_library
        from hb.program import Program

        assert module.__file__ is not None
        program = Program.from_file(module.__file__, self.path, export_all=self.export_all)
        load_library(program, self.export_all, module.__name__).populate_module(module)


def _is_module(file: Path, name: str) -> bool:
    """`hb build` adds `_` to a name that Python reserves, so that is accepted too."""
    wanted = name.rpartition(".")[2].removesuffix("_")
    return snake_case(file.stem).lower() == wanted and file.is_file()
