import io
import re
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import ROOT
from hb import CompileError, formatting
from hb.diagnostics import Source
from hb.formatting import formatted, meaning
from hb.syntax.parser import parse

DEFINITIONS = sorted((ROOT / "definitions").rglob("*.hb"))
PLAIN = (
    "fn f(x: int n*p, k = 1e-3)[i < n - 1] => if x[i] <= -inf or k != 2 then k * 2 else k >= 1\n"
)
SYMBOLS = "fn f(x: int n×p, k = 1e-3)[i < n − 1] ↦ if x[i] ≤ −∞ or k ≠ 2 then k · 2 else k ≥ 1\n"


def tree_of(text):
    return list(meaning(parse(Source("test.hb", text)).declarations))


@pytest.mark.parametrize("file", DEFINITIONS, ids=lambda file: file.stem)
def test_the_definitions_are_formatted(file):
    text = file.read_text("utf-8")
    assert formatted(text) == text, "run `hb fmt definitions`"


def test_the_spellings_turn_into_each_other():
    assert formatted(PLAIN) == SYMBOLS
    assert formatted(SYMBOLS, ascii=True) == PLAIN
    assert formatted("def a ≔ 1e−3 ⋅ 2") == "def a ≔ 1e−3 · 2\n"
    assert formatted("def a ≔ 1e−3 ⋅ 2", ascii=True) == "def a := 1e-3 * 2\n"


@pytest.mark.parametrize("ascii", [False, True])
def test_texts_and_comments_are_not_touched(ascii):
    text, comment = '"a*b  − {k-1} ≔ # :="', "#  a*b − c ≔ :="
    result = formatted(f"#{comment}\ndef f(k):=k require k>0 else {text}{comment}", ascii=ascii)
    assert result.startswith(f"#{comment}\n")
    assert result.endswith(f"else {text}  {comment}\n")


LAYOUTS = {
    "spacing": (
        "open  A . B record R ( a:p,b : real ) def f ( r:R ) [ i,j<2 ]:=- r . a [ i ] ^ - 2+[i=j]",
        """
        open A.B
        record R(a: p, b: real)
        def f(r: R)[i, j < 2] ≔ −r.a[i]^−2 + [i = j]
        """,
    ),
    "clauses": (
        'def f(x) ≔ y where (a,b) ≔ g(),\ny ≔ x with[0] ≔ a require not(a<b) else\n"no"',
        """
        def f(x) ≔ y
          where (a, b) ≔ g(),
                y ≔ x with [0] ≔ a
          require not (a < b)
            else "no"
        """,
    ),
    "a break moves before its operator": (
        "def\nf(x) ≔ a +\nb\n+ g(c\n,d,\ne)",
        """
        def f(x) ≔ a
                   + b
                   + g(c, d,
                       e)
        """,
    ),
    "comments and blank lines": (
        "\n\n ## Doc.\ndef a ≔ 1 # one\ndef bcd ≔ 2 # two\n where x ≔ 1,\n# why\ny ≔ 2\n\n\n# end",
        """
        ## Doc.
        def a ≔ 1    # one
        def bcd ≔ 2  # two
          where x ≔ 1,
                # why
                y ≔ 2

        # end
        """,
    ),
    "long cases": (
        "def huber(residual, threshold) ≔ if abs(residual) ≤ threshold then residual^2 / 2 else if "
        "residual > 0 then threshold · residual else −threshold · residual",
        """
        def huber(residual, threshold) ≔
          if abs(residual) ≤ threshold then residual^2 / 2
          else if residual > 0 then threshold · residual
          else −threshold · residual
        """,
    ),
    "a long where": (
        "def f(x) ≔ y where a ≔ 1, b ≔ 2, y ≔ someLongFunction(theFirstArgument, "
        "theSecondArgument, theThirdArgument, theFourthArgument, theFifthArgument)",
        """
        def f(x) ≔ y
          where a ≔ 1,
                b ≔ 2,
                y ≔ someLongFunction(theFirstArgument, theSecondArgument, theThirdArgument,
                                     theFourthArgument, theFifthArgument)
        """,
    ),
    "what spills over joins the next line": (
        f"def f ≔\n  g({'argument, ' * 10}\n last)",
        f"def f ≔\n  g({'argument, ' * 8}argument,\n    argument, last)\n",
    ),
    "only comments": ("  # alone", "# alone\n"),
    "nothing": (" \n\n", ""),
}


@pytest.mark.parametrize(("text", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout(text, expected):
    assert formatted(text) == dedent(expected).lstrip("\n")


def _expression(random, depth):
    if depth == 0 or random.random() < 0.15:
        return random.choice(["x", "σ", "aRatherLongName", "2", "1e-3", "1.", "inf", "∞"])
    forms = ["( $ + $ - $ )", "( $ * $ / $ )", "( - $ ^ $ )", "f ( $ , $ , $ )", "x [ $ , $ ]"]
    forms += ["( if $ then $ else if $ then $ else $ )", "sum [ i , j < n ] ( $ )", "$ . a"]
    forms += ["[ $ <= $ ≠ $ and not $ or $ ]", "( x with [ $ ] := $ )", "( $ , $ )", "g ( )"]
    return re.sub(r"\$", lambda _: _expression(random, depth - 1), random.choice(forms))


@st.composite
def sources(draw):
    """Every form of the grammar, with line breaks and comments between any two words."""
    random = draw(st.randoms(use_true_random=True))
    forms = ["open A . B", "record R ( a : int n * p , b )", "fn g ( 0 , k = $ ) => $"]
    forms += ["private def f ( x : n × 2 ) [ i < $ ] := $ where a ≔ $ , ( b , c ) := $"]
    forms += ['def h := $ require $ else "a*{1-2}" where e [ i ] := $']
    text = " ".join(random.choices(forms, k=3))
    words = re.sub(r"\$", lambda _: _expression(random, 3), text).split()
    odd, spaces = random.choice([0, 0.03, 0.4]), ["\n", "\n\n\n ", "\t", " # a*@\n", "\n ## @\n\n"]
    return "".join(
        word + (random.choice(spaces).replace("@", str(number)) if random.random() < odd else " ")
        for number, word in enumerate(words)
    )


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(sources(), st.booleans())
def test_any_source_keeps_its_meaning_and_comments_and_settles(text, ascii):
    result = formatted(text, ascii=ascii)
    assert tree_of(result) == tree_of(text)
    assert re.findall("#.*", result) == re.findall("#.*", text)
    assert formatted(result, ascii=ascii) == result
    assert max(len(line.partition("#")[0].rstrip()) for line in result.splitlines()) <= 100
    assert not re.search("[≔↦·×−≠≤∞]" if ascii else r":=|=>|<=| \* | - |\binf\b", result)


def test_doc_comments_stay_with_their_definitions():
    text = "## Module.\n\n\n## Of a.\n   def a ≔ 1 ## Not a doc.\ndef b ≔ 2\n## Loose.\n\ndef c ≔ 3"
    file = parse(Source("test.hb", formatted(text)))
    assert [file.doc, *(each.doc for each in file.declarations)] == ["Module.", "Of a.", "", ""]


@pytest.mark.parametrize("body", [" + ".join(["x"] * 2000), "f(" * 1000 + "x" + ")" * 1000])
def test_a_huge_expression_grows_in_proportion(body):
    result = formatted(f"def g(x) ≔ {body}")
    assert len(result) < 3 * len(body)
    assert formatted(result) == result


@pytest.mark.parametrize("wrong", ["def a ≔ 1 + 2\n", "def a ≔ 1.0 − 2\n", "def a ≔\n"])
def test_a_layout_that_changes_the_meaning_is_refused(monkeypatch, wrong):
    monkeypatch.setattr(formatting, "_laid_out", lambda *_: wrong)
    with pytest.raises(CompileError, match="would change what this file means"):
        formatted("def a := 1 - 2")


def test_check_reports_and_writes_nothing(hb_command):
    file = Path("A.hb")
    file.write_text(PLAIN, "utf-8")
    status, printed = hb_command("fmt", "--check", ".")
    assert (status, file.read_text("utf-8")) == (1, PLAIN)
    assert "Would reformat A.hb" in printed
    assert hb_command("fmt", "--check", "--ascii", "A.hb")[0] == 0
    assert hb_command("fmt", "A.hb")[0] == 0
    assert file.read_text("utf-8") == SYMBOLS


def test_a_file_with_a_mistake_is_left_and_the_others_are_done(hb_command):
    files = {"A.hb": b"def a := 2 ** 3", "B.hb": b"def \xff", "C.hb": b"\xef\xbb\xbf#\r\ndef c:=1"}
    for name, data in files.items():
        Path(name).write_bytes(data)
    status, printed = hb_command("fmt", ".")
    assert status == 1
    assert "A.hb:1:13: error" in printed and "not UTF-8" in printed
    files["C.hb"] = "\ufeff#\r\ndef c ≔ 1\r\n".encode()
    assert {file.name: file.read_bytes() for file in Path().iterdir()} == files


def test_a_failed_write_leaves_the_file_whole(hb_command, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    Path("A.hb").write_text(PLAIN, "utf-8")
    monkeypatch.setattr("os.fsync", full)
    assert hb_command("fmt", "A.hb") == (1, "error: No space left on device\n")
    assert [file.read_text("utf-8") for file in Path().iterdir()] == [PLAIN]


def test_a_dash_formats_a_pipe(hb_command, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PLAIN.encode())))
    assert hb_command("fmt", "-") == (0, SYMBOLS)
