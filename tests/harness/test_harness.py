"""The comparison between targets, and the guard on the Prelude, notice what they should."""

import shlex
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from harness import assemblies
from harness.coverage import Coverage, exported
from hb.program import Program
from hb.runners import BuildError, build, csharp_runners, difference
from hb_runtime import InputError


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (1 + 1e-8, 1.0),
        (1, 1.0),
        ([1.0], [[1.0]]),
        ([np.nan], [1.0]),
        ([-np.inf], [np.inf]),
        ([2**62 + 1], [2**62]),
        ((1, (2, 3)), (1, (2, 4))),
        (InputError("a"), InputError("b")),
        (InputError("a"), 1.0),
    ],
)
def test_a_difference_is_noticed(got, expected):
    assert difference(got, expected)
    assert difference(got, got) is None


def test_rounding_is_no_difference():
    assert difference([1e6 + 1e-5, 1e-7], [1e6, 0.0]) is None


@pytest.mark.parametrize("left_out", [[], ["Manifold.isomap"]])
def test_the_guard_fails_a_run_that_leaves_a_function_out(left_out):
    coverage = Coverage(is_enforced=True)
    coverage.pytest_testnodedown(
        SimpleNamespace(workeroutput={"compared": exported() - {*left_out}})
    )
    session = SimpleNamespace(config=None, exitstatus=pytest.ExitCode.OK)
    coverage.pytest_sessionfinish(session)
    assert (coverage.missing, session.exitstatus) == (left_out, len(left_out))


@pytest.mark.parametrize(
    ("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)]
)
def test_without_dotnet_a_test_skips_but_fails_in_ci(ci, outcome, monkeypatch):
    monkeypatch.setattr(assemblies, "find_dotnet", lambda folder: None)
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="no dotnet") as caught:
        assemblies.dotnet()
    assert caught.type is outcome


def test_a_warning_fails_the_build(dotnet, tmp_path):
    with pytest.raises(BuildError, match="CS0168"):
        build(dotnet, {"A.cs": "int unused;"}, tmp_path)


def test_programs_of_one_name_share_an_assembly(dotnet):
    programs = [Program.from_text(f"fn f(x, y = 1) ↦ x {sign} y") for sign in "+−"]
    with csharp_runners(dotnet, programs) as (plus, minus):
        assert (plus.f(5), minus.f(5, y=2)) == (6, 3)
        with pytest.raises(TypeError, match=r"do not fit f\(x, y\)"):
            plus.f(5, z=2)


@pytest.mark.skipif(sys.platform == "win32", reason="the wrapper is a shell script")
def test_the_sdk_is_found_behind_a_wrapper(dotnet, tmp_path):
    wrapper, sources = tmp_path / "dotnet", {"Main.cs": "return 0;"}
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(str(dotnet))} "$@"\n')
    wrapper.chmod(0o755)
    assert build(wrapper, sources, tmp_path / "built").is_file()
    wrapper.write_text("#!/bin/sh\necho '8.0.100 [/nowhere/sdk]'\n")
    with pytest.raises(BuildError, match="10 SDK"):
        build(wrapper, sources, tmp_path / "built")
