"""Neighbour searches, and the maps that are drawn and judged by neighbours."""

import numpy as np

from benchmarks import data
from benchmarks.cases import Call, Race, case
from benchmarks.checks import keeps_neighbours, neighbours, same


@case(10, "nearest, k = 10", "scikit-learn", speedup=2, on="mnist50k")
def nearest(x):
    product = Call("Neighbours", "nearest", x, 10)
    return Race(product, lambda: neighbours(x), same(0), memory=5 * x.nbytes)


@case(11, "trustworthiness, k = 10", "scikit-learn", speedup=3, on="mnist")
def trust(x):
    from sklearn.decomposition import PCA
    from sklearn.manifold import trustworthiness

    y = PCA(2, random_state=0).fit_transform(x)
    product = Call("Quality", "trustworthiness", x, y, 10)
    return Race(product, lambda: trustworthiness(x, y, n_neighbors=10), same(1e-6))


@case(12, "tsne", "manifolds-rs", speedup=3, csharp=2, on="digits")
@case(12, "tsne", "manifolds-rs", speedup=2, csharp=2, on="mnist50")
@case(12, "tsne", "manifolds-rs", speedup=2, csharp=2, on="mnist50k")
def tsne(x):
    from manifolds_rs import TSNE

    # The grid is the peer's fastest repulsion for a large table, and the tree for a small one.
    peer = TSNE(n_epochs=750, approx="fft_3k" if len(x) > 10_000 else "qd")
    single = x.astype(np.float32)
    return Race(Call("Tsne", "tsne", x), lambda: peer.fit_transform(single), keeps_neighbours(x))


@case(13, "umap", "umap-learn, fast layout", speedup=2, on="mnist50")
@case(13, "umap", "umap-learn, fast layout", speedup=2, on="mnist50k")
def umap(x):
    from umap import UMAP

    # A seed would hold the peer to one thread.
    peer, single = UMAP(n_jobs=2, compatibility_layout=False), x.astype(np.float32)
    return Race(Call("Layout", "umap", x), lambda: peer.fit_transform(single), keeps_neighbours(x))


def _layout_by_hand(near, steps, rate, negatives, state):
    n, k = near.shape
    y = np.empty((n, 2))
    is_near = np.zeros((n, n), np.bool_)
    for a in range(n):
        is_near[a][near[a]] = True
        for c in range(2):
            state = (1664525 * state + 1013904223) & 0xFFFFFFFF
            y[a, c] = 0.1 * (state / 2**32 - 0.5)
    for step in range(steps):
        size = rate * (1 - step / steps)
        for a in range(n):
            across = up = 0.0
            for m in range(k):
                across += y[a, 0] - y[near[a, m], 0]
                up += y[a, 1] - y[near[a, m], 1]
            for _ in range(negatives):
                state = (1664525 * state + 1013904223) & 0xFFFFFFFF
                b = (state * n) >> 32
                if not is_near[a, b]:
                    dx, dy = y[a, 0] - y[b, 0], y[a, 1] - y[b, 1]
                    closeness = 1 / (1 + dx * dx + dy * dy)
                    across -= closeness * dx
                    up -= closeness * dy
            y[a, 0] -= size * across / k
            y[a, 1] -= size * up / k
    return y


@case(14, "neighbourLayout, 252 points, 400 steps", "a Numba loop", speedup=0.5)
def plain_layout():
    import numba
    from scipy.spatial.distance import cdist

    x = np.loadtxt(data.ROOT / "tests/data/subscribers-test.csv", delimiter=",", skiprows=1)
    loop, settings = numba.njit(error_model="numpy")(_layout_by_hand), (400, 0.05, 10, 1)

    def peer():
        squares = cdist(x, x, "sqeuclidean")
        np.fill_diagonal(squares, np.inf)
        return loop(squares.argpartition(10)[:, :10].copy(), *settings)

    product = Call("Layout", "neighbourLayout", x, 10, *settings)
    return Race(product, peer, keeps_neighbours(x))
