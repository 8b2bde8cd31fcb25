import numpy as np
import pytest
from scipy.optimize import nnls
from sklearn.decomposition import NMF
from sklearn.decomposition._nmf import _initialize_nmf

from harness.axes import assert_close
from hb_runtime import InputError

RANDOM = np.random.default_rng(0)
W, H = RANDOM.uniform(size=(30, 3)) ** 3, RANDOM.uniform(size=(3, 12)) ** 3
EXACT = W @ H
NOISY = EXACT + 0.05 * RANDOM.uniform(size=EXACT.shape)
KNOWN = RANDOM.uniform(size=EXACT.shape) > 0.15


@pytest.fixture
def nmf(compiled):
    return compiled.prelude("Nonnegative")


@pytest.mark.parametrize(("start", "name"), [(1, "nndsvd"), (2, "nndsvda")])
def test_starts_match_scikit_learn(target, start, name):
    got = target.prelude("Nonnegative").nmfStart(NOISY, 3, start)
    for factor, want in zip(got, _initialize_nmf(NOISY, 3, name, random_state=0), strict=True):
        assert_close(factor, want)


@pytest.mark.filterwarnings("ignore:Maximum number of iterations")
def test_turns_match_scikit_learn(target):
    peer = NMF(3, init="custom", max_iter=4, tol=0)
    want = peer.fit_transform(NOISY, W=W + 0.1, H=H + 0.1)
    w, h, *stop = target.prelude("Nonnegative").refinedFactors(NOISY, W + 0.1, H + 0.1, 4, 0)
    assert_close(w, want)
    assert_close(h, peer.components_)
    assert stop == [4, False]


@pytest.mark.parametrize("start", range(3))
def test_a_fit_stops_by_itself_as_low_as_scikit_learn(nmf, start):
    model = nmf.fitNmf(NOISY, 3, 500, 1e-4, start)
    assert model.converged and model.turns < 500
    assert model.error <= 1.001 * NMF(3, max_iter=2000).fit(NOISY).reconstruction_err_
    assert_close(model.error, np.linalg.norm(NOISY - nmf.restoreNmf(model, model.coordinates)))
    assert_close(nmf.placeNmf(model, NOISY), model.coordinates)


def test_placing_is_non_negative_least_squares(nmf):
    model, new = (
        nmf.fitNmfFrom(NOISY, W, H, 5),
        np.random.default_rng(1).uniform(size=(12, 12)) ** 8,
    )
    assert_close(nmf.placeNmf(model, new), [nnls(model.parts.T, row)[0] for row in new])
    want = [nnls(model.parts.T[k], row[k])[0] for row, k in zip(new, KNOWN, strict=False)]
    assert_close(nmf.placeMaskedNmf(model, new, KNOWN[:12]), want)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_any_scale_fits_as_well(compiled, scale):
    w, h = compiled.prelude("Reduction").nmf(EXACT * scale, 3)
    assert min(w.min(), h.min()) >= 0
    assert_close(w @ h, EXACT * scale, 2e-3)


def test_a_mask_fills_in_missing_entries(nmf):
    model = nmf.fitMaskedNmf(np.where(KNOWN, EXACT, -99), KNOWN, 3, 500, 1e-5)
    assert model.converged
    assert_close(model.coordinates @ model.parts, EXACT, 0.01)


def test_a_full_mask_changes_nothing(nmf):
    masked, plain = nmf.fitMaskedNmf(NOISY, np.ones((30, 12)), 3, 10), nmf.fitNmf(NOISY, 3, 10)
    assert_close(masked.parts, plain.parts)
    assert_close(masked.error, plain.error)


@pytest.mark.chaotic  # parts beyond the rank are free
@pytest.mark.parametrize("v", [np.zeros((4, 3)), np.full((4, 3), 0.1), np.array([[1.0, 2]])])
@pytest.mark.parametrize("rank", [1, 2, 5])
def test_degenerate_tables_are_fitted(nmf, v, rank):
    model = nmf.fitNmf(v, rank)
    assert model.converged
    assert_close(model.coordinates @ model.parts, v, 1e-6)


def test_refusals(nmf):
    with pytest.raises(InputError, match="no negative entry"):
        nmf.fitNmf(-NOISY, 2)
    with pytest.raises(InputError, match="rank must be 1 or more"):
        nmf.fitNmf(NOISY, 0)
    with pytest.raises(InputError, match="rank must be from 1 to 12"):
        nmf.nmfStart(NOISY, 13, 1)
    with pytest.raises(InputError, match="turns must be 0 or more"):
        nmf.fitNmf(NOISY, 2, -1)
    with pytest.raises(InputError, match="known must hold only"):
        nmf.fitMaskedNmf(NOISY, 2 * KNOWN, 2)
