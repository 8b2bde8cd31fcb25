"""Runs each page's blocks in order, in an empty folder. harness/pages.py has the convention."""

import doctest
import io
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
from typer.main import get_command

import hb
from harness import ROOT
from harness.pages import PAGES, blocks, save
from hb.cli.main import app, main
from hb.documenting.examples import ExampleError, output
from hb.formatting import formatted
from hb.program import Program
from hb.syntax.modules import Loader

LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
NOTEBOOK = """
import sys
from IPython import InteractiveShell
shell = InteractiveShell.instance()
shell.run_line_magic("load_ext", "hb")
shell.run_cell(sys.argv[1]).raise_error()
"""


def check_hb(block, _):
    assert block.text in (formatted(block.text), formatted(block.text, ascii=True)), "use hb fmt"
    loader = Loader([Path.cwd()])
    module = loader.from_file(Path(block.file)) if block.file else loader.from_text(block.text, "a")
    assert not list(map(str, Program.of(module, loader, False).warnings()))
    for example, stated in re.findall(r"(?<!#)# (.+?) +→ (.+)", block.text):
        try:
            value = output(example, module, loader)
        except ExampleError as refusal:
            value = f"error: {refusal}"
        if stated.startswith("error: "):
            assert_prints(value, f"error: ...{stated.removeprefix('error: ')}...")
        else:
            assert words(value) == words(stated), f"{example} gives {value}"


def words(value):
    """A value apart from its layout, which puts the parts of a tuple on separate lines."""
    return re.findall(r"[][]|[^][(),\s]+", value.replace("−", "-").replace("∞", "inf"))


def assert_prints(printed, stated):
    if not doctest.OutputChecker().check_output(stated, printed, LOOSELY):
        raise AssertionError(f"it prints\n{printed}")


def check_python(block, names):
    exec(compile(block.text, block.place, "exec"), names)


def check_pycon(block, names):
    test = doctest.DocTestParser().get_doctest(block.text, names, block.place, None, 0)
    report = []
    result = doctest.DocTestRunner(verbose=False, optionflags=LOOSELY).run(
        test, out=report.append, clear_globs=False
    )
    assert result.attempted and not result.failed, "".join(report)
    names.update(test.globs)


def check_ipython(block, _):
    subprocess.run([sys.executable, "-c", NOTEBOOK, block.text], check=True)


def commands(block):
    """Each command, with the text under it."""
    text = block.text.replace("\\\n", "")
    if block.language == "sh":
        return [(line, "") for line in text.splitlines() if shlex.split(line, comments=True)]
    assert text.startswith("$ "), "start each command with `$ `"
    return [part.partition("\n")[::2] for part in re.split(r"(?m)^\$ ", text)[1:]]


def ran(command):
    """A command's status and output. A plain call of hb runs in this process, to save time."""
    program, *arguments = shlex.split(command, comments=True)
    if program != "hb" or re.search(r"[|&;<>$*]", command):
        done = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        return done.returncode, done.stdout
    printed = io.StringIO()
    with redirect_stdout(printed), redirect_stderr(printed), pytest.raises(SystemExit) as ended:
        main(arguments)
    return ended.value.code, printed.getvalue()


def check_commands(block, _):
    used = {word for command, _ in commands(block) for word in shlex.split(command, comments=True)}
    assert used.isdisjoint(("make", "pip", "dotnet")), "mark this block `unrun`"
    for command, stated in commands(block):
        status, printed = ran(command)
        assert not status or "error" in stated, f"{command} fails:\n{printed}"
        if block.language == "console":
            assert_prints(printed, stated)


def check_unrun_commands(block):
    """The targets of make, and the subcommands and options of hb, must at least exist."""
    targets = re.findall(r"(?m)^(\w+):", (ROOT / "Makefile").read_text(encoding="utf-8"))
    for command, _ in commands(block):
        match [word for word in shlex.split(command, comments=True) if "=" not in word]:
            case ["make", target, *_]:
                assert target in targets
            case ["hb", name, *rest]:
                known = {x for each in get_command(app).commands[name].params for x in each.opts}
                assert {word for word in rest if word.startswith("--")} <= {*known, "--help"}


CHECKS = {
    "hb": check_hb,
    "python": check_python,
    "pycon": check_pycon,
    "ipython": check_ipython,
    "sh": check_commands,
    "console": check_commands,
}


def check(block, names):
    if block.file:
        save(block, Path.cwd())
    if not block.is_run:
        if block.language in ("sh", "console"):
            check_unrun_commands(block)
    elif block.language == "hb" or not (block.file or block.language in ("text", "csharp")):
        assert block.language in CHECKS, "name the block's language, or mark it `unrun`"
        CHECKS[block.language](block, names)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty folder to work in. What a page imports from it is forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    yield
    hb.remove_import_hook()
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_block_is_true(page, folder):
    names, faults = {"__name__": "__main__"}, []
    for block in blocks(page):
        try:
            check(block, names)
        except Exception as fault:  # the later blocks should still be tried
            faults.append(f"{block.place}: {type(fault).__name__}: {fault}")
    if faults:
        pytest.fail("\n\n".join(faults), pytrace=False)


@pytest.mark.parametrize(
    ("fence", "text"),
    [
        ("hb", "# twice(2) → 5\ndef twice(x) ≔ 2 · x"),
        ("hb", "# twice(2) → error: 4\ndef twice(x) ≔ 2 · x"),
        ("hb", "def twice(x) ≔ 2 · y"),
        ("python", "assert False"),
        ("pycon", ">>> 1 + 1\n3"),
        ("sh", "hb check Missing.hb"),
        ("console", "$ echo one\ntwo"),
        ("sh unrun", "make nothing"),
        ("sh unrun", "hb build A.hb --nothing"),
        ("", "no language"),
    ],
)
def test_a_false_block_fails(fence, text, folder):
    Path("page.md").write_text(f"```{fence}\n{text}\n```\n", encoding="utf-8")
    (block,) = blocks(Path("page.md"))
    with pytest.raises((AssertionError, hb.CompileError)):
        check(block, {})
