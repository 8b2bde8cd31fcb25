"""The one layout of hb source, and its two spellings: symbols and ASCII."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from functools import partial

from hb import limits
from hb.diagnostics import CompileError, Source, Span, error
from hb.formatting.layout import Layout, Line, comments, end_comment, text_of
from hb.formatting.words import Word, declarations
from hb.syntax.modules import decoded, source_of
from hb.syntax.parser import parse

_SYMBOLS = {":=": "≔", "=>": "↦", "*": "·", "-": "−", "!=": "≠", "<=": "≤", ">=": "≥"}
_ASCII = {symbol: plain for plain, symbol in _SYMBOLS.items()} | {"⋅": "*", "×": "*", "∞": "inf"}


def formatted(text: str, name: str = "source.hb", *, ascii: bool = False) -> str:
    """The text in hb's layout. Text that does not parse raises `CompileError`."""
    return limits.with_deep_stack(partial(_verified, source_of(name, text), ascii))


def formatted_bytes(data: bytes, name: str, *, ascii: bool = False) -> bytes:
    """What a file should hold. Its byte-order mark and its CRLF line endings stay."""
    text = formatted(decoded(data, name), name, ascii=ascii)
    if data.partition(b"\n")[0].endswith(b"\r"):
        text = text.replace("\n", "\r\n")
    result = text.encode("utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8")
    if len(result) > limits.SOURCE_BYTES:
        message = f"once formatted, this source would pass {limits.SOURCE_BYTES:,} bytes"
        raise error(Span(Source(name, ""), 0, 0), message, "split it into modules")
    return result


def _verified(source: Source, ascii: bool) -> str:
    before = list(meaning(parse(source).declarations))
    text = _laid_out(source, ascii)
    try:
        is_same = before == list(meaning(parse(Source(source.name, text)).declarations))
    except CompileError:
        is_same = False
    if not is_same:
        message = "formatting would change what this file means, so it is left as it is"
        raise error(Span(source, 0, 0), message, "this is a fault in hb; please report it")
    return text


def meaning(node: object) -> Iterator[object]:
    """All that a syntax tree says, without its places and its comments."""
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, tuple):
            yield len(node)
            pending += node
        elif is_dataclass(node):
            yield type(node)
            pending += [
                getattr(node, x.name) for x in fields(node) if x.name not in ("span", "doc")
            ]
        else:
            yield repr(node)


def _laid_out(source: Source, ascii: bool) -> str:
    lines: list[Line] = []
    end = 0

    def add_space(space: str) -> None:
        if end:
            lines[-1].comment = end_comment(space)
        lines.extend(comments(space, 0, ends_code=end > 0))

    for words in declarations(source):
        add_space(words[0].before)
        lines += Layout(words, _in_ascii if ascii else _in_symbols).lines()
        end = words[-1].end
    add_space(source.text[end:] + "\n")
    return text_of(lines)


def _in_symbols(word: Word) -> str:
    if word.role == "sizes" and word.text in ("*", "·", "⋅"):
        return "×"
    if word.role == "name" and word.text == "inf":
        return "∞"
    return "·" if word.text == "⋅" else _SYMBOLS.get(word.text, word.text)


def _in_ascii(word: Word) -> str:
    if word.role == "number":
        return word.text.replace("−", "-")
    return _ASCII.get(word.text, word.text)
