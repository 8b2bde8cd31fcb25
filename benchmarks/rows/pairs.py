"""Sums over all pairs of points."""

import numpy as np

from benchmarks import data
from benchmarks.cases import DOORWAYS, Call, Race, case
from benchmarks.checks import same


@case(1, "sneGrad, 4,000×2", "JAX jit", speedup=10, csharp=2)
def gradient():
    import jax
    import jax.numpy as jnp
    from scipy.spatial.distance import pdist, squareform

    @jax.jit
    def peer(p, y):
        squares = sum((column[:, None] - column) ** 2 for column in y.T)
        weights = (1 - jnp.eye(len(y))) / (1 + squares)
        forces = (p - weights / weights.sum()) * weights
        return 4 * (forces.sum(axis=1)[:, None] * y - forces @ y)

    n = data.size(4000)
    p, y = squareform(np.exp(-pdist(data.normal(n, 5), "sqeuclidean"))), data.normal(n, 2, seed=1)
    p /= p.sum()
    held = jax.device_put((p, y))
    product = Call("Manifold", "sneGrad", p, y)
    return Race(product, lambda: peer(*held).block_until_ready(), same(1e-9), memory=p.nbytes / 8)


@case(2, "Gaussian kernel sum, 20,000×3", "KeOps", speedup=10, csharp=2)
def kernel_sum():
    from pykeops.numpy import LazyTensor

    n = data.size(20_000)
    x, b = data.normal(n, 3), data.normal(n, seed=1)

    def peer():
        squares = LazyTensor(x[:, None]).sqdist(LazyTensor(x[None]))
        return (-0.5 * squares).exp() @ b

    return Race(Call(DOORWAYS, "kernelSum", x, b, 0.5), peer, same(1e-10), memory=1000 * n)
