"""Text encodings and compression."""

import bz2
import gzip
import io
import lzma
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from harness.tables import CLEAN, CLEAN_CONTENTS, assert_noted, get_contents
from hb_reduce.tables import limits
from hb_runtime import InputError


def compress_zip(data, names=("table.csv",)):
    with ZipFile(stream := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, data)
    return stream.getvalue()


COMPRESSORS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zip": compress_zip}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("name", ["zoë", "Côte d’Ivoire", "µg €", "£"])
def test_short_files_are_decoded(read_content, encoding, name):
    table = read_content(CLEAN.replace("bob", name).encode(encoding))
    assert table.labels == {"name": ["ann", name, "cy"]}
    assert any("--encoding" in note for note in table.notes) == (encoding == "cp1252")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_come_last(read_content, encoding):
    text = "name,x\n" + f"{'a' * 1000},1.5\n" * 300 + "zoë,2\n"
    assert read_content(text.encode(encoding)).labels["name"][-1] == "zoë"


def test_the_encoding_can_be_given(read_content):
    data = CLEAN.replace("bob", "Иван").encode("cp1251")
    assert_noted(read_content(data), "--encoding")
    assert read_content(data, encoding="cp1251").labels["name"][1] == "Иван"
    for encoding, message in {"utf-8": "not utf-8", "klingon": "not a known text"}.items():
        with pytest.raises(InputError, match=message):
            read_content(data, encoding=encoding)


def test_binary_data_is_not_text(read_content):
    with pytest.raises(InputError, match="not text"):
        read_content(bytes(range(256)) * 4)


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_text(read_content, suffix):
    data, name = COMPRESSORS[suffix](CLEAN.encode()), f"table.csv.{suffix}"
    assert get_contents(read_content(data, name)) == CLEAN_CONTENTS
    with pytest.raises(InputError, match="cannot be read as a compressed table"):
        read_content(data[:-12], name)


def test_compression_needs_no_suffix(read_content):
    assert get_contents(read_content(gzip.compress(CLEAN.encode()))) == CLEAN_CONTENTS


def test_an_archive_of_several_files_lists_them(read_content):
    with pytest.raises(InputError, match=r"2 files \(metadata.csv, data.csv\)"):
        read_content(compress_zip(CLEAN, ["metadata.csv", "data.csv"]), "download.zip")


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz"])
def test_a_decompression_bomb_is_rejected(read_content, suffix):
    bomb = COMPRESSORS[suffix](b"0,0\n" * 250_000) * 3000  # 3 GB
    with pytest.raises(InputError, match="expands to over 300 times"):
        read_content(bomb, f"table.csv.{suffix}")


def test_decompressed_text_has_a_maximum_size(read_content, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 1000)
    text = CLEAN + "di,1,2\n" * 1000
    assert len(read_content(text).values) == 1003
    with pytest.raises(InputError, match="limit for a pipe or a compressed file"):
        read_content(gzip.compress(text.encode()))


def test_text_that_cannot_fit_in_memory_is_rejected(read_content, monkeypatch):
    monkeypatch.setattr(limits, "_MIN_ROW_BYTES", 10**15)
    with pytest.raises(InputError, match="parsing 4 rows of text needs over"):
        read_content(CLEAN)
