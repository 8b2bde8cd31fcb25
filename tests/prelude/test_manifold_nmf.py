"""Non-negative factorisation by multiplicative updates."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import non_negative_factorization

from hb_runtime import InputError

LOOPS = ["nmfParts", "nmfMix", "nmfFit", "partsLoop", "mixLoop"]


@pytest.fixture
def manifold(target):
    return target.prelude("Manifold")


def problem(n, p, rank):
    random = np.random.default_rng(0)
    return [random.uniform(0.1, 1, shape) for shape in ((n, p), (n, rank), (rank, p))]


def peer(turns, v, w, h):
    settings = {"init": "custom", "solver": "mu", "tol": 0, "max_iter": turns}
    return non_negative_factorization(v, w.copy(), h.copy(), len(h), **settings)[:2]


def test_one_turn(manifold):
    v, w, h = problem(9, 5, 3)
    parts, mix = peer(1, v, w, h)
    assert_allclose(manifold.approx(w, h), w @ h, rtol=1e-13)
    assert_allclose(manifold.stepW(v, w, h), parts, rtol=1e-12)
    assert_allclose(manifold.nextW(v, w, h), parts, rtol=1e-12)
    assert_allclose(manifold.nextH(v, w, h), mix, rtol=1e-12)
    # Updating H first is updating W first in the transposed problem.
    assert_allclose(manifold.stepH(v, w, h), peer(1, v.T, h.T, w.T)[0].T, rtol=1e-12)


def test_several_turns(manifold):
    v, w, h = problem(7, 5, 2)
    parts, mix = peer(6, v, w, h)
    for name, expected in zip(LOOPS, (parts, mix, parts @ mix, parts, mix), strict=True):
        assert_allclose(getattr(manifold, name)(6, v, w, h), expected, rtol=1e-11)


def test_many_turns_over_several_blocks_of_rows(compiled):
    v, w, h = problem(333, 41, 9)
    fit = compiled.prelude("Manifold").nmfFit(60, v, w, h)
    assert_allclose(fit, np.matmul(*peer(60, v, w, h)), rtol=1e-9)


def test_no_turns_give_the_starts(manifold):
    v, w, h = problem(4, 3, 2)
    assert_array_equal(manifold.nmfParts(0, v, w, h), w)
    assert_array_equal(manifold.nmfMix(0, v, w, h), h)


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_the_fit_does_not_depend_on_the_units(compiled, scale):
    v, w, h = problem(12, 8, 3)
    fit = compiled.prelude("Manifold").nmfFit(50, scale * v, w, h)
    assert_allclose(fit / scale, np.matmul(*peer(50, v, w, h)), rtol=1e-9)


def test_zeros_stay_zeros(manifold):
    v, w, h = problem(5, 4, 2)
    v[1], v[:, 2] = 0, 0
    fit = manifold.nmfFit(4, v, w, h)
    assert_allclose(fit, np.matmul(*peer(4, v, w, h)), rtol=1e-11)
    assert_array_equal(manifold.nmfFit(4, 0 * v, w, h), np.zeros((5, 4)))


def test_no_rows(manifold):
    v, w, h = problem(0, 4, 2)
    assert manifold.nmfFit(3, v, w, h).shape == (0, 4)


@pytest.mark.parametrize("name", [*LOOPS, "stepW", "stepH", "nextW", "nextH"])
def test_negative_entries_are_refused(manifold, name):
    for position, argument in enumerate("vwh"):
        arguments = problem(4, 3, 2)
        arguments[position][1, 1] = -0.5
        with pytest.raises(InputError, match=rf"{argument} must have no negative entry.*-0\.5"):
            getattr(manifold, name)(*[2] * (name in LOOPS), *arguments)


def test_bad_counts_and_sizes_are_refused(manifold):
    v, w, h = problem(4, 3, 2)
    with pytest.raises(InputError, match=r"t must be a whole number, but it is 2\.5"):
        manifold.nmfFit(2.5, v, w, h)
    with pytest.raises(InputError, match=r"\bt\b.*-1"):
        manifold.nmfFit(-1, v, w, h)
    with pytest.raises(InputError, match=r"rows of v \(4\) and the rows of w \(3\)"):
        manifold.nmfFit(1, v, w[:3], h)
