import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.random_projection import johnson_lindenstrauss_min_dim

from harness.axes import assert_close, cloud
from hb_runtime import InputError


def test_distances_are_kept_at_the_stated_size(compiled):
    projection, x = compiled.prelude("Projection"), cloud(10, 300)
    k = projection.projectionSize(10, 0.5)
    assert k == johnson_lindenstrauss_min_dim(10, eps=0.5)
    ratios = pdist(projection.placeProjection(projection.fitProjection(300, k), x)) / pdist(x)
    assert np.abs(ratios**2 - 1).max() < 0.5


@pytest.mark.parametrize(("width", "k"), [(6, 3), (3, 6)])
def test_restoring_is_the_pseudo_inverse(target, width, k):
    projection, y = target.prelude("Projection"), cloud(4, k)
    model = projection.fitProjection(width, k, 7)
    assert_close(projection.restoreProjection(model, y), y @ np.linalg.pinv(model.axes))
    assert (model.axes != projection.fitProjection(width, k, 8).axes).all()


def test_refusals(target):
    with pytest.raises(InputError, match="k must be 1 or more"):
        target.prelude("Projection").fitProjection(3, 0)
    with pytest.raises(InputError, match="above 0 and below 1"):
        target.prelude("Projection").projectionSize(10, 1)
