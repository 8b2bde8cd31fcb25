"""The limit on BLAS's threads."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import ThreadpoolController

import hb
from hb_reduce import NMF, PCA, LocallyLinearEmbedding, TruncatedSVD
from hb_runtime import blas
from hb_runtime.blas import one_blas_thread
from hb_runtime.pool import spread


@pytest.fixture(params=["installed", "count for each thread"])
def counts(request, monkeypatch):
    """Gives the counts that the calling thread sees. The second kind stands for MKL and OpenMP."""
    controller = ThreadpoolController().select(user_api="blas")
    if request.param != "installed":
        own = threading.local()
        library = SimpleNamespace(
            filepath="mock",
            get_num_threads=lambda: getattr(own, "count", 4),
            set_num_threads=lambda count: setattr(own, "count", count),
        )
        nothing = controller.select(user_api=[])
        controller = SimpleNamespace(lib_controllers=[library], limit=nothing.limit)
        controller.select = lambda user_api: controller
        monkeypatch.setattr("threadpoolctl.ThreadpoolController", lambda: controller)
    monkeypatch.setattr(blas, "_limit", blas._Limit())
    return lambda: {library.get_num_threads() for library in controller.lib_controllers}


def test_every_thread_of_the_pool_is_pinned(counts, monkeypatch):
    monkeypatch.setenv("HB_THREADS", "3")
    barrier, before = threading.Barrier(3, timeout=30), counts()
    seen = spread(lambda _: (barrier.wait(), counts())[1], 3)
    assert set().union(*seen) <= {1}
    assert counts() == before


def test_only_the_outermost_exit_restores(counts):
    before = counts()
    with one_blas_thread():
        spread(int, 2)
        assert counts() <= {1}
    assert counts() == before


def test_callers_that_overlap_are_each_pinned_and_restored(counts):
    limit, before = one_blas_thread(), counts()
    with ThreadPoolExecutor(1) as other:
        with limit:
            other.submit(limit.__enter__).result()
        assert other.submit(counts).result() <= {1}
        other.submit(limit.__exit__).result()
        assert other.submit(counts).result() == before
    assert counts() == before


def test_a_blas_that_loads_late_is_pinned():
    program = """
from threadpoolctl import threadpool_info
from hb_runtime.blas import one_blas_thread
from hb_runtime.pool import spread
with one_blas_thread():
    import scipy.linalg
    spread(int, 2)
    assert all(i["num_threads"] == 1 for i in threadpool_info() if i["user_api"] == "blas")
assert len({i["num_threads"] for i in threadpool_info() if i["user_api"] == "blas"}) <= 1
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.fixture
def observed_counts(monkeypatch):
    """Collects BLAS's thread count at each product, from a setting of two threads."""
    controller, observed = ThreadpoolController().select(user_api="blas"), set()
    if not controller.lib_controllers:
        pytest.skip("threadpoolctl cannot limit this BLAS")

    def observe_call(frame, event, _):
        if event == "call" and frame.f_code.co_name in ("matmul", "einsum", "solve", "svd"):
            observed.update(library.get_num_threads() for library in controller.lib_controllers)

    monkeypatch.setenv("HB_ENGINE", "numpy")
    with controller.limit(limits=2):
        sys.setprofile(observe_call)
        yield observed
        sys.setprofile(None)
        assert {library.get_num_threads() for library in controller.lib_controllers} == {2}


@pytest.mark.parametrize("method", [PCA, TruncatedSVD, NMF, LocallyLinearEmbedding])
@pytest.mark.filterwarnings("ignore:.*did not converge")
def test_a_fit_on_the_numpy_engine_uses_one_blas_thread(method, observed_counts):
    x = sparse.random(1000, 300, 0.05, "csr", random_state=0)
    estimator = method(n_components=2)
    estimator.fit(x[:200].toarray() if method is LocallyLinearEmbedding else x)
    assert observed_counts == {1}


@pytest.mark.parametrize(("size", "expected"), [(5, 2), (100, 1)])
def test_only_a_tiny_call_leaves_blas_alone(size, expected, observed_counts):
    hb.compile("fn f(a: n×n)[i, j] => sum[k](a[i, k] * a[k, j])").f(np.eye(size))
    assert observed_counts == {expected}
