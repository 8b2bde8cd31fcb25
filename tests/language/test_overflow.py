"""Random int formulas agree with Python's ints, and bounded arithmetic has no per-element check."""

import math
from random import Random

import pytest

from hb.ir.nodes import Check, Cond
from hb.ir.walk import reachable
from hb.program import Program
from hb.runners import InterpreterRunner, PythonRunner, outcome
from hb_runtime import InputError

EDGE_VALUES = [0, 1, -1, 3, 2**31, -(2**32), 3037000500, 2**62, 2**63 - 1, -(2**63)]
BINARY_OPERATIONS = {
    "({} + {})": lambda a, b: a + b,
    "({} − {})": lambda a, b: a - b,
    "({} · {})": lambda a, b: a * b,
    "min({}, {})": min,
    "max({}, {})": max,
}


def build_formula(random, depth):
    """Its text, and a function from `a` and `v` to every intermediate value, the result last."""
    if depth == 0:
        constant = random.choice(EDGE_VALUES[:-1])
        return random.choice(
            [
                ("a", lambda a, v: [a]),
                ("v[i]", lambda a, v: [v[1]]),
                ("n", lambda a, v: [len(v)]),
                (f"({constant})", lambda a, v: [constant]),
                ("sum(v)", lambda a, v: [sum(v)]),
                ("prod(v)", lambda a, v: [math.prod(v)]),
            ]
        )
    left_text, left = build_formula(random, depth - 1)
    if random.random() < 0.2:
        name, apply = random.choice([("abs", abs), ("−", lambda x: -x)])
        return f"({name}({left_text}))", lambda a, v: [*left(a, v), apply(left(a, v)[-1])]
    right_text, right = build_formula(random, random.randrange(depth))
    template, combine = random.choice([*BINARY_OPERATIONS.items()])

    def evaluate(a, v):
        first, second = left(a, v), right(a, v)
        return [*first, *second, combine(first[-1], second[-1])]

    return template.format(left_text, right_text), evaluate


@pytest.mark.parametrize("seed", range(40))
def test_random_formula_matches_python_ints(seed):
    random = Random(seed)
    text, evaluate = build_formula(random, random.randint(1, 3))
    program = Program.from_text(f"""
        fn asInt(a: int, v: int n)[i < n] ↦ if i = 1 then {text} else 0
        fn asReal(a: int, v: int n)[i < n] ↦ {text} / 1
    """)
    for runner in (InterpreterRunner(program), PythonRunner(program, "numpy")):
        for _ in range(20):
            a, *v = random.choices(EDGE_VALUES, k=3)
            values = evaluate(a, v)
            actual = outcome(runner.asInt, a, v)
            if all(-(2**63) <= value < 2**63 for value in values):
                assert actual[1] == values[-1], (text, a, v)
                assert runner.asReal(a, v)[1] == pytest.approx(values[-1], 1e-14), (text, a, v)
            else:
                assert isinstance(actual, InputError), (text, a, v)
                assert "overflows int64" in str(actual)
                tolerance = 1e-14 * max(map(abs, values)) * (1 + abs(a))
                assert abs(runner.asReal(a, v)[1] - values[-1]) <= tolerance, (text, a, v)


def find_element_overflow_checks(source):
    """The overflow checks under an index or a loop, outside the branches that are rarely taken."""
    (compiled,) = Program.from_text(source).doorways
    with compiled.doorway.arena.entered():
        function = compiled.optimised(kernels=True)
        nodes = reachable(function.results, lambda x: not (isinstance(x, Cond) and x.attr))
        parameter_bits = sum({1 << parameter.attr[0] for parameter in function.parameters})
        checks = [x for x in nodes if isinstance(x, Check) and x.free & ~parameter_bits]
        return [check for check in checks if "int64" in "".join(filter(None, check.attr))]


@pytest.mark.parametrize(
    "source",
    [
        "fn f(x: m, n: int, p: int)[i < n, c < p] ↦ x[i · p + c]",
        "fn f(x: m, first: int n, k: int)[i] ↦ sum[j < k](x[first[i] + j])",
        "fn f(b: int n)[i] ↦ sum[j]([abs(b[i] − b[j]) < 3])",
        "fn f(x: n, width)[i] ↦ floor(x[i] / width) + 1",
        "fn f(n: int, t: int)[i < n, s < 8] ↦ uniform(0, (t · n + i) · 8 + s)",
        "fn f(x: n, t) ↦ g(t, x) def g(0, x) ≔ x def g(t, x) ≔ g(t − 1, x / 2)",
        "fn f(x: n)[i] ↦ g(0, x[i]) def g(k, x) ≔ if x < 1 then k else g(k + 1, x / 2)",
    ],
)
def test_bounded_arithmetic_has_no_check_per_element(source):
    assert not find_element_overflow_checks(source)


def test_unbounded_arithmetic_has_a_check_per_iteration():
    source = "fn f(t) ↦ g(t, 1) def g(0, s) ≔ s def g(t, s) ≔ g(t − 1, 3 · s)"
    assert len(find_element_overflow_checks(source)) == 1
