"""The default width of the Gaussian kernel."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_gamma_follows_the_mean_squared_distance(target, scale):
    x = scale * (np.random.default_rng(0).normal(size=(12, 4)) + 100)
    gamma = target.prelude("Bandwidth").gaussianGamma(x)
    assert gamma * cdist(x, x, "sqeuclidean").mean() == pytest.approx(2)


def test_gamma_of_equal_rows_is_finite(target):
    assert target.prelude("Bandwidth").gaussianGamma(np.full((3, 2), 0.1)) == 1
