import ast
import json
import os
import pickle
import subprocess
import sys

import pytest

# IPython takes over parts of its process, so one other process runs all the cells.
SESSION = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

shell, results = InteractiveShell.instance(), {}
for name, cell in json.load(sys.stdin).items():
    with capture_output(display=False) as printed:
        result = shell.run_cell(cell)
    shown = shell.display_formatter.format(result.result)[0]
    results[name] = {"ok": result.success, "printed": printed.stdout + printed.stderr, **shown}
print(json.dumps(results))
"""
CELLS = {
    "load": "%load_ext hb",
    "define": "%%hb\nopen Local\ndef half(x) := x/two\nfn rowMeans(x)[i] => half(sum[j](x[i, j]))",
    "call": "row_means([[1, 3]]).tolist(), 'half' in dir()",
    "mistake": "%%hb\nfn rowMeans(x) => sqr(x)",
    "option": "%%hb --every\nfn f => 1",
    "only defs": "%%hb\ndef third(x) := x / 3",
    "all": "%%hb --all\ndef one := 1\nfn other => one",
    "call again": "row_means([[1, 3]]).tolist(), third(6), one()",
    "pickle": "import pickle; pickle.dumps(row_means).hex()",
}


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    (folder / "Local.hb").write_text("def two := 2")
    options = {"cwd": folder, "env": os.environ | {"IPYTHONDIR": str(folder)}, "text": True}
    command = [sys.executable, "-c", SESSION]
    return json.loads(subprocess.check_output(command, input=json.dumps(CELLS), **options))


def test_a_cell_defines_its_doorways(cells):
    assert cells["call"]["text/plain"] == "([2.0], False)"


def test_a_cell_shows_formulas_or_else_its_source(cells):
    assert "<mfrac>" in cells["define"]["text/html"] and "∑" in cells["define"]["text/html"]
    assert "def half(x) ≔ x / two" in cells["define"]["text/plain"]
    assert cells["define"]["text/plain"].endswith("In Python: row_means")


def test_a_mistake_fails_the_cell_without_a_traceback(cells):
    printed = cells["mistake"]["printed"]
    assert not cells["mistake"]["ok"] and "Traceback" not in printed
    assert "cell.hb:2:19: error" in printed and "did you mean `sqrt`?" in printed
    assert "only option of %%hb is --all" in cells["option"]["printed"]


def test_earlier_functions_stay_and_defs_can_be_exported(cells):
    assert cells["call again"]["text/plain"] == "([2.0], 2.0, 1)"


def test_a_function_of_a_cell_can_be_unpickled_in_another_process(cells):
    row_means = pickle.loads(bytes.fromhex(ast.literal_eval(cells["pickle"]["text/plain"])))
    assert row_means([[1, 3]]).tolist() == [2]
