import numpy as np
import pytest

import hb_runtime as rt

SHAPES = [(0, 3), (3, 0), (5, 1), (513, 2), (1000, 6), (1000, 7), (600, 2, 3), (700, 70)]


@pytest.mark.parametrize("fold", ["sum", "prod", "min", "max", "all"])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("order", ["C", "F"])
def test_folds_agree_with_numpy(fold, shape, order):
    reals = np.random.default_rng(0).uniform(0.99, 1.01, shape).copy(order)
    reals.flat[::1001] = np.nan
    ints = np.arange(reals.size).reshape(shape) % 7 - 3
    for terms in [reals > 0.99002] if fold == "all" else [reals, ints]:
        for function, axis in ((rt.down, 0), (rt.along, -1)):
            got = function(fold, terms)
            if terms.shape[axis] or fold not in ("min", "max"):
                np.testing.assert_allclose(got, getattr(terms, fold)(axis), 1e-12, strict=True)
            else:
                assert (abs(got / 2) > 1e18).all()
