"""PCA, the truncated SVD, projection and non-negative factorisation."""

from functools import partial

import numpy as np

from benchmarks import data
from benchmarks.cases import Call, Race, case
from benchmarks.checks import as_good, same, same_axes


@case(7, "nmfFit, rank 16, 200 turns", "scikit-learn mu", speedup=2, csharp=1, on="mnist")
def factorisation(v):
    from sklearn.decomposition import non_negative_factorization

    w, h = np.abs(data.normal(len(v), 16)), np.abs(data.normal(16, v.shape[1], seed=1))

    def peer():
        settings = {"init": "custom", "solver": "mu", "tol": 0, "max_iter": 200}
        parts, mix, _ = non_negative_factorization(v, w.copy(), h.copy(), 16, **settings)
        return parts @ mix

    return Race(Call("Manifold", "nmfFit", 200, v, w, h), peer, same(1e-6))


@case(8, "pca, 50 axes", "scikit-learn, default", speedup=4, on="mnist")
def pca_by_default(x):
    from sklearn.decomposition import PCA

    # The default solver is approximate, so its axes hold a little less.
    check = as_good("variance kept", lambda y: y.var(axis=0).sum() / x.var(axis=0).sum(), 1e-9)
    return Race(Call("Reduction", "pca", x, 50), lambda: PCA(50).fit_transform(x), check)


@case(8, "pca, 50 axes", "scikit-learn, covariance_eigh", speedup=1, on="mnist")
def pca_at_best(x):
    from sklearn.decomposition import PCA

    peer = PCA(50, svd_solver="covariance_eigh")
    return Race(Call("Reduction", "pca", x, 50), lambda: peer.fit_transform(x), same_axes(1e-6))


def _bare_products(call, x, axes, shift=0):
    """The peer forms the Gram matrix and projects, but is handed the axes."""

    def check(ours, theirs):
        return same_axes(1e-8)(ours, theirs[1] - shift)

    return Race(call, lambda: (x.T @ x, x @ axes), check)


@case(9, "pca, 10 axes", "the bare products", speedup=0.8, on="tall")
def tall_pca(x):
    from sklearn.decomposition import PCA

    axes = np.ascontiguousarray(PCA(10, svd_solver="covariance_eigh").fit(x).components_.T)
    return _bare_products(Call("Reduction", "pca", x, 10), x, axes, x.mean(axis=0) @ axes)


@case(9, "documentsIn", "the bare products", speedup=0.8, on="tall")
def documents(x):
    axes = np.ascontiguousarray(np.linalg.eigh(x.T @ x)[1][:, ::-1])
    return _bare_products(Call("Manifold", "documentsIn", x), x, axes)


@case(9, "projected, 10 axes", "the bare product", speedup=0.8, on="tall")
def projection(x):
    r = data.normal(x.shape[1], 10)
    return Race(Call("Manifold", "projected", x, r), lambda: x @ (r / np.sqrt(10)), same(1e-12))


def _sparse_lsa(x, algorithm):
    from sklearn.decomposition import TruncatedSVD

    peer = TruncatedSVD(50, algorithm=algorithm, random_state=0)
    check = as_good("squares kept", lambda y: (y**2).sum() / (x.data**2).sum(), 1e-6)
    product = Call("Reduction", "lsa", x, 50)
    return Race(product, lambda: peer.fit_transform(x), check, memory=np.prod(x.shape))


@case(15, "sparse lsa, 50 axes", "scikit-learn, randomized", speedup=2, on="terms")
def randomized_lsa(x):
    return _sparse_lsa(x, "randomized")


@case(15, "sparse lsa, 50 axes", "scikit-learn, ARPACK", speedup=2, on="terms")
def exact_lsa(x):
    return _sparse_lsa(x, "arpack")


def _sparse_nmf(solver, v):
    from sklearn.decomposition import non_negative_factorization

    def peer():
        settings = {
            "init": "random",
            "solver": solver,
            "tol": 0,
            "max_iter": 200,
            "random_state": 0,
        }
        return non_negative_factorization(v, n_components=16, **settings)[:2]

    def explained(factors):
        w, h = factors
        return (2 * ((v @ h.T) * w).sum() - ((w.T @ w) * (h @ h.T)).sum()) / (v.data**2).sum()

    check = as_good("squares explained", explained, 0.001)
    return Race(Call("Reduction", "nmf", v, 16, 200), peer, check, memory=np.prod(v.shape))


for _solver in ("mu", "cd"):
    _declare = case(
        15, "sparse nmf, rank 16, 200 turns", f"scikit-learn {_solver}", speedup=2, on="terms"
    )
    _declare(partial(_sparse_nmf, _solver))
