"""Convolution is exact for a small support, and keeps the sign that its operands imply."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal

pytestmark = pytest.mark.parametrize(
    "source", [Path(__file__).with_name("Numerics.hb")], ids=["hb"]
)


def convolve_directly(batch, weights):
    return np.array([signal.convolve(weights, x, "valid", method="direct") for x in batch])


def make_gaussian(m, n):
    return np.exp(-np.add.outer(np.arange(1 - m, m) ** 2, np.arange(1 - n, n) ** 2) / 2)


def test_an_impulse_and_a_block_of_ones(target, source):
    a, weights, expected = np.zeros((1, 64, 64)), np.zeros((127, 127)), np.zeros((1, 64, 64))
    a[0, 20, 30], weights[62:65, 62:65], expected[0, 19:22, 29:32] = 1, 1, 1
    assert_array_equal(target.file(source).convolved(a, weights), expected)


def test_a_small_kernel_keeps_small_entries_beside_large_ones(target, source):
    random = np.random.default_rng(0)
    a, weights = 10 ** random.uniform(-30, 30, (2, 13, 20)), np.zeros((25, 39))
    weights[[0, 12, 11, 14, 24], [38, 19, 17, 20, 0]] = [1, 2, 3, 4, 5]
    assert_allclose(target.file(source).convolved(a, weights), convolve_directly(a, weights), 1e-14)


def test_point_sources_keep_the_tail_of_a_kernel_in_a_mixed_batch(target, source):
    a, weights = np.zeros((4, 13, 20)), make_gaussian(13, 20)
    a[0, [0, 3], [1, 0]], a[1], a[3, 12, 19] = [1, 2], 1, -3
    assert_allclose(target.file(source).convolved(a, weights), convolve_directly(a, weights), 1e-13)


@pytest.mark.parametrize("kernel_sign", [1, -1])
def test_large_supports_of_one_sign_give_that_sign(target, source, kernel_sign):
    a, weights = np.zeros((3, 20, 45)), kernel_sign * make_gaussian(20, 45)
    a[:, :, :8] = np.random.default_rng(0).random((20, 8)) - np.reshape([0, 1, 0.5], (3, 1, 1))
    actual = target.file(source).convolved(a, weights)
    assert_allclose(actual, convolve_directly(a, weights), atol=1e-13)
    assert (kernel_sign * actual[0]).min() >= 0 >= (kernel_sign * actual[1]).max()
