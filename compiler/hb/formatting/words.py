"""A source as a row of words, each with its comments and its place in the grammar."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, cast

from lark import Token, Tree

from hb.diagnostics import Source
from hb.syntax.parser import lark

CLAUSE = 2
BINDING = CLAUSE + len("where ")
LAST_RESORT = 10**6

Node = Tree[Token] | Token

_BRACKETS = {"(": ")", "[": "]"}
_PRECEDENCE = {"OR": 0, "AND": 1, "PLUS": 2, "MINUS": 2, "TIMES": 3, "OVER": 3, "POWER": 4}


@dataclass(eq=False)
class Gap:
    """A place before a word where a line may end, and how the next line is then indented."""

    rank: int  # a long line breaks at its lowest
    indent: int
    anchor: Word | None = None  # the indent counts from this word's line, or else from the margin
    aligns: bool = False  # it counts from the anchor itself, unless that is far to the right
    use: Literal["always", "if needed", "if written"] = "if needed"
    partners: list[Word] = field(default_factory=list)  # the words that break along with it


@dataclass(eq=False)
class Word:
    text: str
    start: int
    before: str  # the spaces and comments since the last word
    role: str = ""  # the rule of the grammar that it belongs to
    is_spaced: bool = True
    gap: Gap | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def declarations(source: Source) -> list[list[Word]]:
    """The words of each declaration, in a source that parses."""
    reader = _Reader(source.text)
    parsed = lark(keep_all_tokens=True, maybe_placeholders=False).parse(source.text, "module")
    return [reader.declaration(each) for each in parsed.children]


def _precedence(node: Node) -> int | None:
    if isinstance(node, Tree) and node.data == "binary":
        return _PRECEDENCE[cast(Token, node.children[1]).type]
    return None


def _flattened(node: Tree[Token]) -> list[Node]:
    """The parts of a node. A run of like operators, or of `else if`, counts as one node."""
    parts: list[Node] = []
    if node.data == "binary":
        level, left = _precedence(node), cast(Node, node)
        while isinstance(left, Tree) and _precedence(left) == level:
            left, operator, right = left.children
            parts += [right, operator]
        return [left, *reversed(parts)]
    while node.data == "choice" and getattr(node.children[-1], "data", "") == "choice":
        parts += node.children[:-1]
        node = cast(Tree[Token], node.children[-1])
    for child in node.children:
        is_list = isinstance(child, Tree) and child.data in ("expressions", "parameters")
        parts += cast(Tree[Token], child).children if is_list else [child]
    return parts


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.words: list[Word] = []

    def declaration(self, node: Node) -> list[Word]:
        self.words = []
        self._read(node, "", 0).gap = Gap(0, 0, use="always")
        for previous, word in pairwise(self.words):
            if previous.text in ("(", "[", ".") or word.text in (")", "]", ",", ":"):
                word.is_spaced = False
            elif word.text == ".":
                word.is_spaced = previous.role == "number"  # or it would join the number
        return self.words

    def _read(self, node: Node, role: str, depth: int) -> Word:
        """Add the words of a node, and give the first."""
        if isinstance(node, Token):
            start = cast(int, node.start_pos)
            self.words.append(Word(str(node), start, self.text[self.position : start], role))
            self.position = self.words[-1].end
            return self.words[-1]
        rule, parts = str(node.data), _flattened(node)
        firsts = [self._read(part, rule, depth + 2) for part in parts if _has_words(part)]
        marks = [part if isinstance(part, Token) else "" for part in parts if _has_words(part)]
        _space(rule, firsts, marks)
        _mark_gaps(rule, firsts, marks, depth)
        return firsts[0]


def _has_words(node: Node) -> bool:
    return isinstance(node, Token) or bool(node.children)


def _space(rule: str, firsts: list[Word], marks: list[str]) -> None:
    """Take the space from between the parts that are written close."""
    is_close = rule == "sizes" or "^" in marks or (rule == "unary" and marks[0] != "not")
    for word, mark in zip(firsts[1:], marks[1:], strict=True):
        opens = mark in _BRACKETS and rule in ("definition", "record", "call", "element")
        if is_close or opens or word.role == "indices":
            word.is_spaced = False


def _mark_gaps(rule: str, firsts: list[Word], marks: list[str], depth: int) -> None:
    first, bracket, item = firsts[0], firsts[0], firsts[0]
    partners: list[Word] = []
    inner = depth + 2 if rule == "definition" else depth  # a head breaks later than its `≔`
    for word, mark, after in zip(firsts, marks, ["", *marks], strict=False):
        if rule == "clauses":
            if after == ",":
                partners.append(word)
                word.gap = Gap(depth, BINDING, partners=partners)
            elif mark == "where" or word.text == "require":
                word.gap = Gap(depth, CLAUSE, use="always")
        elif rule == "requirement" and mark == "else":
            word.gap = Gap(depth, 2 * CLAUSE)
        elif mark in _BRACKETS:
            bracket = word
        elif mark in _BRACKETS.values():
            word.gap = Gap(depth, 0, bracket, use="if written")
        elif after in _BRACKETS:
            item, word.gap = word, Gap(LAST_RESORT, 2, bracket)
        elif after == ",":
            word.gap = Gap(inner, 0, item, aligns=True)
        elif after in ("≔", ":=", "↦", "=>"):
            word.gap = Gap(depth, 2, None if rule == "definition" else first)
        elif mark == "else":
            partners.append(word)
            word.gap = Gap(depth, 0, first, aligns=True, partners=partners)
        elif mark in ("then", "with"):
            word.gap = Gap(depth + 1, 0, first, aligns=True)
        elif rule in ("binary", "comparison") and mark not in ("", "^"):
            word.gap = Gap(depth, 0, first, aligns=True)
