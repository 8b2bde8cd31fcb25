"""Generated C# gives one answer, whatever the threads and the culture of its process."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from hb_runtime import InputError
from hb_runtime.pool import thread_count


@pytest.fixture(scope="module")
def run(run_scenario):
    """What Callers.cs gives for a value of HB_THREADS."""
    return cache(lambda threads: run_scenario("callers", HB_THREADS=threads))


def test_the_answer_is_the_formula(run):
    x = np.sin(np.arange(16000.0) ** 2).reshape(400, 40)
    bell = np.exp(-0.1 * cdist(x, x, "sqeuclidean"))
    expected = [bell.sum(), *np.linalg.svd(bell @ x, compute_uv=False)]
    assert_allclose(run("2")["plain"][0][:41], expected, 1e-9)


def test_the_number_of_threads_changes_no_bit(run):
    assert run("1")["plain"][0] == run("2")["plain"][0] == run("")["plain"][0]


def test_eight_threads_make_the_first_call(run):
    assert run("2")["together"] == [run("1")["plain"][0]] * 8


def test_a_german_culture_changes_no_result_and_no_message(run):
    printed = run("2")
    assert printed["half"] == "0,5"
    assert printed["german"] == printed["plain"]
    _, share, negative, fraction, infinite, large = printed["german"]
    assert share == (0.1 + 0.2) * 0.25
    assert negative.endswith("not -1234.5")
    assert fraction.endswith("2.5")
    assert infinite.endswith("-infinity")
    assert "720.0 GB" in large


@pytest.mark.parametrize("threads", ["0", "-1", "2.5", "many"])
def test_a_bad_number_of_threads_is_refused_as_in_python(run, threads, monkeypatch):
    monkeypatch.setenv("HB_THREADS", threads)
    with pytest.raises(InputError) as refusal:
        thread_count()
    assert run(threads)["together"] == [str(refusal.value)] * 8


def test_a_processor_without_fma_is_as_accurate(run_scenario):
    # .NET 10 enables FMA together with AVX2.
    has_fma, x, *results, gram = run_scenario("arithmetic", DOTNET_EnableAVX2="0")
    assert not has_fma
    x = np.array(x)
    expected = [np.exp(x), np.log(abs(x)), np.log2(abs(x)), np.tanh(x), abs(x) ** (x / 7)]
    assert_allclose(results, expected, rtol=1e-15)
    matrix = x.reshape(200, 30)
    assert_allclose(gram, (matrix.T @ matrix).ravel(), atol=1e-7, rtol=1e-13)
