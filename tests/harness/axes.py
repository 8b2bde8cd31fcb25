"""What the tests of methods that return axes have in common."""

import numpy as np

TABLE = np.array([[1.0, 2, 3], [3, 5, 4], [4, 4, 8], [6, 9, 2], [7, 8, 9]])


def cloud(n, p, seed=0):
    """Rows whose principal axes are well apart in strength, and lie along no column."""
    random = np.random.default_rng(seed)
    turn = np.linalg.qr(random.normal(size=(p, p)))[0]
    return random.normal(size=(n, p)) * 0.7 ** np.arange(p) @ turn + random.normal(size=p)


def sheet(n, seed=0):
    """Rows on a curved sheet in three dimensions."""
    along, across = np.random.default_rng(seed).uniform(size=(2, n))
    return np.column_stack([np.cos(4 * along), np.sin(4 * along), 1.5 * across])


def signs_of(axes):
    """What makes the largest entry of each column positive."""
    return np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])


def oriented(axes):
    return axes * signs_of(axes)


def assert_close(got, want, share=1e-9):
    """Equal in shape, and to within a share of the largest entry."""
    want = np.asarray(want, float)
    assert np.shape(got) == want.shape
    np.testing.assert_allclose(got, want, rtol=0, atol=share * np.abs(want).max(), equal_nan=False)
