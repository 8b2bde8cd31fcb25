"""Every lane operation against NumPy, on vectors and on scalars."""

import itertools
import platform

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hb_runtime import lanes as v
from hb_runtime.native import Bools, Ints, Reals, Singles, frontend, helper, kernel, machine

TINY, HUGE = np.finfo(float).tiny, np.finfo(float).max
SIZES = [0.0, 5e-324, 1e-310, TINY, 1e-20, 0.1, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 49.0, 709.7, 709.8]
SIZES += [745.1, 745.2, 2.0**53 - 1, 2.0**63, 1e300, HUGE, np.inf]
REALS = np.array([*SIZES, *(-size for size in SIZES), np.nan])
INTS = np.array([0, 1, -1, 2, 3, -3, 5, -5, 63, 2**62 + 1, 2**63 - 1, -(2**63)])
POINTERS = {"f": Reals, "i": Ints, "b": Bools}

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def applied(expression, a, b=None, result=None):
    """The expression in a and b for each element; scalars and lanes must give the same bits."""
    b = a if b is None else b
    by_lane, by_scalar = np.zeros((2, len(a)), result or a.dtype)
    names = {"v": v, "kernel": kernel, "In": POINTERS[a.dtype.kind]}
    names["Out"] = POINTERS[by_lane.dtype.kind]
    source = f"""
@kernel
def apply(n: int, p: In, q: In, by_lane: Out, by_scalar: Out) -> int:
    for j in range(0, n, v.WIDTH):
        a, b = v.load(p, j, n - j), v.load(q, j, n - j)
        v.store(by_lane, j, {expression}, n - j)
    for j in range(n):
        x, y = p[j], q[j]
        by_scalar[j] = scalar(x, y)
    return 0
"""
    names["scalar"] = helper(eval(f"lambda a, b: {expression}", names))
    exec(source, names)
    names["apply"](len(a), a, b, by_lane, by_scalar)
    assert_same(by_scalar, by_lane)
    return by_lane


def assert_same(actual, expected):
    """Equal down to the sign of zero."""
    assert_array_equal(actual, expected)
    zeros = expected == 0
    assert_array_equal(np.signbit(actual[zeros]), np.signbit(expected[zeros]))


def pairs(values):
    return np.array(list(itertools.product(values, values))).T.copy()


@pytest.mark.parametrize(
    ("expression", "oracle"),
    [
        ("-a + b * 3.0 - 1.0 / b", lambda a, b: -a + b * 3.0 - 1.0 / b),
        ("v.div(a, b)", np.floor_divide),
        ("v.mod(a, b)", np.mod),
        ("v.sign(a) * v.sqrt(v.absolute(b))", lambda a, b: np.sign(a) * np.sqrt(abs(b))),
        ("v.floor(a) - v.ceil(b) * v.rint(a)", lambda a, b: np.floor(a) - np.ceil(b) * np.rint(a)),
        ("v.select((a <= b) ^ (a != 1.0), a, 2)", lambda a, b: np.where((a <= b) ^ (a != 1), a, 2)),
        ("v.to_real(~(a > b) & (a >= 0) | (a == b))", lambda a, b: ~(a > b) & (a >= 0) | (a == b)),
    ],
)
def test_exact_operations_on_reals(expression, oracle):
    a, b = pairs(REALS)
    assert_same(applied(expression, a, b), oracle(a, b))


@pytest.mark.parametrize("name", ["minimum", "maximum"])
def test_extremes_pass_nan_on(name):
    a, b = pairs(REALS)
    assert_array_equal(applied(f"v.{name}(a, b)", a, b), getattr(np, name)(a, b))


@pytest.mark.parametrize(
    ("expression", "oracle"),
    [
        ("(a * b - 7 + -a) ^ (a & b | 4)", lambda a, b: (a * b - 7 + -a) ^ (a & b | 4)),
        ("v.select(a + 1 > a, v.sign(b), 9)", lambda a, b: np.where(a + 1 > a, np.sign(b), 9)),
        ("v.div(a, b)", np.floor_divide),
        ("v.mod(a, b)", np.mod),
        ("v.minimum(v.absolute(a), b)", lambda a, b: np.minimum(abs(a), b)),
        ("v.shift_right(a, 11)", lambda a, b: (a.view(np.uint64) >> 11).view(np.int64)),
    ],
)
def test_ints_wrap_and_never_trap(expression, oracle):
    a, b = pairs(INTS)
    assert_array_equal(applied(expression, a, b), oracle(a, b))


def test_to_int_truncates_and_saturates():
    a = np.array([1.9, -1.9, np.nan, np.inf, -1e300])
    assert applied("v.to_int(a)", a, result=int).tolist() == [1, -1, 0, 2**63 - 1, -(2**63)]


@pytest.fixture(params=["this processor", "no FMA"])
def processor(request, monkeypatch):
    if request.param == "no FMA":
        if platform.machine().lower() not in ("x86_64", "amd64"):
            pytest.skip("only x86 processors lack FMA")
        monkeypatch.setattr(machine, "_processor", lambda: ("nehalem", "+sse4.2"))


def test_fma_rounds_once_only_with_the_instruction(processor):
    expected = 2.0**-29 + 2.0**-60 * machine.has_fma()
    assert applied("v.fma(a, a, -1.0)", np.array([1 + 2.0**-30]))[0] == expected


def test_no_kernel_calls_the_fma_of_libm(processor):
    def compute(x: Reals) -> int:
        a = v.load(x, 0, v.WIDTH)
        v.store(x, 0, v.fma(v.exp(a), v.log(a), v.power(v.tanh(a), v.log2(a))), v.WIDTH)
        x[8] = v.sin(v.fma(x[8], x[9], v.exp(x[10])))
        return 0

    symbols = machine.assemble(frontend.lower(compute, (Reals,))).replace(b"_", b"\0")
    assert b"\0sin\0" in symbols
    assert b"\0fma\0" not in symbols


@pytest.mark.parametrize("name", ["exp", "log", "log2", "tanh", "sin", "cos"])
def test_elementary_functions(name, processor):
    rng = np.random.default_rng(0)
    spread = np.exp(rng.uniform(-745, 709, 50_000))
    near_one = 1 + rng.normal(size=50_000) * 10.0 ** rng.uniform(-16, 0, 50_000)
    a = np.concatenate([REALS, spread, near_one, near_one - 1, rng.uniform(-750, 750, 50_000)])
    actual, expected = applied(f"v.{name}(a)", a), getattr(np, name)(a)
    assert_allclose(actual, expected, rtol=8e-16, atol=5e-324)
    limits = np.isin(expected[: len(REALS)], [0, 1, -1]).nonzero()
    assert_same(actual[limits], expected[limits])


def test_log2_is_exact_on_powers_of_two(processor):
    exponents = np.arange(-1074, 1024)
    assert_array_equal(applied("v.log2(a)", np.ldexp(1.0, exponents)), exponents)


def test_power(processor):
    a, b = pairs(REALS)
    actual, expected = applied("v.power(a, b)", a, b), np.power(a, b)
    assert_allclose(actual, expected, rtol=4e-15, atol=5e-324)
    assert_array_equal(*(np.signbit(x[~np.isnan(expected)]) for x in (actual, expected)))

    rng = np.random.default_rng(1)
    a = np.exp(rng.normal(size=200_000) * 10.0 ** rng.uniform(-8, 2, 200_000))
    b = rng.uniform(-745, 709, len(a)) / np.log(a)
    assert_allclose(applied("v.power(a, b)", a, b), np.power(a, b), rtol=4e-15, atol=5e-324)


def test_whole_powers_are_exact(processor):
    cases = [(a, b, a**b) for a in range(-99, 100) for b in range(54) if abs(a**b) < 2**53]
    a, b, expected = np.array(cases, float).T.copy()
    assert_array_equal(applied("v.power(a, b)", a, b), expected)


def test_reductions_across_lanes():
    @kernel
    def reduce(x: Reals, out: Reals) -> int:
        a = v.load(x, 0, v.WIDTH)
        out[0], out[1], out[2], out[3] = v.lane_sum(a), v.lane_prod(a), v.lane_min(a), v.lane_max(a)
        out[4], out[5] = v.any_lane(a > 7.0), v.all_lanes(a > 0.0)
        return v.lane_sum(v.iota(1)) * v.lane_max(v.with_lane(v.splat(0), 3, 10))

    x, out = np.array([3.0, 1, 4, 8, 5, 2, 6, 7]), np.empty(6)
    assert reduce(x, out) == 360
    assert out.tolist() == [36, 40320, 1, 8, 1, 1]
    for place in range(8):
        reduce(np.where(np.arange(8) == place, np.nan, x), out)
        assert_array_equal(out, [np.nan] * 4 + [place != 3, 0])


@pytest.mark.parametrize("live", [-3, 0, 1, 7, 8, 2**40])
def test_dead_lanes_are_left_alone(live):
    @kernel
    def move(live: int, x: Singles, flags: Bools, out: Reals, marks: Bools) -> int:
        v.store(out, 0, v.stream(x, 1, live), v.WIDTH)
        v.prefetch(x, 1 << 50)
        v.store(out, 8, v.keep(v.splat(1.0), live, 5.0), v.WIDTH)
        v.store(out, 16, 2.0, live)
        offsets = v.select(v.first(live), 8 - v.iota(0), 1 << 50)
        v.store(v.shifted(out, 20), 4, v.gather(x, offsets, v.first(live)), v.WIDTH)
        v.store(marks, 0, v.load(flags, 0, live) & v.gather(flags, offsets, v.first(live)), live)
        return v.first_lane(~v.first(live))

    x, out, marks = np.arange(9, dtype=np.float32), np.full((4, 8), -1.0), np.zeros(8, bool)
    alive = np.arange(8) < live
    assert move(live, x, np.full(9, 2, np.uint8), out, marks) == alive.sum()
    assert_array_equal(marks, alive)
    rows = [(x[1:], 0), (1, 5), (2, -1), (x[:0:-1], 0)]
    assert_array_equal(out, [np.where(alive, *row) for row in rows])


def test_vectors_unify_across_branches_and_loops():
    @kernel
    def walk(n: int, flag: bool) -> int:
        total, seen = v.splat(0), v.splat(False)
        for i in range(n):
            step = v.iota(i) if flag else v.splat(1)
            total += step
            seen |= step == 9
        return v.lane_sum(v.select(seen, total, -1))

    assert (walk(3, True), walk(3, False)) == (7 + 8 + 9 - 7, -8)


@kernel
def product(ta: bool, tb: bool, m: int, n: int, k: int, a: Reals, b: Reals, c: Reals, add: bool):
    v.gemm(ta, tb, m, n, k, a, m if ta else k, b, k if tb else n, v.shifted(c, 1), n + 1, add)
    return 0


@pytest.mark.parametrize(("m", "n", "k"), [(3, 5, 7), (0, 2, 2), (2, 0, 2), (3, 2, 0), (70, 1, 90)])
def test_gemm(m, n, k, capfd):
    rng = np.random.default_rng(2)
    a, b = rng.normal(size=(m, k)), rng.normal(size=(k, n))
    for ta, tb, add in itertools.product([False, True], repeat=3):
        c = np.full((m, n + 1), 1.0 if add else np.nan)
        expected = np.hstack([c[:, :1], a @ b + add])
        product(ta, tb, m, n, k, a.T.copy() if ta else a, b.T.copy() if tb else b, c, add)
        assert_allclose(c, expected, atol=1e-13)
    assert capfd.readouterr() == ("", "")


def test_a_narrow_product_in_place(monkeypatch):
    monkeypatch.setattr(machine, "stops_at_avx2", lambda: True)  # on any processor

    @kernel
    def narrow(m: int, n: int, k: int, a: Reals, b: Reals, c: Reals, add: bool):
        v.gemm(False, False, m, n, k, a, k + 2, b, n + 3, v.shifted(c, 1), n + 1, add)
        return 0

    rng = np.random.default_rng(2)
    for m, n, k, add in itertools.product([0, 1, 6, 13], [0, 1, 8, 19, 32], [8, 41], [False, True]):
        a, b = rng.normal(size=(m, k + 2)), rng.normal(size=(k, n + 3))
        a[:, k:] = b[:, n:] = np.nan
        c = np.full((m + 1, n + 1), 1.0 if add else np.nan)
        expected = c.copy()
        expected[:m, 1:] = a[:, :k] @ b[:, :n] + add
        narrow(m, n, k, a, b, c, add)
        assert_allclose(c, expected, atol=1e-13)


def test_lanes_have_no_meaning_outside_kernels():
    with pytest.raises(TypeError, match="inside a kernel"):
        v.exp(1.0)
