"""Prints a module's public C# class, which checks arguments and hands the work on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape

from hb.infer.signature import Doorway, Fields, Parameter, Slot
from hb.infer.values import Array, Value, leaves
from hb.ir.nodes import Node
from hb.pipeline import Compiled
from hb.syntax.modules import Module, Record
from hb.syntax.names import record_of
from hb.targets import describe
from hb.targets.csharp import syntax
from hb.targets.csharp.kernels import braces
from hb.targets.csharp.worker import Worker
from hb.targets.names import Names, pascal_case
from hb.targets.text import Lines, template

_INHERITED = {"Equals", "GetHashCode", "GetType", "ToString", "ReferenceEquals"}
_INHERITED |= {"MemberwiseClone", "Finalize"}
_OF_RECORDS = _INHERITED | {"Clone", "Deconstruct", "EqualityContract", "PrintMembers"}
_RUNTIME = "global::Hb.Runtime"
_TRAILING_PARAMETERS = ("IProgress<double>? progress = null", "CancellationToken cancel = default")
# Without it, a call that leaves every count at its default would match both overloads.
_PRIORITY = "[global::System.Runtime.CompilerServices.OverloadResolutionPriority(1)]"


def class_name(module: Module) -> str:
    return pascal_case(module.name.rpartition(".")[2])


def _xml(tag: str, text: str, name: str = "") -> list[str]:
    """A documentation element. Whatever the text holds stays text."""
    printable = "".join(char if char == "\n" or char.isprintable() else " " for char in text)
    lines = re.sub(r"`([^`\n]+)`", r"<c>\1</c>", escape(printable)).split("\n")
    opening = f'<{tag} name="{name}">' if name else f"<{tag}>"
    lines = [opening, *lines, f"</{tag}>"] if lines[1:] else [f"{opening}{lines[0]}</{tag}>"]
    return [f"/// {line}".rstrip() for line in lines]


class CSharpModule:
    def __init__(self, module: Module, doorways: Sequence[Compiled], namespace: str) -> None:
        self.module, self.doorways = module, doorways
        self.name = class_name(module)
        self.namespace = ".".join(pascal_case(part) for part in namespace.split(".") if part)
        self.worker = Worker(f"{self.namespace.replace('.', '')}{self.name}Kernels")
        members = Names(pascal_case, {*_INHERITED, self.name})
        self.records: dict[Record, str] = {}
        self.own_records: list[Record] = []
        declared = [entry for entry in module.own.values() if isinstance(entry, Record)]
        for record in (*declared, *(x for each in doorways for x in each.doorway.records())):
            self._name_record(record, members)
        self.methods = members.public(each.doorway.name for each in doorways)

    def _name_record(self, record: Record, members: Names) -> None:
        """The Prelude's classes share its records. Any other class stands alone, with copies."""
        if record in self.records:
            return
        if record.module is not self.module and self.module.file.source.in_prelude:
            self.records[record] = f"{class_name(record.module)}.{pascal_case(record.name)}"
        else:
            self.records[record] = members.public([record.name])[record.name]
            self.own_records.append(record)
        for field in record.declared.fields:
            if inner := record_of(field.annotation, record.module):
                self._name_record(inner, members)

    @property
    def files(self) -> dict[str, str]:
        methods: list[str] = []
        for compiled in self.doorways:
            with compiled.doorway.arena.entered():
                for variant in (compiled, *compiled.sparse.values()):
                    if any(map(_is_count, variant.doorway.parameters)):
                        methods.append(self._emit_double_overload(variant.doorway))
                    methods.append(self._doorway(variant))
        public = template(__package__, "Doorways.cs.jinja").render(
            name=self.name,
            namespace=self.namespace,
            doc=_xml("summary", self.module.file.doc or f"The doorways of {self.name}.hb."),
            members=[*map(self._record, self.own_records), *methods],
        )
        inner = template(__package__, "Kernels.cs.jinja").render(
            name=self.name, worker=self.worker.name, members=self.worker.members
        )
        return {f"{self.name}.Kernels.cs": inner, f"{self.name}.cs": public}

    def fields(self, record: Record) -> list[str]:
        names = [field.name for field in record.declared.fields]
        chosen = Names(pascal_case, {*_OF_RECORDS, self.records[record]}).public(names)
        return [chosen[name] for name in names]

    def _record(self, record: Record) -> str:
        out, fields = Lines(), []
        out.lines += _xml("summary", record.declared.doc or f"The record `{record.name}`.")
        for name, field in zip(self.fields(record), record.declared.fields, strict=True):
            assert field.annotation is not None
            inner = record_of(field.annotation, record.module)
            own = syntax.array_type(field.annotation.element, len(field.annotation.sizes))
            fields.append(f"{self.records[inner] if inner else own} {name}")
            out.lines += _xml("param", f"`{field.name}: {field.annotation.span.text}`", name)
        out.call(f"public sealed record {self.records[record]}(", fields, ");")
        return str(out)

    def signature(self, doorway: Doorway) -> tuple[str, list[str], str]:
        """The method's name, the doorway's parameters as it declares them, and its result type."""
        _, public = _parameter_names(doorway)
        declared = [self._declared(each, public[each.name]) for each in doorway.parameters]
        return self.methods[doorway.name], declared, self._result_type(doorway.result)

    def _doorway(self, compiled: Compiled) -> str:
        doorway, out = compiled.doorway, Lines()
        names, public = _parameter_names(doorway)
        out.lines += _documentation(doorway, public)
        name, declared, gives = self.signature(doorway)
        if any(map(_is_count, doorway.parameters)):
            out.add(_PRIORITY)
        out.call(f"public static {gives} {name}(", [*declared, *_TRAILING_PARAMETERS])
        with braces(out):
            reader = _Reader(self, names, out, doorway)
            for parameter in doorway.parameters:
                reader.read(parameter, public[parameter.name])
            method, loops = self.worker.method(compiled.body, compiled)
            watch = names.fresh("watch")
            results = [names.fresh(each.node.name or "result") for each in leaves(doorway.result)]
            out.add(f"var {watch} = new {_RUNTIME}.Watch(progress, cancel, loops: {loops});")
            called = f"global::Hb.Generated.{self.worker.name}.{method}"
            start = f"var {syntax.tuple_of(results)} = {called}("
            out.call(start, [*map(reader.passed, compiled.body.parameters), watch], ");")
            out.add(f"{watch}.Done();")
            out.add(f"return {self._result(doorway.result, iter(results), reader)};")
        return str(out)

    def _emit_double_overload(self, doorway: Doorway) -> str:
        """An overload that takes each count as a `double`, such as 1e6, and checks it."""
        names, public = _parameter_names(doorway)
        out, checker = Lines(), names.fresh("args")
        out.lines += _documentation(doorway, public)
        name, _, result_type = self.signature(doorway)
        declared = [self._declared(x, public[x.name], "real") for x in doorway.parameters]

        def format_argument(parameter: Parameter) -> str:
            value = public[parameter.name]
            if not _is_count(parameter):
                return value
            start = f"{checker}.Whole({syntax.string(parameter.name)}, {value}"
            return f"{value} is null ? null : {start}.Value)" if parameter.given else f"{start})"

        out.call(f"public static {result_type} {name}(", [*declared, *_TRAILING_PARAMETERS])
        with braces(out):
            out.add(f"var {checker} = new {_RUNTIME}.Arguments({syntax.string(doorway.name)});")
            arguments = [*map(format_argument, doorway.parameters), "progress", "cancel"]
            owner = ".".join(filter(None, (self.namespace, self.name)))
            out.call(f"return global::{owner}.{name}(", arguments, ");")
        return str(out)

    def _declared(self, parameter: Parameter, name: str, count_dtype: str = "int") -> str:
        form = parameter.form
        if isinstance(form, Fields):
            return f"{self.records[form.record]} {name}"
        node = form.node
        kind = syntax.array_type(count_dtype if _is_count(parameter) else node.dtype, node.rank)
        if parameter.given:
            return f"{kind}? {name} = null"
        default = parameter.default
        return f"{kind} {name}" + (
            "" if default is None else f" = {syntax.literal(default).text.removesuffix('L')}"
        )

    def _result_type(self, value: Value) -> str:
        if isinstance(value, Array):
            return syntax.array_type(value.node.dtype, value.node.rank)
        if value.record:
            return self.records[value.record]
        return f"({', '.join(map(self._result_type, value.items))})"

    def _result(self, value: Value, names: Iterator[str], reader: _Reader) -> str:
        if isinstance(value, Array):
            name = next(names)
            if not value.node.shape:
                return name
            array = f"{name}.ToArray<{self._result_type(value)}>({', '.join(reader.arrays)})"
            reader.arrays.append(reader.names.fresh(f"{name}Array"))
            reader.out.add(f"var {reader.arrays[-1]} = {array};")
            return reader.arrays[-1]
        items = ", ".join([self._result(item, names, reader) for item in value.items])
        return f"new {self.records[value.record]}({items})" if value.record else f"({items})"


def _is_count(parameter: Parameter) -> bool:
    return isinstance(parameter.form, Slot) and parameter.form.reader == "whole"


def _parameter_names(doorway: Doorway) -> tuple[Names, dict[str, str]]:
    names = Names(syntax.local_case, {*syntax.KEYWORDS, "progress", "cancel"})
    return names, names.public(each.name for each in doorway.parameters)


class _Reader:
    """Prints the checks that turn a doorway's arguments into tensors and numbers."""

    def __init__(self, module: CSharpModule, names: Names, out: Lines, doorway: Doorway) -> None:
        self.module, self.names, self.out = module, names, out
        self.held: dict[Node, str] = {}
        self.arrays: list[str] = []  # those that no result may be
        self.args = names.fresh("args")
        if doorway.parameters:
            out.add(f"var {self.args} = new {_RUNTIME}.Arguments({syntax.string(doorway.name)});")

    def passed(self, variable: Node) -> str:
        return self.held.get(variable) or f"{self.args}.Size({syntax.string(variable.name)})"

    def read(self, parameter: Parameter, name: str) -> None:
        form = parameter.form
        if parameter.given and isinstance(form, Slot):
            self.held[parameter.given] = has = self.names.fresh(parameter.given.name)
            self.out.add(f"bool {has} = {name} is not null;")
            zeros = ", ".join("0" * form.node.rank)
            if zeros:
                self.out.add(f"{name} ??= new {syntax.TYPES[form.node.dtype]}[{zeros}];")
            else:
                name = f"{name}.GetValueOrDefault()"
        self._form(form, name)

    def _form(self, form: Slot | Fields, value: str) -> None:
        if isinstance(form, Fields):
            self.out.add(f"global::System.ArgumentNullException.ThrowIfNull({value});")
            for item, field in zip(form.items, self.module.fields(form.record), strict=True):
                self._form(item, f"{value}.{field}")
            return
        node = form.node
        if node.shape:
            self.arrays += [f"{value}.Values" if node.dtype == "sparse" else value]
        elif node.dtype != "real":
            self.held[node] = value
            return
        given = [syntax.string(form.label), value, *(syntax.string(x.name) for x in form.axes)]
        self.held[node] = self.names.fresh(f"checked_{node.name}")
        reader = f"{self.args}.{pascal_case(form.reader)}"
        self.out.call(f"var {self.held[node]} = {reader}(", given, ");")


def _documentation(doorway: Doorway, public: dict[str, str]) -> list[str]:
    summary, _, remarks = (doorway.doc or f"The doorway `{doorway.name}`.").partition("\n\n")
    lines = _xml("summary", summary) + (_xml("remarks", remarks) if remarks else [])
    for parameter in doorway.parameters:
        lines += _xml("param", describe.parameter_text(parameter), public[parameter.name])
    lines += _xml("param", "Told what share of the counted loops is done, from 0 to 1.", "progress")
    lines += _xml("param", "Cancels the call.", "cancel")
    return lines + _xml("returns", describe.result_text(doorway.result))
