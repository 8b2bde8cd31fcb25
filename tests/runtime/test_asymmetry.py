"""The eigensolvers name an asymmetric entry, and accept rounding errors."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hb_runtime import InputError

pytestmark = [
    pytest.mark.parametrize("source", [Path(__file__).with_name("Numerics.hb")], ids=["hb"]),
    pytest.mark.usefixtures("quiet_blas"),
]
MARKOV = np.array([[0.9, 0.1], [0.5, 0.5]])


def test_a_transition_matrix_raises(target, source):
    for function in (target.file(source).byValue, target.file(source).byMagnitude):
        with pytest.raises(InputError, match=r"entry \[0, 1\] is 0.1 and entry \[1, 0\] is 0.5"):
            function(MARKOV, 2)


@pytest.mark.parametrize("k", [2, 100], ids=["partial", "full"])
def test_the_first_asymmetric_entry_of_a_large_matrix_is_named(compiled, source, k):
    b = np.diag(0.5 ** np.arange(600))
    b[590, 301], b[302, 303] = 1e-3, 1
    with pytest.raises(InputError, match=r"\[301, 590\] is 0 and entry \[590, 301\] is 0.001"):
        compiled.file(source).byValue(b, k)


def test_a_large_entry_does_not_hide_an_asymmetric_block(target, source):
    b = np.pad(MARKOV, (1, 0)) + np.diag([1e10, 0, 0])
    with pytest.raises(InputError, match=r"entry \[1, 2\]"):
        target.file(source).byValue(b, 3)


@pytest.mark.parametrize("n", [6, 400])
def test_float32_rounding_is_accepted(compiled, source, n):
    x = np.random.default_rng(0).normal(size=(n, 5)).astype(np.float32)
    b = (x * np.float32([5, 4, 3, 2, 1.1])) @ x.T
    assert not np.array_equal(b, b.T)
    assert_allclose(compiled.file(source).byValue(b, 2), np.linalg.eigvalsh(b)[:-3:-1], 1e-5)


def test_a_branch_that_is_not_taken_does_not_raise(target, source):
    largest, batch = target.file(source).selectedLargest, np.array([MARKOV, 2 * np.eye(2)])
    assert largest(batch, [False, True]).tolist() == [0, 2]
    with pytest.raises(InputError, match="symmetric"):
        largest(batch, [True, True])


def test_entries_must_be_listed_in_both_directions(target, source):
    lowest = target.file(source).lowest
    with pytest.raises(InputError, match=r"entry \[1, 2\] is 0 and entry \[2, 1\] is -6"):
        lowest([0, 2], [0, 1], [1, -6], 3, 1)
    with pytest.raises(InputError, match=r"entry \[0, 1\] is 3 and entry \[1, 0\] is 2"):
        lowest([0, 1, 0], [1, 0, 1], [2, 2, 1], 2, 1)
    assert_allclose(lowest([0, 1, 0], [1, 0, 1], [1, 2 + 1e-7, 1], 2, 1)[0], -2)
