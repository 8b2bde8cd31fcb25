"""Sets words in lines. The author's breaks stay, and more are added until each line fits.

An indent depends only on which gaps are broken, so setting the result again changes nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from hb.formatting.words import BINDING, Word

WIDTH = 100
_HANG = 4
_DEEPEST = 56  # indents stop here, so that deep nesting leaves room for code
_WORTHWHILE = 8  # the columns that a break should gain
_LOOKAHEAD = 200  # the words of a long line among which its break is chosen
_INFIXES = ("binary", "comparison", "choice", "requirement")


@dataclass
class Line:
    code: str  # or a comment that has the line to itself
    comment: str = ""


def comments(space: str, indent: int, *, ends_code: bool = True) -> list[Line]:
    """The whole lines within the space before a word. Several blank lines become one."""
    lines: list[Line] = []
    for text in space.split("\n")[ends_code:-1]:
        if text.strip():
            lines.append(Line(" " * indent + text.lstrip().rstrip(" \t")))
        elif not lines or lines[-1].code:
            lines.append(Line(""))
    return lines


def end_comment(space: str) -> str:
    """The comment on the line where this space starts."""
    return space.partition("\n")[0].lstrip().rstrip(" \t")


def text_of(lines: list[Line]) -> str:
    """Comments at the ends of neighbouring lines start in one column, where all then fit."""
    texts = []
    for has_comments, group in groupby(lines, lambda line: bool(line.comment)):
        run = list(group)
        column = max(len(line.code) for line in run)
        if column + 2 + max(len(line.comment) for line in run) > WIDTH:
            column = 0
        texts += [f"{x.code:{column}}  {x.comment}" if has_comments else x.code for x in run]
    text = "\n".join(texts).strip("\n")
    return text and text + "\n"


class Layout:
    """The lines of one declaration."""

    def __init__(self, words: list[Word], spelt: Callable[[Word], str]) -> None:
        self.words = words
        self.texts = [spelt(word) for word in words]
        self.broken = set(_written_breaks(words))
        self.margins: dict[Word, int] = {}  # where the line that holds each word starts
        self.columns: dict[Word, int] = {}

    def lines(self) -> list[Line]:
        lines: list[Line] = []
        start = 0
        while start < len(self.words):
            first = self.words[start]
            indent = self._indent(first)
            if lines:
                lines[-1].comment = end_comment(first.before)
                if _starts_entry(first) or "#" in first.before:
                    lines += comments(first.before, indent)
            while (line := self._line(start, indent)) is None:
                continue
            lines.append(Line(" " * indent + "".join(line)))
            start += len(line)
        return lines

    def _indent(self, word: Word) -> int:
        gap = word.gap
        if gap is None:  # only a comment ends a line here
            return _HANG
        if gap.anchor is None:
            return gap.indent
        if gap.aligns and self.columns[gap.anchor] <= _DEEPEST:
            return self.columns[gap.anchor]
        return min(self.margins[gap.anchor] + (_HANG if gap.aligns else gap.indent), _DEEPEST)

    def _line(self, start: int, indent: int) -> list[str] | None:
        """The pieces of the line from word `start`, or None if a break was added to shorten it."""
        first = self.words[start]
        margin = BINDING if first.text == "where" else indent
        pieces: list[str] = []
        column = indent
        choices: list[tuple[tuple[bool, int, int], Word]] = []
        for position in range(start, len(self.words)):
            word = self.words[position]
            if pieces and (word in self.broken or (choices and len(pieces) > _LOOKAHEAD)):
                break
            self.margins[word] = margin
            if pieces and word.gap and word.gap.use == "if needed":
                if (gain := column - self._indent(word)) > 0:
                    lateness = -column if column <= WIDTH else column
                    choices.append(((gain < _WORTHWHILE, word.gap.rank, lateness), word))
            pieces.append(" " * (word.is_spaced and bool(pieces)) + self.texts[position])
            column += len(pieces[-1])
            self.columns[word] = column - len(self.texts[position])
        if column <= WIDTH or not choices:
            return pieces
        chosen = min(choices, key=lambda choice: choice[0])[1]
        assert chosen.gap is not None
        self.broken.update([chosen, *chosen.gap.partners])
        # What spills over shares the next line of its list, rather than stand alone.
        if word.gap and word.gap.aligns and not word.gap.partners and "#" not in word.before:
            is_sibling = (word.gap.anchor, word.gap.rank) == (chosen.gap.anchor, chosen.gap.rank)
            if is_sibling and word is not chosen:
                self.broken.discard(word)
        return None


def _starts_entry(word: Word) -> bool:
    """Whether a blank line may stand before it: it starts a clause, or an entry of a `where`."""
    return bool(word.gap and (word.gap.use == "always" or word.gap.indent == BINDING))


def _written_breaks(words: list[Word]) -> Iterator[Word]:
    """The words that start lines as the source stands. A break beside a gap moves into it."""
    for previous, word in pairwise(words):
        is_written = "\n" in word.before
        if "#" in word.before or (word.gap and (is_written or word.gap.use == "always")):
            yield word
        elif is_written and previous.gap and previous.role in _INFIXES:
            if previous.text not in ("if", "require"):
                yield previous
