"""Runs the programs in programs/, which carry their expected results, on every target.

    #: f([1, 2], k=3) → [3.0, 6.0]       the value, with its type and shape
    #: f([1, 2], k=−1) refuses not −1    an InputError whose message holds this text

Both sides of `→` are Python, with NumPy's names and `math`.
"""

import math
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from hb.runners import difference, outcome
from hb_runtime import InputError

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.hb"))
CASE = re.compile(r"#: (\S+?)(\(.*\)) (→|refuses) (.+)")


def evaluated(text, **names):
    return eval(text, vars(np) | {"math": math} | names)


def fault(module, line):
    name, arguments, kind, expected = CASE.fullmatch(line).groups()
    got = outcome(evaluated, f"call{arguments}", call=partial(module.call, name))
    if kind == "→":
        return difference(got, evaluated(expected), tolerance=1e-12)
    return None if isinstance(got, InputError) and expected in str(got) else f"got {got!r}"


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_program_gives_its_stated_results(path, target):
    module = target.file(path)
    cases = re.findall("^#:.*", path.read_text(encoding="utf-8"), re.MULTILINE)
    faults = []
    for case in cases:
        try:
            found = fault(module, case)
        except Exception as crash:  # the later cases should still be tried
            found = repr(crash)
        faults += [f"{case}\n    {found}"] if found else []
    assert cases
    assert not faults, "\n".join(faults)
