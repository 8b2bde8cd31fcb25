"""The call through which a kernel's long loops observe signals and cancellation."""

# Element operations between two polls: tens of milliseconds, since a poll waits for the GIL.
POLL_BUDGET = 1 << 26


def poll(budget: int) -> int:
    """`budget` if it is not negative. Otherwise run Python's signal handlers, and give a new one.

    The result is negative if a handler raised or the task was cancelled. The kernel must then
    return at once, and its caller receives the exception.
    """
    raise TypeError("poll can only be called inside a kernel")
