"""The entry point: registers the subcommands, and turns mistakes into messages."""

import codecs
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from hb.cli.build import build
from hb.cli.check import check
from hb.cli.doc import doc
from hb.cli.explain import explain
from hb.cli.fmt import fmt
from hb.cli.msbuild import msbuild
from hb.cli.reduce import reduce
from hb.cli.run import run
from hb.cli.verify import verify
from hb.cli.warm import warm

MISTAKE, FAULT, INTERRUPTED = 1, 70, 130  # a malformed command line exits with 2

_ASCII = {"≔": ":=", "↦": "=>", "·": "*", "⋅": "*", "×": "*", "−": "-", "∞": "inf", "…": "..."}
_ASCII |= {"≠": "!=", "≤": "<=", "≥": ">="}

app = typer.Typer(
    help="Compile mathematical definitions to fast Python and C#.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
app.command()(build)
app.command()(check)
# Unknown options pass through, so that -3 is a number.
app.command(context_settings={"ignore_unknown_options": True})(run)
app.command()(reduce)
app.command()(fmt)
app.command()(doc)
app.command()(explain)
app.command()(verify)
app.command()(warm)
app.command()(msbuild)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(f"hb {version('hb-lang')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    gc.set_threshold(100_000)  # or importing scikit-learn spends a fifth of its time collecting
    codecs.register_error("hb-ascii", _spelled_in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="hb-ascii")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda text, *_, **__: print(f"warning: {text}", file=sys.stderr)
            app(arguments, prog_name="hb")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as failure:
        if os.environ.get("HB_DEBUG"):
            raise
        message, status = _described(failure)
        print(message, file=sys.stderr)
        sys.exit(status)
    sys.exit(0)


def _described(failure: Exception) -> tuple[str, int]:
    from hb.diagnostics import CompileError
    from hb.sources import UsageError
    from hb_runtime import InputError

    match failure:
        case CompileError():
            return str(failure), MISTAKE
        case UsageError() | InputError():
            return f"error: {failure}", MISTAKE
        case OSError(filename=file, strerror=reason):
            return f"error: {f'{file}: ' if file else ''}{reason or failure}", MISTAKE
        case MemoryError():
            return "error: this needs more memory than is free", MISTAKE
    advice = "This is a fault in hb. Set HB_DEBUG=1 to see where it arose."
    return f"internal error: {type(failure).__name__}: {failure}\n{advice}", FAULT


def _spelled_in_ascii(fault: UnicodeError) -> tuple[str, int]:
    """What to print for symbols that the console lacks: the language's own other spellings."""
    assert isinstance(fault, UnicodeEncodeError)
    text = fault.object[fault.start : fault.end]
    spelt = "".join(_ASCII.get(char) or ascii(char)[1:-1] for char in text)
    aside = f"` (or `{spelt}`)"  # in a hint, this would now say the same thing twice
    if fault.object.startswith(aside, fault.end):
        return f"{spelt}`", fault.end + len(aside)
    return spelt, fault.end
