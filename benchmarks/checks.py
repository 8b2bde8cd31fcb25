"""Ways to tell whether the product's answer is as good as the peer's."""

from typing import NamedTuple

import numpy as np


class Verdict(NamedTuple):
    is_right: bool
    note: str


def same(tolerance):
    """Equal, to this error relative to the size of the whole answer."""

    def check(ours, theirs):
        if np.shape(ours) != np.shape(theirs):
            return Verdict(False, f"shapes {np.shape(ours)} and {np.shape(theirs)}")
        error = np.linalg.norm(np.subtract(ours, theirs)) / np.linalg.norm(theirs)
        return Verdict(bool(error <= tolerance), f"relative error {error:.0e}")

    return check


def same_axes(tolerance):
    """Equal but for the sign of each column."""
    return lambda ours, theirs: same(tolerance)(ours * np.sign((ours * theirs).sum(0)), theirs)


def as_good(name, score, margin):
    """A score, of which more is better, no further than `margin` below the peer's."""

    def check(ours, theirs):
        own, peer = score(ours), score(theirs)
        return Verdict(bool(own >= peer - margin), f"{name} {own:.3f} against {peer:.3f}")

    return check


def neighbours(x, k=10):
    from sklearn.neighbors import NearestNeighbors

    return NearestNeighbors(n_neighbors=k).fit(x).kneighbors(return_distance=False)


def keeps_neighbours(x, margin=0.01):
    """The share of each point's ten nearest that stay so in a map, as scikit-learn finds them."""
    near = neighbours(x)

    def share(y):
        return (near[:, :, None] == neighbours(y)[:, None, :]).any(axis=2).mean()

    return as_good("preservation", share, margin)
