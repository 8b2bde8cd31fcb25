"""Builds the tests' C#: one assembly for all the files of a run, and one each for the rest."""

import hashlib
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

from harness import ROOT
from harness.programs import is_prelude, program
from hb.runners import BuildError, CSharpRunner, Server, build, csharp_sources, find_dotnet

CACHE = ROOT / "build" / "test-assemblies"
LOCAL_SDK = ROOT / ".dotnet" / "lib" / "dotnet"
_KEPT_SECONDS = 3600


def dotnet():
    """The `dotnet` program. Without one the test is skipped, or fails in CI."""
    if found := find_dotnet(LOCAL_SDK):
        return found
    reason = "C# is not tested: no dotnet on PATH, in $DOTNET_ROOT or in .dotnet/lib/dotnet"
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


class Assemblies:
    def __init__(self, files):
        self.files = files
        self.servers = {}

    def runner(self, source, export_all):
        key = (source, export_all)
        own = program(*key)
        server = None
        if source in self.files and not export_all:
            # One broken file should fail only its own tests, so then each is built alone.
            with suppress(Exception):
                server = self._server(tuple((file, False) for file in self.files))
        return CSharpRunner(own, server or self._server((key,)), _namespace(*key))

    def _server(self, keys):
        if keys not in self.servers:
            try:
                spaces = {}
                for key in keys:
                    spaces.setdefault(_namespace(*key), []).append(program(*key))
                self.servers[keys] = Server(dotnet(), _cached(csharp_sources(spaces)))
            except Exception as failure:
                self.servers[keys] = failure
        if isinstance(self.servers[keys], Exception):
            raise self.servers[keys]
        return self.servers[keys]

    def close(self):
        for server in self.servers.values():
            if isinstance(server, Server):
                server.close()


def _digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:20]


def _namespace(source, export_all):
    if isinstance(source, Path) and is_prelude(source):
        return "Hb.Prelude"
    return f"Test{_digest((source, export_all))}"


def _cached(sources):
    return built_once(sources, build) / "Doorways.dll"


def built_once(sources, build):
    """A folder built from these sources. It appears whole or not at all, so runs can share it."""
    folder = CACHE / _digest((dotnet(), sorted(sources.items())))
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        _forget_old()
        draft = Path(tempfile.mkdtemp(dir=CACHE))
        build(dotnet(), sources, draft)  # after a BuildError the sources stay there to be read
        try:
            draft.rename(folder)
        except OSError as failure:
            if not folder.exists():
                raise BuildError(f"cannot keep the assembly: {failure}") from failure
            shutil.rmtree(draft)  # another process was first
    folder.touch()
    return folder


def _forget_old():
    for folder in CACHE.iterdir():
        with suppress(FileNotFoundError):
            if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(folder)
