"""A sparse argument gives the dense result, and stays sparse in products and sums."""

from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from hb.runners import difference
from hb_runtime import InputError

PROGRAM = Path(__file__).parent / "programs" / "Sparse.hb"
KEPT_SPARSE = [
    "timesVector",
    "fromTheLeft",
    "timesMatrix",
    "centred",
    "totals",
    "extremes",
    "inLoop",
]


@pytest.mark.parametrize("name", [*KEPT_SPARSE, "needsDense"])
def test_the_dense_result(name, compiled):
    random, module = np.random.default_rng(0), compiled.file(PROGRAM)
    v = random.normal(size=9)
    for share, sign in [(0, 1), (0.3, 1), (0.3, -1), (1, 1), (1, -1)]:
        dense = sign * random.random((9, 9)) * (random.random((9, 9)) < share)
        for form in (sparse.csr_array, sparse.coo_matrix):
            assert (
                difference(module.call(name, form(dense), v), module.call(name, dense, v)) is None
            )


@pytest.mark.parametrize("name", KEPT_SPARSE)
def test_a_matrix_too_large_to_be_dense(name, compiled):
    n = 300_000  # 720 GB if it were dense
    v = np.arange(n) % 3.0
    expected = {
        "timesVector": 2 * v,
        "fromTheLeft": 2 * v,
        "timesMatrix": 2 * v[:, None] ** [1, 2, 3],
        "centred": 2 * (v - 1),
        "totals": (np.full(n, 2.0), 2 + v, 2.0 * n, 4.0 * n),
        "extremes": (0.0, 2.0),
        "inLoop": 8 * v,
    }
    got = compiled.file(PROGRAM).call(name, 2 * sparse.eye_array(n), v)
    assert difference(got, expected[name]) is None


def test_a_stored_nan_is_refused_with_its_position(compiled):
    with pytest.raises(InputError, match=r"x\[1, 0\] must be a finite number"):
        compiled.file(PROGRAM).timesVector(sparse.csr_array([[1, 0], [np.nan, 0]]), [1, 1])
