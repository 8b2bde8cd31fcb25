"""Fails a full run in which some function of the Prelude was never compared in C#."""

from functools import cache

import pytest

from harness import PRELUDE
from hb.syntax.modules import Loader


@cache
def exported():
    loader = Loader()
    return {
        f"{path.stem}.{definition.name}"
        for path in PRELUDE.glob("*.hb")
        for definition in loader.from_file(path).definitions
        if not definition.head.is_private
    }


class Coverage:
    """A pytest plugin. Under xdist each worker hands what it saw to the main process."""

    def __init__(self, is_enforced):
        self.is_enforced = is_enforced
        self.compared = set()
        self.missing = []

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node):
        self.compared.update(getattr(node, "workeroutput", {}).get("compared", ()))

    def pytest_sessionfinish(self, session):
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput["compared"] = sorted(self.compared)
        elif self.is_enforced and session.exitstatus == pytest.ExitCode.OK:
            self.missing = sorted(exported() - self.compared)
            if self.missing:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        if self.missing:
            terminalreporter.section("FAILED: never compared between C# and Python", red=True)
            terminalreporter.line(", ".join(self.missing))
            terminalreporter.line("Call each through `target` or `compiled`, without `chaotic`.")
