"""The rest of the Prelude's methods and measures. They have no target."""

import numpy as np
from scipy.spatial.distance import cdist, pdist

from benchmarks import data
from benchmarks.cases import Call, Race, case
from benchmarks.checks import Verdict, as_good, keeps_neighbours, neighbours, same, same_axes

ROW = 23


def _jittered():
    """The digits without their ties, which libraries break in different ways, and a map of them."""
    x = data.digits()
    x = x + 0.01 * data.normal(*x.shape)
    return x, x @ data.normal(x.shape[1], 2, seed=1)


@case(ROW, "lsa, 10 axes", "scikit-learn, ARPACK", on="mnist")
def topics(x):
    from sklearn.decomposition import TruncatedSVD

    peer = TruncatedSVD(10, algorithm="arpack")
    return Race(Call("Reduction", "lsa", x, 10), lambda: peer.fit_transform(x), same_axes(1e-6))


@case(ROW, "varianceAxes, 95%", "scikit-learn, covariance_eigh", on="mnist")
def by_share(x):
    from sklearn.decomposition import PCA

    peer = PCA(0.95, svd_solver="covariance_eigh")
    product = Call("Multivariate", "varianceAxes", x, 0.95)
    return Race(product, lambda: peer.fit(x).components_.T, same_axes(1e-6))


@case(ROW, "pca, 200×50,000", "scikit-learn, full")
def wide():
    from sklearn.decomposition import PCA

    x, peer = data.normal(200, data.size(50_000)), PCA(10, svd_solver="full")
    return Race(Call("Reduction", "pca", x, 10), lambda: peer.fit_transform(x), same_axes(1e-6))


@case(ROW, "classicalScaling, digits", "scikit-learn")
def scaling():
    from sklearn.manifold import ClassicalMDS

    x, peer = _jittered()[0], ClassicalMDS(2, metric="precomputed")
    d = cdist(x, x)
    product = Call("Reduction", "classicalScaling", d, 2)
    return Race(product, lambda: peer.fit_transform(d), same_axes(1e-6))


@case(ROW, "kernelPca, digits", "scikit-learn, ARPACK")
def kernel():
    from sklearn.decomposition import KernelPCA

    x, peer = _jittered()[0], KernelPCA(2, kernel="rbf", gamma=1e-3, eigen_solver="arpack")
    product = Call("Reduction", "kernelPca", x, 1e-3, 2)
    return Race(product, lambda: peer.fit_transform(x), same_axes(1e-6))


@case(ROW, "isomapCoords, digits", "scikit-learn")
def unrolled():
    from sklearn.manifold import Isomap

    x, peer = _jittered()[0], Isomap(n_neighbors=10)
    product = Call("Reduction", "isomapCoords", x, 10, 2)
    return Race(product, lambda: peer.fit_transform(x), same_axes(1e-6))


@case(ROW, "fitFactorAnalysis, 10 factors", "scikit-learn", on="mnist50")
def factors(x):
    from scipy.stats import multivariate_normal
    from sklearn.decomposition import FactorAnalysis

    def likelihood(model):
        loadings, noise = model
        cover = loadings @ loadings.T + np.diag(noise)
        return multivariate_normal(x.mean(axis=0), cover).logpdf(x).mean()

    def check(ours, theirs):
        fits = (ours.loadings, ours.noise), (theirs.components_.T, theirs.noise_variance_)
        return as_good("log-likelihood", likelihood, 1e-3)(*fits)

    x, peer = x @ data.normal(50, 50), FactorAnalysis(10)
    product = Call("FactorAnalysis", "fitFactorAnalysis", x, 10)
    return Race(product, lambda: peer.fit(x), check)


@case(ROW, "fastIca, 10 sources", "scikit-learn", on="mnist50")
def sources(x):
    from sklearn.decomposition import FastICA

    def contrast(y):
        """How far the sources are from normal ones, whose mean log cosh is 0.3746."""
        return 100 * np.linalg.norm(np.log(np.cosh(y / y.std(axis=0))).mean(axis=0) - 0.3746)

    peer, check = FastICA(10, random_state=0), as_good("contrast", contrast, 0.1)
    return Race(Call("Factors", "fastIca", x, 10), lambda: peer.fit_transform(x), check)


@case(ROW, "affinities, digits", "scikit-learn")
def affinities():
    from scipy.spatial.distance import squareform
    from sklearn.manifold._t_sne import _joint_probabilities

    x = _jittered()[0]

    def peer():
        return squareform(_joint_probabilities(cdist(x, x, "sqeuclidean"), 30, 0))

    return Race(Call("Tsne", "affinities", x, 30), peer, same(1e-4))


@case(ROW, "classicTsne, digits", "scikit-learn, Barnes–Hut")
def classic():
    from sklearn.manifold import TSNE

    x = _jittered()[0]
    keeps = keeps_neighbours(x, margin=0.02)
    product, peer = Call("Tsne", "classicTsne", x), TSNE(n_jobs=2)
    return Race(product, lambda: peer.fit_transform(x), lambda ours, theirs: keeps(ours[0], theirs))


@case(ROW, "preservation, digits", "scikit-learn's search")
def preserved():
    x, y = _jittered()

    def peer():
        return (neighbours(x)[:, :, None] == neighbours(y)[:, None]).any(axis=2).mean()

    return Race(Call("Quality", "preservation", x, y, 10), peer, same(1e-12))


@case(ROW, "farPreservation, digits", "NumPy")
def far():
    x, y = _jittered()

    def peer():
        a, b = (cdist(z, z, "sqeuclidean").argpartition(-10)[:, -10:] for z in (x, y))
        return (a[:, :, None] == b[:, None]).any(axis=2).mean()

    return Race(Call("Quality", "farPreservation", x, y, 10), peer, same(1e-12))


@case(ROW, "continuity, digits", "scikit-learn")
def continuous():
    from sklearn.manifold import trustworthiness

    x, y = _jittered()
    product = Call("Quality", "continuity", x, y, 10)
    return Race(product, lambda: trustworthiness(y, x, n_neighbors=10), same(1e-9))


def _relative(x):
    d = pdist(x)
    return d / d.mean()


@case(ROW, "stress, digits", "SciPy's pdist")
def stressed():
    x, y = _jittered()

    def peer():
        d = _relative(x)
        return np.linalg.norm(d - _relative(y)) / np.linalg.norm(d)

    return Race(Call("Quality", "stress", x, y), peer, same(1e-9))


@case(ROW, "distanceBand, digits", "SciPy's pdist")
def band():
    x, y = _jittered()

    def peer():
        d = np.sort(pdist(x)[abs(_relative(y) - 1) <= 0.05])
        return [len(d), *d[[0, len(d) // 10, 9 * len(d) // 10, -1]]]

    return Race(Call("Quality", "distanceBand", x, y), peer, same(1e-9))


@case(ROW, "runSpread, digits", "SciPy's pdist")
def spread():
    x, y = _jittered()

    def peer():
        a, b = _relative(x[:, 20:22]), _relative(y)
        change = abs(a - b) / np.maximum(a, b)
        return change.mean(), (change > 0.5).mean()

    return Race(Call("Quality", "runSpread", x[:, 20:22].copy(), y), peer, same(1e-9))


@case(ROW, "fitNystrom, 500 landmarks", "scikit-learn's Nystroem and PCA", on="mnist50k")
def nystrom(x):
    from sklearn.decomposition import PCA
    from sklearn.kernel_approximation import Nystroem

    def peer():
        return PCA(2).fit_transform(Nystroem(n_components=500, random_state=0).fit_transform(x))

    # The two draw other landmarks.
    product = Call("KernelPca", "fitNystrom", x, 2)
    return Race(product, peer, lambda ours, theirs: same_axes(0.05)(ours.coordinates, theirs))


@case(ROW, "fitMaskedNmf, rank 10", on="digits")
def masked(v):
    known = 1.0 * (data.normal(*v.shape) < 1)

    def check(ours, _):
        """It must guess the hidden entries better than each column's mean does."""
        guesses = ours.coordinates @ ours.parts, np.average(v, 0, known)
        own, plain = (np.linalg.norm((1 - known) * (v - guess)) for guess in guesses)
        return Verdict(bool(own < plain), f"hidden error {own / plain:.2f} of the means'")

    return Race(Call("Nonnegative", "fitMaskedNmf", v, known, 10), None, check)
