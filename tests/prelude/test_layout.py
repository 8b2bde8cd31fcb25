"""The plain neighbour layout, and the figures that its lesson prints for the subscribers' table."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree

from harness import ROOT
from hb_runtime import InputError

TRAIN, TEST = (
    np.loadtxt(ROOT / "tests" / "data" / f"subscribers-{part}.csv", delimiter=",", skiprows=1)
    for part in ("train", "test")
)
FIRST, SECOND = 3928040012, 2061622630
TUNING = {
    (200, 0.05): 0.4099,
    (200, 0.10): 0.4869,
    (200, 0.20): 0.4286,
    (400, 0.05): 0.5032,
    (400, 0.10): 0.4377,
    (400, 0.20): 0.3940,
}


def printed(figure, places=4):
    return pytest.approx(figure, abs=0.5 * 10**-places)


def draws(state):
    while True:
        state = (1664525 * state + 1013904223) % 2**32
        yield state / 2**32


def one_draw_at_a_time(x, k, steps, rate, negatives, state):
    stream, n = draws(state), len(x)
    y = (np.fromiter(stream, float, 2 * n).reshape(n, 2) - 0.5) / 10
    near = KDTree(x).query(x, k + 1)[1][:, 1:]
    for size in np.linspace(rate, 0, steps, endpoint=False):
        for a in range(n):
            drawn = [int(next(stream) * n) for _ in range(negatives)]
            away = y[a] - y[[b for b in drawn if b not in near[a]]]
            push = away / (1 + (away**2).sum(axis=1, keepdims=True))
            y[a] += size / k * (push.sum(axis=0) + (y[near[a]] - y[a]).sum(axis=0))
    return y


@pytest.fixture
def native(compiled):
    """The targets that take a hundred thousand moves in milliseconds. NumPy takes seconds."""
    if compiled.name == "numpy":
        pytest.skip("test_the_first_tuning_figure covers NumPy")
    return compiled


def test_random_layout_reads_the_generator_by_rows(target):
    expected = 2 * np.fromiter(draws(FIRST), float, 10).reshape(5, 2) - 1
    assert_array_equal(target.prelude("Layout").randomLayout(5, FIRST), expected)
    assert target.prelude("Layout").randomLayout(0, 1).shape == (0, 2)


@pytest.mark.parametrize(("k", "steps", "negatives"), [(3, 4, 5), (1, 2, 0), (8, 2, 11), (2, 0, 3)])
def test_leaping_ahead_gives_the_same_draws(target, k, steps, negatives):
    settings = TEST[:9], k, steps, 0.2, negatives, FIRST
    found = target.prelude("Layout").neighbourLayout(*settings)
    assert_allclose(found, one_draw_at_a_time(*settings), atol=1e-14)


def test_the_baseline(compiled):
    layout, quality = compiled.prelude("Layout"), compiled.prelude("Quality")
    layouts = [layout.randomLayout(252, state) for state in (544399972, 2127693198, 1571685200)]
    assert np.mean([quality.preservation(TEST, y, 10) for y in layouts]) == printed(0.0390)
    assert quality.chanceLevel(252, 10) == printed(0.0398)


def test_the_linear_figures(compiled):
    reduction, quality = compiled.prelude("Reduction"), compiled.prelude("Quality")
    plane, space = (reduction.place(reduction.fitPca(TRAIN, k), TEST) for k in (2, 3))
    assert quality.preservation(TEST, plane, 10) == printed(0.2639)
    assert quality.preservation(TEST, space, 10) == printed(0.3849)
    assert quality.farPreservation(TEST, plane, 10) == printed(0.6012)
    assert quality.meanDistance(TEST) == printed(4.695, 3)
    assert tuple(quality.distanceBand(TEST, plane)) == printed((1899, 2.87, 3.93, 5.74, 7.20), 2)


def kept(target, steps, rate):
    y = target.prelude("Layout").neighbourLayout(TEST, 10, steps, rate, 10, FIRST)
    return target.prelude("Quality").preservation(TEST, y, 10)


def test_the_first_tuning_figure(compiled):
    assert kept(compiled, 200, 0.05) == printed(TUNING[200, 0.05])


def test_every_tuning_figure(native):
    assert {setting: kept(native, *setting) for setting in TUNING} == printed(TUNING)


def test_the_figures_of_two_runs(native):
    layout, quality = native.prelude("Layout"), native.prelude("Quality")
    one, two = (layout.neighbourLayout(TEST, state=state) for state in (FIRST, SECOND))
    assert quality.preservation(TEST, two, 10) == printed(0.4806)
    assert quality.farPreservation(TEST, one, 10) == printed(0.0071)
    assert quality.farPreservation(TEST, two, 10) == 0
    assert tuple(quality.distanceBand(TEST, one)) == printed((2085, 3.47, 4.04, 6.79, 9.46), 2)
    assert tuple(quality.distanceBand(TEST, two)) == printed((5439, 3.39, 3.97, 6.01, 9.21), 2)
    assert tuple(quality.runSpread(one, two)) == printed((0.2906, 0.2088))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k": 0}, "from 1 to 5"),
        ({"k": 6}, "from 1 to 5"),
        ({"k": 2.5}, "whole"),
        ({"steps": -1}, "steps must be 0 or more"),
        ({"rate": 0}, "rate must be positive"),
        ({"rate": 1e200, "steps": 3}, "flew apart"),
        ({"negatives": -1}, "negatives must be 0 or more"),
        ({"state": 2**32}, "from 0 to 4294967295"),
    ],
)
def test_impossible_settings(target, settings, message):
    with pytest.raises(InputError, match=message):
        target.prelude("Layout").neighbourLayout(TEST[:6], **settings)


@pytest.mark.parametrize("x", [TEST[:2], TEST[:5], np.ones((5, 3))], ids=["2", "5", "equal"])
def test_few_or_equal_rows(target, x):
    assert np.isfinite(target.prelude("Layout").neighbourLayout(x, steps=3)).all()
