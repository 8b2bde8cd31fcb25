"""A Pygments lexer for hb. It needs nothing of the compiler, so that it loads at once."""

from collections.abc import Callable
from typing import Any, ClassVar

from pygments.lexer import RegexLexer, bygroups, include, words
from pygments.token import (
    Comment,
    Error,
    Keyword,
    Name,
    Number,
    Operator,
    Punctuation,
    String,
    Whitespace,
)

DECLARATIONS = ("def", "fn", "open", "private", "record")
KEYWORDS = ("else", "if", "require", "then", "where", "with")
WORD_OPERATORS = ("and", "not", "or")
TYPES = ("bool", "int", "real")
CONSTANTS = ("false", "inf", "pi", "true")
BUILTINS = (
    *("abs", "argmax", "argmin", "argsort", "ceil", "columns", "contract", "convolve", "cos"),
    *("div", "eigenByMagnitude", "eigenByValue", "einsum", "exp", "floor", "leading", "log"),
    *("log2", "lowestEigen", "max", "min", "mod", "normal", "pathsFrom", "prod", "round", "rows"),
    *("sign", "sin", "singularPairs", "smallest", "solve", "solveSystem", "sort", "sqrt", "sum"),
    *("tanh", "uniform", "wrappingAdd", "wrappingMul"),
)

_NAME = r"[^\W\d]\w*"
_groups: Callable[..., Any] = bygroups  # which its stubs leave untyped


class HbLexer(RegexLexer):
    name = "hb"
    aliases = ["hb"]  # noqa: RUF012
    filenames = ["*.hb"]  # noqa: RUF012
    mimetypes = ["text/x-hb"]  # noqa: RUF012

    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [
            (r"^([ \t]*)(##.*)", _groups(Whitespace, String.Doc)),
            (r"#.*", Comment.Single),
            (rf"(def|fn)(\s+)({_NAME})", _groups(Keyword.Declaration, Whitespace, Name.Function)),
            (rf"(record)(\s+)({_NAME})", _groups(Keyword.Declaration, Whitespace, Name.Class)),
            (r"(open)(\s+)([\w.]+)", _groups(Keyword.Namespace, Whitespace, Name.Namespace)),
            (words(DECLARATIONS, suffix=r"\b"), Keyword.Declaration),
            (r'"', String, "text"),
            include("expression"),
        ],
        "expression": [
            (r"\n|[^\S\n]+", Whitespace),
            (words(KEYWORDS, suffix=r"\b"), Keyword),
            (words(WORD_OPERATORS, suffix=r"\b"), Operator.Word),
            (words(TYPES, suffix=r"\b"), Keyword.Type),
            (words(CONSTANTS, suffix=r"\b"), Keyword.Constant),
            (words(BUILTINS, suffix=r"(?=\s*[(\[])"), Name.Builtin),
            (_NAME, Name),
            (r"([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-−+]?[0-9]+)?|∞", Number),
            (r":=|=>|[!<>]=|[≔↦=≠<≤>≥+−\-·⋅*×/^]", Operator),
            (r"[()\[\],.:]", Punctuation),
        ],
        "text": [
            (r"\\.|\{\{|\}\}", String.Escape),
            (r"\{", String.Interpol, "quoted"),
            (r'"', String, "#pop"),
            (r'[^"\\{}\n]+', String),
        ],
        "quoted": [
            (r"\}", String.Interpol, "#pop"),
            (r'["\n]', Error, "#pop:2"),
            include("expression"),
        ],
    }
