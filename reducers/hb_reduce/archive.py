"""The container of a model file: an uncompressed .npz that also holds one JSON header.

Reading trusts no size in the file, so it never takes much more memory than the file is long.
"""

import io
import json
import math
import os
import re
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hb_runtime import InputError
from hb_runtime.files import write_atomically

Path = str | os.PathLike[str]
Arrays = Mapping[str, NDArray[Any]]

FORMAT, VERSION = "hb-model", 1
_HEADER = "model.json"
_MAGIC = b"\x93NUMPY\x01\x00"
_TYPES = {"f": "<f8", "i": "<i8", "u": "<i8", "b": "|b1"}
# NumPy's own reader evaluates this line, and allocates whatever shape it finds there.
_LAYOUT = re.compile(
    rb"\{'descr': '(<f8|<i8|\|b1)', 'fortran_order': False, "
    rb"'shape': \((?:(\d{1,10}),(?: (\d{1,10}))?)?\), \} *\n"
)


class ModelFileError(InputError):
    """A file is damaged, is not a model, or is of a newer version."""


def write_archive(path: Path, header: Mapping[str, Any], arrays: Arrays) -> None:
    """The same model always gives the same bytes: `ZipInfo` puts one fixed date on each member."""
    whole = {"format": FORMAT, "version": VERSION, **header, "arrays": list(arrays)}
    text = json.dumps(whole, indent=1, allow_nan=False)
    with write_atomically(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), text)
        for name, array in arrays.items():
            plain = np.asarray(array, _TYPES[array.dtype.kind], order="C")
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, plain, (1, 0), allow_pickle=False)


def read_archive(path: Path) -> tuple[dict[str, Any], Arrays]:
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _contents(archive, os.fstat(file.fileno()).st_size)
        except ModelFileError:
            raise
        # This is what zipfile and json raise for bytes that make no sense.
        except (
            zipfile.BadZipFile,
            EOFError,
            OSError,
            RuntimeError,
            ValueError,
            OverflowError,
        ) as e:
            raise ModelFileError(f"it is damaged, or is not a model file ({e})") from None


def _contents(archive: zipfile.ZipFile, length: int) -> tuple[dict[str, Any], Arrays]:
    members = archive.infolist()
    if _HEADER not in archive.namelist():
        raise ModelFileError(f"it is not a model file, since it has no {_HEADER}")
    claimed = sum(max(x.file_size, x.compress_size) for x in members)
    if claimed > length or any(x.compress_type != zipfile.ZIP_STORED for x in members):
        raise ModelFileError("its members are compressed, or claim more bytes than the file has")
    if len(set(archive.namelist())) < len(members):
        raise ModelFileError("it is damaged: two members have the same name")
    header = json.loads(archive.read(_HEADER).decode())
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ModelFileError(f"it is not a model file, since its format is not {FORMAT}")
    version = header.get("version")
    if type(version) is not int or version < 1:
        raise ModelFileError("it is damaged: it has no version")
    if version > VERSION:
        raise ModelFileError(f"it has version {version}, and this hb reads {VERSION}; upgrade hb")
    # A zip's own list of members has no checksum.
    stored = {x.filename[:-4]: x for x in members if x.filename.endswith(".npy")}
    listed = header.get("arrays")
    if not isinstance(listed, list) or not all(isinstance(name, str) for name in listed):
        raise ModelFileError("it is damaged: its header has no valid arrays")
    if missing := [name for name in listed if name not in stored]:
        raise ModelFileError(f"it is damaged: it has no {missing[0]!r:.60}")
    return header, {name: _array(archive, stored[name], length) for name in dict.fromkeys(listed)}


def _array(archive: zipfile.ZipFile, info: zipfile.ZipInfo, length: int) -> NDArray[Any]:
    with archive.open(info) as member:
        magic, size = member.read(len(_MAGIC)), int.from_bytes(member.read(2), "little")
        layout = _LAYOUT.fullmatch(member.read(size))
        if magic != _MAGIC or not layout:
            raise ModelFileError(f"it is damaged: {info.filename} is not a plain array of numbers")
        dtype = np.dtype(layout[1].decode())
        shape = [int(x) for x in layout.groups()[1:] if x]
        left = info.file_size - len(_MAGIC) - 2 - size
        if math.prod(shape) * dtype.itemsize != left or max(shape, default=0) > length:
            raise ModelFileError(f"it is damaged: {info.filename} is not as long as its shape says")
        array = np.empty(shape, dtype)
        flat, piece = array.reshape(-1).view(np.uint8), io.DEFAULT_BUFFER_SIZE * 128
        for start in range(0, left, piece):
            flat[start : start + piece] = np.frombuffer(member.read(piece), np.uint8)
        return array
