import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from harness.axes import TABLE, assert_close, cloud, oriented
from hb_runtime import InputError


@pytest.fixture
def stats(target):
    return target.prelude("Multivariate")


def test_moments_match_numpy(stats):
    x = cloud(12, 4)
    assert_close(stats.means(x), x.mean(axis=0))
    assert_close(stats.centred(x), x - x.mean(axis=0))
    assert_close(stats.variances(x), x.var(axis=0))
    assert_close(stats.covariance(x), np.cov(x.T))
    assert_close(stats.standardised(x), StandardScaler().fit_transform(x))


def test_an_offset_leaves_the_covariance(stats):
    assert_close(stats.covariance(TABLE + 1e9), np.cov(TABLE.T), 1e-12)


@pytest.mark.parametrize("n", [1, 3, 49])
def test_a_constant_column_standardises_to_zero(stats, n):
    x = np.column_stack([np.full(n, 0.1), np.arange(n), np.full(n, 1e9 + 0.7)])
    assert not stats.standardised(x)[:, [0, 2]].any()


@pytest.mark.parametrize("shape", [(20, 6), (6, 20)])
@pytest.mark.parametrize("share", [0.3, 0.8, 0.95])
def test_axes_by_share_match_scikit_learn(stats, shape, share):
    x = cloud(*shape)
    peer = PCA(share).fit(x)
    assert stats.componentsFor(x, share) == peer.n_components_
    assert_close(stats.varianceAxes(x, share), oriented(peer.components_.T))


def test_extra_axes_stop_at_those_there_are(stats):
    assert stats.varianceAxes(TABLE, 0.5, 1).shape == (3, 2)
    assert stats.varianceAxes(TABLE, 1, 1).shape == (3, 3)


def test_the_whole_variance_takes_the_rank(stats):
    assert stats.componentsFor(cloud(9, 2) @ cloud(2, 5), 1) == 2
    assert stats.componentsFor(np.full((4, 3), 0.1), 1) == 0


def test_equal_rows_have_no_axes(stats):
    assert stats.varianceAxes(np.full((4, 3), 0.1), 0.9).shape == (3, 0)


@pytest.mark.parametrize("share", [0.5, 0.9, 0.999, 1 - 1e-5, 1 - 1e-9])
def test_axes_by_share_when_few_columns_hold_the_variance(compiled, share):
    stats, rng = compiled.prelude("Multivariate"), np.random.default_rng(1)
    x = rng.normal(size=(60, 24)) @ (np.eye(24) + rng.normal(size=(24, 24)) / 4)
    x *= rng.permutation(0.6 ** np.arange(24))
    peer = PCA(share, svd_solver="full").fit(x)
    assert stats.componentsFor(x, share) == peer.n_components_
    count = min(peer.n_components_ + 2, 24)
    axes = PCA(count, svd_solver="full").fit(x).components_.T
    assert_close(stats.varianceAxes(x, share, 2), oriented(axes), 1e-7)


def test_a_share_that_is_just_met_is_enough(stats):
    assert [stats.countFor([8, 1, 1], share) for share in (0.8, 0.81, 0.9, 1)] == [1, 2, 2, 3]


def test_wide_data_forms_no_square_of_its_columns(compiled):
    x = np.random.default_rng(0).normal(size=(4, 200_000))
    assert compiled.prelude("Multivariate").varianceAxes(x, 0.9).shape == (200_000, 3)


def test_refusals(stats):
    for share in (0, -0.1, 1.5):
        with pytest.raises(InputError, match="above 0 and at most 1"):
            stats.varianceAxes(TABLE, share)
    with pytest.raises(InputError, match="extra must be 0 or more"):
        stats.varianceAxes(TABLE, 0.5, -1)
    with pytest.raises(InputError, match="at least 2 rows"):
        stats.covariance(TABLE[:1])
    with pytest.raises(InputError, match="at least 1 row"):
        stats.centred(TABLE[:0])
