"""Arrays that fit one by one, but not together, raise an error that gives their total."""

import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from harness.programs import runner
from hb_runtime import InputError, memory

LARGE = Path(__file__).with_name("Large.hb").resolve()
X = np.zeros(3200)
ARRAY_BYTES = 8 * len(X) ** 2
LIMIT = 230_000_000  # two arrays fit, and three do not
TOTAL = r"[3-6] arrays need 0\.[2-5] GB of memory together, but this machine has 0\.2 GB"
TOTAL_IN_USE = (
    r"which makes 0\.\d GB with the 0\.\d GB already in use, but this machine has 0\.2 GB"
)
TOO_LARGE = {"threeResults": [X], "threeVectors": [len(X)], "twoFactors": [X], "chosen": [X, True]}


@pytest.fixture(params=["numpy", "fused"])
def large(request, monkeypatch, tmp_path):
    monkeypatch.setattr(memory, "get_memory_limit", lambda: LIMIT)
    monkeypatch.setattr(
        memory, "_STATM_FILE", tmp_path / "absent"
    )  # pytest's memory is not counted
    return runner(LARGE, False, request.param)


@pytest.mark.parametrize("name", TOO_LARGE)
def test_the_error_comes_before_any_allocation(large, name):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=TOTAL):
            large.call(name, *TOO_LARGE[name])
        assert tracemalloc.get_traced_memory()[1] < ARRAY_BYTES
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("large", ["fused"], indirect=True)
def test_the_state_of_a_loop_counts(large):
    with pytest.raises(InputError, match=TOTAL_IN_USE):
        large.loopState(X)


def test_calls_that_fit_run(large):
    assert large.chosen(X, False) == 0
    assert large.fusedAway(X) == 5 * len(X) ** 2
    for _ in range(2):
        assert [result[0, 0] for result in large.twoResults(X)] == [1, 2]


@pytest.mark.skipif(not memory._STATM_FILE.exists(), reason="needs Linux's /proc")
def test_memory_in_use_counts_but_a_mapped_file_does_not(monkeypatch, tmp_path):
    limit = memory._measure_used_bytes() + 3 * ARRAY_BYTES // 2
    monkeypatch.setattr(memory, "get_memory_limit", lambda: limit)
    mapped = np.memmap(tmp_path / "mapped", np.uint8, "w+", shape=ARRAY_BYTES)
    assert not mapped.any()
    memory.empty((len(X), len(X)))
    argument = np.ones((len(X), len(X)))
    with pytest.raises(InputError, match="already in use"):
        memory.empty(argument.shape)


def test_csharp_checks_the_total(run_scenario):
    results = run_scenario("allocation", DOTNET_GCHeapHardLimit=hex(LIMIT))
    for name in TOO_LARGE:
        message, allocated_bytes = results.pop(name)
        assert re.fullmatch(TOTAL, message), name
        assert allocated_bytes < ARRAY_BYTES
    assert re.search(TOTAL_IN_USE, results.pop("loopState")[0])
    assert [message for message, _ in results.values()] == [None] * 4
