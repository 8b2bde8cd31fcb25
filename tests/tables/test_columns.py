"""Which columns are data, and what their cells mean."""

import re

import numpy as np
import pandas as pd
import pytest

from harness.tables import CLEAN, assert_noted, get_contents
from hb_runtime import InputError

ROW_COUNT = 40
RANDOM = np.random.default_rng(0)
MEASUREMENTS = pd.DataFrame(RANDOM.normal(size=(ROW_COUNT, 3)).round(3), columns=list("abc"))
SHUFFLED = RANDOM.permutation(ROW_COUNT)
DAYS = pd.date_range("2020-01-01", periods=ROW_COUNT)


def format_column(cells):
    return pd.DataFrame({"x": np.arange(len(cells)) + 0.5, "y": cells}).to_csv(
        index=False, sep="\t"
    )


def prepend_column(name, values, **settings):
    frame = pd.concat([pd.DataFrame({name: values}), MEASUREMENTS], axis=1)
    return frame.to_csv(index=False, **settings)


@pytest.mark.parametrize("marker", ["", "NA", "?", "NaN", "n/a", "..", "#N/A", "NULL", "<NA>", "-"])
@pytest.mark.parametrize("row", [0, 2])
def test_missing_markers(read_content, marker, row):
    cells, expected = ["1", "2", "4"], [1, 2, 4]
    cells[row], expected[row] = marker, None
    assert [y for _, y in get_contents(read_content(format_column(cells)))[0]] == expected


@pytest.mark.parametrize(
    ("cells", "expected", "note"),
    [
        (["True", "False", "True"], [1, 0, 1], "booleans"),
        (["FALSE", "FALSE", "FALSE"], [0, 0, 0], "booleans"),
        (["T", "F", "T"], [1, 0, 1], "booleans"),
        (["y", "y", "n"], [1, 1, 0], "booleans"),
        (["Yes", "No", "no"], [1, 0, 0], "booleans"),
        (["3775 g", "3800 g", "3250 g"], [3775, 3800, 3250], "unit 'g'"),
        (["1.5mm", "2mm", "-3mm"], [1.5, 2, -3], "unit 'mm'"),
        (["5%", "6.5%", "70 %"], [5, 6.5, 70], "unit '%'"),
        (["$1,200.50", "-$3", "$4"], [1200.5, -3, 4], "unit '$'"),
        (["21.5 °C", "19 °C", "3 °C"], [21.5, 19, 3], "unit '°C'"),
        (["1,234", "12", "1,234,567"], [1234, 12, 1234567], "thousands"),
        (["1\u202f234.5", "12", "1'000"], [1234.5, 12, 1000], "thousands"),
    ],
)
def test_cells_that_stand_for_numbers(read_content, cells, expected, note):
    table = read_content(format_column(cells))
    assert [y for _, y in get_contents(table)[0]] == expected
    assert_noted(table, "'y'", note)
    assert read_content(format_column(cells), label_columns=["y"]).labels == {"y": cells}


@pytest.mark.parametrize(
    "cells",
    [
        ["F", "F", "M"],
        ["F", "F", "F"],
        ["yes", "no", "maybe"],
        ["1st", "2nd", "3rd"],
        ["12A", "14A", "3A"],
        ["2020-01-01", "2020-01-02", "2020-01-03"],
        ["1 Elm", "2 High", "3 Mill", "4 Park"],
        [*map(str, range(113_800, 113_820)), *(f"PC {i}" for i in range(5))],
    ],
)
def test_categories_and_codes_are_labels(read_content, cells):
    assert read_content(format_column(cells)).labels == {"y": cells}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("30", "3O"), "row 3, column 'y' holds '3O'"),
        (CLEAN.replace("30", "3_0"), "row 3, column 'y' holds '3_0'"),
        (CLEAN.replace("30", "Inf"), "row 3, column 'y' holds 'Inf', which is not a finite"),
        (CLEAN.replace("30", "1e999"), "row 3, column 'y' holds '1e999'"),
        (CLEAN.replace("30", "30 kg"), "row 3, column 'y' holds '30 kg'"),
        (CLEAN.replace("30", "(30)"), "row 3, column 'y' holds '(30)'"),
        (CLEAN.replace("0.25", "<0.25"), "row 3, column 'x' holds '<0.25'"),
        ("1e999,1e999\n1,2\n", "not a finite number"),
        ("1,2x,3\n4,5,6\n7,8,9\n", "row 1, column 'column 2' holds '2x'"),
        ("id,11,5\n11,0,3\n5,3,0\n", "pass --header"),
        ("x;y\n1,5;2.5\n3,5;4\n", "the other numbers have decimal commas"),
        ("x\ty\n1,234\t5\n6\t7\n", "decimals or thousands"),
        (format_column(["[1, 2]", "[3, ..., 4]", "[5, 6]"]), "a truncated vector"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_bad_cells_are_located(read_content, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_content(text)


@pytest.mark.parametrize(("mark", "expected"), [(".", 1234), (",", 1.234)])
def test_the_decimal_mark_can_be_given(read_content, mark, expected):
    assert read_content("x\ty\n1,234\t5\n6\t7\n", decimal_mark=mark).values[0, 0] == expected


def test_a_decimal_comma_elsewhere_makes_a_point_a_thousands_separator(read_content):
    assert read_content("x;y\n1,5;2.375\n3;4\n").values.tolist() == [[1.5, 2375], [3, 4]]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("sample_id", SHUFFLED * 7 + 100),
        ("PassengerId", SHUFFLED * 3),
        ("Sample code number", SHUFFLED * 1234),
        ("subject", SHUFFLED // 4),
        ("userid", SHUFFLED // 4),
        ("zip", 90_000 + SHUFFLED // 2),
        ("ZIP Code", 90_000 + SHUFFLED // 2),
        ("area", [f"{x * 501:05}" for x in SHUFFLED]),
        ("day", DAYS.strftime("%Y%m%d")),
        ("when", DAYS.strftime("%Y%m%d1230")),
        ("Nummer", SHUFFLED + 1001),
        ("time", range(ROW_COUNT)),
        ("label", SHUFFLED % 10),
        ("target", SHUFFLED % 2),
        ("#", SHUFFLED // 2),
        ("Tier", SHUFFLED * 3 + 100),
        ("No", SHUFFLED**2),
        ("id_cliente", SHUFFLED**2),
        ("id_customer", SHUFFLED // 4),
        ("created_at", 1_600_000_000 + SHUFFLED * 977),
    ],
)
def test_identifiers_are_labels_unless_overridden(read_content, name, values):
    text = prepend_column(name, values)
    table = read_content(text)
    assert (table.columns, table.labels) == (list("abc"), {name: list(map(str, values))})
    assert_noted(table, repr(name), f"--data {name!r}")
    overridden = read_content(text, data_columns=[name])
    assert overridden.values[:, 0].tolist() == list(map(float, values))
    assert not overridden.notes


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("count", RANDOM.poisson(30, ROW_COUNT)),
        ("pixel0", RANDOM.integers(0, 256, ROW_COUNT)),
        ("mass", np.sort(RANDOM.choice(4000, ROW_COUNT, replace=False)) + 2000),
        ("dose", np.arange(ROW_COUNT) * 5),
        ("lipid", SHUFFLED**2),
        ("ID2", SHUFFLED**2),
        ("uv_index", SHUFFLED % 11),
        ("lines_of_code", SHUFFLED**2),
        ("id", SHUFFLED / 7),
        ("code", np.maximum(SHUFFLED - 30, 0)),
    ],
)
def test_measurements_are_data(read_content, name, values):
    table = read_content(prepend_column(name, values))
    assert (table.columns[0], table.labels, table.notes) == (name, {}, [])


@pytest.mark.parametrize("name", ["NO", "zip_size", "id_count"])
def test_ambiguous_names_with_repeated_values_are_data(read_content, name):
    table = read_content(prepend_column(name, SHUFFLED % 17 + 3))
    assert (table.columns[0], table.labels) == (name, {})
    assert_noted(table, f"--label {name!r}")


@pytest.mark.parametrize(
    ("cells", "missing_count"),
    [
        (["None", "5 mg", "10 mg", "None"] * 10, 20),
        ([""] * 39 + ["5 dead"], 39),
        (["yes", "no", "NA", "no"] * 10, 10),
        (["Y", "N", "-", "N"] * 10, 10),
    ],
)
def test_incomplete_annotations_are_labels_unless_overridden(read_content, cells, missing_count):
    text = prepend_column("annotation", cells)
    table = read_content(text)
    assert (table.columns, table.labels) == (list("abc"), {"annotation": cells})
    assert len(table.notes) == 1
    assert_noted(table, f"{missing_count} otherwise complete rows", "--data 'annotation'")
    overridden = read_content(text, data_columns=["annotation"])
    assert np.isnan(overridden.values[:, 0]).sum() == missing_count


@pytest.mark.parametrize("cells", [["30min", "2h", "30min"], ["3775 g", "3800", "3250 g"]])
def test_mixed_units_are_a_label_or_an_error_if_overridden(read_content, cells):
    table = read_content(format_column(cells))
    assert table.labels == {"y": cells}
    assert_noted(table, "units are mixed", "--data 'y'")
    with pytest.raises(InputError, match=f"row 3, column 'y' holds '{cells[1]}', but the unit"):
        read_content(format_column(cells), data_columns=["y"])


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y\na,1.5,3775 g\nb,NA,NA\nc,2.5,3800 g\n",
        "id,x,y\n7,y,n\n8,?,y\n9,n,?\n",
    ],
    ids=["numeric column also missing", "no plain numeric column"],
)
def test_inferred_columns_with_missing_values_can_be_data(read_content, text):
    assert read_content(text).columns == ["x", "y"]


def test_a_table_of_ranks_or_counts_is_data(read_content):
    ranks = MEASUREMENTS.rank().astype(int)
    for frame in (ranks, ranks * 12_345):
        table = read_content(frame.to_csv(index=False))
        assert (table.columns, table.notes) == (list("abc"), [])


def test_long_distinct_integers_are_named_in_a_note(read_content):
    values = SHUFFLED**2 * 347 + 842_302
    named = read_content(prepend_column("Kunde", values))
    assert named.columns[0] == "Kunde"
    assert_noted(named, "--label 'Kunde'")
    unnamed = read_content(prepend_column("Kunde", values, header=False))
    assert list(unnamed.labels) == ["column 1"]
    assert_noted(unnamed, "--data 'column 1'")


def test_requested_columns_must_exist(read_content):
    assert read_content("n,x\n007,1\n8,2\n", label_columns=["n"]).labels == {"n": ["007", "8"]}
    for options in ({"label_columns": ["X"]}, {"data_columns": ["X"]}):
        with pytest.raises(InputError, match="no column 'X'"):
            read_content(CLEAN, **options)
    with pytest.raises(InputError, match="both data and a label"):
        read_content(CLEAN, label_columns=["x"], data_columns=["x"])


@pytest.mark.parametrize(
    "cells", [["[1.5, -2]", "[3, 4e1]", ""], ["[ 1.5 -2. ]", "[ 3.\n 40.]", ""]]
)
def test_vectors_in_text_are_the_data(read_content, cells):
    text = pd.DataFrame({"price": [5, 6, 9], "v": cells}).to_csv(index=False)
    expected = [[1.5, -2], [3, 40], [None, None]], ["v[0]", "v[1]"], {"price": ["5", "6", "9"]}
    assert get_contents(read_content(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "gene,s1,s2,s3\nTP53,1,2,3\nMYC,40,50,60\n",
        '"s1"\t"s2"\t"s3"\n"TP53"\t1\t2\t3\n"MYC"\t40\t50\t60\n',
        "#1.2\n2\t3\nName\tDescription\ts1\ts2\ts3\nTP53\tp53\t1\t2\t3\nMYC\tmyc\t40\t50\t60\n",
        "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\ts1\ts2\ts3\n"
        "TP53\t17\t76\t77\t-\t25\t1\t2\t3\nMYC\t8\t12\t13\t+\t30\t40\t50\t60\n",
        '!Series_title\t"x"\n\n!Sample_title\t"a"\t"b"\t"c"\n!series_matrix_table_begin\n'
        '"ID_REF"\t"s1"\t"s2"\t"s3"\n"TP53"\t1\t2\t3\n"MYC"\t40\t50\t60\n!series_matrix_table_end\n',
    ],
    ids=["plain", "R", "GCT", "featureCounts", "GEO"],
)
def test_transposing_an_expression_matrix(read_content, text):
    expected = [[1, 40], [2, 50], [3, 60]], ["TP53", "MYC"], {"row": ["s1", "s2", "s3"]}
    assert get_contents(read_content(text, transpose=True)) == expected


def test_transposing_keeps_sample_annotations_and_repeated_names(read_content):
    text = "gene,s1,s2,mean\ngroup,ill,well,\nbatch,1,2,\nMYC,1,2,1.5\nMYC,3,4,3.5\n"
    table = read_content(text, transpose=True, label_columns=["mean", "batch"])
    labels = {"row": ["s1", "s2"], "group": ["ill", "well"], "batch": ["1", "2"]}
    assert get_contents(table) == ([[1, 3], [2, 4]], ["MYC", "MYC (2)"], labels)
    assert_noted(table, "1 repeated row name")
