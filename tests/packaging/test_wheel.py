"""A wheel, built from the sdist and installed outside the checkout, holds all that hb needs."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import venv

import pytest

from harness import ROOT
from hb.runners import build
from hb.targets.csharp import runtime_files

SOURCE = "open Prelude.Manifold\nfn flat(d) ↦ leading(mdsCoords(d), 1)"
LINE = "[[0, 2, 4], [2, 0, 2], [4, 2, 0]]"

CALLER = """
var flat = Acme.Model.Flat(new double[,] { { 0, 2, 4 }, { 2, 0, 2 }, { 4, 2, 0 } });
System.Console.Write(System.Text.Json.JsonSerializer.Serialize(new[] { flat[0, 0], flat[2, 0] }));
"""


def output(*words, cwd):
    plain = {k: v for k, v in os.environ.items() if k not in ("HB_ENGINE", "PYTHONPATH")}
    done = subprocess.run(words, cwd=cwd, env=plain, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The folder of programs of a new environment with the wheel in it."""
    home = tmp_path_factory.mktemp("wheel")
    output(sys.executable, "-m", "build", "--no-isolation", "--outdir", home, ROOT, cwd=home)
    venv.create(home / "env", symlinks=os.name == "posix")
    paths = sysconfig.get_paths("venv", {"base": home / "env", "platbase": home / "env"})
    (wheel,) = home.glob("*.whl")
    pip = (sys.executable, "-m", "pip", "--python", home / "env")
    output(*pip, "install", "--no-deps", "--no-index", "--no-compile", wheel, cwd=home)
    # The dependencies are borrowed. That folder's own .pth files, which name the checkout, are not.
    (home / paths["purelib"] / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return home / paths["scripts"]


def test_the_installed_wheel(programs, tmp_path):
    python, hb = programs / "python", programs / "hb"
    (tmp_path / "Model.hb").write_text(SOURCE, encoding="utf-8")

    places = "import hb, hb_prelude, hb_reduce, hb_runtime\n"
    places += "for module in hb, hb_prelude, hb_reduce, hb_runtime: print(module.__file__)"
    for place in output(python, "-c", places, cwd=tmp_path).splitlines():
        assert place.startswith(str(programs.parent))

    printed = json.loads(output(hb, "run", "Model.hb", "flat", LINE, cwd=tmp_path))
    assert [x for (x,) in printed] == pytest.approx([2, 0, -2])

    output(hb, "build", "Model.hb", cwd=tmp_path)
    small_calls = f"""
import sys, model
from hb_prelude import manifold
print(model.flat({LINE})[0, 0].round(9), manifold.mds_strength({LINE})[0].round(9))
print([x for x in ("hb", "lark", "jinja2", "scipy", "numba", "llvmlite") if x in sys.modules])
"""
    assert output(python, "-c", small_calls, cwd=tmp_path) == "2.0 8.0\n[]\n"


def test_the_installed_wheel_writes_csharp_that_runs(programs, dotnet, tmp_path):
    hb = programs / "hb"
    (tmp_path / "Model.hb").write_text(SOURCE, encoding="utf-8")
    settings = ("--namespace", "Acme", "--out", "cs")
    output(hb, "build", "Model.hb", "--target", "csharp", *settings, cwd=tmp_path)
    output(hb, "msbuild", "--out", "cs", cwd=tmp_path)
    found = {x.relative_to(tmp_path / "cs").as_posix() for x in (tmp_path / "cs").rglob("*.*")}
    assert found == {"Model.cs", "Model.Kernels.cs", "Hb.targets", *runtime_files()}

    sources = {x: (tmp_path / "cs" / x).read_text("utf-8") for x in found - {"Hb.targets"}}
    assembly = build(dotnet, sources | {"Caller.cs": CALLER}, tmp_path / "app")
    assert json.loads(output(dotnet, assembly, cwd=tmp_path)) == pytest.approx([2, -2])


def test_the_distribution_is_hb_lang(programs):
    """The name `hb` belongs to an unrelated package, so no text may advise installing it."""
    (wheel,) = programs.parents[1].glob("*.whl")
    assert wheel.name.startswith("hb_lang-")
    patterns = (
        "*.md",
        "*.toml",
        "docs/*.md",
        "compiler/**/*.*",
        "reducers/**/*.py",
        "runtime/**/*.py",
    )
    paths = [path for pattern in patterns for path in ROOT.glob(pattern) if path.suffix != ".pyc"]
    advice = re.compile(r"\bhb\[|pip install ['\"]?hb\b(?!-)")
    assert [path for path in paths if advice.search(path.read_text("utf-8"))] == []
