"""Finds and reads the modules that a file opens, and gathers each one's definitions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hb import limits
from hb.diagnostics import Source, Span, did_you_mean, error
from hb.syntax import tree
from hb.syntax.parser import parse


def shipped(folder: str) -> Path:
    """A folder of the project that the wheel carries in hb/data, and a checkout at its root."""
    package = Path(__file__).resolve().parents[1]
    return package / "data" / folder if (package / "data").is_dir() else package.parents[1] / folder


def prelude_files() -> dict[str, Path]:
    """The source of each module of the Prelude, by the name that opens it."""
    return {f"Prelude.{x.stem}": x for x in sorted(shipped("definitions/Prelude").glob("*.hb"))}


def is_in_prelude(file: Path) -> bool:
    return file.resolve().parent == shipped("definitions/Prelude")


@dataclass(eq=False)
class Definition:
    module: Module = field(repr=False)
    clauses: list[tree.Clause]
    # Filled in when names are resolved: the definitions used, once for each mention.
    uses: list[tuple[Definition, Span]] = field(default_factory=list, repr=False)
    size: int = 0

    @property
    def head(self) -> tree.Clause:
        """The clause that names every parameter."""
        return self.clauses[-1]

    @property
    def name(self) -> str:
        return self.head.name

    @property
    def doc(self) -> str:
        return "\n\n".join(clause.doc for clause in self.clauses if clause.doc)

    @property
    def is_loop(self) -> bool:
        return any(used is self for used, _ in self.uses)


@dataclass(eq=False)
class Record:
    module: Module = field(repr=False)
    declared: tree.RecordType

    @property
    def name(self) -> str:
        return self.declared.name

    @property
    def field_names(self) -> list[str]:
        return [each.name for each in self.declared.fields]


@dataclass(eq=False)
class Module:
    name: str
    file: tree.File
    path: Path | None
    own: dict[str, Definition | Record] = field(default_factory=dict)
    opened: dict[str, list[Definition | Record]] = field(default_factory=dict)
    opens: list[Module] = field(default_factory=list)

    @property
    def definitions(self) -> list[Definition]:
        return [entry for entry in self.own.values() if isinstance(entry, Definition)]

    def find(self, name: str, span: Span) -> Definition | Record | None:
        if name in self.own:
            return self.own[name]
        found = self.opened.get(name, [])
        if len(found) > 1:
            places = " and ".join(entry.module.name for entry in found)
            hint = f"open only one of them, or define your own `{name}`"
            raise error(span, f"`{name}` is defined in both {places}", hint)
        return found[0] if found else None

    def public(self) -> dict[str, list[Definition | Record]]:
        """What a file gains by opening this module."""
        return self.opened | {
            name: [entry]
            for name, entry in self.own.items()
            if not (isinstance(entry, Definition) and entry.head.is_private)
        }


class Loader:
    """Reads each module once. `path` lists the folders to search after the opening file's own."""

    def __init__(self, path: Sequence[Path] = ()) -> None:
        self.roots = [*path, shipped("definitions")]
        self.modules: dict[Path, Module] = {}
        self._reading: list[Path] = []

    def from_text(self, text: str, name: str) -> Module:
        return self._gather(name, source_of(f"{name}.hb", text), None)

    def from_file(self, path: Path, name: str | None = None) -> Module:
        key = path.resolve()
        if key not in self.modules:
            in_prelude = is_in_prelude(path)
            with path.open("rb") as file:
                data = file.read(limits.SOURCE_BYTES + 1)
            shown = f"Prelude/{path.name}" if in_prelude and name else str(path)
            source = source_of(shown, decoded(data, shown), in_prelude)
            self._reading.append(key)
            try:
                self.modules[key] = self._gather(name or path.stem, source, path)
            finally:
                self._reading.pop()
        return self.modules[key]

    def prelude_home(self, name: str) -> str | None:
        """The Prelude module that defines `name`, for the hint about a missing `open`."""
        for home, path in prelude_files().items():
            if f" {name}" not in path.read_text(encoding="utf-8"):
                continue  # quicker than parsing it
            module = self.from_file(path, home)
            if name in module.own and name in module.public():
                return home
        return None

    def _gather(self, name: str, source: Source, path: Path | None) -> Module:
        module = Module(name, parse(source), path)
        for declaration in module.file.declarations:
            if isinstance(declaration, tree.Opening):
                opened = self._open(declaration, path)
                module.opens.append(opened)
                for word, entries in opened.public().items():
                    module.opened[word] = list(dict.fromkeys(module.opened.get(word, []) + entries))
            else:
                _declare(module, declaration)
        for definition in module.definitions:
            _order_clauses(definition)
        return module

    def _open(self, opening: tree.Opening, beside: Path | None) -> Module:
        name, relative = ".".join(opening.path), Path(*opening.path).with_suffix(".hb")
        roots = [beside.parent, *self.roots] if beside else self.roots
        for root in roots:
            if not (root / relative).is_file():
                continue
            if (root / relative).resolve() in self._reading:
                hint = "move what both modules need into a third"
                raise error(opening.span, f"opening {name} here makes a cycle", hint)
            return self.from_file(root / relative, name)
        hint = f"put {relative.as_posix()} beside this file, or name its folder with --path"
        close = did_you_mean(f"Prelude.{opening.path[-1]}", prelude_files(), cutoff=0.85)
        raise error(opening.span, f"there is no module {name}", close or hint)


def _too_long(name: str) -> Exception:
    message = f"this source is longer than {limits.SOURCE_BYTES:,} bytes"
    return error(Span(Source(name, ""), 0, 0), message, "split it into modules")


def decoded(data: bytes, name: str) -> str:
    if len(data) > limits.SOURCE_BYTES:
        raise _too_long(name)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as fault:
        readable = source_of(name, fault.object[: fault.start].decode("utf-8"))
        span = Span(readable, len(readable.text), len(readable.text))
        raise error(span, "this file is not UTF-8", "save it as UTF-8") from None


def source_of(name: str, text: str, in_prelude: bool = False) -> Source:
    if len(text) > limits.SOURCE_BYTES:
        raise _too_long(name)
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return Source(name, text, in_prelude)


def _literals(clause: tree.Clause) -> tuple[int | None, ...]:
    return tuple(parameter.literal for parameter in clause.parameters)


def _is_general(clause: tree.Clause) -> bool:
    return all(literal is None for literal in _literals(clause))


def _declare(module: Module, declaration: tree.Clause | tree.RecordType) -> None:
    earlier = module.own.get(declaration.name)
    if earlier is None:
        module.own[declaration.name] = (
            Definition(module, [declaration])
            if isinstance(declaration, tree.Clause)
            else Record(module, declaration)
        )
        return
    if isinstance(earlier, Definition) and isinstance(declaration, tree.Clause):
        own, patterns = _literals(declaration), list(map(_literals, earlier.clauses))
        if own not in patterns and len(own) == len(patterns[0]):
            earlier.clauses.append(declaration)
            return
    first = earlier.head.span if isinstance(earlier, Definition) else earlier.declared.span
    raise error(
        declaration.span,
        f"`{declaration.name}` is defined twice",
        "rename one; a loop's clauses have as many parameters, and a literal such as 0 in one",
        f"it is first defined at {first}",
    )


def _order_clauses(definition: Definition) -> None:
    """Put the general clause last, wherever it was written."""
    definition.clauses.sort(key=_is_general)
    head = definition.head
    if not _is_general(head):
        hint = f"add a clause that names every parameter, such as `def {head.name}(t, …) ≔ …`"
        raise error(head.span, f"`{head.name}` is defined only for some arguments", hint)
    head.is_private = any(clause.is_private for clause in definition.clauses)
    head.is_doorway = any(clause.is_doorway for clause in definition.clauses)
