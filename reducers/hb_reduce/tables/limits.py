"""Limits that stop a small file from expanding until it exhausts memory."""

from hb_runtime import InputError
from hb_runtime.memory import room

MAX_EXPANSION_RATIO = 300
UNCHECKED_BYTES = 16 << 20  # a file may expand to this at any ratio
MAX_TEXT_BYTES = 2 << 30  # of decompressed text
_MIN_ROW_BYTES, _MIN_CELL_BYTES = 200, 24  # of the Python objects that hold them
_MAX_PADDING_RATIO = 20
_UNCHECKED_CELLS = 1_000_000


def get_expansion_limit(stored_bytes: int) -> int:
    return max(UNCHECKED_BYTES, MAX_EXPANSION_RATIO * stored_bytes)


def check_expansion(expanded_bytes: int, stored_bytes: int) -> None:
    if expanded_bytes > get_expansion_limit(stored_bytes):
        raise InputError(
            f"the file expands to over {MAX_EXPANSION_RATIO} times its size, which is the limit; "
            "if it is a real table, save it as uncompressed text or .npy"
        )


def check_text_memory(text: str) -> None:
    """Fail before parsing if the rows cannot fit in memory."""
    row_count = text.count("\n")
    cell_count = row_count + max(map(text.count, ",;\t"))
    byte_count = 2 * len(text) + row_count * _MIN_ROW_BYTES + cell_count * _MIN_CELL_BYTES
    try:
        room(byte_count // 8)
    except InputError:
        raise InputError(
            f"parsing {row_count:,} rows of text needs over {byte_count / 1e9:.1f} GB of memory, "
            "which is more than is available; save the table as .parquet or .npy"
        ) from None


def check_padding(row_count: int, column_count: int, cell_count: int) -> None:
    """Padding many short rows to the width of one long row would take quadratic memory."""
    if row_count * column_count > max(_UNCHECKED_CELLS, _MAX_PADDING_RATIO * cell_count):
        raise InputError(
            f"the table spans {row_count:,} rows and {column_count:,} columns, but the file has "
            f"only {cell_count:,} cells; remove any cells that lie outside the table"
        )
