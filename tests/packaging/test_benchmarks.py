"""The benchmark runner works from end to end, and cannot call a miss or a wrong answer a win."""

import json
import subprocess
import sys

import numpy as np
import pytest
from benchmarks import checks, report
from benchmarks.cases import all_cases

from harness import ROOT


def test_every_row_is_declared_once():
    cases = all_cases()
    assert {each.row for each in cases} >= set(range(1, 20))
    assert len({each.key for each in cases}) == len(cases)


def test_a_trial_run_and_its_report(tmp_path):
    out = tmp_path / "results.json"
    words = ["4", "--only", "roll", "--scale", "0.05", "--turns", "1", "--out", out]
    subprocess.run([sys.executable, "-m", "benchmarks", *words], cwd=ROOT, check=True)
    (result,) = json.loads(out.read_text())["results"].values()
    assert result["product"]["peak"] >= 8 * 200 * 200  # the table of geodesics
    report.main(out)
    assert "| trial at scale 0.05 | relative error" in out.with_suffix(".md").read_text("utf-8")
    assert out.with_suffix(".png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "met"),
        ({"speedup": 3.1}, "MISSED"),
        ({"is_right": False}, "WRONG"),
        ({"memory_limit": 99}, "MISSED on memory"),
        ({"speedup": None, "seconds": 0.5, "peer": {"seconds": 0.6}}, "met"),
        ({"speedup": None, "seconds": 0.5, "peer": {"seconds": 0.4}}, "MISSED"),
    ],
)
def test_outcomes(changes, expected):
    result = {"product": {"seconds": 1, "peak": 100}, "peer": {"seconds": 3}, "is_right": True}
    result |= {"scale": 1, "speedup": 3, "seconds": None, "memory_limit": 100}
    assert report.outcome(result | changes) == expected


def test_the_checks_can_fail():
    x, other = np.random.default_rng(0).normal(size=(2, 50, 2))
    assert checks.same_axes(1e-9)(x * [1, -1], x).is_right
    for check in (checks.same(1e-9), checks.same_axes(1e-9), checks.keeps_neighbours(x)):
        assert check(x, x).is_right
        assert not check(other, x).is_right
    assert not checks.same(1e-9)(x * np.nan, x).is_right
