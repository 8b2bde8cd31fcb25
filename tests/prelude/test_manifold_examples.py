"""The five worked examples of Shapes.hb, against their printed figures, signs included."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from harness import ROOT


@pytest.fixture
def shapes(target):
    return target.file(ROOT / "definitions" / "Examples" / "Shapes.hb")


def assert_printed(values, figures):
    """Equal when rounded to six significant digits. A printed 0 may be rounding noise."""
    rounded = np.vectorize(lambda value: float(f"{value:.6g}"))(values)
    assert_allclose(rounded, np.array(figures, float), rtol=0, atol=1e-12, strict=True)


def test_points_on_a_line(shapes):
    d = [[0, 1, 3], [1, 0, 2], [3, 2, 0]]
    coords = shapes.scaledCoords(d)
    assert_printed(coords, [[1.33333, 0, 0], [0.333333, 0, 0], [-1.66667, 0, 0]])
    assert_array_equal(coords[:, 1:], 0)
    assert_printed(shapes.scaledStrength(d), [4.66667, 0, 0])


def test_unrolling_a_u(shapes):
    u = [[0, 0], [0, 1], [0, 2], [1, 2], [2, 2], [2, 1], [2, 0]]
    assert_printed(shapes.straightLine(u)[0], [0, 1, 2, 2.23607, 2.82843, 2.23607, 2])
    along = shapes.alongManifold(u, 1.0)
    assert_printed(along[0], [0, 1, 2, 3, 4, 5, 6])
    unrolled = shapes.scaledCoords(along)
    assert_printed(unrolled[:, 0], [3, 2, 1, 0, -1, -2, -3])
    assert_array_equal(unrolled[:, 1:], 0)


def test_topics(shapes):
    a = [[2, 0], [0, 1], [0, 0]]
    assert_printed(shapes.topicStrength(a), [2, 1])
    assert_printed(shapes.topicAxes(a), [[1, 0], [0, 1]])
    assert_printed(shapes.placedDocuments(a), [[2, 0], [0, 1], [0, 0]])


def test_rank_one_factors(shapes):
    arguments = (200.0, [[1, 2], [2, 4], [3, 6]], [[1], [1], [1]], [[1, 1]])
    assert_printed(shapes.partsOf(*arguments), [[1.5], [3], [4.5]])
    assert_printed(shapes.mixOf(*arguments), [[0.666667, 1.33333]])
    assert_printed(shapes.rebuilt(*arguments), [[1, 2], [2, 4], [3, 6]])


def test_projection(shapes):
    low = shapes.squeezed([[1, 2, 3, 4], [0, 0, 1, 1]], [[1, 0], [1, 0], [0, 1], [0, -1]])
    assert_printed(low, [[2.12132, -0.707107], [0, 0]])
