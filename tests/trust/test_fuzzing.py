"""Whatever the source, the outcome is code or a message. Nothing else is raised."""

import random

import pytest

from trust.fuzzing import KINDS, compiles


@pytest.mark.parametrize("kind", KINDS)
def test_a_source_compiles_or_gets_a_message(kind):
    outcomes = set()
    for seed in range(200):
        source = kind(random.Random(seed))
        try:
            outcomes.add(compiles(source))
        except Exception as fault:
            fault.add_note(f"the source was {source!r}")
            raise
    assert outcomes == {True, False}
