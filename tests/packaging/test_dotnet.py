"""Fresh .NET projects that use the packed Prelude, generated classes and Hb.targets."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

from harness import ROOT
from harness.projects import (
    LOCAL_FEED_ONLY,
    PROJECT,
    QUICK,
    build_with_prelude,
    output,
    packed_prelude,
    put,
)

COORDS = [[1.33333, 0, 0], [0.333333, 0, 0], [-1.66667, 0, 0]]
FIGURES = {
    "coords": COORDS,
    "strength": [4.66667, 0, 0],
    "straight": [0, 1, 2, 2.23607, 2.82843, 2.23607, 2],
    "along": [0, 1, 2, 3, 4, 5, 6],
    "unrolled": [3, 2, 1, 0, -1, -2, -3],
    "weights": [2, 1],
    "axes": [[1, 0], [0, 1]],
    "docs": [[2, 0], [0, 1], [0, 0]],
    "w": [[1.5], [3], [4.5]],
    "h": [[0.666667, 1.33333]],
    "fit": [[1, 2], [2, 4], [3, 6]],
    "low": [[2.12132, -0.707107], [0, 0]],
    "packed": COORDS,
    "own": 42,
}


def test_the_examples_beside_the_packed_prelude(dotnet, tmp_path):
    with zipfile.ZipFile(packed_prelude()) as package:
        assert b"M:Hb.Prelude.Manifold.MdsCoords(" in package.read("lib/net10.0/Hb.Prelude.xml")

    app = tmp_path / "app"
    app.mkdir()
    shutil.copy(Path(__file__).with_name("Examples.cs"), app)
    own = put(tmp_path / "Acme" / "Own.hb", "fn twice(x) ↦ 2 · x")
    for source in (ROOT / "definitions" / "Examples" / "Shapes.hb", own):
        output("hb", "build", source, "--target", "csharp", "--out", "Generated", cwd=app)

    results = json.loads(output(dotnet, build_with_prelude(dotnet, app), cwd=app))
    for name, figures in FIGURES.items():
        rounded = np.vectorize(lambda value: float(f"{value:.6g}"))(results[name])
        assert_allclose(rounded, np.array(figures, float), 0, 1e-12, err_msg=name, strict=True)
    assert results["refusal"] == "isomap: k must be a whole number, but it is 2.5"


def test_msbuild_compiles_sources_when_they_change(dotnet, tmp_path):
    app = tmp_path / "my app"
    put(tmp_path / "nuget.config", LOCAL_FEED_ONLY)
    (tmp_path / "feed").mkdir()
    settings = '<Import Project="Hb.targets" /><ItemGroup><HbPath Include="../lib" /></ItemGroup>'
    put(app / "app.csproj", PROJECT.format(settings))
    put(app / "Program.cs", "Console.Write(Maths.Model.Scaled(7));")
    model = put(app / "Maths" / "Model.hb", "open Factor\nfn scaled(x) ↦ factor · x")
    spare = put(app / "it's a $spare;.hb", "fn same(x) ↦ x")
    factor = put(tmp_path / "lib" / "Factor.hb", "def factor ≔ 2")
    output("hb", "msbuild", cwd=app)
    output(dotnet, "build", "-o", "bin", *QUICK, cwd=app)
    assert output(dotnet, "bin/app.dll", cwd=app) == "14"

    def generate(succeeds=True):
        """hb's step alone, without the C# compiler's seconds."""
        words = (dotnet, "msbuild", "-t:HbCompile", "-v:normal", "-nodeReuse:false", "-tl:off")
        return output(*words, cwd=app, succeeds=succeeds)

    assert 'Skipping target "HbGenerate"' in generate()
    put(factor, "def factor ≔ 3")
    assert "1 file written" in generate()

    assert list(app.rglob("*Spare*.cs"))
    spare.unlink()
    put(model, "# a mistake\nfn scaled(x) ↦ 2 · y")
    # MSBuild prints this form only for a place that it understood, and so can an IDE.
    assert f"{model}(2,20): error" in generate(succeeds=False)
    assert not list(app.rglob("*Spare*.cs"))
