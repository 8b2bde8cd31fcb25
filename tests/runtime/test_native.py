"""Calling kernels, and keeping their machine code from one process to the next."""

import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from hb_runtime import engine
from hb_runtime import lanes as v
from hb_runtime.native import Bools, Ints, Reals, cache, helper, kernel
from hb_runtime.native.fingerprint import fingerprint

PROGRAM = """
import sys
import numpy as np
from hb_runtime import engine, lanes as v, sweeps as sweep
from hb_runtime.native import Reals, kernel

@kernel
def wave(x: Reals) -> int:
    x[0] = v.mod(v.sin(x[0]), 0.5)
    return 7

assert not {"numba", "llvmlite", "scipy"} & set(sys.modules)
x = np.ones(1)
print(engine.run_fused(wave, x), engine.run_fused(wave, x), "numba" in sys.modules)
"""


def run(folder, program=PROGRAM):
    environment = {**os.environ, "HB_CACHE": str(folder)}
    command = [sys.executable, "-W", "always", "-c", program]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


@kernel
def masked_sum(n: int, g: float, invert: bool, x: Reals, at: Ints, mask: Bools, out: Reals) -> int:
    count = 0
    for i in range(min(n, 100)):
        if mask[i] != invert:
            out[0] += g * x[at[i]]
            count += 1
    return count


def test_arguments_of_every_kind():
    x, out = np.arange(4.0).reshape(2, 2), np.zeros(())
    x.flags.writeable = False
    rest = x, np.array([3, 2, 1]), np.array([True, False, True]), out
    assert masked_sum(np.int64(3), np.float32(0.5), np.False_, *rest) == 2
    assert masked_sum(3, 10, True, *rest) == 1
    assert out == 22


@pytest.mark.parametrize("x", [np.zeros(4, int), np.zeros(8)[::2], np.zeros(4, ">f8"), [0.0]])
def test_an_unfit_array_is_refused(x):
    with pytest.raises(TypeError, match="x of masked_sum must be a C-contiguous array of float64"):
        masked_sum(0, 1.0, False, x, np.zeros(1, int), np.zeros(1, bool), np.zeros(1))


def test_mistakes_in_a_kernel_are_reported():
    @kernel
    def unannotated(n):
        return n

    @kernel
    def steps(step: int) -> int:
        return len(range(0, 6, step))

    with pytest.raises(TypeError, match="must be annotated"):
        unannotated(1)
    with pytest.raises(TypeError, match="cannot take 2 arguments"):
        steps(1, 2)
    assert steps(2) == 3
    with pytest.raises(RuntimeError, match="raised"):
        steps(0)


def test_helpers_nest_and_serve_several_types():
    @helper
    def doubled(x):
        return x + x

    @helper
    def both(x):
        return doubled(x), doubled(v.splat(x))

    @kernel
    def total(n: int) -> int:
        scalar, vector = both(n)
        return scalar + v.lane_sum(vector) + v.to_int(doubled(0.5))

    with ThreadPoolExecutor(8) as callers:
        assert list(callers.map(total, range(8))) == [18 * n + 1 for n in range(8)]


def test_the_key_follows_content_and_not_names():
    def key(source, kinds=(int,)):
        names = {"helper": helper}
        exec(source + "\nresult = f", names)
        return fingerprint(names["result"], kinds, "")

    source = "K = 1\n@helper\ndef h(n): return n + K\ndef f(n): return h(n) * 2"
    assert key("\n\n" + source.replace("def f", "def g") + "\nf = g") == key(source)
    edits = [("K = 1", "K = 1.0"), ("n + K", "n - K"), ("* 2", "* 3")]
    keys = {key(source), key(source, (float,)), *(key(source.replace(*edit)) for edit in edits)}
    assert len(keys) == 5


def test_a_warm_process_does_not_import_numba(tmp_path):
    assert run(tmp_path).stdout.split() == ["7", "7", "True"]
    assert run(tmp_path).stdout.split() == ["7", "7", "False"]


@pytest.mark.parametrize("missing", ["numba", "llvmlite"])
def test_a_missing_library_warns_once(tmp_path, missing):
    program = PROGRAM.replace("x = np.ones", f"sys.modules['{missing}'] = None\nx = np.ones")
    result = run(tmp_path, program)
    assert result.stdout.startswith("None None")
    assert result.stderr.count("running on NumPy alone") == 1


def test_a_damaged_entry_is_a_miss(tmp_path, monkeypatch):
    monkeypatch.setenv("HB_CACHE", str(tmp_path))
    cache.write("key", b"code")
    assert cache.read("key") == b"code"
    (entry,) = (tmp_path / "kernels").iterdir()
    whole = entry.read_bytes()
    for damaged in (b"", whole[:-1], whole[:-1] + b"!"):
        entry.write_bytes(damaged)
        assert cache.read("key") is None


def test_an_unusable_folder_is_a_miss(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HB_CACHE", str(tmp_path / "file"))
    cache.write("key", b"code")
    assert cache.read("key") is None


@pytest.mark.skipif(os.name != "posix", reason="uses POSIX permissions")
def test_the_folder_must_be_private(tmp_path, monkeypatch):
    monkeypatch.setenv("HB_CACHE", str(tmp_path))
    cache.write("key", b"code")
    assert stat.S_IMODE((tmp_path / "kernels").stat().st_mode) == 0o700
    (tmp_path / "kernels").chmod(0o777)
    assert cache.read("key") is None


def test_choice_of_engine(monkeypatch):
    for setting, expected in [("", [False, True]), ("numpy", [False] * 2), ("fused", [True] * 2)]:
        monkeypatch.setenv("HB_ENGINE", setting)
        assert [engine.wants_fused(work) for work in (1.0, engine.FUSED_WORK)] == expected
    monkeypatch.setenv("HB_ENGINE", "gpu")
    with pytest.raises(ValueError, match="'numpy' or 'fused', not 'gpu'"):
        engine.wants_fused(1.0)
