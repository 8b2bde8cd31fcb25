"""`hb verify` passes right code, catches wrong code, and always ends."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from hb.program import Program
from hb.verifying.inputs import SCALES, Drawer
from hb.verifying.rounding import nudged

GUARDED = """
record Scaled(weights: n, by: real)
fn picked(s: Scaled, d: n×n, at: int m, k: int)[i] ↦ s.by · d[at[i], k] · s.weights[at[i]]
  require min(d) ≥ 0 and max[i, j](abs(d[i, j] − d[j, i])) ≤ 0 else "d is not a distance"
  require 0 < s.by < 1 else "by must be a share"
"""

AWKWARD = """
fn never(x) ↦ x require x > 1000 else "x is small"
fn forever(x) ↦ if x = x then forever(x + 1) else x
fn after(x) ↦ x + 1
fn noise(x: n) ↦ sin(1e18 · sum[i](sqrt(abs(x[i]))))
"""

# The verifier's other processes import this script too, so they get the same compiler.
WRONG_COMPILER = """
from hb import pipeline
from hb.cli.main import main
from hb.ir.nodes import Op
from hb.rewrite.rules import apply

def drops_abs(node):
    return node.args[0] if isinstance(node, Op) and node.op == "abs" else None

right = pipeline._engine_passes
wrong = [("wrong", lambda roots: apply(roots, drops_abs))]
pipeline._engine_passes = lambda kernels: wrong * kernels + right(kernels)

if __name__ == "__main__":
    main()
"""


def test_every_target_agrees_on_inputs_that_pass_the_requirements(hb_command, dotnet, monkeypatch):
    monkeypatch.setenv("DOTNET_ROOT", str(dotnet.parent))
    Path("A.hb").write_text(GUARDED, encoding="utf-8")
    status, text = hb_command("verify", "A.hb")
    assert status == 0, text
    assert "and C# with the interpreter on 1 doorway: 1 agreed" in text


def test_refusals_endless_loops_and_rounding_are_called_what_they_are(hb_command):
    Path("A.hb").write_text(AWKWARD, encoding="utf-8")
    status, text = hb_command("verify", "A.hb", "--no-csharp", "--timeout", "1.5")
    assert status == 0, text
    assert 'not verified: every try was refused, as in "never: x is small"' in text
    assert "not verified: 2 calls did not finish" in text
    assert "rounding decides the outcome" in text
    assert "both engines with the interpreter on 4 doorways: 2 agreed, 0 disagreed, 2 not" in text


def test_an_infinite_term_in_one_bin_is_no_disagreement(hb_command):
    source = "fn f(x: n)[b < 3] ↦ sum[j]([mod(j, 2) = b] · (1 / (x[j] − x[j])))"
    Path("A.hb").write_text(source, encoding="utf-8")
    status, text = hb_command("verify", "A.hb", "--no-csharp")
    assert status == 0, text
    assert " 0 disagreed" in text


def test_a_wrong_rewrite_is_caught_and_the_call_can_be_repeated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("wrong.py").write_text(WRONG_COMPILER, encoding="utf-8")
    Path("A.hb").write_text("fn length(x: n) ↦ sum(abs(x))", encoding="utf-8")
    command = [sys.executable, "wrong.py", "verify", "A.hb", "--no-csharp"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    _, verdict, difference, _, loading, call, _ = map(str.strip, done.stdout.splitlines())
    assert verdict == "length  DISAGREES"
    got, expected = map(float, difference.removeprefix("fused: ").split(", against "))
    names = {}
    exec(loading, names)
    assert eval(call, names) == pytest.approx(expected)
    assert got < expected


def test_a_file_without_doorways_is_a_mistake(hb_command):
    Path("A.hb").write_text("def f(x) ≔ x", encoding="utf-8")
    status, text = hb_command("verify", "A.hb")
    assert status == 1
    assert "pass --all" in text


def test_the_seed_decides_the_inputs_and_their_sizes_are_awkward():
    (compiled,) = Program.from_text("fn f(x: n×p) ↦ x").doorways

    def drawn(seed):
        drawer = Drawer(compiled.doorway, seed)
        return [drawer.draw(scale)[0] for scale in SCALES]

    assert {0, 1, 67} <= {len(x) for x in drawn(0)}
    assert all(map(np.array_equal, drawn(1), drawn(1)))
    assert not all(map(np.array_equal, drawn(1), drawn(2)))


def test_a_nudge_keeps_symmetry_zeros_and_counts():
    d = np.array([[0, 0.3], [0.3, 0]])
    moved, count, default = nudged([d, 3, None], 1)
    assert (count, default) == (3, None)
    assert 0 < abs(moved - d).max() < 1e-14
    assert np.array_equal(moved, moved.T)
    assert not moved.diagonal().any()
