"""Shortest paths and the methods that solve an n×n eigenproblem."""

import numpy as np

from benchmarks import data
from benchmarks.cases import DOORWAYS, Call, Race, case
from benchmarks.checks import same, same_axes


@case(3, "twoWayGeodesics, k = 10", "SciPy Dijkstra", speedup=5, csharp=2, on="roll")
@case(3, "twoWayGeodesics, k = 10", "SciPy Dijkstra", speedup=5, csharp=2, on="mnist")
def geodesics(x):
    from scipy.sparse.csgraph import dijkstra
    from sklearn.neighbors import kneighbors_graph

    def peer():
        graph = kneighbors_graph(x, 10, mode="distance")
        return dijkstra(graph.maximum(graph.T))  # quicker than directed=False

    return Race(Call("Manifold", "twoWayGeodesics", x, 10), peer, same(1e-9))


@case(4, "Isomap, 2 axes", "scikit-learn", speedup=5, csharp=2, on="roll")
@case(4, "Isomap, 2 axes", "scikit-learn", speedup=5, csharp=2, on="mnist")
def isomap(x):
    from sklearn.manifold import Isomap

    peer = Isomap(n_neighbors=10, eigen_solver="arpack", path_method="D")
    return Race(Call(DOORWAYS, "isomapPlane", x), lambda: peer.fit_transform(x), same_axes(1e-6))


def _scaling(peer):
    from scipy.spatial.distance import cdist

    x = data.normal(data.size(3000), 10) * np.arange(10, 0, -1)
    d = cdist(x, x)
    return Race(Call(DOORWAYS, "scalingPlane", d), lambda: peer(d), same_axes(1e-6))


@case(5, "classical scaling, 3,000 points", "scikit-learn", speedup=10, csharp=2)
def scaling():
    from sklearn.manifold import ClassicalMDS

    return _scaling(ClassicalMDS(2, metric="precomputed").fit_transform)


@case(5, "classical scaling, 3,000 points", "scikit-learn KernelPCA, ARPACK")
def scaling_as_kernel_pca():
    from sklearn.decomposition import KernelPCA

    peer = KernelPCA(2, kernel="precomputed", eigen_solver="arpack", copy_X=False)
    return _scaling(lambda d: peer.fit_transform(-0.5 * d**2))


@case(6, "kernel PCA, 2 axes", "scikit-learn, ARPACK", speedup=2, csharp=1, on="roll")
@case(6, "kernel PCA, 2 axes", "scikit-learn, ARPACK", speedup=2, csharp=1, on="mnist")
def kernel_pca(x):
    from sklearn.decomposition import KernelPCA

    peer = KernelPCA(2, kernel="rbf", gamma=0.02, eigen_solver="arpack", copy_X=False)
    return Race(Call(DOORWAYS, "kernelPlane", x), lambda: peer.fit_transform(x), same_axes(1e-6))


@case(11, "lle, k = 10", "scikit-learn, ARPACK", speedup=2, on="mnist")
def locally_linear(x):
    from sklearn.manifold import LocallyLinearEmbedding

    peer = LocallyLinearEmbedding(n_neighbors=10, eigen_solver="arpack", random_state=0)
    return Race(Call("Factors", "lle", x, 10, 2), lambda: peer.fit_transform(x), same_axes(1e-4))
