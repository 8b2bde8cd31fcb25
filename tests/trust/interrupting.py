"""Interrupts each endless call of Endless.hb, and prints what happened as JSON."""

import json
import os
import signal
import sys
import threading
import time
from functools import partial
from pathlib import Path

import numpy as np

import hb

DELAY_SECONDS = 0.05


def create_values(negative_index):
    values = np.full(100_000, 4.0)
    values[negative_index] = -1
    return values


CASES = {  # the entry point, small arguments, and endless arguments
    "first row": ("roots", [[4.0]], [create_values(0)]),
    "last row": ("roots", [[4.0]], [create_values(-1)]),
    "every chunk": ("roots", [[4.0]], [create_values(slice(None))]),
    "one row": ("roots", [[4.0]], [[-1.0]]),
    "counted": ("counted", [[1.0], 2], [np.ones(100), 1e15]),
    "nested": ("nested", [[4.0]], [create_values(50_000)]),
    "nested scalar": ("nested_scalar", [4.0], [-1.0]),
    "array state": ("array_state", [[1.0], 2], [np.ones(100), 1e15]),
}
KERNEL_CASES = {  # NumPy would need temporaries of this size
    "series": ("series", [[1.0], 2], [np.ones(3), 1e15]),
    "long sum": ("long_sum", [2], [1e15]),
    "quadruples": ("quadruples", [[1.0]], [np.ones(10_000)]),
    "large total": ("histogram", [[1.0], 2], [np.ones(1_000_000), 9_000_000]),
}


def count_busy_threads():
    frames = sys._current_frames().values()
    return sum(frame.f_code.co_name != "_serve" for frame in frames) - 1


def interrupt_call(function, small, endless, signal_number=signal.SIGINT):
    expected = function(*small)
    timer = threading.Timer(DELAY_SECONDS, os.kill, [os.getpid(), signal_number])
    start, exception = time.perf_counter(), None
    try:
        timer.start()
        function(*endless)
    except BaseException as error:
        exception = type(error).__name__
    latency = time.perf_counter() - start - DELAY_SECONDS
    timer.join()
    deadline = time.monotonic() + 10
    while count_busy_threads() and time.monotonic() < deadline:
        time.sleep(0.01)
    is_usable = np.array_equal(function(*small), expected)
    return [exception, count_busy_threads(), is_usable, latency]


def raise_timeout(*_):
    raise TimeoutError


def main():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGALRM, raise_timeout)
    module = hb.load(Path(__file__).with_name("Endless.hb"))
    results = {}
    for engine, threads in [("numpy", "1"), ("fused", "1"), ("fused", "3")]:
        os.environ.update(HB_ENGINE=engine, HB_THREADS=threads)
        cases = CASES | KERNEL_CASES if engine == "fused" else CASES
        for case, (name, *arguments) in cases.items():
            interrupt = partial(interrupt_call, getattr(module, name), *arguments)
            results[f"{case}, {engine}, {threads}"] = interrupt()
            if case == "every chunk":
                results[f"alarm, {engine}, {threads}"] = interrupt(signal.SIGALRM)
    values = create_values(slice(50_000, None))
    values[49_999] = 0
    try:
        module.checked_roots(values)
    except ValueError as error:
        print(json.dumps([results, str(error)]))


if __name__ == "__main__":
    main()
