"""The pool of threads."""

import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from hb_runtime.pool import spread


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setenv("HB_THREADS", "3")


def together(task):
    """Spread three tasks that each wait for the other two, so each has its own thread."""
    barrier = threading.Barrier(3, timeout=30)
    return spread(lambda number: (barrier.wait(), task(number))[1], 3)


@pytest.mark.parametrize("count", [0, 1, 2, 100])
def test_results_come_in_order(count):
    assert spread(lambda number: number * number, count) == [n * n for n in range(count)]


def test_the_lowest_failure_wins():
    later_failed = threading.Event()

    def task(number):
        if number == 1:
            later_failed.wait(30)
        if number == 2:
            later_failed.set()
        if number:
            raise ValueError(number)

    with pytest.raises(ValueError, match=r"^1$"):
        spread(task, 50)


def test_nested_and_concurrent_callers():
    def nested(base):
        return sum(spread(lambda i: sum(spread(lambda j: base + i * j, 10)), 10))

    with ThreadPoolExecutor(8) as callers:
        assert list(callers.map(nested, range(40))) == [100 * base + 2025 for base in range(40)]


def test_an_interrupt_stops_further_tasks():
    caller, interrupted, started = threading.get_ident(), threading.Event(), []

    def task(number):
        started.append(number)
        if threading.get_ident() == caller:
            interrupted.set()
            raise KeyboardInterrupt
        interrupted.wait(30)

    with pytest.raises(KeyboardInterrupt):
        spread(task, 10**7)
    assert len(started) < 10**7


def test_tasks_see_the_callers_errstate():
    with np.errstate(divide="raise"):
        assert together(lambda _: np.geterr()["divide"]) == ["raise"] * 3


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_has_its_own_threads():
    together(int)
    child = multiprocessing.get_context("fork").Process(target=together, args=(int,))
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_bad_thread_count_is_refused(monkeypatch):
    monkeypatch.setenv("HB_THREADS", "0")
    with pytest.raises(ValueError, match="HB_THREADS"):
        spread(int, 2)
