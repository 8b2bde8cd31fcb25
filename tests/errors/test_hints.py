"""A formula that a hint suggests gives the result that the user was after."""

import re

import numpy as np
import pytest

from hb import CompileError
from hb.program import Program
from hb.runners import InterpreterRunner


def get_suggested_formula(source):
    with pytest.raises(CompileError) as caught:
        Program.from_text(source)
    return re.findall("`([^`]*)`", caught.value.diagnostics[0].hint)[-1]


def run_source(source, *arguments):
    return InterpreterRunner(Program.from_text(source)).f(*arguments)


@pytest.mark.parametrize("reduction", ["sum", "prod", "min", "max", "argmin", "argmax"])
def test_suggested_mask_leaves_out_the_term(reduction):
    x = np.array([0.0, 1, 3, -4])
    body = get_suggested_formula(f"fn f(x)[i] ↦ {reduction}[j ≠ i](x[j])")
    source = f"fn f(x)[i] ↦ {reduction}[j]({body.replace('…', '(1 / (x[i] − x[j]))')})"
    gaps = np.ma.masked_equal(x[:, None] - x, 0)
    np.testing.assert_allclose(run_source(source, x), getattr(1 / gaps, reduction)(axis=1))


@pytest.mark.parametrize("name", ["log1p", "expm1", "sinh", "cosh", "tan", "log10", "exp2"])
def test_suggested_function_is_accurate_at_every_scale(name):
    x = np.array([1e-300, 1e-20, 1e-12, 1e-5, 0.5, 30, 700])
    formula = get_suggested_formula(f"fn f(x) ↦ {name}(x)")
    np.testing.assert_allclose(
        run_source(f"fn f(x: n) ↦ {formula}", x), getattr(np, name)(x), 1e-14
    )


def test_suggested_dot_and_norm_serve_matrices():
    a, b = np.random.default_rng(0).normal(size=(2, 3, 3))
    dot, norm = (get_suggested_formula(f"fn f(x) ↦ {name}(x)") for name in ("dot", "norm"))
    np.testing.assert_allclose(run_source(f"fn f(a: n×n, b: n×n) ↦ {dot}", a, b), np.dot(a, b))
    np.testing.assert_allclose(run_source(f"fn f(x: n×n) ↦ {norm}", a), np.linalg.norm(a))
