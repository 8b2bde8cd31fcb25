"""Finds the .NET SDK, and compiles C# with it."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

_FRAMEWORK = {"name": "Microsoft.NETCore.App", "version": "10.0.0"}
_OPTIONS = ["-nologo", "-optimize", "-unsafe", "-nullable:enable", "-warn:9999", "-warnaserror"]


class BuildError(Exception):
    """The C# did not compile."""


def find_dotnet(*folders: Path) -> Path | None:
    """`dotnet` on PATH, else in $DOTNET_ROOT, else in one of `folders`."""
    places = [os.environ.get("PATH"), os.environ.get("DOTNET_ROOT"), *map(str, folders)]
    found = shutil.which("dotnet", path=os.pathsep.join(filter(None, places)))
    return Path(found).resolve() if found else None


def build(dotnet: Path, sources: Mapping[str, str], folder: Path) -> Path:
    """Compile a program in `folder`, with warnings as errors, and give its assembly.

    This calls the compiler itself, which takes a fraction of the time of `dotnet build`.
    """
    for name, text in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    compiler, libraries = _sdk(dotnet)
    lines = [*_OPTIONS, "-utf8output", "-out:Doorways.dll", "-doc:Doorways.xml"]
    lines += [f'-reference:"{library}"' for library in sorted(libraries.glob("*.dll"))]
    lines += [f'"{name}"' for name in sources]
    (folder / "options.rsp").write_text("\n".join(lines), encoding="utf-8")
    done = subprocess.run(
        [dotnet, compiler, "-noconfig", "@options.rsp"],
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"DOTNET_TieredPGO": "0"},  # profiling only slows so short a run
    )
    if done.returncode:
        shown = (done.stdout + done.stderr).splitlines()[:20]
        raise BuildError("\n".join([f"the C# in {folder} does not compile:", *shown]))
    settings = {"runtimeOptions": {"tfm": "net10.0", "framework": _FRAMEWORK}}
    (folder / "Doorways.runtimeconfig.json").write_text(json.dumps(settings), encoding="utf-8")
    return folder / "Doorways.dll"


def _sdk(dotnet: Path) -> tuple[Path, Path]:
    """The compiler and the reference assemblies. `dotnet` may be a wrapper far from both."""
    listed = subprocess.run(
        [dotnet, "--list-sdks"], capture_output=True, encoding="utf-8", errors="replace"
    )
    for version, folder in reversed(re.findall(r"(?m)^(\d\d\.\S+) \[(.+)\]$", listed.stdout)):
        packs = sorted(Path(folder).parent.glob("packs/Microsoft.NETCore.App.Ref/10.*/ref/net10.0"))
        if packs:
            return Path(folder, version, "Roslyn/bincore/csc.dll"), packs[-1]
    raise BuildError(f"{dotnet} does not have the .NET 10 SDK")
