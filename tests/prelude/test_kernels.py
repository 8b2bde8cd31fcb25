"""Distances and kernels, against SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise
from sklearn.preprocessing import KernelCenterer

from hb_runtime import InputError


@pytest.fixture
def kernels(target):
    return target.prelude("Kernels")


def points(n, p, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


@pytest.mark.parametrize(("n", "m", "p"), [(1, 1, 1), (5, 9, 3), (4, 3, 37)])
def test_each_kernel(kernels, n, m, p):
    x, y = points(n, p), points(m, p, seed=1)
    assert_allclose(kernels.squared(x, y), cdist(x, y, "sqeuclidean"), rtol=1e-11)
    assert_allclose(kernels.distance(x, y), cdist(x, y), rtol=1e-11)
    assert_allclose(kernels.linear(x, y), pairwise.linear_kernel(x, y), atol=1e-13)
    assert_allclose(kernels.rbf(x, y, 0.1), pairwise.rbf_kernel(x, y, 0.1), rtol=1e-11)
    assert_allclose(kernels.polynomial(x, y), pairwise.polynomial_kernel(x, y, gamma=1), rtol=1e-10)
    peer = pairwise.polynomial_kernel(x, y, degree=2, gamma=1, coef0=0.5)
    assert_allclose(kernels.polynomial(x, y, offset=0.5, degree=2), peer, rtol=1e-10)


@pytest.mark.parametrize("n", [1, 9])
def test_centring(kernels, n):
    k = pairwise.rbf_kernel(points(n, 3))
    assert_allclose(kernels.centreKernel(k), KernelCenterer().fit_transform(k), atol=1e-14)
    skew, centring = points(n, n), np.eye(n) - 1 / n
    assert_allclose(kernels.centreKernel(skew), centring @ skew @ centring, atol=1e-14)


@pytest.mark.parametrize("origin", [[], [[0.0]]], ids=["alone", "with a point at 0"])
def test_close_points_far_from_the_origin(kernels, origin):
    x = np.array([[1e9], [1e9 + 1], [1e9 + 3], *origin])
    assert_array_equal(kernels.distance(x, x)[:3, :3], [[0, 1, 3], [1, 0, 2], [3, 2, 0]])


def test_whole_numbers_in_many_columns_are_exact(compiled):
    x = np.random.default_rng(0).integers(0, 17, (150, 64)).astype(float)
    x[100:120] = x[0]
    found = compiled.prelude("Kernels").squared(x + 1e9, x + 1e9)
    assert_array_equal(found, cdist(x, x, "sqeuclidean"))


def test_equal_rows_in_many_columns_are_at_zero(compiled):
    x = points(150, 64)
    x[100:120] = x[0]
    assert_allclose(compiled.prelude("Kernels").distance(x, x), cdist(x, x), rtol=1e-11)


def test_bytes_do_not_wrap(kernels):
    x = np.array([[0, 0], [48, 64]], np.uint8)
    assert_array_equal(kernels.distance(x, x), [[0, 80], [80, 0]])


def test_no_rows_or_no_columns(kernels):
    assert kernels.distance(points(0, 2), points(3, 2)).shape == (0, 3)
    assert kernels.centreKernel(points(0, 0)).shape == (0, 0)
    assert_array_equal(kernels.rbf(points(2, 0), points(3, 0), 1), np.ones((2, 3)))


def read_only(x):
    x = x.copy()
    x.flags.writeable = False
    return x


FORMS = {
    "list": np.ndarray.tolist,
    "float32": lambda x: x.astype(np.float32),
    "Fortran order": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "read-only": read_only,
    "big-endian": lambda x: x.astype(">f8"),
    "DataFrame": pd.DataFrame,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_matrix_gives_one_answer(engine, form):
    from hb_prelude.kernels import distance

    x = np.round(8 * points(11, 3)) / 8
    given = FORMS[form](x.copy())
    assert_array_equal(distance(given, given), cdist(x, x))
    assert_array_equal(given, x)


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([[1, 2j]], r"x\[0, 1\].*complex"),
        ([[1, "2"]], r"x\[0, 1\].*text"),
        ([[1, 2], [3]], r"x is ragged.*x\[1\]"),
        (np.ma.masked_equal([[1, 2]], 2), r"x\[0, 1\].*masked"),
    ],
)
def test_what_is_not_a_matrix_of_reals_is_refused(x, message):
    from hb_prelude.kernels import distance

    with pytest.raises(InputError, match=message):
        distance(x, [[0, 0]])


def test_refusals(kernels):
    with pytest.raises(InputError, match=r"y\[1, 0\] must be a finite number, but it is infinity"):
        kernels.distance([[0]], [[0], [np.inf]])
    with pytest.raises(InputError, match=r"columns of x \(1\) and the columns of y \(2\)"):
        kernels.linear([[0]], [[0, 1]])
    with pytest.raises(InputError, match="g must be 0 or more, not -1"):
        kernels.rbf([[0]], [[0]], -1)


def test_a_result_too_large_for_memory_is_refused(compiled):
    x = np.zeros((2_000_000, 1))
    with pytest.raises(InputError, match=r"2,?000,?000×2,?000,?000.* [GT]i?B"):
        compiled.prelude("Kernels").distance(x, x)
