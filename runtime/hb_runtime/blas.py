"""The limit that keeps BLAS's own threads out of the way of the pool's."""

import os
import sys
import threading
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

_MIN_THREADED_WORK = 1 << 14  # OpenBLAS uses one thread for a smaller call of its own accord
_NO_LIMIT = nullcontext()


def one_blas_thread() -> AbstractContextManager[None]:
    """A context in which every BLAS runs on one thread. It may nest, and overlap across threads.

    A BLAS that loads inside the context is pinned at the next entry, nested ones included,
    which `pool.spread` and the loading of a kernel both make.
    """
    return _limit


def limit_blas_threads(work: float) -> AbstractContextManager[None]:
    """The context for a call of `work` element operations on the NumPy engine.

    BLAS's threads spin while they wait for each other, so on a busy machine each of its calls can
    lose a time slice.
    """
    return _limit if work >= _MIN_THREADED_WORK else _NO_LIMIT


def calm_blas(elements: int) -> AbstractContextManager[None]:
    """A context for LAPACK on a matrix of this size.

    On a middling one, BLAS's threads gain little, and on a busy machine they stall each other.
    """
    return _limit if 1 << 10 < elements < 1 << 20 else nullcontext()


class _Limit:
    """The first entry that a thread count serves pins it, and the last exit restores it.

    Some libraries have one count for the process. MKL and those on OpenMP have one for each thread.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.holders: list[int] = []  # a thread's identity for each open entry
        self.libraries: dict[str, tuple[Any, bool]] = {}  # and whether threads share its count
        self.saved: dict[tuple[str, int | None], int] = {}  # by library, and thread if not shared
        self.knows_scipy: bool | None = None
        self._empty_limit: AbstractContextManager[Any] = _NO_LIMIT

    def __enter__(self) -> None:
        thread = threading.get_ident()
        with self.lock:
            has_scipy = "scipy.linalg._fblas" in sys.modules
            if has_scipy != self.knows_scipy:
                self._find_libraries()
                self.knows_scipy = has_scipy
            for path, (library, is_shared) in self.libraries.items():
                if (key := (path, None if is_shared else thread)) not in self.saved:
                    self.saved[key] = library.get_num_threads()
                    self._set(library, 1)
            self.holders.append(thread)

    def __exit__(self, *exception: object) -> None:
        thread = threading.get_ident()
        with self.lock:
            self.holders.remove(thread)
            if thread not in self.holders:
                self._restore(thread)

    def keep_own_entries(self) -> None:
        """After a fork, forget the entries of the threads that stayed behind."""
        thread = threading.get_ident()
        self.lock = threading.RLock()
        self.holders = [holder for holder in self.holders if holder == thread]
        self.saved = {key: count for key, count in self.saved.items() if key[1] in (None, thread)}
        if not self.holders:
            self._restore(thread)

    def _restore(self, thread: int) -> None:
        """Restore the counts that only this thread still held."""
        for path, (library, is_shared) in self.libraries.items():
            key = path, None if is_shared else thread
            if key in self.saved and not (is_shared and self.holders):
                self._set(library, self.saved.pop(key))

    def _find_libraries(self) -> None:
        import numpy  # noqa: F401 (its BLAS must be loaded to be found)
        from threadpoolctl import ThreadpoolController

        controller = ThreadpoolController()
        self._empty_limit = controller.select(user_api=[]).limit()
        for library in controller.select(user_api="blas").lib_controllers:
            if library.filepath not in self.libraries:
                self.libraries[library.filepath] = library, self._is_shared(library)

    def _is_shared(self, library: Any) -> bool:
        """Ask another thread, since it varies with the build, the system and threadpoolctl."""
        before, seen = library.get_num_threads(), [1]
        other = threading.Thread(target=lambda: seen.append(library.get_num_threads()))
        self._set(library, 1)
        try:
            with suppress(RuntimeError):  # no more threads to be had
                other.start()
                other.join()
            return seen[-1] == 1
        finally:
            self._set(library, before)

    def _set(self, library: Any, threads: int) -> None:
        # threadpoolctl heeds only the first thread that sets a count, until it leaves a limit.
        with self._empty_limit:
            library.set_num_threads(threads)


_limit = _Limit()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_limit.keep_own_entries)
