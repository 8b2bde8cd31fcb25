"""Delimiters, quotes, preambles, headers and footers."""

import io
import re

import numpy as np
import pytest

from harness.tables import CLEAN, CLEAN_CONTENTS, NAMES, VALUES, assert_noted, get_contents
from hb_runtime import InputError

R_TABLE = '"name" "x" "y"\n"1" "ann" 1.5 -2\n"2" "bob" 0.25 30\n"3" "cy" 4 5\n'
TSV = CLEAN.replace(",", "\t")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        TSV,
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("1.5", '"1,5"').replace("0.25", '"0,25"'),
        CLEAN.replace("-", "−"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("bob,", '"bob" ,'),
        "Survey\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Survey, spring\nYear,2024\n\n" + CLEAN,
        "# source: survey, spring, 2024\n# version 2\n" + CLEAN,
        "# " + CLEAN,
        CLEAN.replace("y\n", "y\n,mm,(per day)\n", 1),
        CLEAN.replace("y\n", "y\n-,-,-\n", 1),
        CLEAN.replace(",", " | ").replace("y\n", "y\n-----+---+---\n", 1) + "(3 rows)\n",
        "% name, height, width\n% 3, rows\n@data\n" + CLEAN,
        CLEAN + "\nSource: survey\n",
        CLEAN + ",,\nData from database: WDI,,\nLast Updated: 06/28/2024,,\n",
        CLEAN + "Total,5.75,33\n* provisional,,\n",
        '"","name","x","y"\n"1","ann",1.5,-2\n"2","bob",0.25,30\n"3","cy",4,5\n',
        "name,x,y\n1,ann,1.5,-2\n2,bob,0.25,30\n3,cy,4,5\n",
        ",name,x,y\n0,ann,1.5,-2\n1,bob,0.25,30\n2,cy,4,5\n",
        R_TABLE,
        R_TABLE.replace('"', ""),
        R_TABLE.replace(".", ","),
        "Trees of the north wood in 2024\n" + CLEAN.replace(",", " "),
        "  name     x    y\n   ann  1.50   -2 \n   bob  0.25   30\n    cy  4.00    5\n",
        "name x\ty\nann  1.5\t-2\nbob 0.25\t30\ncy   4\t5\n",
        TSV.replace("\t", "\t\t"),
        "name\tx\t\ty\nann\t\t1.5\t\t-2\nbob\t\t0.25\t30\ncy\t\t\t4\t\t5\n",
        TSV.replace("4\t", "4\t\t"),
    ],
)
def test_every_layout_gives_the_clean_table(read_content, text):
    assert get_contents(read_content(text)) == CLEAN_CONTENTS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CLEAN[4:], (VALUES, ["x", "y"], {"row": NAMES})),
        (CLEAN[5:], (VALUES, ["x", "y"], {"row": NAMES})),
        (CLEAN[9:], (VALUES, ["column 2", "column 3"], {"column 1": NAMES})),
        ("0,1\n1,0\n", ([[0, 1], [1, 0]], ["column 1", "column 2"], {})),
        ("Title\n\n3,1\n", ([[3, 1]], ["column 1", "column 2"], {})),
        ("x\n1.125\n2.375\n", ([[1.125], [2.375]], ["x"], {})),
        (",0,1\n0,5,6\n1,7,8\n", ([[5, 6], [7, 8]], ["0", "1"], {})),
        (",x\n4,5\n9,7\n", ([[5], [7]], ["x"], {"row": ["4", "9"]})),
        ('"x"\n"4" 5\n"9" 7\n', ([[5], [7]], ["x"], {"row": ["4", "9"]})),
        (
            '"x"\n"Mazda RX4" 5\n"Fiat 128" 7\n',
            ([[5], [7]], ["x"], {"row": ["Mazda RX4", "Fiat 128"]}),
        ),
        ("s\tx\nSample 1\t5\nSample 2\t7\n", ([[5], [7]], ["x"], {"s": ["Sample 1", "Sample 2"]})),
        ("s,x\na 1 2 3,5\nb 4 5 6,7\n", ([[5], [7]], ["x"], {"s": ["a 1 2 3", "b 4 5 6"]})),
        ("x\ty\tz\n1\t\t2\n\t3\t4\n", ([[1, None, 2], [None, 3, 4]], ["x", "y", "z"], {})),
        ("n,x\na,1\nb,2\nc,\n", ([[1], [2], [None]], ["x"], {"n": ["a", "b", "c"]})),
        ("n,x\n#1,1\n#2,2\n#3,3\n", ([[1], [2], [3]], ["x"], {"n": ["#1", "#2", "#3"]})),
        ("id,x\n7,1\nb,2\nNA,3\nd,4", ([[1], [2], [3], [4]], ["x"], {"id": ["7", "b", "NA", "d"]})),
    ],
)
def test_row_names_and_short_tables(read_content, text, expected):
    assert get_contents(read_content(text)) == expected


@pytest.mark.parametrize("settings", [{}, {"fmt": "%10.4f"}, {"delimiter": ","}, {"footer": "end"}])
@pytest.mark.parametrize("has_header", [False, True])
def test_savetxt(read_content, settings, has_header):
    header = settings.get("delimiter", " ").join("xy") * has_header
    np.savetxt(stream := io.BytesIO(), VALUES, header=header, **settings)
    columns = ["x", "y"] if has_header else ["column 1", "column 2"]
    assert get_contents(read_content(stream.getvalue())) == (VALUES, columns, {})


@pytest.mark.parametrize("text", [TSV, CLEAN], ids=["tsv", "csv"])
@pytest.mark.parametrize(
    "name",
    ['"Big" Joe', '5" disk', 'the "big" one', "x" * 200_000, "1" * 200_000 + "x"],
    ids=lambda name: name[:12],
)
def test_unusual_text_is_kept(read_content, text, name):
    table = read_content(text.replace("bob", name))
    assert get_contents(table) == (VALUES, ["x", "y"], {"name": ["ann", name, "cy"]})


def test_unrelated_quotes_in_tsv_do_not_merge_rows(read_content):
    table = read_content(TSV.replace("ann", '"ann').replace("bob", 'bob"'))
    assert get_contents(table) == (VALUES, ["x", "y"], {"name": ['"ann', 'bob"', "cy"]})


@pytest.mark.parametrize(
    "preamble",
    [
        '\ufeff"Data Source","World Development Indicators",\r\n\r\n'
        '"Last Updated Date","2024-06-28",\r\n\r\n',
        '"Data Source","World Development Indicators",,,,\n"Last Updated Date","6/28/24",,,,\n',
        '"Population, total",\n',
        "",
    ],
)
@pytest.mark.parametrize("code", ['"Code",', ""])
def test_world_bank_download(read_content, preamble, code):
    lines = [f'"Country",{code}"2020","2021","2022",']
    lines += [f'"{name}",{code}"{x}","{y}","",' for name, (x, y) in zip(NAMES, VALUES, strict=True)]
    table = read_content(preamble + "\n".join(lines))
    assert get_contents(table)[:2] == (VALUES, ["2020", "2021"])
    assert table.labels["Country"] == NAMES
    assert_noted(table, "'2022'", "empty")
    assert_noted(table, "read as names", "--no-header")


@pytest.mark.parametrize("names", ["402.5,410,455.25", "4000,3500,900"])
def test_an_ambiguous_numeric_header_needs_an_option(read_content, names):
    body, columns = "a,1.5,2,3\nb,4,5,6\nc,7,8,9\n", names.split(",")
    values, labels = [[1.5, 2, 3], [4, 5, 6], [7, 8, 9]], ["a", "b", "c"]
    assert get_contents(read_content(f",{names}\n{body}")) == (values, columns, {"row": labels})
    text = f"Spectra\nname,{names}\n{body}"
    with pytest.raises(InputError, match=r"row 2 holds data or .* --header or --no-header"):
        read_content(text)
    assert get_contents(read_content(text, has_header=True)) == (values, columns, {"name": labels})
    assert read_content(text, has_header=False).values.tolist() == [
        list(map(float, columns)),
        *values,
    ]


@pytest.mark.parametrize(
    ("text", "option", "override", "expected_shape"),
    [
        ("7,3,5\n1,2,3\n4,5,6\n", "--header", {"has_header": True}, (2, 3)),
        ("land,2019,2020\nfr,5,6\nde,7,9\n", "--no-header", {"has_header": False}, (3, 2)),
        (CLEAN + "Total,5.75,33\n", "--skip-footer 0", {"skip_footer": 0}, (4, 2)),
        ("zed,,\n" + CLEAN[9:], "--skip-rows", {"skip_rows": 0}, (4, 2)),
        ("1 234\n5 678\n", "--delimiter", {"delimiter": ";"}, (2, 1)),
        ("1\t\t2\n3\t4\n5\t\t6\n", "--delimiter tab", {"delimiter": "\t"}, (3, 3)),
        (",x\n0,5\n1,7\n", "--label row", {"data_columns": ["row"]}, (2, 2)),
    ],
)
def test_each_inference_is_noted_and_can_be_overridden(
    read_content, text, option, override, expected_shape
):
    inferred, overridden = read_content(text), read_content(text, **override)
    assert_noted(inferred, f"pass {option}")
    assert inferred.values.shape != expected_shape == overridden.values.shape
    assert not any(f"pass {option}" in note for note in overridden.notes)


@pytest.mark.parametrize("prefix", ["@", "#", "*", "Note: "])
@pytest.mark.parametrize("header", ["user,city,x,y\n", ""])
def test_rows_that_start_like_comments_are_data(read_content, prefix, header):
    text = header + "".join(
        f"{prefix}{name},Oslo,1.5,{y}\n" for name, y in zip(NAMES, ["", 2, 3], strict=True)
    )
    assert get_contents(read_content(text))[0] == [[1.5, None], [1.5, 2], [1.5, 3]]


def test_a_clean_table_has_no_notes(read_content):
    assert read_content(CLEAN).notes == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("0.25", "0,25"), "row 3 has 4 cells"),
        (CLEAN.replace("bob", '"bob'), "quotes"),
        (CLEAN.replace("y\n", "x\n", 1), "2 columns are named 'x'"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "row 2 has 4 cells"),
        ("x,y\nleft,right\n1,2\n3,4\n", "row 2, column 'x' holds 'left'"),
        ("x\n1,5\n2,5\n", "may be a title"),
        ("land,2019\nfr,5\nde,7\n", "data or the names"),
        ("0,1,2\n0.5,1.0,2.0\n", "data or the names"),
        ("x y z\n1 2 3\n4 5\n6 7 8\n9 1 2\n", "row 3 has 2 cells"),
        ("0\n1,0\n2,3,0\n4,5,6,0\n", "one triangle"),
        ("Miles\n,a,b,c\na,0\nb,1,0\nc,2,3,0\n", "one triangle"),
        (",a,b,c,d\na,,,,\nb,1,,,\nc,2,3,,\nd,4,5,6,\n", "one triangle"),
        (",1,2,3\n1,0,,\n2,1,0,\n3,2,3,0\n", "one triangle"),
        (",a,b,c\na,0,1,2\nb,,0,3\nc,,,0\n", "one triangle"),
        ("0,1,2\n,0,3\n,,0\n", "one triangle"),
        ("x,y\n", "no rows of numbers"),
        ("", "empty"),
    ],
)
def test_errors_name_their_cause(read_content, text, message):
    with pytest.raises(InputError, match=rf"table\.csv: .*{re.escape(message)}"):
        read_content(text)


def test_padding_to_one_long_row_is_bounded(read_content):
    text = ",".join(f"c{i}" for i in range(2000)) + "\n" + "1.5,2,3\n" * 2000
    with pytest.raises(InputError, match="spans 2,000 rows and 2,000 columns"):
        read_content(text)
