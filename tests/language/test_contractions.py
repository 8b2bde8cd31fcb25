"""Sums of products over more than two axes agree with `einsum`, on BLAS and off it."""

import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import hb_runtime
from hb.program import Program
from hb.runners import PythonRunner

PROGRAM = Path(__file__).parent / "programs" / "Contractions.hb"


def attended(x, y):
    weights = np.exp(np.einsum("aic,ajc->aij", x, y))
    with np.errstate(invalid="ignore"):
        return weights @ y / weights.sum(axis=2, keepdims=True)


def spreads(x, y):
    offset = np.exp(x - y[:, None])
    return np.einsum("iac,ibc->iab", offset, offset)


CASES = {
    "layer": ("nmp pq", lambda x, w: np.einsum("btc,cd->btd", x, w)),
    "gradient": ("nmp nmq", lambda x, y: np.einsum("btc,btd->cd", x, y) / 2),
    "scatters": ("np nq", lambda x, r: np.einsum("ig,ia,ib->gab", r, x, x)),
    "filtered": ("nmp 2pq", lambda x, w: np.maximum(x[:, :-1] @ w[0] + x[:, 1:] @ w[1], 0)),
    "attended": ("nmp nqp", attended),
    "overlaps": ("nmp nmq", lambda x, y: np.einsum("btc,btd->bcd", x, y)),
    "spreads": ("nmp np", spreads),
}
SIZES = [(3, 2, 3, 2), (301, 13, 9, 11), (2, 300, 5, 70), (0, 12, 12, 12), (5, 0, 12, 12)]
SIZES += [(5, 12, 0, 12), (5, 12, 12, 0), (40, 1, 33, 1)]


@pytest.mark.parametrize("name", CASES)
def test_the_result(compiled, name):
    random, (shapes, oracle) = np.random.default_rng(0), CASES[name]
    for sizes in SIZES:
        size = dict(zip("nmpq2", (*sizes, 2), strict=True))
        arrays = [random.normal(size=[size[x] for x in shape]) / 2 for shape in shapes.split()]
        got = compiled.file(PROGRAM).call(name, *arrays)
        np.testing.assert_allclose(got, oracle(*arrays), 1e-11, 1e-12, strict=True)


@pytest.mark.parametrize("name", CASES)
def test_each_reaches_blas_and_stores_only_its_result(name):
    program = Program.from_file(PROGRAM)
    program.doorways = [x for x in program.doorways if x.doorway.name == name]
    driver, *kernels = program.python_files()["contractions_kernels.py"].split("@kernel")
    assert any("v.gemm(" in kernel for kernel in kernels)
    dense = driver.partition("def fused__sparse")[0]
    arrays = re.findall(r'rt\.empty\(|rt\.Total\("sum", \(\w', dense)
    assert 1 <= len(arrays) <= 2  # one for each side of a choice


@pytest.mark.parametrize("m", [3, 12], ids=["too thin for BLAS", "on BLAS"])
@pytest.mark.parametrize("name", ["spreads", "twice", "guarded"])
def test_a_table_that_feeds_a_product_is_not_stored_whatever_else_reads_it(name, m):
    function = getattr(PythonRunner(Program.from_file(PROGRAM), "fused"), name)
    x = np.zeros((1000, m, 200))
    arrays = [x, x[:, 0].copy(), np.ones((200, 5))][: 3 if name == "twice" else 2]
    function(*arrays)  # compiles the kernels
    tracemalloc.start()
    try:
        function(*arrays)
        assert tracemalloc.get_traced_memory()[1] < x.nbytes / 3
    finally:
        tracemalloc.stop()


def test_a_vast_batch_of_pairs_is_not_held(monkeypatch):
    sizes, scratch = [], hb_runtime.Scratch
    monkeypatch.setattr(hb_runtime, "Scratch", lambda *x: sizes.append(x[0]) or scratch(*x))
    x = np.zeros((1, 2100, 1))
    assert not PythonRunner(Program.from_file(PROGRAM), "fused").attended(x, x).any()
    assert max(sizes, default=0) < 2100**2
