"""The arguments and options that several subcommands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}

Sources = Annotated[
    list[Path],
    typer.Argument(metavar="FILE|FOLDER...", help="Source files, or folders of them."),
]
OneSource = Annotated[
    Path,
    typer.Argument(metavar="FILE", help="A source file, or a module such as Prelude.Manifold."),
]
SearchPath = Annotated[
    list[Path] | None,
    typer.Option(
        "--path",
        metavar="DIR",
        exists=True,
        file_okay=False,
        help="A folder in which to look for opened modules. May be repeated.",
    ),
]
ExportAll = Annotated[bool, typer.Option("--all", help="Export each `def` as well as each `fn`.")]


def _create_table_option(text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Reading a table", **settings)


def _parse_delimiter(text: str | None) -> str | None:
    delimiter = _DELIMITER_NAMES.get(text or "", text)
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise typer.BadParameter(
            f"give tab, space, or one character that is not a quote, not {text!r}"
        )
    return delimiter


class MissingPolicy(StrEnum):
    drop = "drop"
    impute = "impute"
    error = "error"


class DecimalMark(StrEnum):
    point = "point"
    comma = "comma"

    @property
    def character(self) -> str:
        return "." if self is DecimalMark.point else ","


LabelColumns = Annotated[
    list[str] | None,
    _create_table_option("A column that is not data. May be repeated.", metavar="COLUMN"),
]
DataColumns = Annotated[
    list[str] | None,
    _create_table_option("A column that is data. May be repeated.", metavar="COLUMN"),
]
Missing = Annotated[
    MissingPolicy | None,
    _create_table_option("Drop rows with missing values (the default), impute means, or fail."),
]
Transpose = Annotated[bool, _create_table_option("Each column is a sample.", "--transpose")]
Sheet = Annotated[
    str | None, _create_table_option("The sheet to read from a workbook.", metavar="NAME")
]
Header = Annotated[
    bool | None,
    _create_table_option("Whether the first row names the columns.", "--header/--no-header"),
]
SkipRows = Annotated[
    int | None, _create_table_option("Lines to skip above the table.", metavar="N", min=0)
]
SkipFooter = Annotated[
    int | None, _create_table_option("Non-blank rows to skip below it.", metavar="N", min=0)
]
Delimiter = Annotated[
    str | None,
    _create_table_option("A character, tab or space.", metavar="TEXT", callback=_parse_delimiter),
]
Decimal = Annotated[DecimalMark | None, _create_table_option("The decimal mark.")]
Encoding = Annotated[
    str | None, _create_table_option("The text's encoding, such as cp1251.", metavar="NAME")
]
