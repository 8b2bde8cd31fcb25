import os

import pytest

from hb_runtime.files import write_atomically


def test_a_new_file_has_the_usual_permissions(tmp_path):
    usual, target = tmp_path / "usual", tmp_path / "out.csv"
    usual.touch()
    with write_atomically(target) as temporary:
        assert temporary.suffix == ".csv"
        temporary.write_text("new")
        assert not target.exists()
    assert target.read_text() == "new"
    assert target.stat().st_mode == usual.stat().st_mode


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    target = tmp_path / "out"
    target.touch(mode=0o600)
    mode = target.stat().st_mode
    with write_atomically(target) as temporary:
        temporary.write_text("new")
    assert (target.read_text(), target.stat().st_mode) == ("new", mode)


def test_a_failure_leaves_the_earlier_file_whole(tmp_path):
    target = tmp_path / "out"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), write_atomically(target) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


def test_a_missing_folder_is_reported_by_the_target(tmp_path):
    with pytest.raises(FileNotFoundError, match="result"), write_atomically(tmp_path / "a/result"):
        pass


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with write_atomically(pipe) as temporary:
            temporary.write_text("new")
        assert (reader.read(), pipe.is_fifo()) == (b"new", True)
