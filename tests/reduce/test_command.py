"""`hb reduce`, against scikit-learn's results and its own promises about files."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import StandardScaler

import hb_reduce
from harness import ROOT
from hb.cli.main import main
from hb_reduce.command import console, measures, methods
from hb_runtime import turn

WINE = pd.read_csv(ROOT / "demo/wine.csv").iloc[::6, :5].reset_index(drop=True)
X = WINE.iloc[:, 1:].to_numpy()
CLEAN = WINE.to_csv(index=False, lineterminator="\n")


@pytest.fixture
def reduce(tmp_path, monkeypatch, capsys):
    """Runs the command beside the table t.csv, and gives all that it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HB_ENGINE", "numpy")
    Path("t.csv").write_text(CLEAN)

    def command(line, status=0):
        with pytest.raises(SystemExit) as ended:
            main(["reduce", *line.split()])
        printed = "".join(capsys.readouterr())
        assert ended.value.code == status, printed
        return printed

    return command


def coordinates(file="o.csv"):
    return pd.read_csv(file).filter(regex=r"^[a-z_]+_\d$").to_numpy()


def kept(x, y, k, metric="euclidean"):
    return kneighbors_graph(x, k, metric=metric).multiply(kneighbors_graph(y, k)).sum() / k / len(x)


def test_a_labelled_table_becomes_coordinates_and_pictures(reduce):
    pictures = "--plot m.png --scree s.svg --shepard h.pdf"
    printed = reduce(f"t.csv --standardise --color cultivar --out o.csv {pictures}")
    rows = StandardScaler().fit_transform(X)
    expected = PCA(2).fit_transform(rows)
    assert pd.read_csv("o.csv").columns.tolist() == ["cultivar", "pca_1", "pca_2"]
    assert pd.read_csv("o.csv").cultivar.equals(WINE.cultivar)
    assert coordinates() == pytest.approx(expected)
    assert "(30 × 4): alcohol, malic_acid, ash, alcalinity_of_ash\nLabels: cultivar\n" in printed
    assert f"{kept(rows, expected, 7):.1%} (chance {7 / 29:.1%})" in printed
    for file, start in {"m.png": b"\x89PNG", "s.svg": b"<?xml", "h.pdf": b"%PDF"}.items():
        assert Path(file).read_bytes().startswith(start)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        "Wines, 1988\n\n" + CLEAN.replace("\n", "\n\n"),
        WINE.set_axis(WINE.index + 1).to_csv(),
        CLEAN.partition("\n")[2],
    ],
    ids=["windows", "tabs", "decimal commas", "title and blanks", "row names", "no header"],
)
def test_every_form_gives_the_clean_result(reduce, text):
    Path("other.csv").write_bytes(text.encode())
    reduce("t.csv --out clean.csv")
    assert ("row 1 was read as data" in reduce("other.csv --out o.csv")) == ("ash" not in text)
    assert (
        Path("o.csv").read_text().split("\n")[1:] == Path("clean.csv").read_text().split("\n")[1:]
    )


def test_other_formats_and_numbers_as_labels(reduce):
    WINE.to_excel("t.xlsx", index=False)
    WINE.to_parquet("t.parquet")
    for table in ("t.xlsx", "t.parquet"):
        assert "Labels: cultivar, alcohol, ash" in reduce(
            f"{table} --color ash --label alcohol --out o.csv"
        )
        assert coordinates() == pytest.approx(PCA(2).fit_transform(X[:, [1, 3]]))
    np.save("t.npy", X)
    reduce("t.npy -k 3 --out o.npy")
    assert np.load("o.npy") == pytest.approx(PCA(3).fit_transform(X))


def test_a_header_of_numbers(reduce):
    Path("t.csv").write_text("sample,402.5,410,455,600\n" + CLEAN.partition("\n")[2])
    assert "--header or --no-header" in reduce("t.csv", status=1)
    assert "(30 × 4): 402.5, 410, 455, 600" in reduce("t.csv --header")
    assert "(31 × 4)" in reduce("t.csv --no-header")


def test_doubtful_columns_are_noted(reduce):
    assert "--label" not in reduce("t.csv")
    WINE.assign(id=WINE.index, ash=WINE.ash * 1e4).to_csv("t.csv", index=False)
    printed = reduce("t.csv")
    assert "'id' has the name of an identifier" in printed
    assert "'ash' holds over 90% of the variance" in printed


def test_a_model_matches_columns_by_name(reduce):
    reduce("t.csv --standardise --save m.npz --out fit.csv")
    WINE.iloc[:5, ::-1].assign(batch="007").to_csv("new.csv", index=False)
    reduce("new.csv --model m.npz --out o.csv")
    assert coordinates() == pytest.approx(coordinates("fit.csv")[:5])
    assert Path("o.csv").read_text().startswith("cultivar,batch,pca_1,pca_2\nA,007,")
    assert hb_reduce.load("m.npz").transform(WINE.iloc[:5, 1:]) == pytest.approx(coordinates())

    np.save("one.npy", X[:1])
    assert "in the model's order" in reduce("one.npy --model m.npz --out o.csv")
    assert coordinates() == pytest.approx(coordinates("fit.csv")[:1])
    np.save("wide.npy", np.ones((2, 5)))
    assert "takes 4 columns" in reduce("wide.npy --model m.npz", status=1)
    WINE.drop(columns="ash").to_csv("new.csv", index=False)
    assert "the model needs: ash" in reduce("new.csv --model m.npz", status=1)
    assert "not fitted to distances" in reduce("t.csv --model m.npz --distances", status=1)
    Path("m.npz").write_text("no model")
    assert reduce("t.csv --model m.npz", status=1).startswith("error: ")


def distance_table():
    names = [f"p{i}" for i in range(len(X))]
    return pd.DataFrame(cdist(X, X), names, names)


def test_distances(reduce):
    distance_table().iloc[:, ::-1].to_csv("d.csv")
    printed = reduce("d.csv --distances --out fit.csv --save m.npz")
    expected = PCA(2).fit_transform(X)
    assert pdist(coordinates("fit.csv")) == pytest.approx(pdist(expected))
    assert f"mds  {kept(X, expected, 7):6.1%}" in printed
    distance_table()[:3].to_csv("new.csv")
    reduce("new.csv --distances --model m.npz --out o.csv")
    assert coordinates() == pytest.approx(coordinates("fit.csv")[:3])
    assert "--shepard needs" in reduce("new.csv --model m.npz --shepard h.png", status=1)
    assert "must be square" in reduce("new.csv --distances", status=1)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ((1, 2), -1, "'p1' to 'p2' is negative"),
        ((1, 2), 99, "'p1' to 'p2' is 99, but"),
        ((3, 3), 1, "'p3' to itself must be 0"),
    ],
)
def test_what_is_no_distance_is_refused(reduce, place, value, message):
    table = distance_table()
    table.iloc[place] = value
    table.to_csv("d.csv")
    assert message in reduce("d.csv --distances", status=1)


def test_all_methods(reduce):
    printed = reduce("t.csv --method all --standardise --iterations 60 --out o.csv --plot m.svg")
    assert "left out nmf" in printed
    frame, picture = pd.read_csv("o.csv"), Path("m.svg").read_text()
    rows = StandardScaler().fit_transform(X)
    for name in methods.METHODS.keys() - {"nmf"}:
        score = f"{kept(rows, frame.filter(regex='^' + name.replace('-', '_')), 7):.1%}"
        assert re.search(rf"  {name} +{score} \(chance", printed)
        assert f"{score} kept" in picture


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            "umap --neighbours 5 --min-dist 0.3 --iterations 9 --seed 4",
            {"n_neighbors": 5, "min_dist": 0.3, "n_epochs": 9, "random_state": 4},
        ),
        ("tsne --perplexity 4 --iterations 9 -k 1", {"perplexity": 4, "n_components": 1}),
        ("kernel-pca --gamma 0.2 --landmarks 9", {"gamma": 0.2, "n_landmarks": 9, "kernel": "rbf"}),
        ("nmf --iterations 9", {"max_iter": 9, "random_state": 0}),
    ],
)
def test_settings_reach_the_method(reduce, options, expected):
    reduce(f"t.csv --method {options} --save m.npz")
    assert expected.items() <= hb_reduce.load("m.npz").get_params().items()


def test_the_score_follows_the_metric(reduce):
    printed = reduce("t.csv --metric cosine --score-neighbours 3 --out o.csv")
    assert f"mds  {kept(X, coordinates(), 3, 'cosine'):6.1%}" in printed


def test_large_tables_are_sampled_and_say_so(reduce, monkeypatch):
    monkeypatch.setattr(measures, "_MOST_SCORED", 20)
    monkeypatch.setattr(methods, "MANY_ROWS", 20)
    monkeypatch.setattr(methods, "_LANDMARKS", 12)
    printed = reduce("t.csv --method isomap")
    for words in ("sample of 20 rows", f"chance {5 / 19:.1%}", "from 12 landmarks"):
        assert words in printed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--method pac", "must be pca, svd"),
        ("--perplexity 5", "--perplexity is for --method tsne"),
        ("--method lle --distances", "--distances is for --method mds"),
        ("--method tsne --perplexity inf", "finite"),
        ("--metric taxi", "euclidean or cosine"),
        ("--distances --standardise", "cannot go with"),
        ("--method all --save m.npz", "one model"),
        ("--model m.npz --seed 0", "--seed is for a new fit"),
        ("--out ./t.csv", "overwrite the input"),
        ("--plot m.gif", "ending in .png"),
        ("--plot m.png --scree ./m.png", "the same file"),
        ("--out nowhere/o.csv", "no folder nowhere"),
    ],
)
def test_bad_options_are_refused_before_the_table_is_read(reduce, options, message):
    Path("t.csv").write_text("")
    assert message in reduce(f"t.csv {options}", status=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--color Cultivar", "no column 'Cultivar'; the columns are cultivar, alcohol"),
        ("--out o.npy", "o.npy: a .npy file cannot hold the labels"),
        ("-k 5", "pca: -k must be from 1 to 4"),
        ("--method random -k 1000000000", "-k must be at most 30"),
        ("--method isomap --neighbours 30", "--neighbours must be from 1 to 29"),
        ("--score-neighbours 30", "less than the 30 rows"),
    ],
)
def test_options_that_do_not_suit_the_table(reduce, options, message):
    printed = reduce(f"t.csv {options}", status=1)
    assert message in printed
    assert "(chance" not in printed


@pytest.mark.parametrize(("cell", "fault"), [("inf", "holds 'inf'"), ("2.4e", "holds '2.4e'")])
def test_a_bad_cell_is_refused_with_its_place(reduce, cell, fault):
    Path("t.csv").write_text(CLEAN.replace("2.43", cell, 1))
    assert f"row 2, column 'ash' {fault}" in reduce("t.csv", status=1)


@pytest.mark.parametrize(
    ("fault", "status"), [(KeyboardInterrupt(), 130), (OSError(28, "Full"), 1)]
)
def test_earlier_outputs_survive_a_failure_in_the_last(reduce, monkeypatch, fault, status):
    def fail(self, path):
        Path(path).write_text("half")
        raise fault

    monkeypatch.setattr(hb_reduce.PCA, "save", fail)
    for name in ("o.csv", "m.npz"):
        Path(name).write_text("earlier")
    assert "Traceback" not in reduce("t.csv --out o.csv --save m.npz", status)
    assert sorted(os.listdir()) == ["m.npz", "o.csv", "t.csv"]
    assert Path("o.csv").read_text() == Path("m.npz").read_text() == "earlier"


def test_a_missing_extra_is_named(reduce, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "`pip install scikit-learn matplotlib`" in reduce("t.csv --plot m.png", status=1)


def test_a_terminal_gets_a_bar_that_follows_loops(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with console.working("Fitting"):
        turn(30, 0, 40)
    assert re.search("Fitting.*75%", capsys.readouterr().err)


def test_distances_that_are_negative_by_rounding(reduce):
    np.save("d.npy", cdist(X, X) - 4e-16 * np.eye(len(X)))
    reduce("d.npy --distances --out o.csv")
    assert abs(coordinates()) == pytest.approx(abs(PCA(2).fit_transform(X)))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_unicode_text_from_a_spreadsheet(reduce, encoding):
    Path("t.txt").write_bytes(("\ufeff" + CLEAN.replace(",", "\t")).encode(encoding))
    reduce("t.txt --out o.csv")
    assert coordinates() == pytest.approx(PCA(2).fit_transform(X))
