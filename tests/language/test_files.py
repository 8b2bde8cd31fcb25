"""Modules, exports, encodings and names of files."""

import locale
import os
import subprocess
import sys

import pytest

import hb
from hb.program import Program


def written(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / f"{name}.hb").write_text(text, encoding="utf-8")
    return folder


def test_all_exports_each_def_that_is_not_private():
    source = "def a ≔ 1\nprivate def b ≔ 2\nfn scaledCoords(x) ↦ x + a + b"
    assert hb.compile(source).__all__ == ["scaled_coords"]
    assert hb.compile(source, all=True).__all__ == ["a", "scaled_coords"]


def test_a_module_is_found_beside_the_file_then_on_the_path_then_in_the_prelude(tmp_path):
    main = written(tmp_path / "own", Main="open Prelude.Kernels\nfn f() ↦ found") / "Main.hb"
    with pytest.raises(hb.CompileError, match="`found` is not defined"):
        hb.load(main)
    written(written(tmp_path / "other") / "Prelude", Kernels="def found ≔ 1")
    assert hb.load(main, path=[tmp_path / "other"]).f() == 1
    written(tmp_path / "own" / "Prelude", Kernels="def found ≔ 2")
    assert hb.load(main, path=[tmp_path / "other"]).f() == 2


def test_modules_that_disagree_are_an_error_only_at_the_use(tmp_path):
    written(tmp_path, A="def x ≔ 1", B="def x ≔ 2", C="open A")
    assert hb.compile("open A open B fn f() ↦ 3", path=[tmp_path]).f() == 3
    assert hb.compile("open A open C fn f() ↦ x", path=[tmp_path]).f() == 1
    with pytest.raises(hb.CompileError, match=r"source.hb:1:24: .* defined in both A and B"):
        hb.compile("open A open B fn f() ↦ x", path=[tmp_path])


def test_a_private_def_is_not_opened(tmp_path):
    written(tmp_path, A="private def x ≔ 1")
    with pytest.raises(hb.CompileError, match="`x` is not defined"):
        hb.compile("open A fn f() ↦ x", path=[tmp_path])


def test_a_cycle_of_modules_is_an_error(tmp_path):
    written(tmp_path, A="open B", B="open A")
    with pytest.raises(hb.CompileError, match=r"B\.hb:1:6: error: opening A here makes a cycle"):
        hb.load(tmp_path / "A.hb")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_any_line_ending_with_or_without_a_mark(ending, encoding, tmp_path):
    path = tmp_path / "A.hb"
    path.write_bytes(f"# one{ending}## Doc.{ending}fn f(x) ↦ 2·x{ending}".encode(encoding))
    assert hb.load(path).f(2) == 4
    assert hb.load(path).f.__doc__.startswith("Doc.\n")


def test_another_encoding_is_named_as_the_mistake(tmp_path):
    (tmp_path / "A.hb").write_bytes("\nfn f(x) => 2·x".encode("latin-1"))
    with pytest.raises(hb.CompileError, match=r"A\.hb:2:13: error: this file is not UTF-8"):
        hb.load(tmp_path / "A.hb")


def test_a_console_that_cannot_print_the_symbols_still_gets_the_message(tmp_path):
    path = written(tmp_path, A="def f(x) = x") / "A.hb"
    command = [sys.executable, "-c", "from hb.cli.main import main; main()", "check", path]
    done = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert done.returncode == 1
    assert b"A.hb:1:10: error" in done.stdout + done.stderr
    assert b"Traceback" not in done.stderr


def test_literals_round_trip_whatever_the_locale(monkeypatch):
    def files():
        program = Program.from_text("fn f(x) ↦ (0.1 + 0.2 + x, 1e-300 · x, 1234.5 · x)")
        return program.python_files() | program.csharp_files()

    usual = files()
    # Few machines have a German locale installed, so its conventions stand in for it.
    german = locale.localeconv() | {"decimal_point": ",", "thousands_sep": ".", "grouping": [3, 0]}
    monkeypatch.setattr(locale, "localeconv", lambda: german)
    assert files() == usual
    for name in ("source.py", "Source.Kernels.cs"):
        assert "0.30000000000000004" in usual[name]
        assert "1e-300" in usual[name].lower()
