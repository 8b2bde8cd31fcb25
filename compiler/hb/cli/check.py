"""`hb check`: every mistake and warning in source files, with nothing written."""

import sys
from typing import Annotated

import typer

from hb.cli.options import ExportAll, SearchPath, Sources


def check(
    files: Sources,
    export_all: ExportAll = False,
    path: SearchPath = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on a warning too.")] = False,
) -> None:
    """Report the mistakes in source files, and warn of likely slips."""
    from hb.diagnostics import CompileError, Diagnostic, counted
    from hb.program import Program
    from hb.sources import source_files

    sources = source_files(files, path or ())
    found: list[Diagnostic] = []
    for source in sources:
        try:
            found += Program.from_file(source, path or (), export_all=export_all).warnings()
        except CompileError as mistake:
            found += mistake.diagnostics
    # A module's mistake is found again by each file that opens it.
    reports = {str(diagnostic): diagnostic.severity for diagnostic in found}
    for report in reports:
        print(report, end="\n\n", file=sys.stderr)
    errors = list(reports.values()).count("error")
    tally = f"{counted(errors, 'error')}, {counted(len(reports) - errors, 'warning')}"
    print(f"Checked {counted(len(sources), 'file')}: {tally}")
    if errors or (strict and reports):
        raise typer.Exit(1)
