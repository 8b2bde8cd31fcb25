"""The programs of definitions/Examples as one would write them by hand, for NumPy and for JAX.

Each takes the library first. `Library.repeat` is a Python loop for NumPy and `fori_loop` for JAX.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Library(NamedTuple):
    np: Any
    repeat: Callable  # (turns, step, state)
    squares: Callable  # the squared distances between the rows of two matrices
    sums_by: Callable  # (rows, labels, count)


def _repeat(turns, step, state):
    for _ in range(turns):
        state = step(state)
    return state


def for_numpy():
    from scipy.sparse import csr_array
    from scipy.spatial.distance import cdist

    def sums_by(x, labels, count):
        members = np.ones(len(x)), labels, np.arange(len(x) + 1)
        return csr_array(members, shape=(len(x), count)).T @ x

    return Library(np, _repeat, lambda x, y: cdist(x, y, "sqeuclidean"), sums_by)


def for_jax():
    import jax

    def repeat(turns, step, state):
        return jax.lax.fori_loop(0, turns, lambda _, state: step(state), state)

    def squares(x, y):
        return sum((a[:, None] - b) ** 2 for a, b in zip(x.T, y.T, strict=True))

    return Library(jax.numpy, repeat, squares, jax.ops.segment_sum)


def k_means(lib, x, start, turns):
    def step(centres):
        labels = (0.5 * (centres**2).sum(axis=1) - x @ centres.T).argmin(axis=1)
        counts = lib.sums_by(lib.np.ones((len(x), 1)), labels, len(centres))
        means = lib.sums_by(x, labels, len(centres)) / lib.np.maximum(counts, 1)
        return lib.np.where(counts > 0, means, centres)

    return lib.repeat(turns, step, start)


def mean_shift(lib, x, g):
    weights = lib.np.exp(-g * lib.squares(x, x))
    return weights @ x / weights.sum(axis=1, keepdims=True)


def softmax(lib, a):
    e = lib.np.exp(a - a.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def attention(lib, q, k, v):
    scores = q / np.sqrt(q.shape[1]) @ k.T
    e = lib.np.exp(scores - scores.max(axis=1, keepdims=True))
    return e @ v / e.sum(axis=1, keepdims=True)


def heat(lib, u, rate, turns):
    def step(u):
        inner = u[1:-1, 1:-1]
        new = inner + rate * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * inner)
        if lib.np is not np:
            return u.at[1:-1, 1:-1].set(new)
        inner[...] = new
        return u

    return lib.repeat(turns, step, u.copy())


def gravity(lib, x, mass, soft):
    squares = soft**2 + lib.squares(x, x)
    pull = mass / (squares * lib.np.sqrt(squares))
    return pull @ x - pull.sum(axis=1, keepdims=True) * x


def mandelbrot(lib, a, b, cap):
    def step(state):
        x, y, count = state
        going = x**2 + y**2 <= 4
        x, y = (
            lib.np.where(going, x**2 - y**2 + a, x),
            lib.np.where(going, 2 * x * y + b[:, None], y),
        )
        return x, y, count + going

    zeros = lib.np.zeros((len(b), len(a)))
    return lib.repeat(cap, step, (zeros, zeros, zeros.astype(int)))[2]


def page_rank(lib, links, turns):
    out = links @ lib.np.ones(links.shape[0])
    inverse = lib.np.where(out > 0, 1 / lib.np.maximum(out, 1e-300), 0)

    def step(rank):
        passed = 0.85 * ((rank * inverse) @ links)
        return passed + (1 - passed.sum()) / len(out)

    return lib.repeat(turns, step, lib.np.full(len(out), 1 / len(out)))


def sammon(lib, d, y, rate, turns):
    scale = 4 * rate / d.sum()

    def step(y):
        e = lib.np.sqrt(lib.squares(y, y))
        both = d * e
        strain = (d - e) / lib.np.where(both > 0, both, np.inf)
        return y + scale * (strain.sum(axis=1, keepdims=True) * y - strain @ y)

    return lib.repeat(turns, step, y)


def logistic(lib, x, label, w, rate, turns):
    def step(w):
        return w - rate / len(x) * ((1 / (1 + lib.np.exp(-(x @ w))) - label) @ x)

    return lib.repeat(turns, step, w)


def viterbi(lib, seen, first, moves, shows):
    by_time, by_symbol = seen.T, shows.T

    def step(state):
        t, best = state
        return t + 1, (best[:, :, None] + moves).max(axis=1) + by_symbol[by_time[t]]

    return lib.repeat(len(by_time) - 1, step, (1, first + by_symbol[by_time[0]]))[1].max(axis=1)


def kalman(lib, z, noise, f, q, h):
    (n, m), d, by_time = z.shape, len(h), z.T

    def step(state):
        t, x, cover = state
        ahead, wider = x @ f.T, f @ cover @ f.T + q
        along = wider @ h
        gain = along / (along @ h + noise)[:, None]
        miss = by_time[t] - ahead @ h
        return t + 1, ahead + gain * miss[:, None], wider - gain[:, :, None] * along[:, None]

    return lib.repeat(m, step, (0, lib.np.zeros((n, d)), lib.np.tile(lib.np.eye(d), (n, 1, 1))))[1]


def sinkhorn(lib, x, y, g, turns):
    kernel = lib.np.exp(-g * lib.squares(x, y))

    def step(state):
        u = 1 / len(x) / (kernel @ state[1])
        return u, 1 / len(y) / (u @ kernel)

    return lib.repeat(turns, step, (lib.np.ones(len(x)), lib.np.ones(len(y))))
