"""Runs the chosen rows, each case in a fresh process with an empty kernel cache."""

import json
import os
import platform
import subprocess
import sys
import tempfile
from importlib.metadata import distributions
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import report
from benchmarks.cases import all_cases
from benchmarks.data import ROOT
from benchmarks.measure import THREADS
from hb_runtime.files import write_atomically

_UNSET = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "HB_ENGINE")
_THREADS = ("HB_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_THREADS += ("NUMBA_NUM_THREADS", "DOTNET_PROCESSOR_COUNT", "RAYON_NUM_THREADS")
_LIBRARIES = {"numpy", "scipy", "numba", "scikit-learn", "jax", "pykeops", "umap-learn"}
_LIBRARIES |= {"manifolds-rs", "manifolds_rs"}


def measured(case, scale, turns):
    result = {name: getattr(case, name) for name in ("row", "work", "speedup", "seconds")}
    result |= {"against": case.peer, "scale": scale}
    with tempfile.TemporaryDirectory() as folder:
        settings = {name: value for name, value in os.environ.items() if name not in _UNSET}
        settings |= dict.fromkeys(_THREADS, str(THREADS))
        settings |= {"HB_CACHE": folder, "BENCH_SCALE": str(scale), "JAX_ENABLE_X64": "1"}
        command = [sys.executable, "-m", "benchmarks.measure", case.key, str(turns), folder]
        done = subprocess.run(command, cwd=ROOT, env=settings, capture_output=True, text=True)
        if done.returncode == 0:
            return result | json.loads(Path(folder, "figures.json").read_text())
    print(done.stderr, file=sys.stderr)
    return result | {"failure": (done.stderr.splitlines() or [f"exit {done.returncode}"])[-1]}


def machine():
    from llvmlite.binding import get_host_cpu_name

    versions = {x.name: x.version for x in distributions() if x.name.lower() in _LIBRARIES}
    return {
        "processor": f"{platform.machine()} {get_host_cpu_name()}",
        "threads": THREADS,
        "system": platform.system(),
        "versions": {"Python": platform.python_version(), **dict(sorted(versions.items()))},
    }


def main(
    rows: Annotated[list[int] | None, typer.Argument(help="By default, every row.")] = None,
    only: Annotated[str, typer.Option(help="Only cases whose title holds this text.")] = "",
    scale: Annotated[float, typer.Option(min=0, max=1, help="Shrinks the data, for a trial.")] = 1,
    turns: Annotated[int, typer.Option(min=1, help="How often each side takes its turn.")] = 9,
    out: Annotated[Path, typer.Option(help="Other cases' results stay in it.")] = report.RESULTS,
):
    """Time hb and its peers in turn. A wrong answer or a failure fails the run; a miss does not."""
    cases = all_cases()
    if unknown := set(rows or ()) - {each.row for each in cases}:
        raise typer.BadParameter(f"there is no row {min(unknown)}")
    chosen = [x for x in cases if (not rows or x.row in rows) and only.lower() in x.key.lower()]
    if not chosen:
        raise typer.BadParameter(f"no case has {only!r} in its title")
    here = machine()
    earlier = json.loads(out.read_text("utf-8")) if out.exists() else {}
    if earlier.get("machine", here) != here:
        raise typer.BadParameter(f"{out} is from another machine or other versions; change --out")
    results = earlier.get("results", {})
    out.parent.mkdir(parents=True, exist_ok=True)
    print(report.HEADER, flush=True)
    for case in chosen:
        results[case.key] = measured(case, scale, turns)
        print(report.line(results[case.key]), flush=True)
        kept = {each.key: results[each.key] for each in cases if each.key in results}
        with write_atomically(out) as draft:
            draft.write_text(json.dumps({"machine": here, "results": kept}, indent=1) + "\n")
    print(f"\nFor a table and a chart: python -m benchmarks.report {out}")
    if not all(results[case.key].get("is_right") for case in chosen):
        raise typer.Exit(1)


typer.run(main)
