"""Assembles the reference: a page for each module, and an index. Each page stands alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from hb.diagnostics import CompileError, Diagnostic, Span
from hb.documenting import examples
from hb.documenting.formulas import formula
from hb.documenting.outline import Entry, doc_of, is_private, outline
from hb.documenting.prose import Links, Prose, highlighted
from hb.documenting.signatures import Signatures
from hb.limits import with_deep_stack
from hb.program import Program
from hb.syntax import tree
from hb.syntax.modules import Definition, Loader, Module, Record
from hb.syntax.names import record_of

T = TypeVar("T")


class Link(NamedTuple):
    name: str
    address: str
    summary: Markup
    module: str


@dataclass
class Item:
    """All that a page says of one definition or record."""

    name: str
    kind: str
    signature: list[Markup]
    calls: dict[str, list[str]]
    doc: Markup
    formula: Markup
    source: Markup
    blocks: list[Link]
    users: list[Link]


def pages(
    files: Sequence[Path], path: Sequence[Path] = (), *, export_all: bool = False
) -> dict[str, str]:
    """The text of each page, by file name. Opened modules get pages too, so every link leads on.

    All mistakes are reported together, those of examples too.
    """
    return with_deep_stack(lambda: _Site(files, Loader(path), export_all).pages())


class _Site:
    def __init__(self, files: Sequence[Path], loader: Loader, export_all: bool) -> None:
        self.loader = loader
        self.mistakes: list[Diagnostic] = []
        named = [self._noting(partial(loader.from_file, file)) for file in files]
        self._raise_mistakes()
        self.modules = list(dict.fromkeys([*filter(None, named), *loader.modules.values()]))
        self.programs: dict[Module, Program] = {}
        for module in self.modules:
            exports = export_all or module.file.source.in_prelude
            if program := self._noting(partial(Program.of, module, loader, exports)):
                self.programs[module] = program
        self._raise_mistakes()
        self.files = dict(zip(self.modules, _file_names(self.modules), strict=True))
        self.users: dict[Entry, list[Entry]] = defaultdict(list)
        for module in self.modules:
            for entry in module.own.values():
                for block in _blocks(entry):
                    self.users[block].append(entry)
        self.links: dict[Entry, Link] = {}

    def _noting(self, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except CompileError as mistake:
            self.mistakes += mistake.diagnostics
            return None

    def _raise_mistakes(self) -> None:
        if self.mistakes:
            raise CompileError(*self.mistakes)

    def pages(self) -> dict[str, str]:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        environment.globals["modules"] = sorted(map(self._module_link, self.modules))
        page = environment.get_template("module.html.jinja")
        texts = {self.files[each]: page.render(self._page(each)) for each in self.modules}
        self._raise_mistakes()
        entries = [x for each in self.modules for x in each.own.values() if not is_private(x)]
        links = sorted(map(self._link, entries), key=lambda link: link.name.casefold())
        return texts | {
            "index.html": environment.get_template("index.html.jinja").render(all=links)
        }

    def _page(self, module: Module) -> dict[str, object]:
        contents, signatures = outline(module), Signatures(self.programs[module])
        prose = self._module_prose(module)
        return {
            "title": _title(module),
            "address": quote(self.files[module]),
            "doc": self._noting(partial(prose.whole, module.file.doc)),
            "imports": {"hb": f"open {_title(module)}"} | signatures.imports(),
            "opens": [self._module_link(each) for each in dict.fromkeys(module.opens)],
            "sections": [
                (title, [self._item(x, contents.sources[x], signatures) for x in entries])
                for title, entries in contents.sections
            ],
        }

    def _item(self, entry: Entry, source: str, signatures: Signatures) -> Item:
        prose, kind = self._prose(entry), "record"
        signature: list[str] = []
        typeset = Markup()
        blocks = _blocks(entry)
        if isinstance(entry, Definition):
            kind = "private" if is_private(entry) else "fn" if entry.head.is_doorway else "def"
            signature, typeset = signatures.inferred(entry), formula(entry)
        uses = {block.name: self._address(block) for block in blocks}
        records = partial(self._address_of, entry.module, among=Record)
        return Item(
            name=entry.name,
            kind=kind,
            signature=[highlighted(piece, records) for piece in signature],
            calls=signatures.calls(entry.name),
            doc=self._noting(partial(prose.whole, doc_of(entry))) or Markup(),
            formula=typeset,
            source=highlighted(source, lambda name: uses.get(name) or records(name)),
            blocks=[self._link(block) for block in blocks],
            users=[self._link(user) for user in self.users[entry] if not is_private(user)],
        )

    # Links

    def _address(self, entry: Entry) -> str:
        return f"{quote(self.files[entry.module])}#{quote(entry.name)}"

    def _address_of(self, module: Module, name: str, among: type = object) -> str | None:
        """Where a name in `module` leads. `Layout.umap` reaches a module that is not opened."""
        home, _, name = name.rpartition(".")
        if home:
            homes = [x for x in self.modules if home in (_title(x), _title(x).rpartition(".")[2])]
            return self._address_of(homes[0], name, among) if len(homes) == 1 else None
        found = [module.own[name]] if name in module.own else module.opened.get(name, [])
        return self._address(found[0]) if len(found) == 1 and isinstance(found[0], among) else None

    def _link(self, entry: Entry) -> Link:
        if entry not in self.links:
            summary = self._noting(partial(self._prose(entry).summary, doc_of(entry))) or Markup()
            self.links[entry] = Link(
                entry.name, self._address(entry), summary, _title(entry.module)
            )
        return self.links[entry]

    def _module_link(self, module: Module) -> Link:
        summary = self._noting(partial(self._module_prose(module).summary, module.file.doc))
        return Link(_title(module), quote(self.files[module]), summary or Markup(), "")

    def _prose(self, entry: Entry) -> Prose:
        """In an entry's comment, its own name and those of its parameters are not links."""
        declared = entry.declared if isinstance(entry, Record) else entry.head
        parameters = (
            declared.fields if isinstance(declared, tree.RecordType) else declared.parameters
        )
        local = {entry.name, *(each.name for each in parameters)}

        def link(name: str) -> str | None:
            return None if name in local else self._address_of(entry.module, name)

        return self._prose_at(declared.span, entry.module, link)

    def _module_prose(self, module: Module) -> Prose:
        declared, source = module.file.declarations, module.file.source
        place = declared[0].span if declared else Span(source, len(source.text), len(source.text))
        return self._prose_at(place, module, partial(self._address_of, module))

    def _prose_at(self, place: Span, module: Module, link: Links) -> Prose:
        return Prose(place, link, partial(examples.output, module=module, loader=self.loader))


def _title(module: Module) -> str:
    name = module.name.removeprefix("Prelude.")
    return f"Prelude.{name}" if module.file.source.in_prelude else module.name


def _blocks(entry: Entry) -> list[Entry]:
    """What an entry is built from, each once."""
    if isinstance(entry, Record):
        inner = (record_of(field.annotation, entry.module) for field in entry.declared.fields)
        return list(dict.fromkeys(filter(None, inner)))
    return list(dict.fromkeys(used for used, _ in entry.uses if used is not entry))


def _file_names(modules: Sequence[Module]) -> Iterator[str]:
    """Distinct even where the file system ignores case."""
    taken = {"index"}
    for module in modules:
        name = _title(module)
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        yield f"{name}.html"
