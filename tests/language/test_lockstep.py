"""Each row's own loop over an array runs side by side with the other rows'."""

import numpy as np
import pytest
from scipy.linalg import solve_triangular

from harness.fences import fenced
from hb.plan.work import work
from hb.program import Program
from hb.runners import PythonRunner
from hb_runtime import InputError
from hb_runtime.watching import progress

SOURCE = """
def substituted(a: int, x: r, lower) ≔
  if a < r then substituted(a + 1, x with [a] ≔ entry, lower) else x
  where entry ≔ (x[a] − sum[b < a](lower[a, b] · x[b])) / lower[a, a]

fn forward(lower: r×r, b: n×r) ↦ (x, sum(x), widest)
  where x[i] ≔ substituted(0, b[i], lower), widest[c] ≔ max[i](x[i, c])

def followed(0, at, links) ≔ at
def followed(t, at, links) ≔ followed(t − 1, next, links)
  where next[c] ≔ at[links[at[c]]]

fn hopped(at: int n×r, links: int r, t: int)[i] ↦ followed(t, at[i], links)

def inverted(0, x, a) ≔ x
def inverted(t, x, a) ≔ inverted(t − 1, solve(a, x), a)

fn undone(a: n×r×r, x: n×r, t: int)[i] ↦ inverted(t, x[i], a[i])

def raised(0, x) ≔ x
def raised(t, x) ≔ raised(t − 1, next)
  where next[c] ≔ x[c] − 2 · [c = argmax[b](x[b])]

fn levelled(x: n×r, t: int)[i] ↦ raised(t, x[i])
"""
random = np.random.default_rng(3)


@pytest.fixture
def program(target, tmp_path_factory):
    file = tmp_path_factory.getbasetemp() / "Lockstep.hb"
    file.write_text(SOURCE, encoding="utf-8")
    return target.file(file)


@pytest.mark.parametrize("n", [1, 4, 8, 19])
def test_forward_substitution_is_scipys(program, n):
    lower, b = np.tril(random.normal(size=(5, 5))) + 3 * np.eye(5), random.normal(size=(n, 5))
    expected = solve_triangular(lower, b.T, lower=True).T
    x, total, widest = program.forward(lower, b)
    np.testing.assert_allclose(x, expected)
    np.testing.assert_allclose([total, *widest], [expected.sum(), *expected.max(axis=0)])


def test_a_row_reads_its_own_state_and_makes_its_own_checks(program):
    at, links = random.integers(0, 6, (11, 6)), random.permutation(6)
    expected = at
    for _ in range(3):
        expected = np.take_along_axis(expected, links[expected], axis=1)
    np.testing.assert_array_equal(program.hopped(at, links, 3), expected)
    at[9, 2] = 77
    with pytest.raises(InputError, match="77"):
        program.hopped(at, links, 3)


def test_a_solver_in_a_turn_serves_all_rows(program):
    a, x = random.normal(size=(9, 3, 3)) + 4 * np.eye(3), random.normal(size=(9, 3))
    expected = np.linalg.solve(a @ a, x[..., None])[..., 0]
    np.testing.assert_allclose(program.undone(a, x, 2), expected)
    assert program.undone(a[:0], x[:0], 2).shape == (0, 3)


def test_each_row_finds_its_own_position(program):
    x = random.integers(0, 4, (13, 5)) * 1.0
    expected = x.copy()
    for _ in range(4):
        expected[np.arange(13), expected.argmax(axis=1)] -= 2
    np.testing.assert_array_equal(program.levelled(x, 4), expected)


def test_the_turns_are_not_taken_row_by_row(engine):
    a, x = np.tile(np.eye(2), (50, 1, 1)), np.ones((50, 2))
    totals = set()
    with progress(lambda done, total: totals.add(total)):
        PythonRunner(Program.from_text(SOURCE), engine).undone(a, x, 3)
    assert totals == {3}


@fenced()
def test_idle_lanes_read_nothing():
    program = Program.from_text("""
        def spread(0, s, row) ≔ s
        def spread(t, s: n, row) ≔ spread(t − 1, s + s[row], row)
        fn f(v: n)[i < n] ↦ spread(2, v, i)
    """)
    v = np.arange(9.0)
    np.testing.assert_array_equal(PythonRunner(program, "fused").f(v), v + 3 * v[:, None])


ONE_TURN = {
    "a scatter": "next[b < 2] ≔ sum[j]([argmin[a](abs(x[j] − s[a])) = b] · x[j])",
    "a sort": "next ≔ sort(s with [0] ≔ x[t])",
    "a column total": "next[b < 2] ≔ sum[j](s[b] · wide[j, row])",
    "a product": "next[b < 2] ≔ sort(s)[b] · sum[j](x[j] · (s[b] + j))",
}


@pytest.mark.parametrize("turn", ONE_TURN.values(), ids=ONE_TURN)
@pytest.mark.parametrize("use", ["s", "sum[i](s[i])", "sum[i, c](s[i, c] · s[i, 0])"])
@pytest.mark.parametrize("kernels", [False, True])
def test_work_grows_in_step_with_the_rows(turn, use, kernels):
    (compiled,) = Program.from_text(f"""
        def turned(0, s, x, wide, row) ≔ s
        def turned(t, s: 2, x: m, wide, row) ≔ turned(t − 1, next, x, wide, row) where {turn}
        fn f(x: n×m, wide: m×n, start: 2, t: int n) ↦ {use}
          where s[i] ≔ turned(t[i], start, x[i], wide, i)
    """).doorways
    with compiled.doorway.arena.entered():
        function = compiled.optimised(kernels=kernels)
        terms = work(function.results, function.parameters.__contains__)
    assert max([size.name for size in sizes].count("n") for _, sizes in terms) == 1
