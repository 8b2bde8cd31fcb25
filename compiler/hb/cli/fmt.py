"""`hb fmt`: source files rewritten in the one layout."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def fmt(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE|FOLDER...",
            exists=True,
            allow_dash=True,
            help="Source files, or folders of them. `-` formats standard input to standard output.",
        ),
    ],
    ascii: Annotated[
        bool, typer.Option("--ascii", help="Write `:=`, `*` and `-` in place of the symbols.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Change nothing, and fail if a file would change.")
    ] = False,
) -> None:
    """Rewrite source files with the language's symbols, even spacing and lines of 100 columns.

    Comments, texts and your own line breaks are kept. A file with a mistake is left as it is.
    """
    from hb.diagnostics import CompileError, counted
    from hb.formatting import formatted_bytes
    from hb.limits import SOURCE_BYTES
    from hb.sources import source_files
    from hb_runtime.files import write_atomically

    if Path("-") in files:
        if len(files) > 1:
            raise typer.BadParameter("`-` cannot stand beside other files")
        data = sys.stdin.buffer.read(SOURCE_BYTES + 1)
        result = formatted_bytes(data, "<stdin>", ascii=ascii)
        if not check:
            sys.stdout.buffer.write(result)
        raise typer.Exit(int(check and result != data))

    sources, changed, failed = source_files(files), 0, 0
    for source in sources:
        with source.open("rb") as file:
            data = file.read(SOURCE_BYTES + 1)
        try:
            result = formatted_bytes(data, str(source), ascii=ascii)
        except CompileError as mistake:
            print(mistake, end="\n\n", file=sys.stderr)
            failed += 1
            continue
        if result != data:
            if not check:
                with write_atomically(source) as draft:
                    draft.write_bytes(result)
            print(f"{'Would reformat' if check else 'Reformatted'} {source}")
            changed += 1
    tally = f"{counted(len(sources) - changed - failed, 'file')} already formatted"
    print(tally + (f", {failed} with mistakes" if failed else ""))
    if failed or (check and changed):
        raise typer.Exit(1)
