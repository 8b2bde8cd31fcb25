"""Snapshots of what `hb check` says about the mistakes in cases/.

A case is `=== title`, a source, `---` and the messages. After changing a message, run this file
with HB_UPDATE_SNAPSHOTS=1 and read the difference.
"""

import os
import re
from pathlib import Path

import pytest

from hb import CompileError
from hb.program import Program

CASE = re.compile(r"^=== (.+)\n((?:.*\n)*?)---\n((?:(?!=== ).*\n)*)", re.MULTILINE)
CASES = [
    pytest.param(path, found, id=f"{path.stem}: {found[1]}")
    for path in sorted((Path(__file__).parent / "cases").glob("*.txt"))
    for found in CASE.finditer(path.read_text(encoding="utf-8"))
]


def said(source):
    try:
        diagnostics = Program.from_text(source, "Model").warnings()
    except CompileError as mistake:
        diagnostics = mistake.diagnostics
    assert diagnostics
    assert all(each.span.source.name == "Model.hb" for each in diagnostics)
    # Places in the Prelude move whenever it is edited.
    return re.sub(r"(Prelude/\w+\.hb):\d+:\d+", r"\1", "\n".join(map(str, diagnostics)))


@pytest.mark.parametrize(("path", "case"), CASES)
def test_message(path, case):
    title, source, expected = case.groups()
    message = said(source)
    if os.environ.get("HB_UPDATE_SNAPSHOTS"):
        text = path.read_text(encoding="utf-8")
        path.write_text(text.replace(case[0], f"=== {title}\n{source}---\n{message}\n\n"), "utf-8")
        pytest.skip("the snapshot was rewritten")
    assert message == expected.rstrip("\n")
