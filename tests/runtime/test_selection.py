import numpy as np
import pytest

from hb_runtime.selection import argsort, smallest, sort


def sample(kind, shape):
    random = np.random.default_rng(0)
    if kind == "distinct":
        return random.normal(size=shape)
    if kind == "ints":
        return random.integers(-20, 20, shape) + 2**62
    return random.choice([-np.inf, -0.0, 0.0, 1.0, np.inf, np.nan], shape)


@pytest.mark.parametrize("fused", [False, True])
@pytest.mark.parametrize("kind", ["distinct", "ints", "special"])
@pytest.mark.parametrize("shape", [(0,), (0, 3), (3, 0), (7,), (900, 1), (3, 4, 60), (300, 400)])
def test_matches_a_stable_sort(shape, kind, fused):
    for a in (sample(kind, shape), sample(kind, shape[::-1]).T):
        a.flags.writeable = False
        order = np.argsort(a, kind="stable")
        results = [(sort(a, fused=fused), np.sort(a)), (argsort(a, fused=fused), order)]
        for k in {0, min(1, shape[-1]), shape[-1] // 7, shape[-1] // 2}:
            results.append((smallest(a, k, fused=fused), order[..., :k]))
        for actual, expected in results:
            np.testing.assert_array_equal(actual, expected, strict=True)
            assert actual.flags.c_contiguous


def test_nan_is_chosen_last():
    a = np.full((2, 600), np.nan)
    a[:, 9] = np.inf
    assert smallest(a, 3).tolist() == [[9, 0, 1]] * 2
