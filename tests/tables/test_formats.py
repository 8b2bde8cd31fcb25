"""Excel, Parquet and NumPy files, and writing every format."""

import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness.tables import CLEAN, CLEAN_CONTENTS, NAMES, VALUES, assert_noted, get_contents
from hb_reduce.tables import ReadOptions, Table, limits, read_table, write_table
from hb_runtime import InputError

FRAME = pd.DataFrame(VALUES, index=pd.Index(NAMES, name="name"), columns=["x", "y"])
SCALARS = {"id": [2**60 + 1, None, 5], "year": [2001, 1999, 2020], "price": [9.5, 3.0, 7.25]}


@pytest.fixture
def read_arrow(tmp_path):
    def read(columns, **options):
        pq.write_table(pa.table(columns), tmp_path / "t.parquet")
        return read_table(tmp_path / "t.parquet", ReadOptions(**options))

    return read


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".npy"])
def test_a_round_trip_is_exact(tmp_path, suffix):
    random = np.random.default_rng(0)
    values = random.normal(size=(6, 3)) * 10.0 ** random.integers(-300, 300, (6, 3))
    values[2] = np.nan
    labels = {"=name": ["=1+1", "-1", "'@a", 'b,"c"\nd', "", "zoë"]} if suffix != ".npy" else {}
    table = Table(values, ["column 1", "column 2", "column 3"], labels)
    path = tmp_path / f"table{suffix}"
    write_table(path, table)
    assert get_contents(read_table(path)) == get_contents(table)


def test_labels_never_become_formulas(tmp_path):
    table = Table(np.ones((1, 1)), ["x"], {"name": ["=1+1"]})
    write_table(tmp_path / "t.csv", table)
    assert (tmp_path / "t.csv").read_text() == "name,x\n'=1+1,1.0\n"
    write_table(tmp_path / "t.xlsx", table)
    row = openpyxl.load_workbook(tmp_path / "t.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in row] == [("=1+1", "s"), (1, "n")]


@pytest.mark.parametrize(
    ("name", "label", "message"),
    [("t.npy", "a", "cannot hold the labels"), ("t.xlsx", "a" * 40_000, "at most 32,767")],
    ids=["npy", "xlsx"],
)
def test_a_format_that_would_lose_a_label_is_rejected(tmp_path, name, label, message):
    with pytest.raises(InputError, match=message):
        write_table(tmp_path / name, Table(np.ones((1, 1)), ["x"], {"name": [label]}))


def test_files_from_pandas(tmp_path):
    FRAME.to_parquet(tmp_path / "t.parquet")
    FRAME.reset_index().to_excel(tmp_path / "t.xlsx", startrow=2, startcol=1)
    for name in ("t.parquet", "t.xlsx"):
        assert get_contents(read_table(tmp_path / name)) == CLEAN_CONTENTS
    FRAME.reset_index(drop=True)[1:].to_parquet(tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet").labels == {"row": ["1", "2"]}


@pytest.mark.parametrize(
    ("suffix", "writer"), [("parquet", "to_parquet"), ("xlsx", "to_excel"), ("csv", "to_csv")]
)
def test_one_hot_columns_and_transposition_in_each_format(tmp_path, suffix, writer):
    path = tmp_path / f"t.{suffix}"
    getattr(pd.get_dummies(pd.Series(list("aba"), FRAME.index)), writer)(path)
    table = read_table(path)
    assert get_contents(table)[:2] == ([[1, 0], [0, 1], [1, 0]], ["a", "b"])
    assert_noted(table, "booleans")
    getattr(FRAME.T, writer)(path)
    table = read_table(path, ReadOptions(transpose=True))
    assert get_contents(table) == (VALUES, ["x", "y"], {"row": NAMES})


def test_numbers_stored_as_text_in_parquet(read_arrow):
    table = read_arrow({"batch": ["007", "12", "30"], "power": ["130", "?", "95"]})
    assert get_contents(table) == ([[130], [None], [95]], ["power"], {"batch": ["007", "12", "30"]})
    for cells in (["1.5", "0.2S", "4"], ["10", "2O", "30"]):
        with pytest.raises(InputError, match=f"row 2, column 'x' holds '{cells[1]}'"):
            read_arrow({"x": cells})


@pytest.mark.parametrize(
    ("arrow_type", "dtype"),
    [
        (pa.list_(pa.float32()), np.float32),
        (pa.list_(pa.float32(), 2), np.float32),
        (pa.large_list(pa.float64()), np.float64),
    ],
)
def test_a_vector_column_is_the_data(read_arrow, arrow_type, dtype):
    others = {"tokens": [[1], [2, 3], [4]], "image": [{"bytes": b"\x89"}] * 3, "tags": [["a"]] * 3}
    table = read_arrow(SCALARS | others | {"embedding": pa.array(VALUES, arrow_type)})
    assert get_contents(table)[:2] == (VALUES, ["embedding[0]", "embedding[1]"])
    assert table.values.dtype == dtype
    assert list(table.labels) == list(SCALARS)
    assert table.labels["id"] == [str(2**60 + 1), "", "5"]
    assert_noted(table, "'embedding'", "used as the data")
    assert_noted(table, "tokens, image, tags", "left out")


def test_the_choice_of_vectors_can_be_overridden(read_arrow):
    columns = SCALARS | {"u": [[1, 2], None, [3, 4]]}
    assert get_contents(read_arrow(columns))[0] == [[1, 2], [None, None], [3, 4]]
    assert read_arrow(columns, data_columns=["price"]).columns == ["price", "u[0]", "u[1]"]
    assert read_arrow(columns, label_columns=["u"]).columns == ["year", "price"]
    with pytest.raises(InputError, match=r"several columns hold vectors \(u, v\)"):
        read_arrow(columns | {"v": VALUES})
    assert read_arrow(columns | {"v": VALUES}, data_columns=["v"]).values.tolist() == VALUES


def test_one_vector_of_another_length_is_an_error(read_arrow):
    with pytest.raises(InputError, match="row 3, column 'v' has 1 value, but most rows have 2"):
        read_arrow(SCALARS | {"v": [[1.5, 2], [3, 4], [5]]})


@pytest.mark.parametrize("name", ["data", "data.parquet"])
def test_a_parquet_directory_is_read_in_order(tmp_path, name):
    (directory := tmp_path / name).mkdir()
    with pytest.raises(InputError, match=r"no \.parquet files"):
        read_table(directory)
    for index, number in enumerate([1, 2, 10]):
        FRAME[index : index + 1].to_parquet(directory / f"part.{number}.parquet")
    for metadata_name in ("_SUCCESS", ".part.1.parquet.crc", "README.md"):
        (directory / metadata_name).write_text("metadata")
    assert get_contents(read_table(directory)) == CLEAN_CONTENTS
    FRAME.assign(z=1).to_parquet(directory / "part.11.parquet")
    with pytest.raises(InputError, match="different columns"):
        read_table(directory)


def test_partition_keys_are_labels(tmp_path):
    FRAME.assign(year=[2019, 2020, 2021]).to_parquet(tmp_path / "t", partition_cols=["year"])
    labels = {"name": NAMES, "year": ["2019", "2020", "2021"]}
    assert get_contents(read_table(tmp_path / "t")) == (VALUES, ["x", "y"], labels)


@pytest.mark.parametrize(
    ("stored", "expected"), [("f4", "f4"), ("f2", "f4"), ("i4", "f8"), ("f8", "f8")]
)
def test_float32_is_preserved(tmp_path, read_arrow, stored, expected):
    values = np.arange(6).reshape(3, 2).astype(stored)
    np.save(tmp_path / "t.npy", values.T)
    table = read_table(tmp_path / "t.npy", ReadOptions(transpose=True))
    for actual in (table, read_arrow({"x": values[:, 0], "y": values[:, 1]})):
        assert (actual.values.dtype, actual.values.tolist()) == (expected, values.tolist())


def test_a_categorical_column_is_a_label(read_arrow):
    table = read_arrow({"x": [1.5, 2, 3], "dose": pd.Categorical(["0.5", None, "2.5"])})
    assert table.labels == {"dose": ["0.5", "", "2.5"]}


def test_infinity_is_not_a_missing_value(read_arrow):
    with pytest.raises(InputError, match="row 2, column 'x' is infinite"):
        read_arrow({"x": [1.5, np.inf]})


def test_binary_formats_have_the_expansion_limit(tmp_path, read_arrow, monkeypatch):
    monkeypatch.setattr(limits, "UNCHECKED_BYTES", 1000)
    with pytest.raises(InputError, match="expands to over"):
        read_arrow({"x": np.zeros(1_000_000, bool)})
    with pytest.raises(InputError, match="expands to over"):
        read_arrow({"x": range(1000), "text": ["a" * 5000] * 1000})
    monkeypatch.setattr(limits, "MAX_EXPANSION_RATIO", 2)
    FRAME.to_excel(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="expands to over"):
        read_table(tmp_path / "t.xlsx")


def test_several_sheets_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for name, value in {"notes": "none yet", "a": 0, "b": 1}.items():
            pd.DataFrame({"x": [value]}).to_excel(book, sheet_name=name, index=False)
    assert read_table(tmp_path / "t.xlsx", ReadOptions(sheet="b")).values.tolist() == [[1]]
    with pytest.raises(InputError, match=r"several sheets hold numbers \(a, b\)"):
        read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".npy"])
def test_absent_and_corrupt_files(tmp_path, suffix):
    path = tmp_path / f"t{suffix}"
    with pytest.raises(InputError, match="No such file"):
        read_table(path)
    path.write_text(CLEAN)
    with pytest.raises(InputError, match="cannot be read as"):
        read_table(path)


def test_pickled_arrays_are_rejected(tmp_path):
    np.save(tmp_path / "t.npy", np.array([{}]))
    with pytest.raises(InputError, match="pickle"):
        read_table(tmp_path / "t.npy")


def test_an_absent_library_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match="pip install openpyxl"):
        read_table(tmp_path / "t.xlsx")


def test_the_reader_imports_no_heavy_library():
    script = (
        "import sys, hb_reduce.tables\n"
        "assert not {'sklearn', 'pandas', 'pyarrow', 'hb_prelude'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
