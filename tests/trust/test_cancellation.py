"""Ctrl-C and a cancellation token stop every kind of loop, and leave the process usable."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hb.program import Program

ENDLESS = Path(__file__).with_name("Endless.hb")


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
def test_a_signal_stops_every_loop():
    command = [sys.executable, ENDLESS.with_name("interrupting.py")]
    results, message = json.loads(subprocess.check_output(command, timeout=300))
    assert len(results) > 30
    for case, (exception, busy_thread_count, is_usable, _) in results.items():
        expected = "TimeoutError" if case.startswith("alarm") else "KeyboardInterrupt"
        assert (exception, busy_thread_count, is_usable) == (expected, 0, True), case
    assert "y must not be 0" in message  # although the chunks after that row never end


@pytest.mark.parametrize("threads", ["1", "3"])
def test_a_token_stops_every_loop(run_scenario, threads):
    results, message = run_scenario("cancellation", HB_THREADS=threads)
    assert len(results) > 10
    for case, (has_callers_token, is_usable, _) in results.items():
        assert has_callers_token and is_usable, case
    assert "y must not be 0" in message


@pytest.mark.parametrize("source", [ENDLESS], ids=["hb"])
@pytest.mark.parametrize("compiled", ["fused"], indirect=True)
def test_a_loop_continues_after_a_poll(compiled, source):
    count, y = 3_000_000, np.array([0.5])
    expected = np.sin(y + (count - 1) / 2) * np.sin(count / 2) / np.sin(0.5)
    assert_allclose(compiled.file(source).series(y, count), expected, atol=1e-8)


def test_loops_that_an_array_bounds_have_no_poll():
    source = "fn f(x: n×p)[i] => sum[j](exp(-sum[c](abs(x[i, c] - x[j, c]))))"
    assert "poll(" not in Program.from_text(source).python_files()["source_kernels.py"]
