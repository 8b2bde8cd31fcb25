"""Fixtures that run a test on every target.

They compile from the .hb sources, except that a full run takes the Prelude from generated/.
"""

import gc
import warnings
from pathlib import Path

import pytest

from harness import ROOT, assemblies
from harness.coverage import Coverage
from harness.programs import GeneratedProgram
from harness.targets import Target
from hb.runners import find_dotnet

TESTS = ROOT / "tests"


def pytest_configure(config):
    config.addinivalue_line("markers", "chaotic: rounding grows, so C# is not compared with Python")
    has_csharp = find_dotnet(assemblies.LOCAL_SDK) is not None
    config.pluginmanager.register(Coverage(has_csharp and _is_full_run(config)), "hb-coverage")
    GeneratedProgram.is_enabled = _is_full_run(config)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker builds the C# assembly, and one compiles each test file's programs."""
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        uses_assembly = "csharp" in (parameters.get("target"), parameters.get("compiled"))
        item.add_marker(pytest.mark.xdist_group("csharp" if uses_assembly else item.path.stem))


def _is_full_run(config):
    narrowing = ("keyword", "markexpr", "deselect", "ignore", "ignore_glob", "lf", "collectonly")
    if any(config.getoption(name, None) for name in narrowing):
        return False
    return any((config.invocation_params.dir / x).resolve() in (ROOT, TESTS) for x in config.args)


@pytest.fixture(autouse=True)
def _freeze_survivors():
    """Cached programs hold millions of objects, which every full collection would scan again."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def _assemblies(request):
    """A full run shares one assembly. A smaller one shares the files that are its parameters."""
    if _is_full_run(request.config):
        files = {*(ROOT / "definitions").rglob("*.hb"), *TESTS.rglob("*.hb")}
        files -= {*(TESTS / "errors").rglob("*.hb")}
    else:
        calls = [item.callspec for item in request.session.items if hasattr(item, "callspec")]
        values = [x for call in calls if "csharp" in call.id for x in call.params.values()]
        files = {x for x in values if isinstance(x, Path) and x.suffix == ".hb"}
    built = assemblies.Assemblies(sorted(files))
    yield built
    built.close()


def _target(request, built):
    if request.param == "csharp":
        assemblies.dotnet()
    if request.param == "fused":
        # A test of the kernels must not pass on NumPy, which stands in when they cannot run.
        warnings.filterwarnings("error", "hb is running on NumPy alone")
    compared = request.config.pluginmanager.get_plugin("hb-coverage").compared
    is_chaotic = request.node.get_closest_marker("chaotic")
    return Target(request.param, built, None if is_chaotic else compared)


@pytest.fixture(params=["interpreter", "numpy", "fused", "csharp"])
def target(request, _assemblies):
    """`target.prelude("Manifold").mdsCoords(d)` or `target.file(path).someFn(x)`."""
    return _target(request, _assemblies)


@pytest.fixture(params=["numpy", "fused", "csharp"])
def compiled(request, _assemblies):
    """As `target`, without the slow interpreter."""
    return _target(request, _assemblies)


@pytest.fixture(params=["numpy", "fused"])
def engine(request, monkeypatch):
    monkeypatch.setenv("HB_ENGINE", request.param)
    return request.param


@pytest.fixture
def dotnet():
    """The path of the `dotnet` program."""
    return assemblies.dotnet()
