"""Messages for text that does not parse, each leading to the likely fix."""

import re

from lark import UnexpectedInput, UnexpectedToken

from hb.diagnostics import CompileError, Span, error

_DECLARATIONS = {"DEF", "FN", "PRIVATE", "RECORD", "OPEN", "$END"}
_KEYWORDS = {"if", "then", "else", "where", "with", "require", "and", "or", "not"}
_KEYWORDS |= {"def", "fn", "private", "record", "open"}

_DEFINING = re.compile(r"\w+(\(.*?\))?(\[.*?\])?\s*(≔|:=|↦|=>)")

_NO_PRIMES = "a name has no primes or accents; write `x2` or `xBar`"

# Habits from other languages: the text before the fault, the text from it on, and the hint.
_HABITS = [
    (r"\*$", r"\*", "a power is written `x^2`"),
    (r"=$", r"=", "equality is a single `=`"),
    (r"/$", r"/", "whole-number division is `div(a, b)`, and a comment starts with `#`"),
    (r"", r"/[/*]", "a comment starts with `#`"),
    (r"\b(sum|prod|min|max)\[[^\]]*\]\s*$", r"\w", "put the body in parentheses: `sum[i](x[i])`"),
    (
        r"(?<![\w\])])\[[^\[\]]*$",
        r",",
        "hb has no lists; pass an array in, or write `v[i < 3] ≔ …`",
    ),
    (r",\s*$", r"(where|require)\b(?!\s*[,):])", "remove the comma before this"),
    (r"[\w)\]]\s+$", r"if\b(?!.*\bthen\b)", "a choice is written `if condition then a else b`"),
    (r":\s*\w+\s+x\s+$", r"\w", "join sizes with `×` (or `*`), as in `n×p`"),
    (r"\)\s*$", r":\s*(real|int|bool|\w+×)", "remove the type of the result, which is inferred"),
    (r"\[\s*\w+\s*$", r":", "hb has no slices; write `part[i < b − a] ≔ x[a + i]`"),
    (r"[\[,]\s*\w*\s*$", r":\s*[-\w]*\s*[,\]]", "hb has no slices; write `column[i] ≔ x[i, 0]`"),
    (r"\bif\b.*$", r":", "write `then` after the condition"),
    (r"", r"@", "the matrix product is `mul(a, b)`, from `open Prelude.LinearAlgebra`"),
    (r"", r"%", "the remainder is `mod(a, b)`"),
    (r"", r"&", "write `and`"),
    (r"", r"\|", "write `or`, or `abs(x)` for a magnitude"),
    (r"", r"[!~¬]", "write `not`"),
    (r"\w$", r"'(?!\w)", f"a transpose is `transpose(a)`, and {_NO_PRIMES}"),
    (r"\b\d+$", r"_\d", "write the number without `_`"),
    (r"", r"['ᵀ]", "a transpose is `transpose(a)`, and a text is written in double quotes"),
    (r"\w$", r"[′″\u0300-\u036f]", _NO_PRIMES),
    (r"\(\w+(,\s*\w+)+\)$", r"\[", "name the whole first: `both[i] ≔ …, (a, b) ≔ both`"),
    (r"", r"[‖∥]", "write a norm as `sqrt(sum[c](x[c]^2))`"),
    (r"", r"[∑]", "write a sum as `sum[i](…)`"),
    (r"", r"√", "write `sqrt(x)`"),
    (r"", r"×", "`×` joins sizes; a product is `a · b`"),
    (r"", r"[–—]", "this is a dash; a minus is `-` or `−`"),
    (r"", r"[“”]", 'write a text between straight quotes, "like this"'),
    (r"", r'"[^"]*$', 'close the text with `"` on the same line'),
    (r"", r";", "nothing ends a declaration; entries of a `where` are parted by commas"),
    (r"", r"[{}]", "group with `(` and `)`"),
    (r"", r"(import|from|using)\b", "bring in a module with `open Prelude.Kernels`"),
    (r"", r"(return|let)\b", "a body is one expression; name its parts with `where a ≔ …`"),
    (r"", r"for\b", "define an array by its elements, `f(x)[i] ≔ …`, and add with `sum[i](…)`"),
]


def syntax_error(fault: UnexpectedInput, parsed: Span) -> CompileError:
    source = parsed.source
    start = parsed.start + (fault.pos_in_stream or 0)
    expected: set[str] = set()
    kind, end = "", start + 1
    if isinstance(fault, UnexpectedToken):
        expected, kind = set(fault.accepts or fault.expected), fault.token.type
        end = start + len(fault.token)
    if kind == "$END":
        start = end = parsed.start + (getattr(fault, "token").end_pos or 0)  # noqa: B009
    span = Span(source, start, end)
    before = source.text[max(0, start - 80) : start]
    after = source.text[start : start + 200].split("\n")[0]
    message = "this ends too soon" if kind == "$END" else f"`{span.text}` cannot stand here"
    for was, follows, hint in _HABITS:
        if kind != "$END" and re.search(was, before) and re.match(follows, after):
            return error(span, message, hint)
    if kind == "NAME" and "TIMES" in expected and _DEFINING.match(after):
        if re.search(r"\bwhere\b", source.text[parsed.start : start]):
            return error(span, message, "put a comma between the entries of a `where`")
        return error(span, message, "start a definition with `def`, or a doorway with `fn`")
    return error(span, message, _hint(kind, span.text, expected, before))


def _hint(kind: str, text: str, expected: set[str], before: str) -> str:
    if not kind:
        return "remove this character, which is not part of hb"
    if "_IS" in expected:
        return "a `def` or a `where` entry gives its value with `≔` (or `:=`)"
    if "_GIVES" in expected:
        return "a `fn` gives its result with `↦` (or `=>`)"
    if kind == "_IS":
        return "start a definition with `def`, and part the entries of a `where` with commas"
    if "NUMBER" in expected and kind == "IF":
        return "put the `if … then … else …` in parentheses"
    if "NAME" in expected and text in _KEYWORDS and "MINUS" not in expected:
        return f"`{text}` is a keyword; choose another name"
    if kind in ("NAME", "NUMBER") and "TIMES" in expected:
        return "write `·` (or `*`) between factors"
    where = "here" if kind == "$END" else "before this"
    for terminal, missing in [("CLOSE", "a `)`"), ("CLOSE_BRACKET", "a `]`"), ("THEN", "`then`")]:
        if terminal in expected and "NAME" not in expected:
            return f"{missing} is missing {where}"
    if "ELSE" in expected and before.rfind("require") <= before.rfind("then"):
        return "every `if` needs an `else`"
    if "ELSE" in expected or ("STRING" in expected and "NAME" not in expected):
        return 'a `require` ends with its message: `else "k must be positive, not {k}"`'
    if "NAME" in expected:
        return f"a value is missing {where}" if "MINUS" in expected else "write a name here"
    if kind in ("CLOSE", "CLOSE_BRACKET"):
        return "this bracket closes nothing; remove it or add its partner"
    if expected & _DECLARATIONS:
        return "a declaration starts with `def`, `fn`, `record` or `open`"
    return "check the brackets and commas before this"
