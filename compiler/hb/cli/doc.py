"""`hb doc`: a static HTML reference for source files."""

from pathlib import Path
from typing import Annotated

import typer

from hb.cli.options import ExportAll, SearchPath, Sources


def doc(
    files: Sources,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")],
    export_all: ExportAll = False,
    path: SearchPath = None,
) -> None:
    """Build an HTML reference for source files and the modules that they open.

    A doc comment is Markdown, with LaTeX between dollar signs. A block fenced as `example` holds
    one hb expression, with any arrays written as in JSON. It is run, and its value is shown.
    """
    from hb.building import write
    from hb.diagnostics import counted
    from hb.documenting.site import pages
    from hb.sources import source_files

    texts = pages(source_files(files, path or ()), path or (), export_all=export_all)
    write(texts, out)
    print(f"Documented {counted(len(texts) - 1, 'module')}: open {out / 'index.html'}")
