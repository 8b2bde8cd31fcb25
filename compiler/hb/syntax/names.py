"""Checks that every name means something, and that all recursion is a loop."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from hb import limits
from hb.diagnostics import CompileError, Diagnostic, Span, counted, did_you_mean, error
from hb.syntax import tree
from hb.syntax.advice import ADVICE
from hb.syntax.modules import Definition, Loader, Module, Record
from hb.syntax.named_arguments import check_named_arguments, find_argument_name

Builtins = Mapping[str, Sequence[str]]  # the parameter names of each built-in


def resolve(module: Module, loader: Loader, builtins: Builtins) -> None:
    """Resolve `module` and all that it opens, reporting every mistake found."""
    found: list[Diagnostic] = []
    modules = list(_with_opened(module, set()))
    for each in modules:
        for entry in each.own.values():
            try:
                if isinstance(entry, Record):
                    _check_record(entry, ())
                elif not entry.size and len(found) < limits.ERRORS_SHOWN:
                    found += _Resolver(entry, loader, builtins).run()
            except CompileError as mistake:
                found += mistake.diagnostics
    if found:
        for each in modules:
            for definition in each.definitions:
                definition.size = 0  # so that the next file to open it is told as well
        raise CompileError(*found)
    depths: dict[Definition, int] = {}
    for each in modules:
        for definition in each.definitions:
            _call_depth(definition, depths, {})


def record_of(annotation: tree.Annotation | None, module: Module) -> Record | None:
    """The record that an annotation names, if it names one."""
    if annotation and len(annotation.sizes) == 1 and isinstance(annotation.sizes[0], str):
        found = module.find(annotation.sizes[0], annotation.span)
        return found if isinstance(found, Record) else None
    return None


def tail_expressions(body: tree.Expression) -> Iterator[tree.Expression]:
    """The expressions whose value is the value of `body`."""
    if isinstance(body, tree.Choice):
        yield from tail_expressions(body.then)
        yield from tail_expressions(body.otherwise)
    else:
        yield body


def _with_opened(module: Module, seen: set[Module]) -> Iterator[Module]:
    if module not in seen:
        seen.add(module)
        for opened in module.opens:
            yield from _with_opened(opened, seen)
        yield module


def _distinct(named: Iterable[tuple[str, Span]], kind: str) -> None:
    seen = set()
    for name, span in named:
        if name == "inf":
            raise error(span, "`inf` is the spelling of `∞`", "choose another name")
        if name in seen:
            raise error(span, f"the {kind} `{name}` is named twice", "give each its own name")
        seen.add(name)


def _check_record(record: Record, inside: tuple[Record, ...]) -> None:
    if record in inside:
        hint = "a record's fields are numbers, arrays and other records"
        raise error(record.declared.span, f"the record `{record.name}` contains itself", hint)
    if not record.declared.fields:
        raise error(record.declared.span, "this record has no field", "add one, as in `mean: p`")
    _distinct(((field.name, field.span) for field in record.declared.fields), "field")
    for field in record.declared.fields:
        if field.literal is not None or field.default:
            raise error(field.span, "a field is a name and a type", "write it as `axes: p×k`")
        if inner := record_of(field.annotation, record.module):
            _check_record(inner, (*inside, record))


def _call_depth(
    definition: Definition, depths: dict[Definition, int], callers: dict[Definition, None]
) -> int:
    if definition not in depths:
        callers[definition] = None
        depth = 1
        for used, span in definition.uses:
            if used in callers and used is not definition:
                names = [each.name for each in callers]
                cycle = " → ".join([*names[names.index(used.name) :], used.name])
                hint = "only a definition that calls itself, as its last step, makes a loop"
                raise error(span, f"these definitions use each other: {cycle}", hint)
            if used is not definition:
                depth = max(depth, 1 + _call_depth(used, depths, callers))
            if depth > limits.CALL_DEPTH:
                message = f"calls are nested more than {limits.CALL_DEPTH} deep"
                raise error(span, message, "write the repetition as a loop")
        del callers[definition]
        depths[definition] = depth
    return depths[definition]


def _get_parameters(entry: Definition | Record) -> tuple[tree.Parameter, ...]:
    return entry.declared.fields if isinstance(entry, Record) else entry.head.parameters


class _Resolver:
    """Walks one definition with the set of local names in scope."""

    def __init__(self, definition: Definition, loader: Loader, builtins: Builtins) -> None:
        self.definition = definition
        self.module = definition.module
        self.loader = loader
        self.builtins = builtins
        self.tails: list[tree.Expression] = []
        self.later: set[str] = set()
        self.being_bound: tuple[str, ...] = ()
        self.around: list[tree.Expression] = []  # the expressions that hold the current one
        self.found: list[Diagnostic] = []
        self.argument_names: set[tree.Expression] = set()  # already reported as `name = value`

    def run(self) -> list[Diagnostic]:
        self.definition.uses.clear()
        _distinct([(self.definition.name, self.definition.head.span)], "definition")
        ends = []
        for clause in self.definition.clauses:
            self.tails = [] if clause.indices else list(tail_expressions(clause.body))
            ends += self.tails or [clause.body]
            self._clause(clause)
        name = self.definition.name
        if all(isinstance(end, tree.Call) and end.name == name for end in ends):
            hint = f"add a clause such as `def {name}(0, x) ≔ x`, or an `if` with a result"
            if self.definition.is_loop:
                raise error(self.definition.head.span, f"the loop `{name}` never ends", hint)
        return self.found

    def _clause(self, clause: tree.Clause) -> None:
        named = [parameter for parameter in clause.parameters if parameter.literal is None]
        heads: list[tree.Parameter | tree.Index] = [*named, *clause.indices]
        _distinct(((each.name, each.span) for each in heads), "name")
        scope: frozenset[str] = frozenset()
        defaulted = False
        for parameter in clause.parameters:
            if parameter.default:
                self._visit(parameter.default, scope)
            elif defaulted:
                hint = "give it one, or move it before the parameters that have one"
                raise error(parameter.span, f"`{parameter.name}` needs a default too", hint)
            defaulted |= parameter.default is not None
            scope |= {parameter.name}
            if parameter.annotation and not record_of(parameter.annotation, self.module):
                scope |= {size for size in parameter.annotation.sizes if isinstance(size, str)}
        scope = self._indices(clause.indices, scope)
        bindings = [step for step in clause.steps if isinstance(step, tree.Binding)]
        _distinct(((name, each.span) for each in bindings for name in each.names), "value")
        self.later = {name for each in bindings for name in each.names}
        for step in clause.steps:
            if isinstance(step, tree.Binding):
                self.being_bound = step.names
                self._visit(step.value, self._indices(step.indices, scope))
                scope |= set(step.names)
            else:
                for part in (step.condition, *step.message):
                    if isinstance(part, tree.Expression):
                        self._visit(part, scope)
        self._visit(clause.body, scope)

    def _indices(self, indices: tuple[tree.Index, ...], scope: frozenset[str]) -> frozenset[str]:
        try:
            _distinct(((index.name, index.span) for index in indices), "index")
        except CompileError as mistake:
            self.found += mistake.diagnostics  # the body can still be checked under them
        for index in indices:
            if index.bound:
                self._visit(index.bound, scope)
            scope |= {index.name}
        return scope

    def _visit(self, expression: tree.Expression, scope: frozenset[str]) -> None:
        self.definition.size += 1
        try:
            match expression:
                case tree.Reduction(indices=indices, body=body):
                    return self._inside(expression, [body], self._indices(indices, scope))
                case tree.Name(name=name) if name not in scope:
                    if expression not in self.argument_names:
                        self._use(expression, name, 0, scope)
                case tree.Call(name=name, arguments=arguments):
                    self._reject_named_arguments(expression, scope)
                    self._use(expression, name, len(arguments), scope)
        except CompileError as mistake:
            self.found += mistake.diagnostics
        self._inside(expression, expression.parts(), scope)

    def _reject_named_arguments(self, call: tree.Call, scope: frozenset[str]) -> None:
        parameters: Sequence[tree.Parameter]
        if entry := self.module.find(call.name, call.span):
            parameters = _get_parameters(entry)
        else:
            parameters = [tree.Parameter(call.span, x) for x in self.builtins.get(call.name, ())]
        diagnostics = check_named_arguments(call, parameters, scope)
        self.argument_names.update(diagnostics)
        self.found += diagnostics.values()

    def _inside(
        self, whole: tree.Expression, parts: Iterable[tree.Expression], scope: frozenset[str]
    ) -> None:
        self.around.append(whole)
        for part in parts:
            if len(self.found) < limits.ERRORS_SHOWN:
                self._visit(part, scope)
        self.around.pop()

    def _use(self, use: tree.Expression, name: str, given: int, scope: frozenset[str]) -> None:
        entry = self.module.find(name, use.span)
        if entry is None:
            if name not in self.builtins:
                raise self._unknown(use, name, scope)
            return
        parameters = _get_parameters(entry)
        if not sum(each.default is None for each in parameters) <= given <= len(parameters):
            message = f"`{name}` takes {counted(len(parameters), 'argument')}, not {given}"
            hint = f"call it as `{name}({', '.join(each.name for each in parameters)})`"
            if isinstance(use, tree.Name):
                hint += "; a function cannot be passed as a value"
            raise error(use.span, message, hint if parameters else f"write `{name}` alone")
        if isinstance(entry, Definition):
            if entry is self.definition and not (use in self.tails and isinstance(use, tree.Call)):
                raise error(
                    use.span,
                    f"`{name}` calls itself here, but not as its last step",
                    "a loop's call to itself is its whole result; carry the rest in a parameter",
                )
            self.definition.uses.append((entry, use.span))

    def _is_index(self, use: tree.Expression) -> bool:
        match self.around:
            case [*_, tree.Element(indices=indices)]:
                return use in indices
        return False

    def _is_named_argument(self, use: tree.Expression) -> bool:
        match self.around:
            case [*_, tree.Call(), tree.Comparison() as argument]:
                return use is find_argument_name(argument)
        return False

    def _unknown(self, use: tree.Expression, name: str, scope: frozenset[str]) -> CompileError:
        span = Span(use.span.source, use.span.start, use.span.start + len(name))
        span = span if span.text == name else use.span
        if name in scope:
            hint = f"index an array with `{name}[…]`, and multiply with `{name} · (…)`"
            return error(span, f"`{name}` is a value, not a function", hint)
        known = [*scope, *self.module.own, *self.module.opened, *self.builtins]
        if name in self.later and name in self.being_bound:
            hint = "a value cannot use itself; write a running result as a `sum[l < i]` or a loop"
        elif name in self.later:
            hint = f"a `where` entry sees only those before it; move `{name}` earlier"
        elif self._is_named_argument(use):
            hint = "arguments have no names; pass each at the position of its parameter"
        elif len(name) == 1 and (name in "ijl" or self._is_index(use)):
            hint = f"bind the index in the head, `f(…)[{name}] ≔ …`, or with `sum[{name}](…)`"
        elif not span.source.in_prelude and (home := self.loader.prelude_home(name)):
            hint = f"add `open {home}`"
        elif name in ADVICE:
            hint = ADVICE[name]
        elif name == "T" and span.source.text[: span.start].rstrip().endswith("^"):
            hint = "a transpose is `transpose(a)`, from `open Prelude.LinearAlgebra`"
        elif name[-1] in "²³":
            hint = f"write `{name[:-1]}^{'²³'.index(name[-1]) + 2}`"
        elif name in tuple("nm"):
            hint = f"name a size in an annotation, as in `x: {name}×p`, or write `rows(x)`"
        else:
            hint = did_you_mean(name, known) or "define it, or make it a parameter"
        return error(span, f"`{name}` is not defined", hint)
