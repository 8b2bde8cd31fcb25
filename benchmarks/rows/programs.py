"""Programs of other kinds than the Prelude's, each against NumPy and against JAX's jit."""

from functools import partial

import numpy as np

from benchmarks import by_hand
from benchmarks.cases import Call, Race, case
from benchmarks.checks import same
from benchmarks.data import ROOT, normal, size
from hb.targets.names import snake_case

ROW = 20
# Most of their time goes to plain matrix products, so they need only keep level.
PRODUCTS = ("attention", "pageRank", "sinkhorn")


def _distances(x):
    return np.sqrt(by_hand.for_numpy().squares(x, x))


def _links(n):
    from scipy.sparse import csr_array

    ends = np.random.default_rng(0).integers(0, n, (2, 10 * n))
    return csr_array((np.ones(10 * n), tuple(ends)), shape=(n, n))


def _labelled(n, p):
    x = normal(n, p)
    return x, (x @ normal(p, seed=1) > 0) * 1.0, np.zeros(p)


def _symbols(n, m, k, q):
    seen = np.random.default_rng(0).integers(0, q, (n, m))
    return seen, normal(k), normal(k, k, seed=1), normal(k, q, seed=2)


def _readings(n, m, d):
    moves = 0.9 * np.eye(d) + 0.1 * np.eye(d, k=1)
    return normal(n, m), 1 + normal(n, seed=1) ** 2, moves, 0.1 * np.eye(d), normal(d, seed=2)


def _plane(n):
    return np.linspace(-2, 0.6, n), np.linspace(-1.2, 1.2, n)


# The file, the doorway, what it runs on, and its arguments.
PROGRAMS = [
    (
        "Clustering",
        "kMeans",
        "100,000×8, k = 32, 20 turns",
        lambda: (normal(size(100_000), 8), normal(32, 8, seed=1), 20),
    ),
    ("Clustering", "meanShift", "5,000×3", lambda: (normal(size(5000), 3), 2.0)),
    ("Attention", "softmax", "4,000×1,000", lambda: (normal(size(4000), 1000),)),
    (
        "Attention",
        "attention",
        "4,000×64",
        lambda: [normal(size(4000), 64, seed=x) for x in range(3)],
    ),
    ("Physics", "heat", "1,000×1,000, 50 turns", lambda: (normal(size(1000), 1000), 0.2, 50)),
    (
        "Physics",
        "gravity",
        "5,000×3",
        lambda: (normal(size(5000), 3), normal(size(5000), seed=1) ** 2, 0.1),
    ),
    ("Physics", "mandelbrot", "600×600, 200 turns", lambda: (*_plane(size(600)), 200)),
    ("Ranking", "pageRank", "500,000 pages, 50 turns", lambda: (_links(size(500_000)), 50)),
    (
        "Fitting",
        "sammon",
        "2,000×2, 20 turns",
        lambda: (_distances(normal(size(2000), 5)), normal(size(2000), 2, seed=1), 100.0, 20),
    ),
    (
        "Fitting",
        "logistic",
        "200,000×50, 30 turns",
        lambda: (*_labelled(size(200_000), 50), 0.5, 30),
    ),
    (
        "Fitting",
        "sinkhorn",
        "3,000×2, 50 turns",
        lambda: (normal(size(3000), 2), normal(size(3000), 2, seed=1), 1.0, 50),
    ),
    ("Sequences", "viterbi", "10,000×200, 6 states", lambda: _symbols(size(10_000), 200, 6, 20)),
    ("Sequences", "kalman", "5,000×100, 4 states", lambda: _readings(size(5000), 100, 4)),
]


def _on_numpy(function, arguments):
    return partial(function, by_hand.for_numpy(), *arguments)


def _on_jax(function, arguments):
    import jax
    from jax.experimental.sparse import BCOO

    def held(value):
        return BCOO.from_scipy_sparse(value) if hasattr(value, "tocsr") else jax.device_put(value)

    numbers = [place for place, value in enumerate(arguments) if np.isscalar(value)]
    compiled = jax.jit(partial(function, by_hand.for_jax()), static_argnums=numbers)
    given = [value if np.isscalar(value) else held(value) for value in arguments]
    return lambda: jax.block_until_ready(compiled(*given))


def _race(file, doorway, make, peer):
    arguments = make()
    product = Call(ROOT / "definitions/Examples" / f"{file}.hb", doorway, *arguments)
    # JAX fuses products into sums, which can move the last turn of an orbit near the edge.
    check = same(1e-2 if doorway == "mandelbrot" else 1e-9)
    return Race(product, peer(getattr(by_hand, snake_case(doorway)), arguments), check)


for file, doorway, sizes, make in PROGRAMS:
    for name, peer in (("NumPy", _on_numpy), ("JAX jit", _on_jax)):
        case(ROW, f"{doorway}, {sizes}", name, speedup=1 if doorway in PRODUCTS else 2)(
            partial(_race, file, doorway, make, peer)
        )
