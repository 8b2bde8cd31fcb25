import numpy as np
import pytest
from scipy.linalg import hilbert

from hb_runtime.errors import InputError
from hb_runtime.systems import solve


@pytest.mark.parametrize("fused", [False, True])
@pytest.mark.parametrize(
    "shape", [(3, 2), (0, 2), (3, 0), (0, 3, 1), (2, 3, 4, 1), (2000, 10, 1), (300, 5)]
)
def test_matches_numpy(shape, fused):
    random = np.random.default_rng(0)
    a, b = random.normal(size=(*shape[:-1], shape[-2])), random.normal(size=shape)
    x = solve(a, b, fused=fused)
    np.testing.assert_allclose(x, np.linalg.solve(a, b), rtol=1e-8, strict=True)
    assert x.flags.c_contiguous


def test_singular_matrices_are_refused_however_they_round():
    random = np.random.default_rng(0)
    matrices = [np.zeros((2, 2)), np.ones((2, 2)), np.arange(1, 10).reshape(3, 3) / 10]
    matrices += [random.normal(size=(n, n - 1)) @ random.normal(size=(n - 1, n)) for n in (3, 9)]
    for a in matrices:
        with pytest.raises(InputError, match="singular"):
            solve(a, np.ones((len(a), 1)))


def test_units_and_mere_ill_conditioning_are_not_singularity():
    rows, columns = np.array([[1e-100], [1e50]]), np.array([1e20, 1e-20])
    x = solve(rows * [[2, 1], [1, 3]] * columns, rows * [[3], [4]])
    np.testing.assert_allclose(x[:, 0] * columns, 1)
    np.testing.assert_allclose(solve(hilbert(9), hilbert(9)), np.eye(9), atol=1e-3)


def test_nan_stays_in_its_own_system():
    a = np.array([[[np.nan, 0], [0, 0]], np.eye(2), np.eye(2)])
    b = np.ones((3, 2, 1))
    b[2] = np.nan
    np.testing.assert_array_equal(solve(a, b)[..., 0], [[np.nan] * 2, [1, 1], [np.nan] * 2])
