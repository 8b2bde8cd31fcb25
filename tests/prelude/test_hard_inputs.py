"""Every method meets the same hard tables. Cases particular to one method stand with its tests."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist

from harness.axes import assert_close
from hb_runtime import InputError


def table(x):
    return cdist(x, x)


def few(x, most):
    return min(most, len(x) - 1)


def ramp(n, k):
    return 1 + np.sin(np.arange(n * k)).reshape(n, k) / 2


def width(x):
    return len(x.columns) if isinstance(x, pd.DataFrame) else np.shape(x[:1])[1]


# For each function: its module, and its arguments for the table x and k axes or neighbours.
METHODS = {
    "pca": ("Reduction", lambda x, k: (x, k)),
    "lsa": ("Reduction", lambda x, k: (x, k)),
    "fitEuclideanScaling": ("Reduction", lambda x, k: (x, k)),
    "classicalScaling": ("Reduction", lambda x, k: (table(x), k)),
    "kernelPca": ("Reduction", lambda x, k: (x, 0.01, k)),
    "isomapCoords": ("Reduction", lambda x, k: (x, few(x, 24), k)),
    "nmf": ("Reduction", lambda x, k: (x, k, 3)),
    "fitNmf": ("Nonnegative", lambda x, k: (x, k, 3)),
    "fitMaskedNmf": ("Nonnegative", lambda x, k: (x, ramp(len(x), width(x)) > 0.6, k, 3)),
    "fitNystrom": ("KernelPca", lambda x, k: (x, k, min(len(x), 8), 1, 0.01)),
    "fitIsomap": ("Isomap", lambda x, k: (x, few(x, 3), k)),
    "fitLandmarkIsomap": ("Isomap", lambda x, k: (x, few(x, 3), k, min(len(x), 8))),
    "fitLle": ("LocallyLinear", lambda x, k: (x, few(x, 6), k)),
    "factorAnalysis": ("Factors", lambda x, k: (x, k)),
    "fastIca": ("Factors", lambda x, k: (x, k)),
    "tsne": ("Tsne", lambda x, k: (x, k, max(few(x, 3), 1), 2)),
    "classicTsne": ("Tsne", lambda x, k: (x, k, 50, max(few(x, 3), 1), 2)),
    "umap": ("Layout", lambda x, k: (x, k, min(len(x), 5), 0.1, 2)),
    "neighbourLayout": ("Layout", lambda x, k: (x, k, 2)),
    "isomap": ("Manifold", lambda x, k: (x, few(x, 24))),
    "documentsIn": ("Manifold", lambda x, k: (x,)),
    "projected": ("Manifold", lambda x, k: (x, ramp(width(x), 2))),
    "nmfFit": ("Manifold", lambda x, k: (2, x, ramp(len(x), 2), ramp(2, width(x)))),
    "embedded": ("Manifold", lambda x, k: (2, 1, x, 0.01, ramp(len(x), 2))),
    "preservation": ("Quality", lambda x, k: (x, ramp(len(x), 2), k)),
    "farPreservation": ("Quality", lambda x, k: (x, ramp(len(x), 2), k)),
    "trustworthiness": ("Quality", lambda x, k: (x, ramp(len(x), 2), k)),
    "continuity": ("Quality", lambda x, k: (x, ramp(len(x), 2), k)),
    "stress": ("Quality", lambda x, k: (x, ramp(len(x), 2))),
}
UNCENTRED = {"lsa", "nmf", "fitNmf", "fitMaskedNmf", "documentsIn", "projected", "nmfFit"}
WITH_A_WIDTH = {"kernelPca", "fitNystrom", "embedded"}
ANY_MAGNITUDE = {"pca", "lsa", "nmf", "fastIca", "documentsIn", "projected"}
WITHOUT_K = {"isomap", "documentsIn", "projected", "nmfFit", "embedded", "stress"}
WHOLE = np.random.default_rng(0).integers(60, size=(12, 3)).astype(float)
RANGE = r"from \d+ to|at least \d|1 or more"


def methods(but=()):
    return pytest.mark.parametrize("name", [name for name in METHODS if name not in but])


def run(target, name, x, k=2):
    """The coordinates, or the score."""
    module, arguments = METHODS[name]
    result = target.prelude(module).call(name, *arguments(x, k))
    if name == "fitEuclideanScaling":
        return target.prelude(module).place(result, x)
    return result[0] if isinstance(result, tuple) else result


def assert_finite_or_refused(target, name, x, k, cause):
    try:
        y, message = run(target, name, x, k), None
    except InputError as refusal:
        message = str(refusal)
    if message:
        assert re.search(cause, message)
    else:
        assert np.isfinite(y).all()
        assert np.ndim(y) == 0 or len(y) == len(x)


@methods(but=UNCENTRED)
def test_an_offset_changes_nothing(compiled, name):
    assert_close(run(compiled, name, WHOLE + 1e9), run(compiled, name, WHOLE), 1e-5)


@methods(but=WITH_A_WIDTH | {"isomap", "isomapCoords"})
def test_a_unit_changes_only_the_size(compiled, name):
    results = [run(compiled, name, unit * WHOLE) for unit in (1, 2.0**-66, 2.0**66)]
    usual, tiny, huge = (y / abs(y).max() if np.ndim(y) else y for y in results)
    assert_close(tiny, usual, 1e-5)
    assert_close(huge, usual, 1e-5)


def run_in_unit(target, name, unit):
    if name == "classicalScaling":  # SciPy's own squares would overflow
        y = target.prelude("Reduction").classicalScaling(unit * table(WHOLE), 2)
    else:
        y = run(target, name, unit * WHOLE)
    return y / abs(y).max() if np.ndim(y) else y


@methods(but={"embedded"})
def test_a_magnitude_beyond_squaring_is_served_or_named(compiled, name):
    for unit in (1e-200, 1e-160, 1e160, 1e200):
        if name in ANY_MAGNITUDE:
            assert_close(run_in_unit(compiled, name, unit), run_in_unit(compiled, name, 1), 1e-5)
        else:
            with pytest.raises(InputError, match=r"magnitude.*rescale"):
                run_in_unit(compiled, name, unit)


@methods(but=WITH_A_WIDTH | {"isomap", "isomapCoords"})
def test_the_ends_of_the_stated_range_are_served(compiled, name):
    for unit in (2.0**-503, 2.0**492):  # the largest entry is 2e-150, then 8e149
        assert_close(run_in_unit(compiled, name, unit), run_in_unit(compiled, name, 1), 1e-5)


@methods(but={"classicalScaling"})
def test_every_form_of_a_table_gives_one_answer(compiled, name):
    frozen = WHOLE.copy()
    frozen.flags.writeable = False
    forms = [WHOLE.tolist(), np.asfortranarray(WHOLE), np.repeat(WHOLE, 2, 1)[:, ::2], frozen]
    forms += [pd.DataFrame(WHOLE), *(WHOLE.astype(kind) for kind in ("u1", "f4", ">f8", "f8"))]
    expected = run(compiled, name, WHOLE)
    # C# takes one type of array.
    for x in forms[-1:] if compiled.name == "csharp" else forms:
        assert_array_equal(run(compiled, name, x), expected)
        assert_array_equal(x, WHOLE)


@methods(but={"classicalScaling"})
def test_what_is_not_a_finite_real_is_refused_with_its_position(compiled, name):
    for bad in (np.nan, -np.inf) + (() if compiled.name == "csharp" else (1j, "7", None)):
        x = WHOLE.tolist()
        x[4][1] = bad
        with pytest.raises(InputError, match=r"\b[xva]\[4, 1\]"):
            run(compiled, name, x)
    if compiled.name != "csharp":
        with pytest.raises(InputError, match=r"\b[xva] is ragged.*\[11\]"):
            run(compiled, name, [*WHOLE[:11].tolist(), [1]])
        with pytest.raises(InputError, match=r"\b[xva]\[\d+, \d\].*masked"):
            run(compiled, name, np.ma.masked_equal(WHOLE, WHOLE[4, 1]))


@pytest.mark.chaotic  # Equal rows tie, and so do their eigenvalues.
@methods()
def test_copies_and_constants(compiled, name):
    for x in (np.r_[WHOLE, np.full((20, 3), 30)], np.c_[WHOLE, np.full(12, 0.1)]):
        assert np.isfinite(run(compiled, name, x)).all()
    assert_finite_or_refused(compiled, name, np.full((12, 3), 0.1), 2, "rank 0|at one place")


@pytest.mark.chaotic
@methods()
def test_up_to_five_rows(compiled, name):
    for n in range(5):
        assert_finite_or_refused(compiled, name, WHOLE[:n], 2, RANGE)
    assert np.isfinite(run(compiled, name, WHOLE[:5])).all()


@pytest.mark.chaotic
@methods(but=WITHOUT_K)
def test_impossible_counts(compiled, name):
    for k, cause in ((0, RANGE), (-1, RANGE), (2.5, "whole number")):
        with pytest.raises(InputError, match=cause):
            run(compiled, name, WHOLE, k)
    assert_finite_or_refused(compiled, name, WHOLE, len(WHOLE), RANGE)


@pytest.mark.chaotic  # Any two axes of the plane serve.
@pytest.mark.parametrize(
    ("name", "n"),
    [("classicalScaling", 2000)]
    + [(x, 12) for x in ("pca", "lsa", "classicalScaling", "kernelPca", "isomapCoords")],
)
def test_a_regular_polygon_stays_one(compiled, name, n):
    angle = np.arange(n) * 2 * np.pi / n
    y = run(compiled, name, np.c_[np.cos(angle), np.sin(angle)])
    sides = np.linalg.norm(y - np.roll(y, 1, 0), axis=1)
    assert_allclose(sides, 2 * np.sin(np.pi / n) * np.linalg.norm(y, axis=1), 1e-6)
    assert sides.min() > 0


@pytest.mark.parametrize("column", [0, 2])
def test_one_huge_column_hides_no_axis(compiled, column):
    x = WHOLE * np.where(np.arange(3) == column, 1e8, 1)
    assert compiled.prelude("Multivariate").componentsFor(x, 1) == 3
    assert_allclose(np.cov(run(compiled, "fastIca", x, 3).T, bias=True), np.eye(3), atol=1e-6)
    volume = np.sqrt(np.linalg.det(WHOLE.T @ WHOLE)) * 1e8
    assert_allclose(compiled.prelude("Manifold").topicWeights(x).prod(), volume)


def test_a_scaled_and_shifted_u_is_one_path(compiled):
    u = 0.3 * np.array([[0, 2], [0, 1], [0, 0], [1, 0], [2, 0], [2, 1], [2, 2]]) + 0.7
    along = pdist(0.3 * np.arange(7)[:, None])
    assert_allclose(pdist(compiled.prelude("Reduction").isomapCoords(u, 1, 1)), along)


def test_an_edge_keeps_its_digits(compiled):
    x = [[0], [0.123456789], [100], [101]]
    assert compiled.prelude("Manifold").twoWayGeodesics(x, 1)[0, 1] == 0.123456789
    assert compiled.prelude("Isomap").fitIsomap(x, 1, 1).paths[0, 1] == 0.123456789


def test_two_groups(compiled):
    x = np.array([[0], [1], [2], [100], [101], [102]])
    with pytest.raises(InputError, match=r"in pieces.*raise neighbours"):
        compiled.prelude("Reduction").isomapCoords(x, 2, 1)
    with pytest.raises(InputError, match="2 pieces; raise neighbours"):
        compiled.prelude("Factors").lle(x, 2, 1)
    bridged = compiled.prelude("Isomap").fitIsomap(x, 2, 1)
    assert bridged.pieces == 2
    assert_allclose(pdist(bridged.coordinates), pdist(x))


@pytest.mark.parametrize("name", ["pca", "lsa", "fitEuclideanScaling", "classicalScaling"])
def test_tied_entries_give_one_sign(compiled, name):
    x = np.array([[-2, 0], [2, 0], [0, 1], [0, -1]])
    assert_close(run(compiled, name, x), x if name in ("pca", "lsa") else x * [-1, 1])


@pytest.mark.parametrize(
    ("module", "name", "settings"),
    [
        ("Reduction", "classicalScaling", [2]),
        ("Scaling", "fitGram", [2]),
        ("Isomap", "fitIsomapTable", [3, 2]),
    ],
)
def test_a_square_table_may_be_skewed_by_rounding_but_not_hold_nan(
    compiled, module, name, settings
):
    method, d = getattr(compiled.prelude(module), name), np.sqrt(table(WHOLE))
    d = np.exp(-d) if name == "fitGram" else d
    assert_close(method(d + 1e-14 * np.tri(12, k=-1), *settings)[0], method(d, *settings)[0])
    d[4, 1] = np.nan
    with pytest.raises(InputError, match=r"(d|gram)\[4, 1\]"):
        method(d, *settings)


@pytest.mark.parametrize(
    "name", ["kernelPca", "isomapCoords", "classicTsne", "isomap", "embedded", "fitIsomap"]
)
def test_a_square_that_cannot_fit_is_refused_with_its_size(compiled, name):
    with pytest.raises(InputError, match=r"300,?000×(300,?000|299,?999).* [GT]i?B"):
        run(compiled, name, ramp(300_000, 1))


def test_a_band_that_cannot_fit_is_refused_before_any_pair_is_measured(compiled):
    with pytest.raises(InputError, match=r"300,?000×300,?000.* [GT]i?B"):
        compiled.prelude("Quality").distanceBand(ramp(300_000, 1), ramp(300_000, 2))


# For each function that places new rows: its module, its fit, and the fit's arguments for x.
PLACERS = {
    "placeKernelPca": ("KernelPca", "fitKernelPca", lambda x: (x, 2, 1, 0.001)),
    "placeScaling": ("Scaling", "fitScaling", lambda x: (table(x), 2)),
    "placeIsomap": ("Isomap", "fitIsomap", lambda x: (x, 3, 2)),
    "placeNmf": ("Nonnegative", "fitNmf", lambda x: (x, 2, 3)),
    "placeProjection": ("Projection", "fitProjection", lambda x: (3, 2)),
    "placeLle": ("LocallyLinear", "fitLle", lambda x: (x, 6, 2)),
    "placeFactorAnalysis": ("FactorAnalysis", "fitFactorAnalysis", lambda x: (x, 2)),
    "placeFastIca": ("Independent", "fitFastIca", lambda x: (x, 2)),
    "placeTsne": ("Tsne", "fitTsne", lambda x: (x, ramp(len(x), 2), 3, 2)),
    "placeUmap": ("Umap", "fitUmap", lambda x: (x, ramp(len(x), 2), 0, 5, 0.1, 1, 2)),
}
NEW = np.random.default_rng(1).integers(60, size=(5, 3)).astype(float)


def placers(but=()):
    return pytest.mark.parametrize("name", [name for name in PLACERS if name not in but])


def placer(target, name, x):
    """The model of x, and a function that places rows in it."""
    module, fit, arguments = PLACERS[name]
    model = target.prelude(module).call(fit, *arguments(x))
    return model, partial(target.prelude(module).call, name, model)


def entered(name, new, x):
    """The new rows as `name` takes them."""
    return cdist(new, x) if name == "placeScaling" else new


@placers()
def test_no_row_and_one_row_are_placed(compiled, name):
    (_, place), new = placer(compiled, name, WHOLE), entered(name, NEW, WHOLE)
    assert place(new[:0]).shape == (0, 2)
    assert_close(place(new[3:4]), place(new)[3:4])


@pytest.mark.chaotic  # Equal rows tie.
@placers(but={"placeProjection"})
def test_copies_of_fitted_rows_are_placed_on_one_of_them(compiled, name):
    x = np.r_[WHOLE, np.full((20, 3), 30)]
    model, place = placer(compiled, name, x)
    fitted = model.coords if name in ("placeTsne", "placeUmap") else model.coordinates
    gaps = np.where(table(x) == 0, cdist(place(entered(name, x, x)), fitted), np.inf)
    assert gaps.min(axis=1).max() <= 1e-6 * abs(fitted).max()


@placers()
def test_bad_rows_are_not_placed(compiled, name):
    (_, place), new = placer(compiled, name, WHOLE), entered(name, NEW, WHOLE).copy()
    p = new.shape[1]
    for q in (0, 1, p + 1):  # one column could be broadcast
        with pytest.raises(InputError, match=rf"(?=.*\b[xvd]\b)(?=.*\b{p}\b)(?=.*\b{q}\b)"):
            place(np.ones((5, q)))
    for new[4, 1] in (np.nan, np.inf):
        with pytest.raises(InputError, match=r"\b[xvd]\[4, 1\]"):
            place(new)


@placers(but={"placeNmf", "placeProjection", "placeScaling"})
def test_an_offset_moves_no_placed_row(compiled, name):
    far, near = (placer(compiled, name, WHOLE + by)[1](NEW + by) for by in (1e9, 0))
    assert_close(far, near, 1e-5)
