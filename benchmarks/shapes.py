"""Times the estimators and the command at awkward shapes: python -m benchmarks.shapes [NAME…]

A cell gives the milliseconds of a warm `fit_transform`, and the peer's time over that. The second
table times whole processes of `hb reduce` and of `hb run`, beside a script that does the same.
"""

import importlib
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import hb_reduce
from benchmarks.data import ROOT, normal
from hb_reduce.command.methods import METHODS

# Rows, columns and axes.
SHAPES = [(31, 5, 1), (301, 5, 2), (301, 301, 5), (2001, 61, 50), (101, 20_001, 2), (20_001, 3, 2)]
TABLES = [(301, 5), (5001, 50)]
HB = Path(sys.executable).with_name("hb")
NEAR = {"n_neighbors": 10}
# The peer's module, and the options of both sides.
PEERS = {
    "PCA": ("sklearn.decomposition", {}),
    "TruncatedSVD": ("sklearn.decomposition", {}),
    "KernelPCA": ("sklearn.decomposition", {"kernel": "rbf"}),
    "NMF": ("sklearn.decomposition", {}),
    "FactorAnalysis": ("sklearn.decomposition", {}),
    "FastICA": ("sklearn.decomposition", {}),
    "GaussianRandomProjection": ("sklearn.random_projection", {}),
    "ClassicalMDS": ("sklearn.manifold", {}),
    "Isomap": ("sklearn.manifold", NEAR),
    "LocallyLinearEmbedding": ("sklearn.manifold", NEAR),
    "TSNE": ("sklearn.manifold", {"perplexity": 10}),
    "UMAP": ("umap", NEAR),
}
ALL_PAIRS = {"KernelPCA", "ClassicalMDS", "Isomap"}
MOST_PAIRS = 10_000  # rows
PATIENCE = 1.0  # seconds; a longer call is timed once


def points(n, p):
    """Positive data near a curved sheet of three dimensions."""
    return np.abs(np.tanh(normal(n, 3) @ normal(3, p, seed=1) / 2) + 1 + normal(n, p, seed=2) / 20)


def seconds(work):
    work()  # compiles or loads kernels, on either side
    times = []
    while len(times) < 5 and sum(times) < PATIENCE:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def raced(ours, theirs):
    taken = seconds(ours)
    shown = f"{float(f'{taken * 1e3:.3g}'):,g}"
    return shown + (f" ({seconds(theirs) / taken:.1f}×)" if theirs else "")


def fitted(name, n, p, k):
    module, shared = PEERS[name]
    if name in ALL_PAIRS and n > MOST_PAIRS:
        return ""
    x, ours = points(n, p), getattr(hb_reduce, name)(n_components=k, **shared)
    peer = getattr(importlib.import_module(module), name)(n_components=k, **shared)
    has_peer = name != "TSNE" or k < 4  # its tree serves up to three axes
    return raced(lambda: ours.fit_transform(x), has_peer and (lambda: peer.fit_transform(x)))


def process(*words):
    return lambda: subprocess.run([*map(str, words)], check=True, capture_output=True)


def script(table, imports, result):
    reading = f"import pandas; x = pandas.read_csv({str(table)!r})"
    return process(
        sys.executable,
        "-c",
        f"{imports}; {reading}; pandas.DataFrame({result}).to_csv({str(table)!r} + '2')",
    )


def reduced(method, table):
    name = METHODS[method].estimator
    options = {"n_components": 2, **METHODS[method].fixed}
    options |= {"n_neighbors": 15} if "neighbours" in METHODS[method].parameters else {}
    ours = process(HB, "reduce", table, "--method", method, "--out", table.with_stem("out"))
    imports = f"from {PEERS[name][0]} import {name}"
    return raced(ours, script(table, imports, f"{name}(**{options}).fit_transform(x)"))


def run(table):
    source = ROOT / "definitions/Prelude/Reduction.hb"
    ours = process(HB, "run", source, "pca", table, 2, "--all", "--out", table.with_stem("out"))
    imports = "from sklearn.decomposition import PCA"
    return raced(ours, script(table, imports, "PCA(2).fit_transform(x)"))


def show(corner, columns, rows):
    print(f"\n| {corner} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name, cells in rows:
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main(names):
    warnings.simplefilter("ignore")
    chosen = [name for name in PEERS if name in names or not names]
    titles = [f"{n:,}×{p:,} → {k}" for n, p, k in SHAPES]
    show("Estimator", titles, ((x, [fitted(x, *shape) for shape in SHAPES]) for x in chosen))
    with tempfile.TemporaryDirectory() as folder:
        tables = [Path(folder, f"{n}.csv") for n, _ in TABLES]
        for table, (n, p) in zip(tables, TABLES, strict=True):
            header = ",".join(f"c{column}" for column in range(p))
            np.savetxt(table, points(n, p), "%.6f", ",", header=header, comments="")
        methods = [x for x in METHODS if METHODS[x].estimator in chosen]
        rows = ((f"hb reduce, {x}", [reduced(x, table) for table in tables]) for x in methods)
        titles = [f"{n:,}×{p}" for n, p in TABLES]
        show("Command", titles, rows)
        print(f"| hb run, pca | {' | '.join(map(run, tables))} |")


if __name__ == "__main__":
    main(sys.argv[1:])
