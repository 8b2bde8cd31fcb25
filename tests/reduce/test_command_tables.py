"""`hb reduce` on tables with missing values, identifiers, vectors and distances."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA, KernelPCA
from sklearn.impute import SimpleImputer

from hb.cli.main import main

X = np.random.default_rng(0).normal(size=(24, 3)).round(3) * [3, 2, 1] + 20
NAMES = [f"Hook of {index}" for index in range(len(X))]
PENGUINS = pd.DataFrame(X, columns=["bill", "flipper", "mass"]).assign(species=["a", "b"] * 12)
INCOMPLETE = PENGUINS.copy()
INCOMPLETE.loc[[0, 7], "bill"] = INCOMPLETE.loc[23, "mass"] = np.nan
IS_COMPLETE = INCOMPLETE.notna().all(axis=1).to_numpy()
DISTANCES = pd.DataFrame(cdist(X, X), NAMES, NAMES)


@pytest.fixture
def run_reduce(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HB_ENGINE", "numpy")

    def run(arguments, status=0):
        with pytest.raises(SystemExit) as exit_info:
            main(["reduce", *arguments.split()])
        output = "".join(capsys.readouterr())
        assert exit_info.value.code == status, output
        return output

    return run


def read_coordinates(file="o.csv"):
    readers = {".csv": pd.read_csv, ".xlsx": pd.read_excel, ".parquet": pd.read_parquet}
    return readers[Path(file).suffix](file).filter(regex=r"^[a-z_]+_\d$").to_numpy()


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_incomplete_rows_stay_in_the_output(run_reduce, suffix):
    INCOMPLETE.to_csv("t.csv", index=False, na_rep="NA")
    output = run_reduce(f"t.csv --out o.{suffix}")
    assert "3 of 24 rows with missing values (bill: 2, mass: 1)" in output
    coordinates = read_coordinates(f"o.{suffix}")
    assert coordinates[IS_COMPLETE] == pytest.approx(PCA(2).fit_transform(X[IS_COMPLETE]))
    assert np.isnan(coordinates[~IS_COMPLETE]).all()


def test_incomplete_rows_with_every_method_and_picture(run_reduce):
    INCOMPLETE.to_csv("t.data", index=False, header=False, na_rep="?")
    run_reduce("t.data --method all --iterations 20 --out o.csv")
    assert Path("o.csv").read_text().splitlines()[1].strip(",") == "a"
    assert np.isfinite(read_coordinates()[IS_COMPLETE]).all()
    INCOMPLETE.to_csv("t.csv", index=False)
    run_reduce("t.csv --color species --plot m.svg --scree s.svg --shepard h.svg")
    assert "21 complete rows of 24" in Path("m.svg").read_text()
    np.save("t.npy", INCOMPLETE.iloc[:, :3])
    run_reduce("t.npy --out o.npy")
    assert np.isfinite(np.load("o.npy")).all(axis=1).tolist() == IS_COMPLETE.tolist()


def test_missing_policies_in_a_fit_and_with_a_model(run_reduce):
    INCOMPLETE.to_csv("t.csv", index=False)
    assert "row 2, column 'bill' has a missing value" in run_reduce("t.csv --missing error", 1)
    run_reduce("t.csv --missing impute --out o.csv --save m.npz")
    expected = PCA(2).fit_transform(SimpleImputer().fit_transform(INCOMPLETE.iloc[:, :3]))
    assert read_coordinates() == pytest.approx(expected)

    INCOMPLETE[:1].to_csv("new.csv", index=False)
    assert "leaves 0 rows to map" in run_reduce("new.csv --model m.npz", 1)
    assert "model's column means" in run_reduce(
        "new.csv --model m.npz --missing impute --out o.csv"
    )
    assert read_coordinates() == pytest.approx(expected[:1])
    run_reduce("t.csv --model m.npz --out o.csv")
    assert read_coordinates()[IS_COMPLETE] == pytest.approx(expected[IS_COMPLETE])
    assert np.isnan(read_coordinates()[~IS_COMPLETE]).all()


def test_a_model_decides_which_columns_are_data(run_reduce):
    frame = PENGUINS.assign(sample_id=np.arange(24) * 7 % 24, is_adult=["T", "F"] * 12)
    frame.to_csv("t.csv", index=False)
    assert "Labels: species, sample_id" in run_reduce("t.csv --standardise")
    run_reduce("t.csv --data sample_id --save m.npz --out fit.csv")
    frame[1:2].to_csv("new.csv", index=False)
    run_reduce("new.csv --model m.npz --out o.csv")
    assert read_coordinates() == pytest.approx(read_coordinates("fit.csv")[1:2])


def test_a_model_skips_the_identifier_of_a_file_with_no_header(run_reduce):
    frame = PENGUINS.set_axis(np.arange(24) * 1237 + 842_302)
    frame.to_csv("t.data", header=False)
    run_reduce("t.data --save m.npz")
    frame[:2].to_csv("new.data", header=False)
    run_reduce("new.data --model m.npz --out o.csv")
    assert read_coordinates() == pytest.approx(PCA(2).fit_transform(X)[:2])


def test_a_dominant_integer_column_may_be_an_identifier(run_reduce):
    PENGUINS.assign(site_ref=np.arange(24) // 2 * 1000).to_csv("t.csv", index=False)
    assert "identifier or a code, pass --label 'site_ref'" in run_reduce("t.csv")


def test_embeddings_in_a_fit_and_with_a_model(run_reduce):
    frame = pd.DataFrame({"id": range(24), "price": X[:, 0], "embedding": list(X.astype("f4"))})
    frame.to_parquet("t.parquet")
    run_reduce("t.parquet --save m.npz --out o.csv")
    expected = PCA(2).fit_transform(X)
    assert read_coordinates() == pytest.approx(expected, abs=1e-4)
    frame[:2].to_parquet("new.parquet")
    run_reduce("new.parquet --model m.npz --out o.csv")
    assert read_coordinates() == pytest.approx(expected[:2], abs=1e-4)
    frame.assign(embedding=list(np.ones((24, 4)))).to_parquet("new.parquet")
    assert "longer vectors" in run_reduce("new.parquet --model m.npz", 1)


def test_transpose_in_a_fit_and_with_a_model(run_reduce):
    PENGUINS.set_axis(NAMES).iloc[:, ::-1].T.to_csv("t.csv")
    run_reduce("t.csv --transpose --color species --save m.npz --out fit.csv")
    assert pdist(read_coordinates("fit.csv")) == pytest.approx(pdist(PCA(2).fit_transform(X)))
    run_reduce("t.csv --transpose --model m.npz --out o.csv")
    assert Path("o.csv").read_text().startswith("row,species,pca_1,pca_2\nHook of 0,a,")
    assert read_coordinates() == pytest.approx(read_coordinates("fit.csv"))


@pytest.mark.parametrize(
    "text",
    [
        DISTANCES.to_csv(),
        DISTANCES.iloc[:, ::-1].to_csv(index_label="city"),
        DISTANCES.rename(columns=lambda name: name.replace(" ", ".")).to_csv(),
        DISTANCES.to_csv(sep=" ", index_label=False),
        DISTANCES.to_csv(index=False, header=False),
    ],
    ids=["labelled", "reordered", "R column names", "write.table", "unlabelled"],
)
def test_distances_are_recognised(run_reduce, text):
    Path("d.csv").write_text(text)
    assert "read as distances" in run_reduce("d.csv --out o.csv")
    assert pdist(read_coordinates()) == pytest.approx(pdist(PCA(2).fit_transform(X)))


def test_recognised_distances_can_be_overridden(run_reduce):
    DISTANCES.to_csv("d.csv")
    for option in ("--method pca", "--standardise"):
        assert "pass --no-distances" in run_reduce(f"d.csv {option}", 1)
    run_reduce("d.csv --no-distances --out o.csv")
    assert read_coordinates() == pytest.approx(PCA(2).fit_transform(DISTANCES))


def test_tables_that_only_resemble_distances(run_reduce):
    (DISTANCES + np.triu(DISTANCES)).to_csv("d.csv")
    assert "not symmetric" in run_reduce("d.csv")
    (DISTANCES > 4).astype(int).to_csv("d.csv")
    assert "0 and 1 is read as data" in run_reduce("d.csv")
    DISTANCES.mask(DISTANCES.iloc[1, 2] == DISTANCES).to_csv("d.csv")
    assert "every distance is required" in run_reduce("d.csv", 1)


@pytest.mark.parametrize(
    ("scale", "option"), [(1, ""), (1e-4, ""), (1e4, ""), (1e4, "--standardise")]
)
def test_the_default_kernel_width_follows_the_scale(run_reduce, scale, option):
    digits = load_digits().data[:120]
    np.save("t.npy", digits * scale)
    run_reduce(f"t.npy --method kernel-pca --out o.npy {option}")
    rows = digits / np.maximum(digits.std(axis=0), 1e-9) if option else digits
    expected = KernelPCA(2, kernel="rbf", gamma=1 / rows.var(axis=0).sum()).fit_transform(rows)
    assert pdist(np.load("o.npy")) == pytest.approx(pdist(expected))
    assert np.median(pdist(expected)) > 0.2 * pdist(expected).max()
