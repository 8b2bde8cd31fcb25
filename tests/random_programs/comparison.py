"""Runs random programs on the interpreter and on each target, and lists where they differ.

`PYTHONPATH=tests python -m random_programs.comparison FIRST LAST` tries those seeds.
"""

import re
import sys
from contextlib import nullcontext
from pathlib import Path
from random import Random

from harness.fences import fenced
from hb.program import Program
from hb.runners import (
    InterpreterRunner,
    PythonRunner,
    csharp_runners,
    difference,
    find_dotnet,
    outcome,
)
from hb.verifying.inputs import thinned
from hb_runtime import InputError
from random_programs import generator

_BATCH = 200
_BY_SOLVER = re.compile("is singular|length of an edge")


@fenced()
def differences(sources, engines=("numpy", "fused"), dotnet=None):
    """A report for each source on which some target disagrees with the interpreter."""
    programs = [Program.from_text(source) for source in sources]
    reports = []
    with csharp_runners(dotnet, programs) if dotnet else nullcontext() as in_csharp:
        for number, (source, program) in enumerate(zip(sources, programs, strict=True)):
            targets = {engine: PythonRunner(program, engine) for engine in engines}
            targets |= {"csharp": in_csharp[number]} if dotnet else {}
            if found := _first_difference(program, targets, len(source)):
                reports.append(f"{found}\n{source}")
    return reports


def _calls(program, seed):
    """Sizes, and the arguments as they are and as given. Each matrix that can be is once sparse."""
    for shape in generator.SHAPES:
        arguments = generator.arguments(seed, shape)
        yield shape, arguments, arguments
    (compiled,) = program.doorways
    with compiled.doorway.arena.entered():
        positions = [list(generator.PARAMETERS).index(name) for name in compiled.sparse]
    for position in positions:
        given = generator.arguments(seed, shape := (9, 5, 3, 3))
        given[position] = thinned(given[position])
        dense = [each.toarray() if each is given[position] else each for each in given]
        yield (*shape, "sparse"), dense, given


def _first_difference(program, targets, seed):
    oracle = InterpreterRunner(program)
    for shape, plain, arguments in _calls(program, seed):
        expected = outcome(oracle.f, *plain)
        for name, target in targets.items():
            got = outcome(target.f, *arguments)
            if 0 in shape and isinstance(got, InputError) and _BY_SOLVER.search(str(got)):
                continue  # a known edge: it may move out of an empty range
            # When several checks fail, targets may meet a different one first.
            if not (isinstance(got, InputError) and isinstance(expected, InputError)):
                if found := difference(got, expected):
                    return f"{name}, at the sizes {shape}: {found}"
    return None


def seeded(seeds):
    return [generator.program(Random(seed)) for seed in seeds]


if __name__ == "__main__":
    first, last = map(int, sys.argv[1:])
    dotnet = find_dotnet(Path(".dotnet/lib/dotnet"))
    for start in range(first, last, _BATCH):
        seeds = range(start, min(start + _BATCH, last))
        found = differences(seeded(seeds), dotnet=dotnet)
        print(*found, f"{seeds}: {len(found)} differ", sep="\n", flush=True)
