"""`hb run`: arguments in, results out, and a message for each mistake."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_array_equal

SOURCE = """
record Line(slope: real, offsets: n)
record Fit(line: Line, count: int)

def hidden(x) ≔ x
fn minus(a, b = 10) ↦ a − b
fn scaleRows(x: n×p, rowScale = 2) ↦ x · rowScale
fn total(v: n) ↦ sum(v)
fn cube(x: n×p×q) ↦ x + 1
fn choose(flag: bool, k: int) ↦ if flag then k + 1 else k
fn both(x: n×p) ↦ (x + 1, sum(x))
fn columnSums(x: n×p)[c] ↦ sum[i](x[i, c])
fn fitted(v: n) ↦ Fit(Line(2.5, v), n)
fn used(fit: Fit) ↦ fit.line.slope · sum(fit.line.offsets) + fit.count
"""


@pytest.fixture
def run(hb, put):
    put("M.hb", SOURCE)
    return lambda *words, status=0: hb("run", "M.hb", *words, status=status)


@pytest.mark.parametrize(
    ("words", "result"),
    [
        (["minus", "-3", "-1e-1"], -2.9),
        (["minus", "−3", ".5"], -3.5),
        (["minus", "1"], -9),
        (["minus", "b=1", "a=-4"], -5),
        (["minus", "a=1", "3"], -2),
        (["choose", "true", "9007199254740992"], 9007199254740993),
        (["scaleRows", "[[1, -2], [3, 4]]"], [[2, -4], [6, 8]]),
        (["scale_rows", "[[1]]", "row_scale=3"], [[3]]),
        (["total", "[" + "1," * 300 + "1]"], 301),
        (["both", "[[1, 2]]"], [[[2, 3]], 3]),
        (["fitted", "[1, 2]"], {"line": {"slope": 2.5, "offsets": [1, 2]}, "count": 2}),
        (["used", '{"line": {"slope": 2, "offsets": [1, 2]}, "count": 5}'], 11),
        (["hidden", "3", "--all"], 3),
    ],
)
def test_arguments_on_the_command_line(run, words, result):
    assert json.loads(run(*words).out) == result


def test_a_module_of_the_prelude(hb):
    printed = hb("run", "Prelude.Kernels", "distance", "[[0, 0]]", "[[3, 4]]").out
    assert json.loads(printed) == [[5]]


def test_arguments_in_files(run, put):
    x = np.arange(6.0).reshape(2, 3)
    np.save("x.npy", x), np.savez("x.npz", x), np.save("cube.npy", x[None])
    scipy.sparse.save_npz("sparse.npz", scipy.sparse.csr_array(x))
    put("x.json", json.dumps(x.tolist())), put("a=b.csv", "a,b,c\n0,1,2\n3,4,5\n")
    for name in ("x.npy", "x.npz", "sparse.npz", "x.json", "a=b.csv", "x=a=b.csv"):
        assert_array_equal(json.loads(run("scaleRows", name).out), 2 * x)
    assert_array_equal(json.loads(run("cube", "cube.npy").out), x[None] + 1)


@pytest.mark.parametrize("text", ["1\n2\n4\n", "1,2,4\n", "v\n1\n2\n4\n"])
def test_one_row_or_column_is_a_vector(run, put, text):
    assert json.loads(run("total", put("v.csv", text)).out) == 7


def test_labels_follow_their_rows(run, put):
    table = put("t.csv", "name,year,a,b\n=ann,1990,0.1,2\nbob,1991,3,4\n")
    report = run("scaleRows", table, "--label", "year", "--out", "out.parquet").err
    assert "not used as numbers: name" in report
    expected = {"name": ["=ann", "bob"], "year": ["1990", "1991"]}
    expected |= {"result_1": [0.2, 6], "result_2": [4, 8]}
    assert pd.read_parquet("out.parquet").to_dict("list") == expected
    run("columnSums", table, "--label", "year", "--out", "sums.csv")
    assert pd.read_csv("sums.csv").to_dict("list") == {"result": [3.1, 6]}


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet", "npy", "npz", "json"])
def test_a_written_result_reads_back_exactly(run, suffix):
    x = np.random.default_rng(0).normal(size=(3, 2))
    assert run("scaleRows", json.dumps(x.tolist()), "--out", f"y.{suffix}").out == ""
    assert_array_equal(json.loads(run("scaleRows", f"y.{suffix}", "0.5").out), x)


@pytest.mark.parametrize("suffix", ["npz", "json"])
def test_a_written_record_reads_back(run, suffix):
    run("fitted", "[1, 3]", "--out", f"fit.{suffix}")
    assert json.loads(run("used", f"fit.{suffix}").out) == 12


def test_each_part_to_a_file_of_its_own(run):
    run("both", "[[1, 2]]", "--out", "x.npy", "--out", "sum.csv")
    assert_array_equal(np.load("x.npy"), [[2, 3]])
    assert pd.read_csv("sum.csv").to_dict("list") == {"part2": [3]}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["minuss", "1"], "no doorway `minuss`; did you mean `minus`?"),
        (["hidden", "1"], "pass --all"),
        (["Line", "1"], "no doorway `Line`; it has minus"),
        (["minus"], "minus(a, b = 10.0) needs a value for a"),
        (["minus", "1", "2", "3"], "takes 2 arguments, not 3"),
        (["minus", "c=1"], "has no parameter `c`"),
        (["minus", "a=1", "a=2"], "a is given twice"),
        (["minus", "1", "--b", "2"], "there is no option --b"),
        (["minus", "1,5"], "a must be a number, JSON or a file"),
        (["minus", ""], "a must be a number, JSON or a file"),
        (["minus", "nan"], "a must be a finite number, but it is NaN"),
        (["minus", "1", "null.json"], "b must be a number or an array, not null"),
        (["minus", "1", "--label", "id"], "no argument is a table"),
        (["choose", "true", "2.5"], "k must be a whole number"),
        (["total", "[1, 2"], "v is not valid JSON"),
        (["total", "[" * 100_000], "v is not valid JSON"),
        (["total", '[1, "2"]'], "v[1] must be a real number, but it is text"),
        (["total", "x.csv"], "v must be a vector, but it is a matrix of size 2×2"),
        (["total", "bad.npy"], "bad.npy is damaged"),
        (["total", "."], "error: .:"),
        (["scaleRows", "gap.csv", "--missing", "error"], "gap.csv: row 3"),
        (["used", "x.csv"], "fit must be a Fit"),
        (["used", '{"line": 1, "count": 5}'], "fit.line must be a Line"),
        (["both", "x.csv", "--out", "kept.csv"], "gives 2 results"),
        (["both", "x.csv", "--out", "kept.csv", "--out", "./kept.csv"], "one file twice"),
        (["cube", "[[[1]]]", "--out", "kept.csv"], "cannot hold an array with 3 axes"),
        (["scaleRows", "[1]", "--out", "kept.csv"], "x must be a matrix"),
        (["scaleRows", "x.csv", "--out", "x.csv"], "x.csv is also an argument"),
        (["scaleRows", "x.csv", "--out", "M.hb"], "must name a file ending in"),
        (["scaleRows", "x.csv", "--out", "no/y.csv"], "there is no folder no"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_mistake_gets_a_message_and_changes_no_file(run, put, words, message):
    put("x.csv", "1,2\n3,4\n"), put("gap.csv", "a,b\n1,2\n3,\n5,6\n"), put("kept.csv", "1\n")
    put("bad.npy", "text"), put("null.json", "null")
    before = {name: Path(name).read_bytes() for name in os.listdir()}
    outcome = run(*words, status=1)
    assert message in outcome.err
    assert outcome.out == ""
    assert {name: Path(name).read_bytes() for name in os.listdir()} == before
