"""Measures one case in a process of its own: python -m benchmarks.measure KEY TURNS FOLDER"""

import json
import os
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.cases import all_cases
from benchmarks.contestants import InCSharp, InPython

THREADS = 2
PAUSE = 0.2  # for the other side's idle threads to stop spinning
TURN = 0.1  # a quick call repeats for this long in each turn
WARM_UP = 1.0  # lets the JIT of .NET reach its last tier
PATIENCE = 30  # after this long, three turns will do


def repeated(contestant, seconds):
    end, times = time.perf_counter() + seconds, [contestant.run()]
    while time.perf_counter() < end:
        times.append(contestant.run())
    return median(times)


def measure(case, turns, folder):
    race = case.prepare()
    sides = {
        "product": InCSharp(race.product, folder) if case.in_csharp else InPython(race.product)
    }
    if race.peer:
        sides["peer"] = InPython(race.peer)
    found = {}
    for name, side in sides.items():
        found[name] = {"first": side.run(), "peak": side.peak(), "turns": []}
    if case.in_csharp:
        repeated(sides["product"], WARM_UP)
    start = time.perf_counter()
    for turn in range(turns):
        if turn >= 3 and time.perf_counter() - start > PATIENCE:
            break
        for name, side in sides.items():
            time.sleep(PAUSE)
            found[name]["turns"].append(repeated(side, TURN))
    for figures in found.values():
        figures["seconds"] = median(figures["turns"])
    verdict = race.check(sides["product"].result, sides["peer"].result if race.peer else None)
    # The figure for C# holds the JIT's own memory, so a limit on the doorway cannot judge it.
    limit = float(race.memory) if race.memory and not case.in_csharp else None
    return found | verdict._asdict() | {"memory_limit": limit}


if __name__ == "__main__":
    key, turns, folder = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])
    if hasattr(os, "sched_setaffinity"):  # JAX has no setting for its number of threads
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])
    (case,) = (each for each in all_cases() if each.key == key)
    (folder / "figures.json").write_text(json.dumps(measure(case, turns, folder)))
