"""Words for a verdict, and the Python that repeats a call."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from hb.diagnostics import counted
from hb.infer.signature import Doorway, Fields, Slot
from hb.program import Program
from hb.targets.python.doorway import Signature
from hb.targets.python.module import PythonModule
from hb.verifying.verdict import Verdict


def summary(verdict: Verdict) -> str:
    refusals = verdict.refusals.total()
    if verdict.disagreements:
        return "DISAGREES"
    notes = []
    if verdict.unfinished:
        notes.append(f"{counted(verdict.unfinished, 'call')} did not finish on the interpreter")
    if verdict.unstable:
        notes.append(f"rounding decides the outcome of {counted(verdict.unstable, 'call')}")
    if verdict.results:
        tally = f"{counted(verdict.results, 'result')} and {counted(refusals, 'refusal')}"
        return "; ".join([f"agrees on {tally}", *notes])
    if refusals:
        every = "every other" if notes else "every"
        notes.append(f'{every} try was refused, as in "{next(iter(verdict.refusals))}"')
    return "not verified: " + "; ".join(notes)


def disagreements(verdict: Verdict, program: Program, doorway: Doorway, load: str) -> Iterator[str]:
    """`load` is Python for the module. Targets that fail on one call are shown together."""
    module = PythonModule(program.module, program.doorways)
    keywords = Signature(doorway, module.records).public
    calls: dict[str, list[str]] = {}
    for each in verdict.disagreements:
        arguments = [
            f"{keywords[parameter.name]}={_literal(parameter.form, value, module)}"
            for parameter, value in zip(doorway.parameters, each.arguments, strict=True)
            if value is not None
        ]
        call = f"m.{module.functions[doorway.name]}({', '.join(arguments)})"
        calls.setdefault(call, []).append(f"{each.target}: {each.words}")
    for call, lines in calls.items():
        yield from lines
        yield "To repeat the call in Python, with HB_ENGINE set to numpy or fused:"
        yield f"  import hb, numpy as np, scipy.sparse; m = {load}"
        yield f"  {call}"


def _literal(form: Slot | Fields, value: Any, module: PythonModule) -> str:
    if isinstance(form, Fields):
        items = (_literal(*pair, module) for pair in zip(form.items, value, strict=True))
        return f"m.{module.records[form.record]}({', '.join(items)})"
    if hasattr(value, "toarray"):
        return f"scipy.sparse.csr_array({_literal(form, value.toarray(), module)})"
    array = np.asarray(value)
    return repr(array.tolist()) if array.size else f"np.zeros({array.shape}, {str(array.dtype)!r})"
