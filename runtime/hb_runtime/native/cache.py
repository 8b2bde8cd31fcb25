"""Machine code on disk. Any fault is a miss: the cache can cost time, never an answer."""

import contextlib
import hashlib
import os
import stat
from pathlib import Path

_CHECKSUM_SIZE = hashlib.sha256().digest_size


def read(key: str) -> bytes | None:
    """The code stored under this key, if it is there and whole."""
    try:
        entry = (folder() / key).read_bytes()
    except OSError:
        return None
    checksum, code = entry[:_CHECKSUM_SIZE], entry[_CHECKSUM_SIZE:]
    return code if checksum == _checksum(key, code) else None


def write(key: str, code: bytes) -> None:
    """Store the code if possible. Readers see the whole entry or none of it."""
    with contextlib.suppress(OSError):
        draft = folder() / f"{key}.{os.urandom(8).hex()}.draft"
        try:
            draft.write_bytes(_checksum(key, code) + code)
            draft.chmod(0o644)  # the folder decides who reads it
            draft.replace(draft.with_name(key))
        finally:
            draft.unlink(missing_ok=True)


def _checksum(key: str, code: bytes) -> bytes:
    return hashlib.sha256(key.encode() + code).digest()


def folder() -> Path:
    """The cache's folder, made if need be. It holds code to run, so no one else may write to it.

    One that root has filled is trusted too. Other users can read it once its mode is 755.
    """
    root = os.environ.get("HB_CACHE")
    if not root:
        import platformdirs

        root = platformdirs.user_cache_dir("hb", appauthor=False)
    kernels = Path(root, "kernels")
    if not kernels.is_dir():
        Path(root).mkdir(mode=0o700, parents=True, exist_ok=True)
        kernels.mkdir(mode=0o700, exist_ok=True)
    if hasattr(os, "geteuid"):
        status = kernels.stat()
        if status.st_uid not in (0, os.geteuid()) or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
            raise PermissionError(f"other users can write to {kernels}")
    return kernels
