import numpy as np
import pytest
from scipy import signal

import hb_runtime as rt

SHAPES = [(1, 1), (1, 37), (2, 37, 1), (4, 4), (3, 5, 9), (2, 2, 8, 16), (27, 14), (4, 31, 50)]


@pytest.mark.parametrize("fused", [False, True])
@pytest.mark.parametrize("shape", [*SHAPES, (2, 130, 97)])
def test_convolution_agrees_with_scipy(shape, fused):
    random = np.random.default_rng(0)
    m, n = shape[-2:]
    a, weights = random.normal(size=shape), random.normal(size=(2 * m - 1, 2 * n - 1))
    expected = [signal.convolve(weights, one, "valid") for one in a.reshape(-1, m, n)]
    found = rt.convolve(a, weights, fused=fused)
    np.testing.assert_allclose(found, np.reshape(expected, shape), rtol=0, atol=1e-13 * a.size**0.5)


@pytest.mark.parametrize("fused", [False, True])
def test_matrices_of_a_batch_do_not_leak_into_each_other(fused):
    a = np.ones((3, 6, 6)) * np.array([1e-100, np.nan, 1e100])[:, None, None]
    np.testing.assert_allclose(rt.convolve(a, np.ones((11, 11)), fused=fused), 36 * a, rtol=1e-14)


def test_an_empty_batch():
    assert rt.convolve(np.empty((0, 2, 2)), np.ones((3, 3))).shape == (0, 2, 2)
