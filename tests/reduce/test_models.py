"""Model files in Python: round trips, the kept files of version 1, and bad files."""

import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import issparse

import hb_reduce
from harness.models import KEPT, MODELS, bad_files, fitted, members, mutants, zipped
from hb_reduce import PCA, TSNE, ModelFileError, load
from hb_reduce.estimators import KINDS
from hb_reduce.steps import FUNCTIONS
from hb_runtime import InputError

EXPECTED = json.loads((KEPT / "expected.json").read_text())
pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")


def attributes(model):
    names = [x for x in dir(model) if x.endswith("_") and x[0] != "_" and hasattr(model, x)]
    found = {x: getattr(model, x) for x in names if x not in ("nbrs_", "kernel_pca_")}
    return {name: x.toarray() if issparse(x) else x for name, x in found.items()}


@pytest.mark.parametrize("name", MODELS)
def test_a_round_trip_changes_nothing(name, tmp_path):
    model, rows = fitted(name)
    model.save(tmp_path / "first")
    loaded = load(tmp_path / "first")
    assert type(loaded) is type(model)
    assert loaded.get_params() == model.get_params()
    assert_array_equal(loaded.transform(rows), model.transform(rows))
    before = attributes(model)
    before.pop("dissimilarity_matrix_", None)
    np.testing.assert_equal(attributes(loaded), before)
    loaded.save(tmp_path / "second")
    assert (tmp_path / "second").read_bytes() == (tmp_path / "first").read_bytes()


@pytest.mark.parametrize("name", MODELS)
def test_a_kept_file_still_places_its_rows(name):
    model = load(KEPT / f"{name}.npz")
    assert_allclose(model.transform(EXPECTED[name]["rows"]), EXPECTED[name]["placed"], 0, 1e-9)
    assert attributes(model).keys() >= attributes(fitted(name)[0]).keys() - {
        "dissimilarity_matrix_"
    }


@pytest.mark.parametrize("name", ["PCA-standardised", "UMAP-cosine"])
def test_both_engines_load_and_place(name, engine):
    placed = load(KEPT / f"{name}.npz").transform(EXPECTED[name]["rows"])
    assert_allclose(placed, EXPECTED[name]["placed"], 0, 1e-9)


def test_the_kept_files_cover_every_kind_and_step():
    headers = [json.loads(np.load(KEPT / f"{name}.npz")["model.json"]) for name in MODELS]
    assert {x["version"] for x in headers} == {1}
    assert {x["kind"] for x in headers} == KINDS.keys() and len(KINDS) == 12
    assert {step for x in headers for step in x["steps"]} == FUNCTIONS.keys()


def test_numpy_reads_the_file_without_pickle():
    with np.load(KEPT / "PCA.npz", allow_pickle=False) as file:
        by_hand = (EXPECTED["PCA"]["rows"] - file["steps/0/mean"]) @ file["steps/0/axes"]
    assert_allclose(by_hand, EXPECTED["PCA"]["placed"], 0, 1e-12)


def test_column_names_are_checked_after_loading():
    model, rows = load(KEPT / "PCA-standardised.npz"), EXPECTED["PCA-standardised"]["rows"]
    assert model.standardiser_
    assert list(model.feature_names_in_) == ["a", "größe", '"c"', "長"]
    with pytest.raises(ValueError, match="same order"):
        model.transform(pd.DataFrame(rows, columns=model.feature_names_in_[::-1]))


def test_parameters_that_are_not_plain(tmp_path):
    class Mine(TSNE):
        pass

    x = np.random.default_rng(0).random((9, 3))
    model = Mine(init=x[:, :2], max_iter=np.int32(3), random_state=np.random.RandomState(0))
    model.fit(x).save(tmp_path / "m")
    loaded = load(tmp_path / "m")
    assert (type(loaded), loaded.max_iter, loaded.random_state) == (TSNE, 3, None)
    assert_array_equal(loaded.init, x[:, :2])


def test_an_array_of_many_pieces(tmp_path):
    model = hb_reduce.GaussianRandomProjection(301).fit(np.ones((1, 1000)))
    model.save(tmp_path / "m")
    assert_array_equal(load(tmp_path / "m").components_, model.components_)


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full(*arguments, **named):
        raise OSError("no space left")

    (file := tmp_path / "m.npz").write_bytes(b"earlier")
    with pytest.raises(ValueError, match="not fitted"):
        PCA().save(file)
    monkeypatch.setattr(np.lib.format, "write_array", full)
    with pytest.raises(OSError, match="no space"):
        fitted("PCA")[0].save(file)
    assert [x.read_bytes() for x in tmp_path.iterdir()] == [b"earlier"]


def test_a_killed_save_leaves_the_earlier_file(tmp_path):
    # The process ends after one array, with no chance to tidy up.
    text = """if True:
        import os, sys, numpy, hb_reduce
        def dying(*arguments, write=numpy.lib.format.write_array, **named):
            write(*arguments, **named)
            os._exit(9)
        numpy.lib.format.write_array = dying
        hb_reduce.load(sys.argv[1]).save(sys.argv[2])
    """
    (file := tmp_path / "m.npz").write_bytes(earlier := (KEPT / "PCA.npz").read_bytes())
    assert subprocess.run([sys.executable, "-c", text, KEPT / "NMF.npz", file]).returncode == 9
    assert file.read_bytes() == earlier
    load(KEPT / "NMF.npz").save(file)
    assert type(load(file)) is hb_reduce.NMF


@pytest.mark.parametrize("fault", bad_files())
def test_a_bad_file_gets_a_clear_error(fault, tmp_path):
    data, words = bad_files()[fault]
    (tmp_path / "m.npz").write_bytes(data)
    with pytest.raises(ModelFileError, match=f"cannot load .*m.npz: .*{words}"):
        load(tmp_path / "m.npz")


def test_a_lost_extra_is_noticed(tmp_path):
    parts = members((KEPT / "PCA.npz").read_bytes())
    del parts["extras/rows.npy"]
    (tmp_path / "m").write_bytes(zipped(parts))
    with pytest.raises(ModelFileError, match="has no 'extras/rows'"):
        load(tmp_path / "m")


def test_fuzzed_files_give_a_result_or_a_clear_error(tmp_path):
    count, refused = int(os.environ.get("HB_FUZZ_FILES", 400)), 0
    for name, data, is_resealed in mutants(count):
        (tmp_path / "m").write_bytes(data)
        try:
            model = load(tmp_path / "m")
        except ModelFileError:
            refused += 1
            continue
        try:
            placed = model.transform(EXPECTED[name]["rows"])
        except InputError:
            assert is_resealed
        if not is_resealed:
            assert_allclose(placed, EXPECTED[name]["placed"], 0, 1e-9)
            assert attributes(model).keys() == attributes(load(KEPT / f"{name}.npz")).keys()
    print(f"{refused} of {count} refused")
    assert count / 2 < refused < count


def test_without_scikit_learn_the_error_names_the_extra():
    text = """if True:
        import sys
        sys.modules["sklearn"] = None
        import hb_reduce
        print(hb_reduce.dimension_reduce([[0, 0], [2, 0]], 1).shape)
        for name in ("PCA", "load"):
            try:
                exec(f"from hb_reduce import {name}")
            except ImportError as error:
                print(error)
    """
    shape, *errors = subprocess.check_output([sys.executable, "-c", text], text=True).splitlines()
    assert shape == "(2, 1)"
    assert ["`pip install scikit-learn`" in x for x in errors] == [True, True]
