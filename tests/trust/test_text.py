"""A source can only compute: its comments, messages, names and file name never become code."""

import ast
import os
import re
import subprocess
import sys

import pytest

from hb import CompileError, building
from hb.program import Program
from hb_runtime import InputError

# Each would end some string or comment, and leave the mark where code stands.
CLOSERS = [
    '"""',
    '""""',
    "'''",
    '\\"""',
    "\\",
    '"',
    '\\"',
    "'",
    "*/",
    "</summary>",
    "]]>",
    "`",
    "$",
]
CLOSERS += ["{{ 1 }}", "{% raw %}", "\\N{x}", "\\u000a", "\\u0022", "# coding: utf-7", "#if", "%s"]
CLOSERS += [*"\0\b\v\f\x1a\x1c\x85\u2028\u2029\u202e\ufeff"]
MARK = "intruder"
TEXTS = [f"{closer}; {MARK}(); {closer}" for closer in CLOSERS]


def quoted(text):
    return re.sub(r'["\\]', r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")


def source(texts):
    doc = "".join(f"## {text}\n" for text in texts)
    checks = (f'require x[0] ≠ {n} else "{quoted(text)}"' for n, text in enumerate(texts))
    return (
        f"{doc}\n{doc}record R(v: n)\n{doc}fn f(x: n, k = 1 + # {texts[0]}\n n) ↦ R(x · k) "
        + " ".join(checks)
    )


def code_in(name, text):
    """What is left of a generated file without its comments and strings."""
    if name.endswith(".py"):
        tree = ast.parse(text.encode())
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant):
                node.value = None
        return ast.dump(tree)
    line = r"\r\n\x85\u2028\u2029"
    return re.sub(rf'"(\\.|[^"\\{line}])*"|//[^{line}]*', "", text)


@pytest.mark.parametrize("text", TEXTS, ids=ascii)
def test_comments_and_messages_stay_text(text):
    program = Program.from_text(source([text, text]))
    files = program.python_files() | program.csharp_files()
    assert MARK in files["source.py"]
    assert MARK in files["Source.cs"]
    assert not [name for name in files if MARK in code_in(name, files[name])]


def test_the_scan_would_see_an_intruder():
    assert MARK in code_in("a.py", f'"""doc"""; {MARK}(); """doc"""')
    assert MARK in code_in("a.cs", f"/// doc\u2028{MARK}();")


def test_messages_arrive_unchanged(compiled):
    module = compiled.source(source(TEXTS))
    for number, text in enumerate(TEXTS):
        with pytest.raises(InputError) as refusal:
            module.f([number])
        assert str(refusal.value) == f"f: {text}"


@pytest.mark.parametrize(
    "name", ["__import__", "exec", "ｅｘｅｃ", "x²", "ª", "ⅷ", "𝑥", "_", "unsafe"]
)
def test_an_odd_name_is_only_a_name(name):
    text = f"record R({name}: n)\nfn {name}({name}: n) ↦ R({name} + 1)"
    module = Program.from_text(text).imported()
    (function,) = (getattr(module, each) for each in module.__all__ if each != "R")
    assert function([1])[0].tolist() == [2]


FILE_NAMES = ["...", "-x", "a.b", "a;b()", "%41", "$(x)", "__init__", "1", " ", "é\u2028x()"]
FILE_NAMES += ['a"""x()"""', "a\nx()", "*", "..\\..\\up", "c:up"] * (os.name == "posix")


@pytest.mark.parametrize("language", ["python", "csharp"])
@pytest.mark.parametrize("name", FILE_NAMES, ids=ascii)
def test_no_name_of_a_file_or_namespace_leads_out_or_becomes_code(tmp_path, name, language):
    (file := tmp_path / f"{name}.hb").write_text("fn f(x) ↦ x", encoding="utf-8")
    files = building.generate([file], language, namespace=f"../{name}").files
    building.write(files, tmp_path / "out")
    assert {each.name for each in tmp_path.iterdir()} == {file.name, "out"}
    own = {key: text for key, text in files.items() if "/" not in key}
    assert len(own) == 2
    assert all(re.fullmatch(r"\w+(\.Kernels)?\.(py|cs)", key) for key in own)
    assert not [key for key in own if re.search(r"\b[xb]\(\)", code_in(key, own[key]), re.I)]


def test_a_module_does_not_hide_one_that_it_needs(tmp_path):
    files = [
        tmp_path / f"{name}.hb" for name in ("Numpy", "HbRuntime", "Random", "Signal", "Types")
    ]
    for file in files:
        file.write_text("fn f(x: n) ↦ sum(x)", encoding="utf-8")
    built = building.write(building.generate(files).files, tmp_path)
    names = [file.stem for file in built if not file.stem.endswith("_kernels")]
    script = "; ".join(f"import {name}; assert {name}.f([1, 2]) == 3" for name in names)
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert not done.returncode, done.stderr.decode()


@pytest.mark.parametrize("opening", ["open ..Secret", "open /Secret", 'open "../Secret"'])
def test_open_cannot_name_a_path(opening):
    with pytest.raises(CompileError):
        Program.from_text(opening)
