"""`hb msbuild`: gives a .NET project the file that compiles its .hb files."""

from pathlib import Path
from typing import Annotated

import typer


def msbuild(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The project's folder.")] = Path(),
) -> None:
    """Write Hb.targets, with which `dotnet build` compiles a project's .hb files."""
    from importlib.resources import files

    from hb import building

    building.write({"Hb.targets": (files(__package__) / "Hb.targets").read_text("utf-8")}, out)
    print(f'Wrote {out / "Hb.targets"}. Add <Import Project="Hb.targets" /> to the project file.')
