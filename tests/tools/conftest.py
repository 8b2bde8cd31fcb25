import pytest

from hb.cli.main import main


@pytest.fixture
def hb_command(tmp_path, monkeypatch, capsys):
    """Runs `hb` in an empty folder, and gives its exit status and all that it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        return stop.value.code, "".join(capsys.readouterr())

    return run
