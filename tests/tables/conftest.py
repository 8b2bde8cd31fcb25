import pytest

from hb_reduce.tables import ReadOptions, read_table


@pytest.fixture
def read_content(tmp_path):
    """Writes text or bytes to a file, and reads it as a table."""

    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, ReadOptions(**options))

    return read
