"""Runs the C# blocks of all pages, as one assembly with their .hb files and the Prelude."""

import re
import subprocess

from harness import ROOT
from harness.pages import PAGES, blocks, save
from hb.program import Program
from hb.runners import build
from hb.targets import csharp

PRELUDE = ROOT / "generated" / "dotnet"
USINGS = ("System", "System.IO", "System.Linq", "System.Threading", "System.Threading.Tasks")
DIRECTIVE = re.compile(r"^using [\w.]+;$", re.MULTILINE)


def as_class(name, block):
    directives, body = "\n".join(DIRECTIVE.findall(block.text)), DIRECTIVE.sub("", block.text)
    return f"{directives}\nstatic class {name} {{ public static void Run() {{\n{body}\n}} }}"


def own_classes(page, code, folder):
    """The classes of the page's files that the code names. A file's folder is its namespace."""
    saved = [save(block, folder) for block in blocks(page) if block.file]
    for file in saved:
        if file.suffix == ".hb" and f"{file.stem}." in code:
            namespace = "" if file.parent == folder else file.parent.name
            for name, text in Program.from_file(file).csharp_files(namespace).items():
                yield f"{page.stem}/{name}", text


def prelude_classes(code):
    """Those that the code names, and those that they name in turn."""
    found = {}
    while fresh := [
        file
        for name in set(re.findall(r"\b([A-Z]\w+)\.[A-Z]", code))
        for file in (PRELUDE / f"{name}.cs", PRELUDE / f"{name}.Kernels.cs")
        if file.exists() and file.name not in found
    ]:
        found |= {file.name: file.read_text(encoding="utf-8") for file in fresh}
        code = "".join(text for name, text in found.items() if ".Kernels." not in name)
    return found


def test_every_csharp_block_prints_what_it_says(dotnet, tmp_path):
    sources, programs = csharp.runtime_files(), []
    for page in PAGES:
        own = [x for x in blocks(page) if x.language == "csharp" and x.is_run and not x.file]
        sources |= own_classes(page, "".join(x.text for x in own), tmp_path / page.stem)
        programs += own
    sources |= prelude_classes("".join(x.text for x in programs if "Hb.Prelude" in x.text))
    sources |= {f"Block{i}.cs": as_class(f"Block{i}", x) for i, x in enumerate(programs)}
    sources["Main.cs"] = "\n".join(
        [
            *(f"global using {name};" for name in USINGS),
            'Thread.CurrentThread.CurrentCulture = new System.Globalization.CultureInfo("");',
            *(f'Block{i}.Run(); Console.Write("\\f");' for i in range(len(programs))),
        ]
    )
    assembly = build(dotnet, sources, tmp_path / "built")
    printed = subprocess.check_output([dotnet, assembly], encoding="utf-8").split("\f")[:-1]
    assert programs
    for block, text in zip(programs, printed, strict=True):
        assert text.splitlines() == re.findall("// → (.*)", block.text), block.place
