"""The code blocks of the manual. A fence gives a language, and may add a file's name and `unrun`.

    hb        compiles with no warning and is formatted; `# f([1, 2]) → [3, 4]` is a true example
    python    runs, in one namespace for the page
    pycon     runs there as a doctest
    ipython   runs as a notebook cell, after `%load_ext hb`
    sh        each line succeeds
    console   each `$ command` prints what follows it, where `...` stands for any text
    csharp    is a program that prints its `// → text` comments
    text      is not code

A block with a file's name is saved in the page's folder, and is checked only if it is hb.
`unrun` is for what installs, takes minutes, is a fragment or is wrong on purpose.
"""

from typing import NamedTuple

from markdown_it import MarkdownIt

from harness import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


class Block(NamedTuple):
    place: str
    language: str
    file: str | None
    is_run: bool
    text: str


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    for token in tokens(page):
        if token.type in ("fence", "code_block"):
            language, *words = token.info.split() or [""]
            file = next((word for word in words if word != "unrun"), None)
            place = f"{page.name}:{token.map[0] + 1}"
            yield Block(place, language, file, "unrun" not in words, token.content)


def save(block, folder):
    file = folder / block.file
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(block.text, encoding="utf-8")
    return file
