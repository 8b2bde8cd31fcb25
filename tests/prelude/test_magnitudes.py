"""Building blocks and new rows at magnitudes whose squares do not fit a float64."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.preprocessing import StandardScaler

from harness.axes import assert_close, cloud
from hb_runtime import InputError

X = cloud(12, 3)
BEYOND = (1e-200, 1e-160, 1e160, 1e200)


def refused():
    return pytest.raises(InputError, match=r"magnitude.*rescale")


def test_the_guards(target):
    guards = target.prelude("Magnitudes")
    for size in (0, 1e-150, 1e150):
        assert guards.ifSquarable(size, 7) == 7
    for size in BEYOND:
        with refused():
            guards.ifSquarable(size, 7)
    # A near copy of the first row is no reason to refuse, and a shared offset hides nothing.
    assert guards.ifMeasurable([[1e-200]], [[0], [1]], 7) == 7
    with refused():
        guards.ifMeasurable([[1, 0]], [[1, 0], [1, 1e-200]], 7)


@pytest.mark.parametrize(
    ("module", "name", "arguments"),
    [
        ("Multivariate", "variances", lambda unit: [unit * X]),
        ("Multivariate", "covariance", lambda unit: [unit * X]),
        ("Multivariate", "componentsFor", lambda unit: [unit * X, 1]),
        ("Multivariate", "varianceAxes", lambda unit: [unit * X, 0.9]),
        ("Kernels", "distance", lambda unit: [unit * X[:1], unit * X]),
        ("Neighbours", "nearestIn", lambda unit: [unit * X[:1], unit * X, 2]),
        ("Quality", "distanceBand", lambda unit: [unit * X, X, 0.5]),
        ("Isomap", "fitIsomapTable", lambda unit: [unit * cdist(X, X), 4, 2]),
    ],
)
def test_what_needs_squares_names_the_cause(target, module, name, arguments):
    for unit in BEYOND:
        with refused():
            target.prelude(module).call(name, *arguments(unit))


def test_one_huge_row_is_found(compiled):
    with refused():
        compiled.prelude("Neighbours").nearest(np.r_[X, [[1e200, 0, 0]]], 2)


def test_columns_of_any_magnitude_are_standardised(target):
    stats, x = target.prelude("Multivariate"), np.c_[cloud(12, 5), np.full(12, 0.1)]
    units, peer = np.array([*BEYOND, 1, 1]), StandardScaler().fit(x)
    assert_allclose(stats.standardUnits(x * units), peer.scale_ * units)
    assert_close(stats.standardised(x * units), peer.transform(x))


def test_the_cosine_serves_rows_of_any_magnitude(target):
    x = X[:5] * np.array([*BEYOND, 1])[:, None]
    assert_close(target.prelude("Kernels").cosineDistance(x, X), cdist(X[:5], X, "cosine"))


def test_what_has_no_unit_serves_any_magnitude(compiled):
    algebra, starts = compiled.prelude("LinearAlgebra"), compiled.prelude("Starts")
    tsne, near = compiled.prelude("Tsne"), compiled.prelude("Links").nearbyIn(X[:3] + 0.1, X, 8)
    for unit in BEYOND:
        assert_close(algebra.qrEigenvectors(5, unit * X.T @ X), algebra.qrEigenvectors(5, X.T @ X))
        assert_close(starts.pcaStart(unit * X), starts.pcaStart(X))
        scaled = near._replace(distance=unit * near.distance)
        assert_close(tsne.placeTsneFrom(X, scaled), tsne.placeTsneFrom(X, near), 1e-6)


def test_the_error_of_isomap_takes_no_fourth_power(compiled):
    isomap = compiled.prelude("Isomap")
    errors = [isomap.isomapError(isomap.fitIsomap(x * X, 4, 1)) / x**2 for x in (1, 1e-100, 1e100)]
    assert_allclose(errors, errors[0])


def test_huge_new_rows_are_refused(compiled):
    scaling, isomap, kernel = map(compiled.prelude, ("Scaling", "Isomap", "KernelPca"))
    d = cdist(X, X)
    with refused():
        scaling.placeScaling(scaling.fitScaling(d, 2), 1e200 * d)
    with refused():
        isomap.placeIsomapTable(isomap.fitIsomapTable(d, 4, 2), 1e200 * d)
    with pytest.raises(InputError, match="overflows; rescale"):
        kernel.placeKernelPca(kernel.fitKernelPca(X, 2, 2), 1e200 * X)
