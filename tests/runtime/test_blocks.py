import subprocess
import sys

import numpy as np
import pytest

from hb_runtime.blas import one_blas_thread
from hb_runtime.blocks import cut
from hb_runtime.eigenpairs import eigen
from hb_runtime.products import matmul
from hb_runtime.singular import svd


@pytest.mark.parametrize(("size", "longest"), [(0, 4), (1, 4), (5, 0), (5, 1), (100, 7), (9, 9)])
def test_blocks_cover_the_range_once(size, longest):
    blocks = [range(size)[block] for block in cut(size, longest)]
    assert [i for block in blocks for i in block] == list(range(size))
    assert all(1 <= len(block) <= max(longest, 1) for block in blocks)


def test_the_thread_count_never_changes_a_bit(monkeypatch):
    x = np.random.default_rng(0).normal(size=(20_000, 40)) * 0.8 ** np.arange(40)

    def results(threads):
        monkeypatch.setenv("HB_THREADS", threads)
        with one_blas_thread():
            gram = matmul(x[:1200], x[:1200].T, fused=True)
            parts = [gram, matmul(x.T, x, fused=True), *eigen(gram, 3, False, fused=True)]
            for a, k in ((x, 3), (x, 40), (x.T, 3)):
                parts += svd(a, k, a.mean(axis=0), fused=True)
        return [part.tobytes() for part in parts]

    assert results("1") == results("3")


def test_no_heavy_library_is_imported():
    script = """
import sys, numpy
import hb_runtime as rt
rt.svd(numpy.eye(300), 2, fused=True)
points = numpy.arange(3)
rt.lowest_eigen(points, points, numpy.ones(3), 3, 2)
rt.paths_from(points, points, numpy.ones(3), 3, points)
rt.convolve(numpy.eye(2), numpy.eye(3))
assert not rt.is_sparse(points)
assert not {"numba", "pandas", "scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
