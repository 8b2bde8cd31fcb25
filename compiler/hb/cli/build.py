"""`hb build`: source files to Python modules or C# classes."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hb.cli.options import ExportAll, SearchPath


class Target(StrEnum):
    PYTHON = "python"
    CSHARP = "csharp"


def build(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE|FOLDER...", help="Source files, or folders of them."),
    ] = None,
    target: Annotated[
        Target, typer.Option(case_sensitive=False, help="The language to write.")
    ] = Target.PYTHON,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")] = Path(),
    export_all: ExportAll = False,
    path: SearchPath = None,
    namespace: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The C# namespace. By default, the source's folder."),
    ] = None,
    files_from: Annotated[
        typer.FileText | None,
        typer.Option(
            metavar="LIST",
            encoding="utf-8-sig",
            errors="surrogateescape",
            help="A file that names more sources, one a line.",
        ),
    ] = None,
) -> None:
    """Compile source files to Python modules or C# classes."""
    from hb import building
    from hb.diagnostics import counted
    from hb.sources import UsageError, source_files
    from hb_runtime.pool import thread_count

    names = [*(files or []), *(Path(x.rstrip("\n")) for x in files_from or () if x.strip())]
    if not names:
        raise typer.BadParameter("name a .hb file or a folder to build")
    if namespace is not None and target is not Target.CSHARP:
        raise typer.BadParameter("--namespace needs --target csharp")
    if namespace:
        _check_namespace(namespace)
    sources = source_files(names, path or ())
    output = building.generate(
        sources,
        target,
        path or (),
        export_all=export_all,
        namespace=namespace,
        processes=thread_count(),
    )
    if not output.files:
        raise UsageError(
            f"there is no doorway in {', '.join(map(str, sources))}; "
            "define one with `fn`, or pass --all to export each `def`"
        )
    written = building.write(output.files, out)
    for source in output.without_doorways:
        print(f"note: {source} has no doorway, so it has no output", file=sys.stderr)
    built = counted(len(sources) - len(output.without_doorways), "source")
    unchanged = len(output.files) - len(written)
    print(
        f"Built {built} into {out}: {counted(len(written), 'file')} written, {unchanged} unchanged"
    )


def _check_namespace(namespace: str) -> None:
    if namespace and not all(part.isidentifier() for part in namespace.split(".")):
        raise typer.BadParameter(
            f"{namespace!r} must be names joined by dots, such as Acme.Maths",
            param_hint="--namespace",
        )
