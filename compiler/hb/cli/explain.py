"""`hb explain`: what the compiler makes of a doorway, and what a call will cost."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from hb.cli.options import ExportAll, OneSource, SearchPath

if TYPE_CHECKING:
    from hb.infer.signature import Doorway


def explain(
    file: OneSource,
    doorway: Annotated[str, typer.Argument(metavar="DOORWAY", help="The function to explain.")],
    sizes: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME=SIZE...", help="Sizes and counts, such as `n=10000 k=2`."),
    ] = None,
    export_all: ExportAll = False,
    path: SearchPath = None,
) -> None:
    """Show a doorway's shapes, algorithms and stored arrays, and its time and memory.

    Time counts element operations, roughly. Memory adds up the stored arrays as if none were
    freed, and leaves out the work space of solvers.
    """
    from hb.cli.calling import Call
    from hb.explaining import explained
    from hb.sources import source_file

    call = Call.of(source_file(file, path or ()), doorway, path or (), export_all)
    print(explained(call.program.doorways[0], _given(call.doorway, sizes or [])))


def _given(doorway: Doorway, words: list[str]) -> dict[str, float]:
    from hb.cli.calling import source_name
    from hb.explaining.amounts import scalars
    from hb.sources import UsageError

    known = scalars(doorway)
    given: dict[str, float] = {}
    for word in words:
        typed, _, text = word.partition("=")
        if not (name := source_name(typed, list(known))):
            choices = ", ".join(known) or "none"
            raise UsageError(f"{doorway.name} has no size or number `{typed}`; it has {choices}")
        if known[name].dtype == "bool":
            if text.lower() not in ("true", "false", "1", "0"):
                raise UsageError(f"give {name} a truth value, as in {name}=true")
            given[name] = text.lower() in ("true", "1")
            continue
        try:
            given[name] = value = float(text)
        except ValueError:
            raise UsageError(f"give {name} a number, as in {name}=1000") from None
        if known[name].dtype == "int" and not (value.is_integer() and 0 <= value <= 1e15):
            raise UsageError(f"{name} must be a whole number from 0 to 1e15, not {text}")
    return given
