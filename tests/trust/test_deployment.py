"""A built module gives one answer, whatever has happened to its process, its files or its cache."""

import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hb_runtime
from hb import building

SOURCE = """
fn energy(x: n, seed = 7) ↦ sum[i](sum[j](exp(−(x[i] − x[j])^2)) · uniform(seed, i)) · 2
"""
PRELUDE = """
import json, os, sys
import numpy as np
import model

def call():
    return model.energy(np.sin(np.arange(700.0)))

def show(*results):
    print(json.dumps([results, "numba" in sys.modules]))
"""
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX permissions")


class Install:
    """A folder with a built module and a cache of its own."""

    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"

    def build(self, source):
        (file := self.folder / "Model.hb").write_text(source, encoding="utf-8")
        building.write(building.generate([file]).files, self.folder)

    def start(self, script="show(call())", before="", **settings):
        settings = {"HB_CACHE": str(self.cache), "HB_ENGINE": "fused", "HB_THREADS": "2"} | settings
        return subprocess.Popen(
            [sys.executable, "-B", "-c", "\n".join([before, PRELUDE, script])],
            cwd=self.folder,
            env=os.environ | settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def finish(self, process):
        """The results. `compiled` and `warning` then tell how they came about."""
        try:
            out, self.warning = process.communicate(timeout=300)
        finally:
            process.kill()
        assert process.returncode == 0, self.warning
        results, self.compiled = json.loads(out)
        return results

    def run(self, *arguments, **settings):
        return self.finish(self.start(*arguments, **settings))

    def entries(self):
        return sorted((self.cache / "kernels").iterdir())


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """Two processes that all found the cache empty, and their results."""
    install = Install(tmp_path_factory.mktemp("install"))
    install.build(SOURCE)
    return install, [install.finish(x)[0] for x in [install.start() for _ in range(2)]]


@pytest.fixture
def install(first, tmp_path):
    return Install(shutil.copytree(first[0].folder, tmp_path / "install"))


@pytest.fixture
def answer(first):
    return first[1][0]


def test_processes_that_compile_at_once_leave_a_whole_cache(first, install, answer):
    assert first[1] == [answer] * 2
    assert install.entries()
    assert not [entry for entry in install.entries() if entry.suffix]
    assert install.run() == [answer]
    assert not install.compiled


@posix_only
def test_the_cache_is_private(first):
    for folder in (first[0].cache, first[0].cache / "kernels"):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_a_broken_numba(install, answer):
    shutil.rmtree(install.cache)
    (install.folder / "numba.py").write_text("raise OSError('it is broken')", encoding="utf-8")
    assert install.run() == pytest.approx([answer], rel=1e-12)
    assert "running on NumPy alone" in install.warning


def test_a_truncated_cache_file_is_mended(install, answer):
    halves = {entry: entry.read_bytes()[: entry.stat().st_size // 2] for entry in install.entries()}
    for entry, half in halves.items():
        entry.write_bytes(half)
    assert install.run() == [answer]
    assert all(entry.stat().st_size > len(half) for entry, half in halves.items())


def test_a_home_that_cannot_be_written_and_an_install_that_is_not(install, answer):
    # Nothing can be made beneath a file, even by root, whom permissions do not stop.
    home, before = str(install.folder / "Model.hb"), sorted(install.folder.rglob("*"))
    assert install.run(HB_CACHE="", HOME=home, XDG_CACHE_HOME=home) == [answer]
    assert not install.warning
    assert sorted(install.folder.rglob("*")) == before


@posix_only
def test_a_call_in_a_forked_child_while_the_parent_is_busy(install, answer):
    script = """
import multiprocessing, threading
before, done = call(), threading.Event()
def busy():
    while not done.is_set():
        call()
(thread := threading.Thread(target=busy)).start()
with multiprocessing.get_context("fork").Pool(4) as pool:
    children = [pool.apply_async(call).get(120) for _ in range(4)]
done.set()
show(before, *children)
"""
    assert install.run(script) == [answer] * 5


@pytest.mark.parametrize("engine", ["numpy", "fused"])
def test_eight_threads_make_the_first_call_and_the_pool_size_changes_no_bit(
    install, answer, engine
):
    script = """
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(8) as callers:
    results = list(callers.map(lambda _: call(), range(8)))
for os.environ["HB_THREADS"] in "135":
    results.append(call())
show(*results)
"""
    results = install.run(script, HB_ENGINE=engine)
    assert results == [results[0]] * 11
    assert results[0] == pytest.approx(answer, rel=1e-12)


def test_a_changed_source_runs_neither_cached_code_nor_an_older_kernel_file(install, answer):
    older = (kernels := install.folder / "model_kernels.py").read_bytes()
    install.build(SOURCE.replace("· uniform", "· 3 · uniform"))
    assert install.run() == pytest.approx([3 * answer], rel=1e-12)
    assert not install.warning
    kernels.write_bytes(older)
    assert install.run() == pytest.approx([3 * answer], rel=1e-12)
    assert "out of date" in install.warning


def test_a_changed_runtime_does_not_run_cached_code(install, answer):
    runtime = shutil.copytree(Path(hb_runtime.__file__).parent, install.folder / "hb_runtime")
    with (runtime / "native" / "elementary.py").open("a", encoding="utf-8") as file:
        file.write("\nCHANGED = True\n")
    assert install.run() == [answer]
    assert install.compiled


def test_the_answer_is_the_formula(answer):
    x = np.sin(np.arange(700.0))
    # The draws are uniform, so they halve the sum that the source then doubles.
    assert answer == pytest.approx(np.exp(-((x[:, None] - x) ** 2)).sum(), rel=0.05)
