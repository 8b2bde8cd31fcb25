"""Runs .hb programs on every target for the tests. The fixtures are in conftest.py."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
PRELUDE = ROOT / "definitions" / "Prelude"
