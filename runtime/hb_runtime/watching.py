"""Reports how far the long loops of generated code have come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Report = Callable[[int, int], object]

_report: ContextVar[Report | None] = ContextVar("report", default=None)


@contextmanager
def progress(report: Report) -> Iterator[None]:
    """Within this context, outermost counted loops call `report(done, turns)` as they go.

    A call may run several such loops, and a loop may converge before its last turn. An exception
    from `report` stops the call.
    """
    token = _report.set(report)
    try:
        yield
    finally:
        _report.reset(token)


def turn(counter: int, start: int, turns: int) -> None:
    """Say that a loop of at most `turns` turns has counted from `start` to `counter`."""
    if report := _report.get():
        report(abs(int(counter - start)), int(turns))
