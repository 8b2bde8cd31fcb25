"""`hb run`: one call of a doorway, on arguments from the command line and from files."""

from pathlib import Path
from typing import Annotated

import typer

from hb.cli import options


def run(
    file: options.OneSource,
    doorway: Annotated[str, typer.Argument(metavar="DOORWAY", help="The function to call.")],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="ARG...",
            help="Numbers, JSON, or files: .csv, .tsv, .xlsx, .parquet, .npy, .npz or .json. "
            "Write `name=value` to pass one by name.",
        ),
    ] = None,
    out: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Write the result, in the format that the suffix names. For a tuple or a record, "
            "give one .json or .npz file, or repeat the option for each part.",
        ),
    ] = None,
    label: options.LabelColumns = None,
    data: options.DataColumns = None,
    missing: options.Missing = None,
    transpose: options.Transpose = False,
    sheet: options.Sheet = None,
    header: options.Header = None,
    skip_rows: options.SkipRows = None,
    skip_footer: options.SkipFooter = None,
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
    export_all: options.ExportAll = False,
    path: options.SearchPath = None,
) -> None:
    """Call a doorway, and print its result as JSON or write it to a file."""
    from hb.cli.calling import Call
    from hb.cli.inputs import Inputs
    from hb.cli.results import check_outputs, restore_dropped_rows, show, write
    from hb.sources import source_file
    from hb_reduce.tables import ReadOptions

    call = Call.of(source_file(file, path or ()), doorway, path or (), export_all)
    read_options = ReadOptions(
        label_columns=label or [],
        data_columns=data or [],
        sheet=sheet,
        has_header=header,
        skip_rows=skip_rows,
        skip_footer=skip_footer,
        delimiter=delimiter,
        decimal_mark=decimal.character if decimal else None,
        encoding=encoding,
        transpose=transpose,
    )
    inputs = Inputs(read_options, missing)
    values = inputs.read(call.doorway, arguments or [])
    check_outputs(call.doorway, out or [], inputs.files)
    result = restore_dropped_rows(call.doorway.result, call(values), inputs.row_masks)
    if out:
        write(call.doorway, result, out, inputs.labels)
    else:
        show(result)
