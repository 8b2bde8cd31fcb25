from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from hb_runtime.arguments import Arguments, fresh
from hb_runtime.errors import InputError

X = np.array([[0.0, 1.0, 2.0], [48.0, 64.0, 5.0]])


def refusal(method, *arguments, **options):
    with pytest.raises(InputError) as caught:
        getattr(Arguments("f"), method)(*arguments, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    "value",
    [
        X.tolist(),
        list(X),
        X.astype(np.float32),
        X.astype(np.uint8),
        X.astype(">f8"),
        X.astype(object),
        np.asfortranarray(X),
        np.repeat(X, 2, axis=1)[:, ::2],
        np.broadcast_to(X, X.shape),
        np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(2, 3),
        np.ma.array(X),
        [[False, True, Decimal(2)], [Fraction(48), 64, 5.0]],
        pd.DataFrame(X),
        pd.DataFrame(X).convert_dtypes(),
        scipy.sparse.csc_array(X),
        scipy.sparse.coo_matrix(X),
    ],
)
def test_every_form_of_a_matrix_gives_one_array(value):
    array = Arguments("f").reals("x", value, "n", "p")
    assert type(array) is np.ndarray
    assert array.dtype == np.float64
    assert array.flags.c_contiguous
    assert array.flags.aligned
    assert array.tolist() == X.tolist()


def test_a_ready_array_is_not_copied():
    args = Arguments("f")
    assert args.reals("x", X, "n", "p") is X
    assert (args.size("n"), args.size("p")) == (2, 3)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([[1, 2], [np.nan, 4]], "x[1, 0] must be a finite number, but it is NaN"),
        ([[1, -np.inf]], "x[0, 1] must be a finite number, but it is -infinity"),
        ([[1, 10**400]], "x[0, 1] must be a finite number, but it is infinity"),
        ([[1, 2j]], "x[0, 1] must be a real number, but it is complex"),
        ([[1, "2"]], "x[0, 1] must be a real number, but it is text"),
        ([[1, None]], "x[0, 1] must be a real number, but it is missing"),
        (pd.DataFrame({"a": [1], "b": ["u"]}), "x[0, 1] must be a real number, but it is text"),
        (np.ma.masked_equal(X, 64), "x[1, 1] must be a real number, but it is masked"),
        (list(np.ma.masked_equal(X, 64)), "x[1, 1] must be a real number, but it is masked"),
        (np.zeros((1, 1), "M8[ns]"), "x[0, 0] must be a real number, but it is a date or a time"),
        ({"a": 1}, "x must be a real number, but it is of type dict"),
        ([[1, 2], [3]], "x is ragged: x[0] has length 2, but x[1] has length 1"),
        ([[1, 2], 3], "x is ragged: x[0] has length 2, but x[1] is one value"),
        ([1, 2], "x must be a matrix, but it is a vector of size 2"),
        (1, "x must be a matrix, but it is a single value"),
    ],
)
def test_bad_matrices_are_refused_with_the_position(value, message):
    assert refusal("reals", "x", value, "n", "p") == f"f: {message}"


def test_a_huge_sparse_matrix_is_refused():
    huge = scipy.sparse.coo_array((2_000_000, 2_000_000))
    assert refusal("reals", "x", huge, "n", "p").startswith("f: an array of 2000000×2000000")


def test_clashing_sizes_name_both_sources():
    assert refusal("reals", "d", X, "n", "n") == (
        "f: the rows of d (2) and the columns of d (3) must be equal"
    )
    args = Arguments("f")
    args.reals("t", np.zeros((1, 2, 3)), "a", "b", "c")
    with pytest.raises(InputError, match=r"axis 2 of t \(3\) and the length of v \(2\)"):
        args.ints("v", [1, 2], "c")


def test_an_inferred_rank_shows_the_annotation():
    assert refusal("real", "g", [1, 2], inferred=True).endswith("`g: n`")
    assert refusal("whole", "k", [1, 2], inferred=True).endswith("`k: int n`")
    assert refusal("reals", "x", X, "n", inferred=True).endswith("`x: n×p`")
    assert refusal("reals", "p", X, "n", inferred=True).endswith("`p: n×q`")
    assert "annotate" not in refusal("reals", "x", X, "n")
    assert "annotate" not in refusal("reals", "x", 1.0, "n", inferred=True)


@pytest.mark.parametrize("size", [5, 10_000, 2_500_001])
def test_the_scan_passes_large_values_and_finds_the_first_fault(size):
    args = Arguments("f")
    v = args.reals("v", np.full(size, 1.7e308), "n")
    for position in (size - 1, size // 2, 0):
        v[position] = np.inf
        args.reals("v", v, "n", finite=False)
        assert refusal("finite", "v", v).startswith(f"f: v[{position}] must")


def test_ints_and_bools_take_only_exact_values():
    args = Arguments("f")
    assert args.ints("v", [1.0, -2.0], "n").dtype == np.int64
    assert args.ints("v", np.array([1, 2**63 - 1], np.uint64), "n")[1] == 2**63 - 1
    assert args.bools("b", [0, 1], "n").tolist() == [False, True]
    assert args.ints("e", [], "m").shape == (0,)
    assert refusal("ints", "v", [1, 2.5], "n") == "f: v[1] must be a whole number, but it is 2.5"
    assert refusal("bools", "b", [1, 2], "n") == "f: b[1] must be true or false, but it is 2"


def test_scalars_have_fixed_types():
    args = Arguments("f")
    for value in (200, 200.0, np.float32(200), np.uint8(200), np.array(200)):
        assert (type(args.whole("k", value)), args.whole("k", value)) == (int, 200)
        assert (type(args.real("g", value)), args.real("g", value)) == (np.float64, 200)
    assert args.flag("b", True) is args.flag("b", np.True_) is args.flag("b", 1) is np.True_


@pytest.mark.parametrize("value", [2.5, np.nan, np.inf, True, "3", None, 2**63, 2.0**63, -(2**70)])
def test_bad_counts_are_refused(value):
    assert refusal("whole", "k", value).startswith("f: k must be a")


@pytest.mark.parametrize("value", [np.nan, np.inf, True, "3", 1j])
def test_bad_reals_are_refused(value):
    assert refusal("real", "g", value).startswith("f: g must be a")


def test_fresh_copies_only_when_it_must():
    new = X + 1
    for result in (new, new.reshape(3, 2)):
        assert fresh(result, X, 3) is result
    for result in (X, X.reshape(-1), new.T, new[:1], np.broadcast_to(1.0, (2, 2))):
        copy = fresh(result, X)
        assert copy.flags.owndata
        assert copy.flags.carray
        assert not np.shares_memory(copy, result)
        assert np.array_equal(copy, result)
    nothing = np.empty((0, 2))
    assert fresh(nothing, nothing) is not nothing
