"""Random programs give the interpreter's result on every target."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hb.ir import build
from hb.ir.nodes import Op
from hb.rewrite import simplify
from random_programs import generator
from random_programs.comparison import differences, seeded

# Programs that once went wrong.
FAULTS = [
    # A check that cannot fail, under a guard that is never true, was printed as a refusal.
    "z ≔ if n > 1 and t > t then x[t, 0] else g",
    # A constant among the factors of a contraction.
    "z[i < n] ≔ sum[j](a[i, j] · 0.5 · v[j] · a[j, i])",
    # A check moved out of the branch that was not taken.
    "z[i < p] ≔ if t < t then sum[j < m](nb[mod(j, n), mod(j, k)]) else i",
    # A check that ignores the index was made although the range was empty.
    "z[i < n, c < p] ≔ if t < 3 then w[mod(t, p)] else sum[j < n](w[c])",
    # An array that was the same in every lane was written a vector at a time, past its end.
    "u ≔ if g ≠ 0.5 then v · sum[c](w[c] · div(t, t + 1)) else v,"
    " z[i < k, j < n] ≔ down(j, if i ≥ t then u[j] else 2.0)"
    " def down(left, s) ≔ if left > 0 then down(left − 1, s + 1) else s",
    # A guard went over an index that was open already, and NumPy took one for the other.
    "z[i < k, j < n] ≔ if nb[j, i] > n then 0.5 else up(b[j], 0.5)"
    " def up(left, s) ≔ if left > 0 then up(left − 1, s + 1) else s",
    # The kernel of an empty matrix had the size −1.
    "u[i < max(2 · n − 1, 0), j < max(2 · n − 1, 0)] ≔ g,"
    " z[i < n] ≔ if v[i] > 0 then sum(convolve(a, u)) else 0",
    # A table whose columns were written out read a sum beside it before that was added up.
    "u[i < n, c < p, e < k] ≔ x[i, c] − sum[j < m](v[i] − w[c]),"
    " z[i < n] ≔ moved(t, u[i], u[i], i)"
    " def moved(0, s, old, row) ≔ s − old"
    " def moved(t, s: p×k, old, row) ≔ moved(t − 1, s with [0, mod(row, k)] ≔ 1.0, old, row)",
    # The version for a sparse matrix put a solver within a scatter.
    "z[c < p] ≔ sum[j](least(y[j, c], v)) def least(s, v) ≔ sum(sort(s · v + 1))",
    # A guard put a copy of a row's loop within that loop's own turn.
    "u[i < p] ≔ filled(mod(i, 3), w, g, t), z ≔ if u > w then u else g"
    " def filled(0, s, g, t) ≔ s"
    " def filled(left, s: p, g, t) ≔ filled(left − 1, 0 · s + halved(t, g), g, t)"
    " def halved(left, s) ≔ if left > 0 then halved(left − 1, s / 2) else s",
]


@settings(max_examples=50, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.randoms(use_true_random=False))
def test_numpy_agrees_on_programs_that_shrink(random):
    assert differences([generator.program(random)], engines=["numpy"]) == []


def test_every_target_agrees(dotnet):
    known = [f"fn f({generator.HEAD}) ↦ z where {binding}" for binding in FAULTS]
    assert differences([*known, *seeded(range(20))], dotnet=dotnet) == []


def test_a_wrong_rewrite_is_caught(monkeypatch):
    def loosened(node):
        return build.op("le", *node.args) if node.op == "lt" and node.is_indexed else None

    monkeypatch.setitem(simplify._RULES, Op, [*simplify._RULES[Op], loosened])
    if not any(differences([source], engines=["numpy"]) for source in seeded(range(200))):
        pytest.fail("no program told `<` from `≤`")
