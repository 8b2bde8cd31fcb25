"""The example programs agree with the same programs written by hand in NumPy and SciPy."""

import numpy as np
import pytest
from benchmarks import by_hand
from scipy.cluster.vq import kmeans2
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from scipy.special import softmax

from harness import ROOT
from hb.targets.names import snake_case

EXAMPLES = ROOT / "definitions/Examples"
normal = np.random.default_rng(7).normal
X, Y, WIDE = normal(size=(21, 3)), normal(size=(21, 2)), normal(size=(21, 19))
LINKS = np.maximum(normal(size=(21, 21)) - 1, 0) * (np.arange(21) != 4)[:, None]
CALLS = [
    ("Clustering", "kMeans", (WIDE, WIDE[:10] + 0.1, 3)),
    ("Clustering", "meanShift", (X, 0.7)),
    ("Attention", "attention", (X, X[:13], WIDE[:13])),
    ("Physics", "heat", (WIDE, 0.2, 3)),
    ("Physics", "gravity", (X, np.abs(Y[:, 0]), 0.1)),
    ("Physics", "mandelbrot", (np.linspace(-2, 0.5, 11), np.linspace(-1, 1, 5), 12)),
    ("Ranking", "pageRank", (LINKS, 5)),
    ("Ranking", "pageRank", (csr_array(LINKS), 5)),
    ("Fitting", "sammon", (cdist(X, X), Y, 3.0, 3)),
    ("Fitting", "logistic", (WIDE, 1.0 * (Y[:, 0] > 0), np.zeros(19), 0.5, 4)),
    ("Fitting", "sinkhorn", (X, X[:13] + 1, 0.5, 4)),
    *(
        case
        for n in (2, 21)  # a few rows take turns, and more go side by side
        for case in [
            ("Sequences", "viterbi", (1 * (WIDE[:n] > 0), X[0], X[1:4], Y[:3])),
            ("Sequences", "kalman", (WIDE[:n], 1 + Y[:n, 0] ** 2, X[:3] / 2, np.eye(3), X[4])),
        ]
    ),
]


@pytest.mark.parametrize(("file", "name", "arguments"), CALLS, ids=[x[1] for x in CALLS])
def test_as_by_hand(compiled, file, name, arguments):
    got = compiled.file(EXAMPLES / f"{file}.hb").call(name, *arguments)
    expected = getattr(by_hand, snake_case(name))(by_hand.for_numpy(), *arguments)
    if name == "sinkhorn":
        got, expected = np.concatenate(got), np.concatenate(expected)
    np.testing.assert_allclose(got, expected, rtol=1e-10, atol=1e-12)


def test_k_means_is_scipys(compiled):
    centres = compiled.file(EXAMPLES / "Clustering.hb").kMeans(X, X[:3], 5)
    np.testing.assert_allclose(centres, kmeans2(X, X[:3].copy(), 5, minit="matrix")[0])


def test_softmax_is_scipys(compiled):
    got = compiled.file(EXAMPLES / "Attention.hb").softmax(500 * WIDE)
    np.testing.assert_allclose(got, softmax(500 * WIDE, axis=1), atol=1e-300)
