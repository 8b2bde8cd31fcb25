"""What small jobs cost: a tiny call, a fresh process, and the compiler."""

import ast
import subprocess
import sys

from benchmarks import data
from benchmarks.cases import Call, Race, case
from benchmarks.checks import Verdict, same, same_axes
from benchmarks.measure import THREADS


@case(16, "pca, 5×3", "scikit-learn", speedup=3)
def tiny_pca():
    from sklearn.decomposition import PCA

    x, peer = data.normal(5, 3), PCA(2)
    return Race(Call("Reduction", "pca", x, 2), lambda: peer.fit_transform(x), same_axes(1e-10))


def python(text):
    return lambda: subprocess.check_output([sys.executable, "-c", text])


@case(22, "a fresh process: compile and run the README's program", "scikit-learn", speedup=1)
def first_program():
    points = "[[0, 2], [0, 1], [0, 0], [1, 0], [2, 0], [2, 1], [2, 2]]"
    source = "open Prelude.Manifold fn unbend(x, k = 1) => leading(isomap(x, k), 1)"
    ours = f"import hb; print(abs(hb.compile({source!r}).unbend({points})[0, 0]))"
    theirs = "from sklearn.manifold import Isomap; model = Isomap(n_neighbors=None, radius=1.1); "
    theirs += f"print(abs(model.fit_transform({points})[0, 0]))"
    return Race(python(ours), python(theirs), lambda a, b: same(1e-9)(float(a), float(b)))


@case(17, "a fresh process: import, then a small call", "importing NumPy", seconds=0.15)
def start_up():
    small = "from hb_prelude import manifold\n"
    small += "print(manifold.mds_strength([[0, 1, 3], [1, 0, 2], [3, 2, 0]])[0])"
    return Race(python(small), python("import numpy"), lambda x, _: same(1e-12)(float(x), 14 / 3))


def _compiling(sources, export_all):
    def product():
        from hb import building

        return building.generate(sources, export_all=export_all, processes=THREADS).files

    def check(files, _):
        statements = [x for text in files.values() for x in ast.parse(text).body]
        functions = sum(isinstance(x, ast.FunctionDef) for x in statements)
        return Verdict(functions >= len(sources), f"{len(files)} valid files")

    return Race(product, None, check)


@case(18, "compiling Shapes.hb", seconds=0.5)
def shapes():
    return _compiling([data.ROOT / "definitions/Examples/Shapes.hb"], export_all=False)


@case(18, "compiling the Prelude", seconds=5)
def prelude():
    return _compiling(sorted(data.ROOT.glob("definitions/Prelude/*.hb")), export_all=True)
