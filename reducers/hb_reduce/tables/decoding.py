"""Decompresses and decodes a text file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, BinaryIO
from zipfile import ZipFile

from hb_reduce.tables import limits
from hb_reduce.tables.messages import format_names, translate_errors
from hb_runtime import InputError

# Among all encodings, one accented letter in a table of numbers is too little evidence.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_CHUNK_BYTES = 1 << 20


def read_text(path: Path, encoding: str | None, notes: list[str]) -> str:
    import chardet

    data = _read_bytes(path)
    if encoding is None:
        result = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) or 1)
        if (encoding := result["encoding"]) is None:
            raise InputError(
                "the file is not text; a binary table must be named .xlsx, .parquet or .npy, "
                "and text in an unusual encoding needs --encoding"
            )
        if not encoding.lower().startswith("utf") and not data.isascii():
            notes.append(f"decoded as {encoding}; if letters look wrong, pass --encoding")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is not a known text encoding") from None
    except UnicodeError as error:
        raise InputError(f"the text is not {encoding} ({error}); pass --encoding") from None


def _read_bytes(path: Path) -> bytes:
    stored_bytes, is_regular_file = path.stat().st_size, path.is_file()
    chunks, byte_count = [], 0
    with (
        path.open("rb") as file,
        translate_errors("a compressed table"),
        _open_stream(file, path.suffix.lower()) as stream,
    ):
        while chunk := stream.read(_CHUNK_BYTES):
            chunks.append(chunk)
            byte_count += len(chunk)
            if is_regular_file:  # a pipe has no position
                limits.check_expansion(byte_count, file.tell())
            if byte_count > max(limits.MAX_TEXT_BYTES, stored_bytes):
                raise InputError(
                    f"the text exceeds {limits.MAX_TEXT_BYTES >> 30} GiB, which is the limit for "
                    "a pipe or a compressed file; save the table as .parquet or .npy"
                )
    return b"".join(chunks)


@contextmanager
def _open_stream(file: BinaryIO, suffix: str) -> Iterator[IO[bytes]]:
    from xopen import xopen

    if suffix != ".zip":
        with xopen(file, "rb", threads=0) as stream:
            yield stream
        return
    with ZipFile(file) as archive:
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
        names = [name for name in names if not name.endswith("/")]
        if len(names) != 1:
            raise InputError(
                f"the archive holds {len(names)} files ({format_names(names)}); extract the table"
            )
        with archive.open(names[0]) as member:
            yield member
