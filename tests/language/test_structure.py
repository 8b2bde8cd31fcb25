"""What the compiler makes of a program: how many loops, which arrays, how much code."""

import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import hb_runtime
from harness import PRELUDE, ROOT
from hb.ir.nodes import Loop, Reduce, Scatter, Table
from hb.ir.primitives import Prim
from hb.ir.walk import reachable
from hb.pipeline import optimised
from hb.plan.work import work
from hb.program import Program
from hb.runners import PythonRunner

SCALE = Path(__file__).parent / "programs" / "Scale.hb"
both_plans = pytest.mark.parametrize("kernels", [False, True], ids=["numpy", "kernels"])


def manifold(doorway):
    return Program.from_text(f"open Prelude.Manifold\nfn f{doorway}")


def terms(program, kernels, kind, name="f"):
    (compiled,) = [each for each in program.doorways if each.doorway.name == name]
    with compiled.doorway.arena.entered():
        results = optimised(compiled.body, kernels=kernels).results
        return [node for node in reachable(results) if isinstance(node, kind)]


def peak_bytes(function, *arguments):
    function(*arguments)  # so that compiling the kernels is not counted
    tracemalloc.start()
    try:
        function(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@both_plans
def test_nmf_fit_runs_one_loop(kernels):
    assert len(terms(manifold("(t, v, w, h) ↦ nmfFit(t, v, w, h)"), kernels, Loop)) == 1


def test_a_million_turns_use_constant_stack(compiled):
    assert compiled.file(SCALE).total(1_000_000) == 500_000_500_000


def test_sne_grad_stores_no_square_array():
    n, random = 1500, np.random.default_rng(0)
    fused = PythonRunner(manifold("(p, y) ↦ sneGrad(p, y)"), "fused")
    p = random.random((n, n))
    assert peak_bytes(fused.f, p, random.random((n, 2))) < p.nbytes / 10


def test_no_engine_builds_a_cube(engine):
    n = 300
    relaxed = PythonRunner(Program.from_file(SCALE), engine).relaxed
    assert peak_bytes(relaxed, np.random.default_rng(0).random((n, n))) < 8 * n**3 / 10


def test_isomap_is_short_enough_to_read():
    files = manifold("(x, k) ↦ isomap(x, k)").python_files()
    assert len(files["source.py"].splitlines()) < 175
    assert len(files["source_kernels.py"].splitlines()) < 600


@both_plans
def test_isomap_finds_paths_and_only_the_leading_axes(kernels):
    program = manifold("(x, k) ↦ leading(isomap(x, k), 2)")
    primitives = terms(program, kernels, Prim)
    assert "shortest_paths" in [each.op for each in primitives]
    solved = [each for each in primitives if each.op == "eigen"]
    assert solved
    assert all(each.args[1] is not each.args[0].shape[0] for each in solved)


def test_with_in_a_loop_copies_its_argument_once(engine):
    y = np.ones((2000, 200))
    filled = PythonRunner(Program.from_file(SCALE), engine).filled
    assert peak_bytes(filled, 50, y) < 1.5 * y.nbytes


def test_with_in_a_loop_costs_one_row(compiled):
    assert Program.from_file(SCALE).warnings() == []
    n = 100_000  # a copy at each turn would move 1.6 TB
    filled = compiled.file(SCALE).filled(n - 1, np.ones((n, 20)))
    assert filled.sum() == (2 * n - 1) * 20


def test_a_scatter_is_one_pass(compiled):
    program, kernels = Program.from_file(SCALE), compiled.name != "numpy"
    assert len(terms(program, kernels, Scatter, "binned")) == 1
    assert not terms(program, kernels, Reduce, "binned")
    bins = np.random.default_rng(0).integers(0, 10**6, 10**6)
    counts = compiled.file(SCALE).binned(bins, 10**6)
    np.testing.assert_array_equal(counts, np.bincount(bins, minlength=10**6))


@pytest.mark.parametrize("call", ["isomap(a, b)", "sneGrad(a, b)", "nmfFit(9, a, b, b)"])
def test_a_renamed_copy_of_the_prelude_gets_the_same_code(call, tmp_path):
    sources = {path.stem: path.read_text(encoding="utf-8") for path in PRELUDE.glob("*.hb")}
    names = {x for text in sources.values() for x in re.findall(r"\bdef (\w+)", text)}
    names -= {"solve"}  # which is also a built-in
    defined = re.compile(rf"\b({'|'.join(names)})\b")

    def renamed(text):
        return defined.sub(r"my\1", text).replace("open Prelude.", "open My")

    for stem, text in sources.items():
        (tmp_path / f"My{stem}.hb").write_text(renamed(text), encoding="utf-8")
    source = f"open Prelude.Manifold\nfn f(a, b) ↦ {call}"
    original = Program.from_text(source)
    copy = Program.from_text(renamed(source), path=[tmp_path])
    for kernels in (False, True):
        kinds = [
            [
                (type(x), x.attr if isinstance(x, Prim) else None)
                for x in terms(each, kernels, object)
            ]
            for each in (original, copy)
        ]
        assert kinds[0] == kinds[1]


def test_the_fields_of_a_loops_state_keep_their_names():
    program = Program.from_text("""
        record Factors(w: n, h: n)
        def turned(0, f: Factors) ≔ f
        def turned(t, f: Factors) ≔ turned(t − 1, Factors(f.w + f.h, f.w))
        fn fitted(x: n, t) ↦ turned(t, Factors(x, 2 · x))
    """)
    assert {"f_w", "f_h"} <= set(re.findall(r"\w+", program.python_files()["source.py"]))


def test_singular_values_alone_need_no_basis(engine):
    program = Program.from_text("open Prelude.LinearAlgebra\nfn f(a) ↦ singular(a)")
    a, f = np.random.default_rng(0).random((3, 2000)), PythonRunner(program, engine).f
    np.testing.assert_allclose(f(a), np.pad(np.linalg.svd(a, compute_uv=False), (0, 1997)))
    assert peak_bytes(f, a) < 50 * a.nbytes


def test_a_table_of_sums_is_not_made_again_at_each_turn():
    program = Program.from_text("""
        def turned(0, x, cube) ≔ x
        def turned(t, x, cube) ≔ turned(t − 1, next, cube)
          where next[i, a] ≔ sum[b](cube[i, a, b] · x[i, b])
        fn f(t: int, x: n×r, w: n×p, h: r×p) ↦ turned(t, x, cube)
          where cube[i, a, b] ≔ sum[c](w[i, c] · h[a, c] · h[b, c])
    """)
    assert [each for each in terms(program, True, Table) if each.rank == 3]


def test_what_fused_readers_share_is_computed_once():
    program = Program.from_file(ROOT / "definitions/Examples/Fitting.hb")
    kernels = program.python_files()["fitting_kernels.py"].split("@kernel")
    assert {each.count("v.sqrt(") for each in kernels if "_2d_kernel(\n" in each} <= {0, 1}


@pytest.mark.parametrize("n", [30, 1000])
def test_a_light_pass_over_two_counts_gets_a_kernel_when_it_is_large(n, monkeypatch):
    program = Program.from_text("fn f(n: int, m: int)[i < n, j < m] ↦ i / (j + 1)")
    sweeps, sweep = [], hb_runtime.sweep
    monkeypatch.setattr(hb_runtime, "sweep", lambda *x, **y: sweeps.append(x) or sweep(*x, **y))
    got = PythonRunner(program, "fused").f(n, 700)
    assert np.array_equal(got, np.arange(n)[:, None] / np.arange(1, 701))
    assert len(sweeps) == (n == 1000)


@pytest.mark.parametrize("d", [1, 2, 5, 19])
def test_scattered_rows_are_added_whole(compiled, d):
    counts = np.array([0, 1, 31, 32, 33, 64, 70, -5, 9])
    y = np.random.default_rng(d).normal(size=(9, d)) / 4
    others = [y[(7 * i + np.arange(count)) % 9] for i, count in enumerate(counts)]
    expected = [np.exp(-((own - z) ** 2).sum(1)) @ z for own, z in zip(y, others, strict=True)]
    np.testing.assert_allclose(compiled.file(SCALE).neighbourSum(y, counts), expected, 1e-12, 1e-14)


def test_a_neighbours_weight_is_not_computed_again_for_each_column():
    program = Program.from_file(SCALE)
    program.doorways = [x for x in program.doorways if x.doorway.name == "neighbourSum"]
    any_width = program.python_files()["scale_kernels.py"].split("@kernel")[-1]
    assert any_width.count("v.exp(") == any_width.count("v.exp(-v.load(") == 1
    assert " in range(d):" not in any_width


@pytest.mark.parametrize(
    "name", ["before", "highest", "lessMeans", "groupSquares", "groupTops", "shares"]
)
def test_these_formulas_need_neither_all_pairs_nor_a_turn_for_each_row(name):
    program = Program.from_file(SCALE.with_stem("Passes"))
    assert not terms(program, True, Loop, name)
    (compiled,) = [each for each in program.doorways if each.doorway.name == name]
    with compiled.doorway.arena.entered():
        for kernels in (False, True):
            values = compiled.optimised(kernels=kernels).results[1:]
            for _, sizes in work(values, lambda size: True):
                assert [size.name for size in sizes].count("n") <= 1


def test_labels_from_a_vast_range_need_no_table_of_groups(compiled):
    totals = compiled.file(SCALE.with_stem("Passes")).ownTotals([1, 2, 4], [7, 3, 7], 10**11)
    assert totals.tolist() == [5, 2, 5]


def test_too_many_bins_are_refused(engine):
    program = Program.from_text(
        "fn f(x: n×p, g: int n, k: int)[b < k, c] ↦ sum[j]([g[j] = b] · x[j, c])"
    )
    with pytest.raises(hb_runtime.InputError, match="GB of memory"):
        PythonRunner(program, engine).f([[1]], [0], 10**12)


def test_paths_are_not_copied_to_transpose_them():
    program = Program.from_file(PRELUDE / "Isomap.hb", export_all=True)
    tables = terms(program, True, Table, "fitLandmarkIsomap")
    assert not [x for x in tables if x.name in ("paths", "outward") and x.rank == 2]


@pytest.mark.parametrize(
    "formula",
    [
        "[d, b, t < m − k + 1] ↦ sum[l](w[d, l] · x[b, t + l])",
        "[t < m − k] ↦ min[j < k](sum[l < j + 1](x[0, t + l]))",
    ],
)
def test_sliding_windows_are_not_written_out(formula):
    f = PythonRunner(Program.from_text(f"fn f(x: n×m, w: q×k){formula}"), "fused").f
    x, w = np.ones((2, 20_000)), np.ones((4, 200))
    assert peak_bytes(f, x, w) < 10 * x.nbytes
