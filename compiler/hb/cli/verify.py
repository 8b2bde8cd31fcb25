"""`hb verify`: checks that every target computes what the definitions say."""

from functools import partial
from typing import Annotated

import typer

from hb.cli.options import ExportAll, SearchPath, Sources


def verify(
    files: Sources,
    export_all: ExportAll = False,
    seed: Annotated[int, typer.Option(min=0, help="Another seed draws other inputs.")] = 0,
    timeout: Annotated[
        float,
        typer.Option(
            metavar="SECONDS",
            min=0,
            max=86_400,
            help="How long the interpreter may take for a call.",
        ),
    ] = 10,
    csharp: Annotated[bool, typer.Option(help="Compare C# too, if .NET is installed.")] = True,
    path: SearchPath = None,
) -> None:
    """Run each doorway on generated inputs, and compare both engines and C# with the interpreter.

    The interpreter follows the definitions with no rewrite. The command fails if a target
    disagrees with it. A doorway that refused every input is listed as not verified.
    """
    from hb.diagnostics import counted
    from hb.program import Program
    from hb.runners import BuildError, find_dotnet
    from hb.sources import UsageError, source_files
    from hb.syntax.modules import is_in_prelude
    from hb.verifying import Targets, Verdict, verified
    from hb.verifying.report import disagreements, summary

    dotnet, folders = find_dotnet() if csharp else None, [str(x) for x in path or ()]
    verdicts: list[Verdict] = []
    for file in source_files(files, path or ()):
        every = export_all or is_in_prelude(file)
        load = partial(Program.from_file, file, folders, export_all=every)
        loading = (
            f"hb.load({str(file)!r}{f', path={folders}' * bool(folders)}{', all=True' * every})"
        )
        with Targets(load, dotnet, timeout) as targets:
            program = targets.program
            print(file)
            width = max((len(each.doorway.name) for each in program.doorways), default=0)
            for each in program.doorways:
                try:
                    verdicts.append(verdict := verified(each, targets, seed))
                except BuildError as fault:
                    raise UsageError(f"{fault}\nPass --no-csharp to verify the rest.") from None
                print(f"  {each.doorway.name:{width}}  {summary(verdict)}", flush=True)
                for line in disagreements(verdict, program, each.doorway, loading):
                    print(f"    {line}", flush=True)
    if not verdicts:
        raise UsageError("there is no doorway to verify; write one with `fn`, or pass --all")
    wrong = sum(bool(each.disagreements) for each in verdicts)
    untried = sum(not (each.disagreements or each.results) for each in verdicts)
    compared = "both engines and C#" if dotnet else "both engines"
    print(
        f"Compared {compared} with the interpreter on {counted(len(verdicts), 'doorway')}: "
        f"{len(verdicts) - wrong - untried} agreed, {wrong} disagreed, {untried} not verified"
    )
    if csharp and not dotnet:
        print("C# was not compared: there is no `dotnet` on PATH or in DOTNET_ROOT.")
    if wrong:
        raise typer.Exit(1)
