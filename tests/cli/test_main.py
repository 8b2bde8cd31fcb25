"""`hb check`, `hb warm`, and how the command behaves as a process."""

import os
import signal
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import pytest

from hb.program import Program

HB = [sys.executable, "-c", "from hb.cli.main import main; main()"]


def test_version(hb):
    assert hb("--version").out == f"hb {version('hb-lang')}\n"


def test_check_reports_each_mistake_once_and_writes_nothing(hb, put):
    put("Library.hb", "def unused(x) ≔ x + missing")
    put("A.hb", "open Library\nfn f(x) ↦ x")
    put("B.hb", "fn f(x) ↦ x")
    outcome = hb("check", ".", status=1)
    assert outcome.err.count("Library.hb:1:21: error") == 1
    assert outcome.out == "Checked 3 files: 1 error, 0 warnings\n"
    assert sorted(os.listdir()) == ["A.hb", "B.hb", "Library.hb"]


def test_a_warning_fails_only_a_strict_check(hb, put):
    source = put(
        "A.hb", 'fn f(u: n, k, v: n) ↦ u · k · v\n  require columns(k) > 0 else "k is empty"'
    )
    assert "warning" in hb("check", source).err
    hb("check", source, "--strict", status=1)


def test_a_source_with_a_byte_order_mark_and_crlf(hb):
    Path("A.hb").write_bytes("\ufeff# twice\r\nfn f(x) ↦ 2 · x\r\n".encode())
    assert hb("run", "A.hb", "f", "4").out == "8.0\n"


def test_a_fault_in_hb_is_called_one(hb, put, monkeypatch):
    monkeypatch.setattr(Program, "warnings", lambda _: 1 / 0)
    source = put("A.hb", "fn f(x) ↦ x")
    assert "internal error: ZeroDivisionError" in hb("check", source, status=70).err
    monkeypatch.setenv("HB_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        hb("check", source)


def test_a_bad_setting_is_a_mistake(hb, put, monkeypatch):
    monkeypatch.setenv("HB_ENGINE", "gpu")
    report = hb("run", put("A.hb", "fn f(x: n) ↦ 2 · x"), "f", "[1]", status=1).err
    assert "HB_ENGINE must be" in report


def test_a_console_without_the_symbols_still_gets_the_message(tmp_path, put):
    words = ["check", put("A.hb", "def f(φ) ≔ φ − y"), put("B.hb", "def f(x) = x")]
    narrow = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(HB + words, cwd=tmp_path, env=narrow, capture_output=True, text=True)
    assert done.returncode == 1
    assert r"def f(\u03c6) := \u03c6 - y" in done.stderr
    assert "gives its value with `:=`\n" in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_stops_a_long_loop(tmp_path, put, engine):
    put("A.hb", "fn spin(0, x: n) ↦ x\nfn spin(t, x: n) ↦ spin(t − 1, sin(x) + 1)")
    put("x.csv", "name,x\na,1\nb,2\n")
    words = ["run", "A.hb", "spin", "1e15", "x.csv", "--out", "y.csv"]
    # A shell that starts the tests in the background has them ignore the signal.
    heeding = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    command = [*HB[:2], heeding + HB[2], *words]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "not used as numbers" in process.stderr.readline()
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[1].strip() == ""
        finally:
            process.kill()
    assert process.returncode == 130
    assert sorted(os.listdir(tmp_path)) == ["A.hb", "x.csv"]


def test_after_warming_a_call_needs_no_compiling(tmp_path, put):
    put("A.hb", "open Prelude.Neighbours\nfn f(x: n×p) ↦ nearest(exp(x), 1)")
    own = os.environ | {"HB_CACHE": str(tmp_path / "cache"), "HB_ENGINE": "fused"}
    subprocess.run([*HB, "warm", "A.hb", "--shared"], cwd=tmp_path, env=own, check=True)
    assert all(file.stat().st_mode & 0o044 == 0o044 for file in tmp_path.glob("cache/**/*"))
    subprocess.run([*HB, "build", "A.hb"], cwd=tmp_path, env=own, check=True)
    call = "import a, sys; print(a.f([[0], [1], [3]]).tolist(), 'numba' in sys.modules, "
    call += "'functions' in vars(a._fused))"
    printed = subprocess.check_output(
        [sys.executable, "-c", call], cwd=tmp_path, env=own, text=True
    )
    assert printed == "[[1], [0], [1]] False True\n"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nothing_here", "neither a file nor a module"),
        ("json", "holds no module that hb generated"),
        ("own.py", "holds no module that hb generated"),
        ("gone.py", "gone.py"),
        ("Gone.hb", "there is no file Gone.hb"),
    ],
)
def test_warm_says_what_it_cannot_find(hb, put, name, message):
    put("own.py", "raise SystemExit(5)")
    assert message in hb("warm", name, status=1).err


def test_warm_says_when_the_cache_cannot_be_written(hb, put, monkeypatch):
    monkeypatch.setenv("HB_CACHE", str(put("file", "") / "cache"))
    assert "cache" in hb("warm", status=1).err
