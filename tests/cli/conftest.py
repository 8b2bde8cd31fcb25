"""Runs the `hb` command inside this process, in an empty folder."""

from pathlib import Path
from typing import NamedTuple

import pytest

from hb.cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def hb(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(*words, status=0):
        with pytest.raises(SystemExit) as ended:
            main([str(word) for word in words])
        outcome = Outcome(ended.value.code, *capsys.readouterr())
        assert outcome.status == status, outcome
        return outcome

    return command


@pytest.fixture
def put(tmp_path):
    """Writes a text file in that folder."""

    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return Path(name)

    return write
