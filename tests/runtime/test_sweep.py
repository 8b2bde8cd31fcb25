"""Chunks, and the arguments that stand for a chunk's own buffers."""

import numpy as np
import pytest

from hb_runtime.errors import InputError
from hb_runtime.native import Reals, kernel
from hb_runtime.sweeps import Faults, Scratch, Total, chunk_bounds, sweep


@kernel
def sum_positive(start: int, stop: int, x: Reals, room: Reals, total: Reals, fault: Reals) -> int:
    for i in range(start, stop):
        if x[i] < 0.0:
            fault[0], fault[1], fault[2] = i, x[i], True
            return 2
        room[0] = x[i]
        total[0] += room[0]
    return 0


def summed(x, **options):
    faults = Faults(("unused",), ("x[", int, "] is ", float, ": ", bool))
    args = x, Scratch(1, float), Total("sum", (), float), faults
    (total,) = sweep(sum_positive, len(x), 1e5, *args, **options)
    return total


def test_totals_do_not_depend_on_the_threads(monkeypatch):
    x = np.random.default_rng(0).random(10_000)
    totals = set()
    for threads in "125":
        monkeypatch.setenv("HB_THREADS", threads)
        totals.add(float(summed(x)))
    assert list(totals) == [pytest.approx(x.sum(), rel=1e-13)]
    assert summed(x, serial=True) == x.cumsum()[-1]


def test_the_first_fault_is_reported():
    x = np.ones(10_000)
    x[[4000, 4100, 9000]] = -0.25, -1, -1
    with pytest.raises(InputError, match=r"^x\[4000\] is -0.25: true$"):
        summed(x)


def test_totals_start_neutral():
    totals = [Total(op, (2,), float) for op in ("sum", "prod", "min", "max")]
    totals += [Total("min", (2,), int), Total("max", (2,), int), Total("all", (2,), bool)]
    for rows in (0, 100):
        results = sweep(lambda *_: 0, rows, 1e6, *totals)
        expected = [0, 1, np.inf, -np.inf, 2**63 - 1, -(2**63), True]
        assert [result.tolist() for result in results] == [[value] * 2 for value in expected]


@pytest.mark.parametrize("rows", [1, 7, 64, 1001, 10**6])
@pytest.mark.parametrize("cost", [0.0, 1.0, 1e4, 1e9])
@pytest.mark.parametrize("grain", [1, 8])
def test_chunks_cover_the_rows(rows, cost, grain):
    bounds = np.array(chunk_bounds(rows, cost, grain))
    assert (bounds[0], bounds[-1]) == (0, rows)
    assert (np.diff(bounds) > 0).all()
    assert not (bounds[:-1] % grain).any()


def test_the_count_of_chunks_follows_the_work():
    assert chunk_bounds(1000, 10.0) == [0, 1000]
    assert len(chunk_bounds(10**6, 1e6)) > 5000
    assert len(chunk_bounds(10**6, 1e6, total_size=10**8)) == 3
