"""Masked sums keep their algorithms: one-pass scatters, BLAS products and sparse variants."""

from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

from harness.programs import program
from hb.ir.nodes import Scatter
from hb.ir.primitives import Prim
from hb.ir.walk import reachable
from hb.plan.work import work

INDICATORS = Path(__file__).parent / "programs" / "Indicators.hb"


def get_entry_point(name):
    (compiled,) = [x for x in program(INDICATORS).doorways if x.doorway.name == name]
    return compiled


@pytest.mark.parametrize("kernels", [False, True])
@pytest.mark.parametrize(
    "name", ["binned", "binnedOnRight", "binnedByName", "binnedIfPositive", "binnedGather"]
)
def test_binned_sum_and_its_checks_take_one_pass(name, kernels):
    compiled = get_entry_point(name)
    with compiled.doorway.arena.entered():
        results = compiled.optimised(kernels=kernels).results
        assert any(isinstance(node, Scatter) for node in reachable(results))
        assert max(len(sizes) for _, sizes in work(results, lambda size: True)) == 1


@pytest.mark.parametrize("name", ["maskedProduct", "maskedOnBothSides", "maskedColumns"])
def test_masked_product_uses_blas(name):
    compiled = get_entry_point(name)
    with compiled.doorway.arena.entered():
        nodes = reachable(compiled.optimised(kernels=True).results)
        assert "product" in [node.op for node in nodes if isinstance(node, Prim)]


@pytest.mark.parametrize("path", [INDICATORS])
@pytest.mark.parametrize("has_infinity", [False, True])
def test_large_masked_product_matches_numpy(compiled, path, has_infinity):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(70, 50)), rng.uniform(1, 2, (50, 40))
    b[7, 3] *= not has_infinity
    with np.errstate(all="ignore"):
        expected = np.where(a[:, :, None] > 0, a[:, :, None] / b, 0).sum(1)
    np.testing.assert_allclose(compiled.file(path).maskedProduct(a, b), expected, 1e-12)


@pytest.mark.parametrize("path", [INDICATORS])
def test_masked_sum_of_sparse_matrix_stays_sparse(compiled, path):
    entry_point = get_entry_point("maskedRows")
    with entry_point.doorway.arena.entered():
        assert "x" in entry_point.sparse
    x, w = scipy.sparse.random_array((9, 5), density=0.5, rng=0, format="csr"), np.arange(9.0)
    expected = (x.toarray()[1:] / w[1:, None]).sum(0)
    np.testing.assert_allclose(compiled.file(path).maskedRows(x, w), expected, 1e-12)
