"""`hb explain` says what the plan really holds."""

import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import hb

SOURCE = """
fn smooth(x: n×p, b: n, g = 1.0)[i] ↦ sum[j](weight[i, j] · b[j])
  where weight[i, j] ≔ exp(−g · sum[c]((x[i, c] − x[j, c])^2))
fn tally(b: int n, k)[i < k] ↦ sum[j]([b[j] = i])
fn sorted(x: n)[i] ↦ sort(gaps)[i, 1]
  where gaps[i, j] ≔ abs(x[i] − x[j])
fn grid(k = 100)[i < k, j < k] ↦ i · j
fn either(x: n, isSorted: bool = true) ↦ if isSorted then sort(x) else x
fn halved(x) ↦ halve(x)
def halve(x) ≔ if x < 1 then x else halve(x / 2)
fn reach(d: n×n, t) ↦ again(t, d)
def again(0, d) ≔ d
def again(t, d) ≔ again(t − 1, shorter)
  where shorter[i, j] ≔ min[k](d[i, k] + d[k, j])
"""


@pytest.fixture
def explain(hb_command):
    Path("Own.hb").write_text(SOURCE, encoding="utf-8")

    def sections(*words):
        status, text = hb_command("explain", *words)
        assert status == 0, text
        return {each.split()[0]: " ".join(each.split()) for each in text.split("\n\n")}

    return sections


def test_a_flag_picks_the_branch(explain):
    assert "isSorted: bool = true" in explain("Own.hb", "either")["either(x:"]
    assert "a sort" in str(explain("Own.hb", "either", "is_sorted=true"))
    assert "a sort" not in str(explain("Own.hb", "either", "isSorted=false"))


def test_a_fused_table_is_never_stored(explain):
    said = explain("Own.hb", "smooth")
    assert said["smooth(x:"] == "smooth(x: n×p, b: n, g: real = 1.0) ↦ n"
    assert "the result" in said["Stored,"]
    assert "n×n" not in said["Stored,"]
    assert said["Never"] == "Never stored whole n×n weight"
    assert re.fullmatch(
        r"Time .*n\^2·p operations Memory about [^^]* bytes .*n=… p=…", said["Time"]
    )


def test_a_table_that_is_stored_is_not_said_to_be_spared(explain):
    said = explain("Own.hb", "sorted")
    assert re.search("n×n .*gaps", said["Stored,"])
    assert "gaps" not in said.get("Never", "")


def test_the_sizes_choose_the_branch(explain):
    assert "BLAS product if p > 16" in explain("Own.hb", "smooth")["How"]
    assert "BLAS" not in explain("Own.hb", "smooth", "p=3")["How"]
    assert "dots: a BLAS product" in explain("Own.hb", "smooth", "p=50")["How"]


def test_figures_use_the_defaults_and_the_given_sizes(explain):
    assert explain("Own.hb", "grid")["Time"].endswith("8·k^2 bytes: 80 kB")
    assert explain("Own.hb", "grid", "k=2e4")["Time"].endswith("8·k^2 bytes: 3.2 GB")


def test_a_lower_term_is_shown_when_the_figures_make_it_count(explain):
    assert "·n^2 operations" in explain("Own.hb", "smooth", "n=1000", "p=1")["Time"]
    assert "·n^2 operations" not in explain("Own.hb", "smooth", "n=1000", "p=1000")["Time"]


def test_the_memory_is_that_of_a_real_call(explain, monkeypatch):
    said = explain("Own.hb", "sorted", "n=1000")["Time"]
    monkeypatch.setenv("HB_ENGINE", "fused")
    monkeypatch.setenv("HB_THREADS", "1")
    function, x = hb.load("Own.hb").sorted, np.arange(1000.0)
    function(x)
    tracemalloc.start()
    function(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak / 1e6 == pytest.approx(float(re.search(r"([\d.]+) MB", said)[1]), rel=0.25)


@pytest.mark.parametrize(
    ("file", "doorway", "expected"),
    [
        ("Own.hb", "tally", ["a scatter", "·n operations"]),
        ("Own.hb", "halved", ["stops by itself, compiled whole", "are a guess", "no array"]),
        ("Own.hb", "reach", ["shortest paths replace", "n^3"]),
        ("Prelude.Manifold", "sneGrad", ["given as p stays sparse", "whole n×n×q spreadY"]),
        ("Prelude.Manifold", "isomap", ["neighbour search", "a full eigensolver", "n×n×n viaK"]),
        ("Prelude.Manifold", "nmfFit", ["a loop of t turns", "BLAS", "n×p the result"]),
        ("Prelude.Reduction", "pca", ["leading k singular pairs of x, with no centred copy"]),
        ("Prelude.Reduction", "classicalScaling", ["only the leading k eigenpairs", "n^2·k"]),
    ],
)
def test_rewrites_are_named(explain, file, doorway, expected):
    text = " ".join(explain(file, doorway).values())
    assert [words for words in expected if words not in text] == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["smoth"], "did you mean `smooth`?"),
        (["smooth", "m=3"], "no size or number `m`; it has n, p, g"),
        (["either", "isSorted=2"], "as in isSorted=true"),
        (["smooth", "n"], "give n a number"),
        (["smooth", "n=-1"], "n must be a whole number"),
        (["smooth", "n=nan"], "n must be a whole number"),
    ],
)
def test_mistaken_commands(explain, hb_command, words, message):
    status, text = hb_command("explain", "Own.hb", *words)
    assert status == 1
    assert message in text
