"""`hb run` on tables with missing values and identifiers."""

import json
from pathlib import Path

import pytest

SOURCE = """
record Kept(rows: n×p)

fn twice(x: n×p) ↦ 2 · x
fn weighted(x: n×p, w: n)[i] ↦ w[i] · sum[c](x[i, c])
fn trace(x: n×n) ↦ sum[i](x[i, i])
fn counts(x: n×p)[i] ↦ sum[c](if x[i, c] > 2 then 1 else 0)
fn kept(x: n×p) ↦ Kept(x)
fn same(x: int n×p) ↦ x
"""


@pytest.fixture
def run(hb, put):
    put("M.hb", SOURCE)
    put("x.csv", "name,a,b\nann,1,2\nbob,NA,4\ncy,5,6\n")
    return lambda *words, status=0: hb("run", "M.hb", *words, status=status)


def test_a_dropped_row_is_empty_in_the_result(run):
    assert "1 of 3 rows with missing values" in run("twice", "x.csv", "--out", "y.csv").err
    assert Path("y.csv").read_text().split()[1:] == ["ann,2.0,4.0", "bob,,", "cy,10.0,12.0"]


def test_a_record_has_only_the_complete_rows(run):
    assert json.loads(run("kept", "x.csv").out) == {"rows": [[1, 2], [5, 6]]}


def test_tables_that_share_rows_stay_aligned(run, put):
    run("weighted", "x.csv", put("w.csv", "w\nNA\n10\n100\n"), "--out", "y.csv")
    assert Path("y.csv").read_text().split()[1:] == ["ann,", "bob,", "cy,1100.0"]


def test_imputation(run):
    assert json.loads(run("twice", "x.csv", "--missing", "impute").out)[1] == [6, 8]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["twice", "x.csv", "--missing", "error"], "row 3, column 'a' has a missing value"),
        (["weighted", "x.csv", "[1, 2]"], "would misalign"),
        (["trace", "x.csv"], "would misalign"),
        (["counts", "x.csv"], "may be row indices"),
        (["twice", "x.csv", "--data", "c"], "no table has it"),
    ],
)
def test_errors(run, words, message):
    assert message in run(*words, status=1).err


def test_identifiers_are_data_on_request_or_for_an_int_parameter(run, put):
    table = put("edges.txt", "from_id weight\n7 1\n9 2\n")
    assert json.loads(run("twice", table).out) == [[2], [4]]
    assert json.loads(run("twice", table, "--data", "from_id").out) == [[14, 2], [18, 4]]
    assert json.loads(run("same", table).out) == [[7, 1], [9, 2]]


def test_layout_options_reach_the_reader(run):
    Path("t.txt").write_bytes("1:2\nИван:1,234\nЯна:5\nитого:9\n".encode("cp1251"))
    layout = ["--skip-rows", "1", "--skip-footer", "1", "--delimiter", ":", "--no-header"]
    run("twice", "t.txt", *layout, "--decimal", "comma", "--encoding", "cp1251", "--out", "y.csv")
    assert Path("y.csv").read_text("utf-8").splitlines()[1:] == ["Иван,2.468", "Яна,10.0"]
    assert "--delimiter" in run("twice", "t.txt", "--delimiter", "::", status=2).err


def test_transpose(run, put):
    table = put("t.csv", "gene,s1,s2\nMYC,1,2\nTP53,3,4\n")
    assert json.loads(run("twice", table, "--transpose").out) == [[2, 6], [4, 8]]
