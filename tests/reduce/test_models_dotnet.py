"""Fit in Python, apply in .NET, through the Hb.Prelude package."""

import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness import assemblies
from harness.models import KEPT, MODELS, bad_files, fitted, mutants
from harness.projects import build_with_prelude, output
from hb_reduce import GaussianRandomProjection

EXPECTED = json.loads((KEPT / "expected.json").read_text())


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    """Takes pairs of a file's bytes and rows, and gives what C# made of each."""
    dotnet, app = assemblies.dotnet(), tmp_path_factory.mktemp("models") / "app"
    app.mkdir()
    shutil.copy(Path(__file__).with_name("PlaceRows.cs"), app)
    assembly = build_with_prelude(dotnet, app)

    def run(pairs):
        folder, jobs = tmp_path_factory.mktemp("jobs"), []
        for i, (data, rows) in enumerate(pairs):
            (folder / f"{i}.npz").write_bytes(data)
            jobs.append(
                {"file": f"{i}.npz", "rows": np.array(rows).tolist(), "asStream": i % 2 > 0}
            )
        (folder / "jobs.json").write_text(json.dumps(jobs).replace("NaN", '"NaN"'))
        return json.loads(output(dotnet, assembly, "jobs.json", cwd=folder))

    return run


def test_every_kind_and_option_agrees_with_python(place, tmp_path):
    def saved(model):
        model.save(tmp_path / "m")
        return (tmp_path / "m").read_bytes()

    wide = np.random.default_rng(0).random((3, 1000))  # its map is read in several pieces
    cases = [*map(fitted, MODELS), (GaussianRandomProjection(301, random_state=0).fit(wide), wide)]
    for name in ("ClassicalMDS", "Isomap", "TSNE", "UMAP"):
        model, distances = fitted(f"{name}-precomputed")
        cases.append((model, distances - 1e-12))  # negative by rounding, as `1 - similarity` is
    results = place((saved(model), rows) for model, rows in cases)
    for (model, rows), result in zip(cases, results, strict=True):
        assert "placed" in result, (model, result)
        assert_allclose(result["placed"], model.transform(rows), 0, 1e-9, err_msg=repr(model))
        assert (result["kind"], result["inputs"]) == (type(model).__name__, model.n_features_in_)
        assert (result["featureNames"] or []) == list(getattr(model, "feature_names_in_", []))


def test_the_kept_files_still_place_their_rows(place):
    results = place(((KEPT / f"{x}.npz").read_bytes(), EXPECTED[x]["rows"]) for x in MODELS)
    for name, result in zip(MODELS, results, strict=True):
        assert_allclose(result["placed"], EXPECTED[name]["placed"], 0, 1e-9, err_msg=name)


def test_bad_files_and_bad_rows_get_clear_errors(place):
    good, faults = (KEPT / "PCA.npz").read_bytes(), bad_files()
    pairs = [(good, [[1, 2]]), (good, [[1, 2, np.nan, 4]])]
    narrow, gap, *results = place(pairs + [(data, [[0] * 4]) for data, _ in faults.values()])
    assert narrow["refused"] == "this PCA takes 4 columns, not 2"
    assert "[0, 2] must be a finite number" in gap["refused"]
    for (fault, (_, words)), result in zip(faults.items(), results, strict=True):
        assert re.match(f"cannot load .*{words}", result.get("unread", "")), (fault, result)


def test_fuzzed_files_give_a_result_or_a_clear_error(place):
    cases = list(mutants(int(os.environ.get("HB_FUZZ_FILES", 400))))
    results = place((data, EXPECTED[name]["rows"]) for name, data, _ in cases)
    for (name, _, is_resealed), result in zip(cases, results, strict=True):
        if not is_resealed and "unread" not in result:
            assert_allclose(result["placed"], EXPECTED[name]["placed"], 0, 1e-9)
    refused = sum("unread" in x for x in results)
    print(f"{refused} of {len(cases)} refused")
    assert len(cases) / 2 < refused < len(cases)
