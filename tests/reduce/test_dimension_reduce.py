import numpy as np
import pytest
from sklearn.decomposition import PCA, TruncatedSVD

from harness.axes import TABLE, assert_close, cloud, oriented
from hb_reduce import dimension_reduce
from hb_runtime import InputError

PRINCIPAL, SEMANTIC, SCALING = METHODS = (
    "PrincipalComponentsAnalysis",
    "LatentSemanticAnalysis",
    "MultidimensionalScaling",
)


@pytest.mark.parametrize(
    ("method", "first"),
    [
        (PRINCIPAL, [-5.28583, 0.302136]),
        (SEMANTIC, [3.53625, 1.0399]),
        (SCALING, [5.28583, -0.302136]),
    ],
)
def test_printed_figures(method, first):
    np.testing.assert_allclose(dimension_reduce(TABLE.tolist(), 2, method)[0], first, rtol=5e-6)


def test_without_k_it_keeps_95_percent_of_the_variance():
    x = cloud(40, 9)
    assert_close(dimension_reduce(x), PCA(0.95).fit_transform(x))
    shares = TruncatedSVD(8).fit(x).explained_variance_ratio_.cumsum()
    assert dimension_reduce(x, method=SEMANTIC).shape == (40, (shares < 0.95).sum() + 1)


def test_scaling_has_no_cap_on_rows():
    x = cloud(200_000, 3)
    assert_close(dimension_reduce(x, 2, SCALING), oriented(PCA(2).fit_transform(x)))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("data", "k", "cause"),
    [
        (TABLE, 0, "from 1 to 3"),
        (TABLE, -1, "from 1 to 3"),
        (TABLE, 4, "from 1 to 3"),
        (TABLE, 2.5, "whole"),
        (TABLE[:, [0, 1, 0]], 3, "at most 2, the data's rank"),
        (np.full((5, 3), 0.1), None, "all rows are equal"),
        ([1, 2, 3], 1, "must be a matrix"),
        ([1, 2, 3], None, "must be a matrix"),
    ],
)
def test_refusals(method, data, k, cause):
    with pytest.raises(InputError, match=cause):
        dimension_reduce(data, k, method)


def test_an_unknown_method_is_refused_with_the_choices():
    with pytest.raises(InputError, match=f"{SEMANTIC}.*not 'Isomap'"):
        dimension_reduce(TABLE, 2, "Isomap")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("unit", [1e-200, 1e-160, 1e160, 1e200])
def test_a_magnitude_beyond_squaring_is_named(method, unit):
    for k in (None, 2):
        with pytest.raises(InputError, match=r"magnitude.*rescale"):
            dimension_reduce(unit * TABLE, k, method)
