"""Times every function of the Prelude at awkward shapes: python -m benchmarks.wide [MODULE…]

It looks for cliffs. A cell gives milliseconds in Python, then in C#, where the time includes a pipe
to another process. It is marked if Python's kernels would have been much quicker than its choice of
NumPy, or C# is much slower. An empty cell was too long, or no drawn arguments were accepted.
"""

import math
import os
import sys
import time
from unittest.mock import patch

import hb_runtime as rt
from benchmarks.data import ROOT
from hb.program import Program
from hb.runners import PythonRunner, csharp_runners, find_dotnet
from hb.verifying.inputs import Drawer, Scale

# The length of the first axis, and of the others.
SHAPES = [(7, 3), (301, 1), (301, 5), (301, 50), (1501, 5), (41, 1501), (50_001, 3)]
MOST_WORK = 5e9  # operations; a longer call is left out
TRIES = 6
NOTICEABLE = 0.02  # seconds
MUCH = 5  # times


class TooLong(Exception):
    pass


def seconds(runner, name, arguments):
    """The least of two calls' times, and whether the module's own choice is its kernels."""
    chosen, wants_fused = [False], rt.wants_fused

    def watched(work):
        if work > MOST_WORK:
            raise TooLong
        chosen[0] = wants_fused(work)
        return chosen[0]

    times = []
    with patch.object(rt, "wants_fused", watched):
        for _ in range(2):
            start = time.perf_counter()
            runner.call(name, *arguments)
            times.append(time.perf_counter() - start)
    return min(times), chosen[0]


def cell(runners, drawer, shape):
    """The times of a call that is not refused."""
    doorway, refusal = drawer.doorway, ""
    # An argument with several long axes would not fit in memory.
    squares = any(
        slot.axes.count(x) > 1 or slot.node.rank > 2 for slot in doorway.slots for x in slot.axes
    )
    if squares and (shape[0] > 2000 or shape[1] > 50):
        return ""
    for _ in range(TRIES):
        try:
            arguments = drawer.draw(Scale(*[(size,) for size in shape]), refusal)
            taken, is_fused = seconds(runners[""], doorway.name, arguments)
        except rt.InputError as error:
            refusal = str(error)
        except (TooLong, MemoryError):
            break
        else:
            drawer.accept()
            in_csharp = seconds(runners["csharp"], doorway.name, arguments)[0]
            text = f"{taken * 1e3:.3g}, {in_csharp * 1e3:.3g}"
            if not is_fused and taken > NOTICEABLE:
                gain = taken / seconds(runners["fused"], doorway.name, arguments)[0]
                text += f" (**kernels {gain:.0f}×**)" * (gain > MUCH)
            return text + " (**C#**)" * (in_csharp > max(MUCH * taken, MUCH * NOTICEABLE))
    return ""


def main(modules):
    os.environ.pop("HB_ENGINE", None)
    print("| Function |", " | ".join(f"{n:,}×{p:,}" for n, p in SHAPES), "|")
    print("|---|" + "--:|" * len(SHAPES))
    files = sorted((ROOT / "definitions/Prelude").glob("*.hb"))
    programs = [
        Program.from_file(x, export_all=True) for x in files if x.stem in modules or not modules
    ]
    with csharp_runners(find_dotnet(ROOT / ".dotnet/lib/dotnet"), programs) as in_csharp:
        for program, csharp in zip(programs, in_csharp, strict=True):
            runners = {engine: PythonRunner(program, engine) for engine in ("", "fused")}
            for compiled in program.doorways:
                drawer = Drawer(compiled.doorway, seed=0, affordable=math.inf)
                cells = [cell(runners | {"csharp": csharp}, drawer, shape) for shape in SHAPES]
                name = f"{program.module.name}.{compiled.doorway.name}"
                print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
