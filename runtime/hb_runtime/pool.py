"""The threads that share a call's blocks."""

from __future__ import annotations

import contextvars
import itertools
import math
import os
import threading
from collections.abc import Callable
from functools import cache
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from hb_runtime import cgroups
from hb_runtime.blas import one_blas_thread
from hb_runtime.errors import InputError

T = TypeVar("T")

_current_task: contextvars.ContextVar[tuple[_Job[Any], int] | None]
_current_task = contextvars.ContextVar("current_task", default=None)


class _CancelledError(Exception):
    """Ends a task whose result is no longer needed."""


def raise_if_cancelled() -> None:
    """Long tasks call this periodically. As any Python call, it also runs signal handlers."""
    if current := _current_task.get():
        job, number = current
        if number >= min(job.stops):
            raise _CancelledError


def thread_count() -> int:
    """How many threads a call may use: HB_THREADS, or else the cores that the process may use."""
    setting = os.environ.get("HB_THREADS")
    if not setting:
        return _count_cpus(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0)
    if not setting.strip().isdecimal() or int(setting) < 1:
        raise InputError(f"HB_THREADS must be a whole number of at least 1, not {setting!r}")
    return int(setting)


@cache
def _count_cpus(affinity_size: int) -> int:
    """The count is cached until the affinity changes, because it reads several files."""
    from joblib import cpu_count  # slow to import, and only large calls need it

    # joblib reads a container's quota, but not that of a nested group such as a systemd service.
    return math.ceil(min(int(cpu_count()), cgroups.read_cpu_quota()))


def spread(task: Callable[[int], T], count: int) -> list[T]:
    """The results of task(0), …, task(count - 1), computed by the pool and the calling thread.

    If tasks fail, the exception of the lowest-numbered one is raised. Several tasks always see
    BLAS on one thread, so their results do not depend on how many threads share them.
    """
    if count <= 1:
        return [task(0)] if count == 1 else []
    job = _Job(task, count)
    with one_blas_thread():
        job.run(min(thread_count(), count) - 1)
    if job.failures:
        raise job.failures[min(job.failures)]
    return [job.results.pop(number) for number in range(count)]


class _Job(Generic[T]):
    """Numbered tasks, claimed in order by whichever thread is free."""

    def __init__(self, task: Callable[[int], T], count: int) -> None:
        self.task: Callable[[int], T] | None = task  # None once the job has ended
        self.stops = [count]  # appending a number atomically cancels the tasks from there on
        self.numbers = itertools.count()
        self.results: dict[int, T] = {}
        self.failures: dict[int, BaseException] = {}

    def run(self, guests: int) -> None:
        """Work through the tasks, with up to `guests` of the pool's threads.

        A guest holds its seat while it works. Taking the seats back waits for those who came and
        turns away those who did not, so nested and concurrent jobs never wait for a busy pool.
        """
        seats = [threading.RLock() for _ in range(guests)]  # reentrant, to be acquired again below
        try:
            _workers.invite(self, seats)
            self.work(Exception)  # Ctrl-C is not a task's failure: it leaves at once
            for seat in seats:
                seat.acquire()
        except BaseException:
            self.stops.append(0)
            for seat in seats:
                seat.acquire()
            raise
        finally:
            self.task = None

    def work(self, caught: type[BaseException]) -> None:
        while (task := self.task) and (number := next(self.numbers)) < min(self.stops):
            token = _current_task.set((self, number))
            try:
                self.results[number] = task(number)
            except _CancelledError:
                pass
            except caught as failure:
                self.failures[number] = failure
                # An earlier task's InputError takes precedence, so those tasks run to their end.
                # Anything else, such as a signal handler's exception, cancels them all.
                self.stops.append(number if isinstance(failure, InputError) else 0)
            finally:
                _current_task.reset(token)


class _Workers:
    """Daemon threads, started as needed, that wait for a seat at a job."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.invitations: SimpleQueue[tuple[_Job[Any], threading.RLock, contextvars.Context]]
        self.invitations = SimpleQueue()
        self.started = 0
        self.lock = threading.Lock()

    def invite(self, job: _Job[Any], seats: list[threading.RLock]) -> None:
        if self.started < len(seats):
            self._grow(len(seats))
        for seat in seats[: self.started]:
            # The caller's context carries its np.errstate.
            self.invitations.put((job, seat, contextvars.copy_context()))

    def _grow(self, size: int) -> None:
        with self.lock:
            while self.started < size:
                try:
                    threading.Thread(target=self._serve, name="hb-pool", daemon=True).start()
                except RuntimeError:  # no more threads to be had; the caller works regardless
                    return
                self.started += 1

    def _serve(self) -> None:
        while True:
            self._attend(*self.invitations.get())

    @staticmethod
    def _attend(job: _Job[Any], seat: threading.RLock, context: contextvars.Context) -> None:
        if seat.acquire(blocking=False):
            try:
                with one_blas_thread():  # the caller's limit may hold for its own thread alone
                    context.run(job.work, BaseException)
            finally:
                seat.release()


_workers = _Workers()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_workers.reset)
