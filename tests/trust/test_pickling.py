"""What is compiled at run time is the same in any process that unpickles it."""

import copy
import importlib
import inspect
import multiprocessing
import pickle
import pydoc
import subprocess
import sys
import typing
from concurrent.futures import ProcessPoolExecutor

import joblib
import numpy as np
import pytest
from joblib.externals.loky import get_reusable_executor
from numpy.typing import NDArray

import hb

SOURCE = """
open Factor
open Prelude.LinearAlgebra
record Inner(values: n)
record Outer(inner: Inner, count: int)
## Scales x.
fn scale(x: n, shift = 0) ↦ Outer(Inner(factor · x + shift), n)
fn total(outer: Outer) ↦ sum(outer.inner.values)
"""


@pytest.fixture(scope="module")
def modules(tmp_path_factory):
    """One module from each way of compiling. Their source files then change."""
    directory = tmp_path_factory.mktemp("sources")
    (directory / "Factor.hb").write_text("def factor := 2")
    (file := directory / "PickledModel.hb").write_text(SOURCE, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(directory)
        hb.install_import_hook()
        hooked = importlib.import_module("pickled_model")
        hb.remove_import_hook()
        compiled = [hb.compile(SOURCE, path=[directory]), hb.load(file), hooked]
        (directory / "Factor.hb").write_text("def factor := 100")
        file.write_text("fn scale(x) => 0")
        yield compiled
    del sys.modules["pickled_model"]


def test_an_entry_point_is_not_confused_with_another_of_its_name():
    script = """
import hb, pickle, sys
other = hb.compile("fn f(x: n) => 100 * x").f
print(pickle.load(sys.stdin.buffer)([1]), other([1]))
"""
    data = pickle.dumps(hb.compile("fn f(x: n) => 2 * x").f)
    printed = subprocess.check_output([sys.executable, "-c", script], input=data, timeout=120)
    assert printed.split() == [b"[2.]", b"[100.]"]


def test_spawned_workers_take_entry_points_and_records(modules):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as workers:
        for module in modules:
            outer = workers.submit(module.scale, [1, 2]).result(120)
            assert (type(outer), type(outer.inner)) == (module.Outer, module.Inner)
            assert workers.submit(module.total, outer).result(120) == 6
            assert type(workers.submit(module.Inner, [1]).result(120)) is module.Inner


def test_joblib_workers_take_modules_too_and_run_kernels(modules):
    def use_module(module, record_class):
        import os

        os.environ["HB_ENGINE"] = "fused"
        return module.total(module.scale([1, 2])), record_class([3])

    calls = [joblib.delayed(use_module)(module, module.Inner) for module in modules]
    calls += [joblib.delayed(module.scale)([1], shift=1) for module in modules]
    try:
        results = joblib.Parallel(2, timeout=120)(calls)
    finally:
        get_reusable_executor().shutdown()
    for module, (total, inner), outer in zip(modules, results, results[3:], strict=False):
        assert (total, type(inner), type(outer)) == (6, module.Inner, module.Outer)
        assert outer.inner.values.tolist() == [3]


@pytest.mark.parametrize("protocol", [0, 2, pickle.HIGHEST_PROTOCOL])
def test_a_round_trip_keeps_identity(modules, protocol):
    for module in modules:
        for value in (module.scale, module.Outer):
            assert pickle.loads(pickle.dumps(value, protocol)) is value is copy.deepcopy(value)
        assert type(copy.deepcopy(module.scale([1]))._replace()) is module.Outer


def test_the_hash_of_an_entry_point_follows_its_source():
    hashes = [joblib.hash(hb.compile(f"fn f(x) => {factor} * x").f) for factor in (2, 2, 3)]
    assert hashes[0] == hashes[1] != hashes[2]


def test_an_entry_point_can_be_inspected_as_a_function(modules):
    for module in modules:
        assert list(inspect.signature(module.scale).parameters) == ["x", "shift"]
        assert "def scale(" in inspect.getsource(module.scale)
        assert "Scales x." in pydoc.render_doc(module.scale)
        assert typing.get_type_hints(module.scale)["return"] is module.Outer
        assert typing.get_type_hints(module.Inner) == {"values": NDArray[np.float64]}
        assert typing.get_type_hints(module.Outer)["inner"] is module.Inner
