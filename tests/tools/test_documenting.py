import html
import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import pytest

from harness import ROOT
from hb import CompileError
from hb.documenting.site import pages


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def all(self, name):
        return [value for key, value in self.attributes if key == name]


@pytest.fixture(scope="module")
def reference():
    """The reference of the whole project. Building it runs every example."""
    return pages(sorted((ROOT / "definitions").rglob("*.hb")))


@pytest.fixture
def documented(tmp_path):
    def page(text, **options):
        (tmp_path / "Demo.hb").write_text(text, "utf-8")
        return pages([tmp_path / "Demo.hb"], **options)["Demo.html"]

    return page


def example(expression):
    lines = "".join(f"## {line}\n" for line in ["```example", *expression.split("\n"), "```"])
    return (
        "record Both(least: real, all: n)\nprivate def two ≔ 2\n"
        f'{lines}fn twice(x) ↦ two · x require sum[i < 1](1) < two else "never"\n'
        'def positive(k) ≔ k require k > 0 else "not {k}"'
    )


def test_every_link_leads_somewhere_and_nothing_is_fetched(reference):
    parsed = {name: Page(text) for name, text in reference.items()}
    anchors = {name: {"", *page.all("id")} for name, page in parsed.items()}
    for name, page in parsed.items():
        assert not page.tags & {"script", "link", "img", "iframe"}
        for address in set(page.all("href")):
            if not address.startswith("https://"):
                file, _, anchor = unquote(address).partition("#")
                assert anchor in anchors[file or name], f"{name} links to {address}"


def test_an_entry_has_all_its_parts(reference):
    entry = re.search(
        '<article id="mdsCoords">.*?</article>', reference["Prelude.Manifold.html"], re.S
    )
    page = Page(entry[0])
    assert "mdsCoords(d: n×n) → n×n" in page.text
    assert "manifold.mds_coords(d: " in page.text
    assert "double[,] Manifold.MdsCoords(double[,] d)" in page.text
    assert "def mdsCoords(d) ≔ eigenvectors(mdsGram(d)) · sqrt(" in page.text
    assert "msqrt" in page.tags
    assert {"Prelude.LinearAlgebra.html#eigenvectors", "Shapes.html#scaledCoords"} <= {
        *page.all("href")
    }
    assert "Prelude.Manifold.html#mdsCoords" in Page(reference["index.html"]).all("href")


def test_only_what_is_exported_has_python_and_csharp_names(documented):
    text = "def rowTotal(x, by = 2)[i] ≔ by · sum[j](x[i, j])\nfn lambda(x) ↦ rowTotal(x)"
    shown = Page(documented(text)).text
    assert "rowTotal(x: n×p, by: real = 2) → n" in shown
    assert "demo.lambda_(" in shown and "row_total" not in shown
    assert "Demo.RowTotal(" in Page(documented(text, export_all=True)).text


def test_sections_follow_the_source_and_private_definitions_come_last(documented):
    page = documented(
        "# First\n\n# Helps. More.\nprivate def a ≔ 1\nfn b ↦ a\n\n# Next\n\nfn c ↦ 2"
    )
    main = page.partition("</details>")[2]
    order = ["".join(found) for found in re.findall('<h2>(.*)</h2>|<article id="(.*)">', main)]
    assert order == ["First", "b", "Next", "c", "Private definitions", "a"]
    assert "<dd>Helps.</dd>" in main


@pytest.mark.parametrize(
    "doc",
    [
        "<script>run()</script> <b onclick='run()'>x</b>",
        "[x](javascript:run()) <javascript:run()> ![x](picture.png)",
        r"$\text{<script>run()</script>}$ $\text{&#x3C;script&#x3E;}$",
        r"$\href{javascript:run()}{x} \style{position:fixed}{x}$",
        "`</code><script>`\n## ```html\n## </pre><script>\n## ```",
    ],
)
def test_an_authors_text_stays_text(documented, doc):
    source = f'## {doc}\n\n## {doc}\nfn f(x) ↦ x require x > 0 else "</pre><script>"\nfn g ↦ f(1)'
    page = Page(documented(source))
    assert not page.tags & {"script", "b", "img"}
    assert not page.all("onclick") + page.all("style")
    assert not any("javascript" in address for address in page.all("href"))
    assert '"</pre><script>"' in page.text


def test_doc_comments_are_markdown_with_maths(documented):
    page = documented(
        "## *So* $a < b$, for $5 or $6, as `g(x)` and `x`.\nfn f(x) ↦ x\nfn g ↦ 1 fn x ↦ 2"
    )
    assert "<em>So</em>" in page and "<mo>&lt;</mo>" in page and "for $5 or $6" in page
    assert '<a href="Demo.html#g"><code>g(x)</code></a> and <code>x</code>' in page


def test_a_name_with_its_module_is_a_link(documented):
    page = documented("open Prelude.Kernels\n## `Kernels.rbf`, `r.mean`\nfn f ↦ 1")
    assert '"Prelude.Kernels.html#rbf"><code>Kernels.rbf</code></a>, <code>r.mean</code>' in page


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("twice(1 / 3)", "0.666667"),
        ("twice([[1, −20], [0.5, -0.0]])", "[[  2, -40],\n [  1,   0]]"),
        ("x[[2, 0][0]] + [0 < two]\n  where x ≔ [5, 6, 7]  # a [1, 2]", "8"),
        ("if [true, false] then [1, 2] else 0", "[1, 0]"),
        ("(Both(min(x), x), two > 1) where x ≔ [3.5, 1]", "least = 1\nall = [3.5, 1]\ntrue"),
    ],
)
def test_an_example_shows_its_value(documented, expression, expected):
    (shown,) = re.findall("<samp>(.*?)</samp>", documented(example(expression)), re.S)
    assert html.unescape(shown) == expected


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("twise(1)", "did you mean `twice`"),
        ("positive(−1)", "this example fails: not -1"),
        ("twice([[1, 2], [3]])", "equally long"),
        ('twice(["a"])', "holds numbers"),
        ("1 def more ≔ 2", "one expression"),
        ('__import__("os")', "`__import__` is not defined"),
    ],
)
def test_a_failing_example_is_an_error_at_its_line(documented, expression, message):
    with pytest.raises(CompileError, match=r"Demo.hb:4:4: error") as caught:
        documented(example(expression))
    assert message in str(caught.value)


def test_faulty_latex_is_an_error_at_its_line(documented):
    with pytest.raises(CompileError, match=r"Demo.hb:2:9: error: this LaTeX"):
        documented("## Fine.\n## Not $\\frac{$.\nfn f ↦ 1")


def test_the_command_gives_every_module_a_page_of_its_own(hb_command):
    for name, text in {
        "a/M.hb": "open index fn f ↦ g",
        "a/index.hb": "def g ≔ 1",
        "b/M.hb": "",
    }.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, "utf-8")
    for _ in range(2):
        assert hb_command("doc", "a/M.hb", "b", "--out", "site")[0] == 0
    names = {file.name for file in Path("site").iterdir()}
    assert names == {"index.html", "index_.html", "M.html", "M_.html"}


def test_the_command_loses_nothing(hb_command):
    Path("index.html").write_text("mine")
    Path("A.hb").write_text("fn f => 1")
    Path("B.hb").write_text("fn f => g")
    status, printed = hb_command("doc", "A.hb", "--out", ".")
    assert status == 1 and "not generated by hb" in printed
    status, printed = hb_command("doc", "B.hb", "--out", "site")
    assert status == 1 and "B.hb:1:9: error" in printed
    assert {file.name for file in Path().iterdir()} == {"index.html", "A.hb", "B.hb"}
    assert Path("index.html").read_text() == "mine"
