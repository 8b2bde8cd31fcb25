"""Input past a limit is refused by a process that has little time and little memory."""

import os
import subprocess
import sys

import pytest

from hb import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's caps on a process")

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
from hb.cli.main import main
main()
"""


def capped(folder, source, *words):
    if source is not None:
        (folder / "A.hb").write_text(source, encoding="utf-8")
    command = [sys.executable, "-c", CAPPED, *(words or ["check", "A.hb"])]
    settings = os.environ | {"OPENBLAS_NUM_THREADS": "1", "HB_THREADS": "1"}
    done = subprocess.run(command, cwd=folder, env=settings, capture_output=True, encoding="utf-8")
    return done.returncode, done.stderr


def test_a_huge_file_is_not_read(tmp_path):
    with (tmp_path / "A.hb").open("wb") as file:
        file.truncate(8 << 30)
    status, message = capped(tmp_path, None)
    assert status == 1
    assert f"longer than {limits.SOURCE_BYTES:,} bytes" in message


PAST = {
    "signs": ("fn f(x) => " + "-" * 20_000 + "x", "nested more than"),
    "calls": ("".join(f"def d{k + 1} := d{k}\n" for k in range(2_000)) + "def d0 := 1", "nested"),
    "ranges": ("fn f() => " + "sum[i < 2](" * 1_000 + "1" + ")" * 1_000, "nested"),
    "rank": (f"fn f(x) => x[{', '.join('0' * 1_000)}]", "rank 1000"),
    "digits": ("fn f() => " + "9" * 900_000, "error"),
    "quotes": ('fn f(x) => x require x > 0 else "' + '\\"' * 50_000, "error"),
}


@pytest.mark.parametrize("kind", PAST)
def test_a_source_far_past_a_limit(tmp_path, kind):
    source, expected = PAST[kind]
    status, message = capped(tmp_path, source)
    assert status == 1, message[:500]
    assert expected in message
    assert len(message) < 20_000


@pytest.mark.parametrize("engine", ["numpy", "fused"])
def test_a_result_too_large_for_memory(tmp_path, engine, monkeypatch):
    monkeypatch.setenv("HB_ENGINE", engine)
    status, message = capped(tmp_path, "fn f(n)[i < n, j < n] => i · j", "run", "A.hb", "f", "2e6")
    assert status == 1
    assert "2000000×2000000 elements needs 32000.0 GB" in message
