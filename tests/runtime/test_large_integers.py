"""An integer argument beyond 2^53 arrives exactly, or raises an error."""

from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from hb_runtime import Arguments, InputError

LARGE = 2**53 + 1
SOURCE = Path(__file__).with_name("Numerics.hb")
with_source = pytest.mark.parametrize("source", [SOURCE], ids=["hb"])


@with_source
def test_integers_mixed_with_floats_are_exact(target, source):
    program = target.file(source)
    assert program.integers([LARGE, 1.0]).tolist() == [LARGE, 1]
    assert program.integers([np.uint64(LARGE), np.int64(-1)]).tolist() == [LARGE, -1]
    assert program.integerMatrix([np.array([-LARGE]), np.ones(1)]).tolist() == [[-LARGE], [1]]
    frame = pd.DataFrame({"id": [2**63 - 1], "count": [3.0]})
    assert program.integerMatrix(frame).tolist() == [[2**63 - 1, 3]]
    seed, offsets = program.fieldsOf((LARGE, [2.0, LARGE]))
    assert (seed, offsets.tolist()) == (LARGE, [2, LARGE])


@with_source
def test_scalar_integers_are_exact(target, source):
    program = target.file(source)
    assert program.seedOf(LARGE) == LARGE
    assert program.seedOf(1, 2**63 - 1) == 2**63 - 1
    assert program.seedOf(2.0**53 - 1) == 2**53 - 1
    assert program.seedOf(1e3, 7) == 7


@with_source
def test_floats_that_may_be_rounded_raise(target, source):
    program = target.file(source)
    with pytest.raises(InputError, match="seed must be of an integer type"):
        program.seedOf(1, float(LARGE))
    with pytest.raises(InputError, match=r"v\[1\] must be of an integer type"):
        program.integers(np.array([1, -LARGE], float))
    with pytest.raises(InputError, match=r"v\[1\] must be a whole number, but it is 1.5"):
        program.integers([LARGE, 1.5])
    with pytest.raises(InputError, match=r"m\[0, 0\] must be of an integer type"):
        program.integerMatrix(csr_array([[float(LARGE)]]))


@pytest.mark.parametrize("kind", [Decimal, Fraction])
def test_decimals_and_fractions_are_exact(kind):
    assert Arguments("f").whole("seed", kind(LARGE)) == LARGE
    assert Arguments("f").ints("v", [kind(LARGE), 1.0], "n").tolist() == [LARGE, 1]
    with pytest.raises(InputError, match="seed must be"):
        Arguments("f").whole("seed", kind(2 * LARGE + 1) / 2)
