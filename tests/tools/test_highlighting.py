"""Both highlighters know the words and symbols that the compiler does."""

import json
import re
import subprocess
import sys
import tomllib
from pkgutil import resolve_name

import pytest
from lark import Lark
from pygments.token import Comment, Error, Keyword, Name, Number, Operator, String

from harness import ROOT
from hb import highlighting
from hb.highlighting import HbLexer
from hb.infer import builtins

EXTENSION = ROOT / "editors" / "vscode"
GRAMMAR = (ROOT / "compiler" / "hb" / "syntax" / "grammar.lark").read_text("utf-8")


@pytest.fixture(scope="module")
def textmate():
    """The pattern of each scope, in the grammar that the extension names."""
    contributes = json.loads((EXTENSION / "package.json").read_text("utf-8"))["contributes"]
    assert json.loads((EXTENSION / contributes["languages"][0]["configuration"]).read_text("utf-8"))
    grammar = json.loads((EXTENSION / contributes["grammars"][0]["path"]).read_text("utf-8"))
    rules = grammar["patterns"] + grammar["repository"]["expression"]["patterns"]
    return {rule["name"]: rule["match"] for rule in rules if "name" in rule}


def test_the_keywords_are_those_of_the_grammar():
    literals = {each.pattern.value for each in Lark(GRAMMAR, start="module").terminals}
    known = {*highlighting.DECLARATIONS, *highlighting.KEYWORDS, *highlighting.WORD_OPERATORS}
    assert known == set(filter(str.isalpha, literals)) - {"×"}


def test_the_builtins_are_those_of_the_compiler():
    assert {*highlighting.BUILTINS, *highlighting.CONSTANTS} == {*builtins.NAMES, "inf"}


@pytest.mark.parametrize(
    ("scope", "words"),
    [
        ("storage.modifier.hb", highlighting.DECLARATIONS),
        ("keyword.control.hb", highlighting.KEYWORDS),
        ("keyword.operator.word.hb", highlighting.WORD_OPERATORS),
        ("support.type.hb", highlighting.TYPES),
        ("constant.language.hb", highlighting.CONSTANTS),
        ("support.function.hb", highlighting.BUILTINS),
    ],
)
def test_textmate_has_the_same_words(textmate, scope, words):
    assert set(re.search(r"\(([\w|]+)\)", textmate[scope])[1].split("|")) == set(words)


def test_every_symbol_is_one_token(textmate):
    symbols = set(re.findall(r'(?<=\s|\(|\[)"([^\w\s"]{1,2})"', GRAMMAR))
    assert {"≔", "=>", "⋅", "∞", ","} <= symbols
    for symbol in symbols:
        ((_, kind, _),) = HbLexer().get_tokens_unprocessed(symbol)
        assert kind is not Error
        assert any(re.fullmatch(pattern, symbol) for pattern in textmate.values()), symbol


def test_tokens():
    text = '## doc\ndef define(σ) ≔ sum[i](summit·1e−3) # note\n require σ else "a {{ {σ}"'
    tokens = [(kind, x) for kind, x in HbLexer().get_tokens(text) if x.strip(" \n()[]")]
    assert tokens == [
        *[(String.Doc, "## doc"), (Keyword.Declaration, "def"), (Name.Function, "define")],
        *[(Name, "σ"), (Operator, "≔"), (Name.Builtin, "sum"), (Name, "i"), (Name, "summit")],
        *[(Operator, "·"), (Number, "1e−3"), (Comment.Single, "# note"), (Keyword, "require")],
        *[(Name, "σ"), (Keyword, "else"), (String, '"'), (String, "a "), (String.Escape, "{{")],
        *[(String.Interpol, "{"), (Name, "σ"), (String.Interpol, "}"), (String, '"')],
    ]


def test_the_lexer_that_pygments_is_offered_reads_all_definitions():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lexer = resolve_name(project["entry-points"]["pygments.lexers"]["hb"])()
    text = "".join(file.read_text("utf-8") for file in (ROOT / "definitions").rglob("*.hb"))
    tokens = list(lexer.get_tokens_unprocessed(text))
    assert "".join(piece for _, _, piece in tokens) == text
    assert not [piece for _, kind, piece in tokens if kind is Error]


def test_the_lexer_loads_without_the_compiler():
    code = "import sys, hb.highlighting; print({'numpy', 'lark'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
