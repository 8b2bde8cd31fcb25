"""Runs doorways on generated inputs on every target, and compares each with the interpreter."""

from hb.verifying.targets import Targets
from hb.verifying.verdict import Verdict, verified

__all__ = ["Targets", "Verdict", "verified"]
