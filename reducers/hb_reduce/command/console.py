"""Notes, and a progress bar while a step runs. Both go to standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from hb_runtime import progress


def note(text: str) -> None:
    print(f"note: {text}", file=sys.stderr)


@contextmanager
def working(title: str) -> Iterator[None]:
    """On a terminal, a bar that follows the counted loops, and pulses where there is none."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield
        return
    name = TextColumn("{task.description}", markup=False)
    columns = name, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=None)
        # A bar that reached its end would stop its clock, though another loop may follow.
        with progress(lambda done, turns: bar.update(task, completed=done, total=turns + 0.001)):
            yield
