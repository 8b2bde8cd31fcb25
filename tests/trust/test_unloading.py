"""A module that nothing references is freed, with its text and its machine code."""

import gc
import inspect
import linecache
import sys
import weakref

import pytest

import hb
from hb_runtime.native import kernels

SOURCE = "record Sums(values: n) fn f(x: n) => Sums(y) where y[i] := sum[j](abs(x[i] - {} * x[j]))"


def collect_garbage():
    while gc.collect():  # a finaliser may release more
        pass


def test_many_compilations_leave_no_objects_behind():
    def count_objects_after(factors):
        for factor in factors:
            hb.compile(SOURCE.format(factor)).f([1.0])
        collect_garbage()
        return len(gc.get_objects()) + len(sys.modules) + len(linecache.cache)

    before = count_objects_after(range(2, 5))
    assert count_objects_after(range(5, 45)) < before + 40


@pytest.mark.filterwarnings("error:hb is running on NumPy alone")
def test_machine_code_lives_as_long_as_an_entry_point_that_uses_it(monkeypatch):
    monkeypatch.setenv("HB_ENGINE", "fused")
    monkeypatch.setattr(kernels, "_engines", weakref.WeakValueDictionary())
    first, second = (hb.compile(SOURCE.format(0.375), name=name).f for name in ("one", "two"))
    assert first([8.0]).values == second([8.0]).values == 5
    del first
    collect_garbage()
    assert len(kernels._engines) == 1
    assert second([16.0]).values == 10
    assert "def f(" in inspect.getsource(second)
    del second
    collect_garbage()
    assert not kernels._engines
