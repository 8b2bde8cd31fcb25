"""Doc comments and source text as HTML. Whatever an author writes stays text."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.token import STANDARD_TYPES, Name

from hb.diagnostics import CompileError, Source, Span, error
from hb.documenting.examples import ExampleError
from hb.highlighting import HbLexer

# LaTeX can also ask for links, styles and colours. Only what lays out mathematics is kept.
_ATTRIBUTES = {"accent", "columnalign", "depth", "display", "displaystyle", "fence", "form"}
_ATTRIBUTES |= {"height", "largeop", "linethickness", "lspace", "mathvariant", "maxsize"}
_ATTRIBUTES |= {"minsize", "movablelimits", "rspace", "scriptlevel", "stretchy", "width"}

Links = Callable[[str], str | None]


def highlighted(text: str, link: Links) -> Markup:
    """hb source, in which each name that `link` knows leads to its definition."""
    pieces = []
    for _, kind, piece in HbLexer().get_tokens_unprocessed(text):
        if kind in (Name, Name.Namespace, Name.Builtin) and (address := link(piece)):
            pieces.append(Markup('<a href="{}">{}</a>').format(address, piece))
        elif kind is Name or piece.isspace():
            pieces.append(escape(piece))
        else:
            style = "is" if piece in ("≔", "↦") else STANDARD_TYPES[kind]
            pieces.append(Markup('<span class="{}">{}</span>').format(style, piece))
    return Markup("").join(pieces)


@dataclass
class Prose:
    """Renders the doc comment that stands before `place`."""

    place: Span
    link: Links
    run: Callable[[str], str]

    def whole(self, doc: str) -> Markup:
        return Markup(_markdown().render(doc, {"prose": self}))

    def summary(self, doc: str) -> Markup:
        """The first sentence."""
        blocks = _markdown().parse(doc)
        if not blocks or blocks[0].type != "paragraph_open":
            return Markup()
        parts, depth = [], 0
        for part in blocks[1].children or []:
            parts.append(part)
            depth += part.nesting
            if part.type == "text" and not depth:
                if end := re.search(r"(?<!\b[a-zA-Z]\.[a-z])\.(?=\s|$)", part.content):
                    part.content = part.content[: end.end()]
                    break
        return Markup(_markdown().renderer.render(parts, _markdown().options, {"prose": self}))

    def mistake(self, text: str, message: str, hint: str) -> CompileError:
        """An error at the first line of `text`, where the doc comment holds it."""
        source: Source = self.place.source
        line = text.strip().partition("\n")[0]
        start = source.text.rfind(line, 0, self.place.start)
        span = Span(source, start, start + len(line)) if line and start >= 0 else self.place
        return error(span, message, hint)


@cache
def _markdown() -> MarkdownIt:
    """Raw HTML is off, and so are images, which would need the network."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    markdown.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False)
    for kind, rule in [
        ("math_inline", _maths),
        ("math_block", _maths),
        ("code_inline", _code),
        ("fence", _fence),
    ]:
        markdown.add_render_rule(kind, _as_rule(rule))
    return markdown


def _as_rule(render: Callable[[Token, Prose], str]) -> Callable[..., str]:
    def rule(_: object, tokens: Sequence[Token], index: int, options: object, env: Any) -> str:
        return str(render(tokens[index], env["prose"]))

    return rule


def _maths(token: Token, prose: Prose) -> str:
    try:
        maths = convert_to_element(token.content, display="block" if token.block else "inline")
    except Exception:  # the library's errors share no other class
        hint = r"check its braces and commands, or write `\$` for a dollar sign"
        raise prose.mistake(token.content, "this LaTeX cannot be typeset", hint) from None
    for element in maths.iter():
        element.attrib = {key: x for key, x in element.attrib.items() if key in _ATTRIBUTES}
        element.text = html.unescape(element.text or "")  # it holds character references
        if element.text == "‖":
            element.attrib |= {"lspace": "0", "rspace": "0"}
            element.attrib.setdefault("stretchy", "false")
    return ElementTree.tostring(maths, encoding="unicode", method="html")


def _code(token: Token, prose: Prose) -> str:
    """`name` and `name(…)` lead to the definition of that name."""
    code = Markup("<code>{}</code>").format(token.content)
    address = prose.link(token.content.partition("(")[0])
    return Markup('<a href="{}">{}</a>').format(address, code) if address else code


def _fence(token: Token, prose: Prose) -> str:
    kind, text = token.info.strip(), token.content.rstrip("\n")
    code = highlighted(text, prose.link) if kind in ("hb", "example") else text
    block = Markup("<pre><code>{}</code></pre>").format(code)
    if kind != "example":
        return block
    try:
        value = prose.run(text)
    except ExampleError as fault:
        hint = "an example is one expression, with arrays written as `[[0, 1], [1, 0]]`"
        raise prose.mistake(text, f"this example fails: {fault}", hint) from None
    shell = '<figure class="example">{}<pre class="output"><samp>{}</samp></pre></figure>'
    return Markup(shell).format(block, value)
