"""The order of a module's page: its sections, and the source text of each entry."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile

from hb.formatting.words import declarations
from hb.syntax import tree
from hb.syntax.modules import Definition, Module, Record

Entry = Definition | Record

# One short line of plain comment, with blank lines around it, heads a section.
_HEADING = re.compile(r"(?:\A|\n\n)# +(\w[^\n]{0,58}[^\s.])[ \t]*\n(?=\n)")


@dataclass
class Outline:
    sections: list[tuple[str, list[Entry]]]
    sources: dict[Entry, str]


def is_private(entry: Entry) -> bool:
    return isinstance(entry, Definition) and entry.head.is_private


def doc_of(entry: Entry) -> str:
    """Its doc comment. For a private definition, the plain comment above it serves as well."""
    if isinstance(entry, Record):
        return entry.declared.doc
    if entry.doc or not is_private(entry):
        return entry.doc
    text = entry.module.file.source.text
    start = min(clause.span.start for clause in entry.clauses)
    above = text[text.rfind("\n\n", 0, start) + 1 : start].split("\n")[-2::-1]
    comment = list(takewhile(lambda line: line.startswith("#"), above))
    return "\n".join(line[1:].strip() for line in reversed(comment))


def outline(module: Module) -> Outline:
    """Entries keep the source's order, but the private ones come last."""
    source = module.file.source
    sections: list[tuple[str, list[Entry]]] = [("", [])]
    private: list[Entry] = []
    clauses: dict[Entry, list[str]] = defaultdict(list)
    for declared, words in zip(module.file.declarations, declarations(source), strict=True):
        sections += [(title, []) for title in _HEADING.findall(words[0].before)]
        if not isinstance(declared, tree.Opening):
            entry = module.own[declared.name]
            if entry not in clauses:
                (private if is_private(entry) else sections[-1][1]).append(entry)
            clauses[entry].append(source.text[words[0].start : words[-1].end])
    sections.append(("Private definitions", private))
    return Outline(
        [(title, entries) for title, entries in sections if entries],
        {entry: "\n".join(texts) for entry, texts in clauses.items()},
    )
