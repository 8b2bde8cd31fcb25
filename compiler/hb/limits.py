"""How large a program may be, and the stack that the compiler needs to serve that much."""

import gc
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

SOURCE_BYTES = 1_000_000
EXPRESSION_DEPTH = 5_000  # a sum of that many terms is that deep
NESTED_RANGES = 12  # indices and loops around one expression
CALL_DEPTH = 500
RANK = 8
ERRORS_SHOWN = 50  # of syntax, or of names; a wrong kind of file would have thousands

_STACK_BYTES = 250 * 2**20
_FRAMES = 400_000
_lock = threading.RLock()

T = TypeVar("T")


def with_deep_stack(work: Callable[[], T]) -> T:
    """Run `work` with room to recurse over the deepest program that the limits allow."""
    if threading.current_thread().name == __name__:
        return work()
    outcome: Future[T] = Future()

    def run() -> None:
        # These settings belong to the whole process, so one compilation holds them at a time.
        with _lock:
            frames, was_collecting = sys.getrecursionlimit(), gc.isenabled()
            gc.disable()  # terms live until the end, so looking for garbage only costs time
            sys.setrecursionlimit(max(frames, _FRAMES))
            try:
                outcome.set_result(work())
            except BaseException as failure:
                outcome.set_exception(failure)
            finally:
                sys.setrecursionlimit(frames)
                if was_collecting:
                    gc.enable()

    with _lock:
        usual = threading.stack_size(_STACK_BYTES)
        try:
            worker = threading.Thread(target=run, name=__name__, daemon=True)
            worker.start()
        finally:
            threading.stack_size(usual)
    worker.join()
    return outcome.result()
