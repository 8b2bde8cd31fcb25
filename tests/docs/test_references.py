"""The manual's links lead somewhere, and its lists and figures are those of the code."""

import re

import pytest
from typer.main import get_command

from harness import ROOT
from harness.pages import PAGES, blocks, tokens
from hb import limits
from hb.cli.main import app
from hb.infer.builtins import NAMES
from hb.program import Program


def text(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def anchors(page):
    found = tokens(page)
    titles = [found[i + 1].content for i, x in enumerate(found) if x.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_a_file_and_a_heading(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    for link in (x.attrs["href"] for x in inline if x.type == "link_open"):
        if "://" not in link:
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_every_built_in_is_described():
    section = text("language").partition("## Built-ins")[2].partition("\n## ")[0]
    assert not NAMES.keys() - set(re.findall(r"`(\w+)[`(]", section))


def test_every_limit_is_stated():
    section = text("language").partition("## Limits")[2].partition("\n## ")[0]
    stated = [int(x.replace(",", "")) for x in re.findall(r"\| ([\d,]+) \|", section)]
    assert stated == [value for name, value in vars(limits).items() if re.match("[A-Z]{2}", name)]


def test_the_examples_of_sparse_matrices_are_named_truly():
    (example,) = (x for x in blocks(ROOT / "docs" / "language.md") if "staysSparse" in x.text)
    code = Program.from_text(example.text).csharp_files()["Source.cs"]
    assert (code.count(" StaysSparse("), code.count(" MadeDense(")) == (2, 1)


def test_every_command_and_option_is_described():
    for name, command in get_command(app).commands.items():
        assert f"hb {name}" in text("commands")
        described = "".join(text(page.stem) for page in PAGES if page.stem in ("commands", name))
        for option in (x for each in command.params for x in each.opts if x.startswith("--")):
            assert option in described, f"hb {name} {option}"
