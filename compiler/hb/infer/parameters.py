"""Makes the variables that stand for a doorway's arguments."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from hb.diagnostics import Span
from hb.infer.broadcast import spread
from hb.infer.definitions import Elaborator
from hb.infer.elementwise import Operand, Side, chosen
from hb.infer.expressions import Scope
from hb.infer.signature import Fields, Parameter, Slot
from hb.infer.values import NOBODY, Array, Group, Value
from hb.ir import build
from hb.ir.nodes import Const, DType, Node, Type
from hb.syntax import tree
from hb.syntax.modules import Definition, Module
from hb.syntax.names import record_of

Stated = tuple[str | int | None, ...]  # the sizes in an annotation; None where there is none
_DTYPES: dict[str, DType] = {"real": "real", "int": "int", "bool": "bool"}


class Guess(NamedTuple):
    """The type being tried for a parameter that has no annotation."""

    rank: int = 0
    is_int: bool = False


class Parameters:
    def __init__(self, walk: Elaborator, definition: Definition, guesses: Mapping[str, Guess]):
        self.walk, self.context = walk, walk.context
        self.definition = definition
        self.guesses = guesses
        self.declared: list[Parameter] = []
        self.operands: list[Operand] = []
        written = definition.head.parameters
        self.counts: dict[str, Node] = {}  # by label, the parameters and fields that are sizes
        known = self._counts_among(written, "")
        for each in written:
            form = self._form(each, each.name, definition.module, known)
            self._add(each, form)

    def _counts_among(self, written: tuple[tree.Parameter, ...], prefix: str) -> dict[str, Node]:
        """Variables for the parameters, or the fields, that the others name as a size."""
        sizes = {size for each in written if each.annotation for size in each.annotation.sizes}
        found: dict[str, Node] = {}
        for each in written:
            stated = each.annotation
            is_int = stated is None or (stated.element == "int" and not stated.sizes)
            if each.name in sizes and is_int and not each.default:
                label = prefix + each.name
                found[each.name] = build.var(label.replace(".", "_"), Type("int"))
                self.counts[label] = found[each.name]
        return found

    def _form(
        self, parameter: tree.Parameter, label: str, module: Module, known: dict[str, Node]
    ) -> Slot | Fields:
        annotation, name = parameter.annotation, label.replace(".", "_")
        if record := record_of(annotation, module):
            fields = record.declared.fields
            own = self._counts_among(fields, f"{label}.")
            items = [self._form(x, f"{label}.{x.name}", record.module, own) for x in fields]
            return Fields(record, tuple(items))
        if label in self.counts:
            return Slot(label, self.counts[label], (), False)
        if annotation is None:
            guess = self.guesses.get(label, Guess())
            sizes: Stated = (None,) * guess.rank
            dtype: DType = "int" if guess.is_int else "real"
        else:
            sizes, dtype = annotation.sizes, _DTYPES[annotation.element]
        self.context.rank_allowed(len(sizes), parameter.span)
        axes, shape = [], []
        for position, size in enumerate(sizes):
            axis = self._axis(parameter, label, size, position, len(sizes), known)
            wanted = build.const(size) if isinstance(size, int) else known.get(size or "", axis)
            if not parameter.default and wanted is not axis:
                self._hold(axis, wanted, label, sizes, position)
            axes.append(axis)
            shape.append(axis if parameter.default else wanted)
        return Slot(label, build.var(name, Type(dtype, tuple(shape))), tuple(axes), not annotation)

    def _axis(
        self,
        parameter: tree.Parameter,
        label: str,
        size: str | int | None,
        position: int,
        rank: int,
        known: dict[str, Node],
    ) -> Node:
        """The size that is read from one axis of an argument."""
        sizes = self.context.sizes
        if parameter.default:  # an argument left out has no sizes to agree with anything
            return build.size("")
        if not isinstance(size, str):
            return sizes.symbol("", parameter.span, position, rank, False)
        if size not in known:
            known[size] = sizes.symbol(size, parameter.span, position, rank, "." not in label)
        return known[size] if known[size] in sizes.symbols else build.size("")

    def _hold(self, axis: Node, wanted: Node, label: str, sizes: Stated, position: int) -> None:
        """Check one axis of an argument against the number or parameter in its annotation."""
        usual = {1: ["length"], 2: ["number of rows", "number of columns"]}.get(len(sizes))
        what = usual[position] if usual else f"length of axis {position}"
        name = f"{sizes[position]} = " if isinstance(sizes[position], str) else ""
        message = f"the {what} of {label} must be {name}", wanted, ", not ", axis
        self.context.require(build.op("eq", axis, wanted), *message)

    def _value(self, form: Slot | Fields) -> Value:
        if isinstance(form, Fields):
            return Group(tuple(map(self._value, form.items)), form.record)
        blamed = frozenset([form.label]) if form.is_inferred else NOBODY
        return Array(form.node, blamed, blamed if form.node.dtype == "real" else NOBODY)

    def _add(self, written: tree.Parameter, form: Slot | Fields) -> None:
        parameter, value = Parameter(written.name, form), self._value(form)
        if written.default:
            scope = self.walk.scope(self.definition, self.operands)
            default = self.walk.side(written.default, scope)
            if not isinstance(value, Array):
                hint = "make the record a required parameter"
                raise self.context.error(default.span, "a record has no default", hint)
            fallback = self._fitted(default, value, written.name)
            # A literal default is checked like an argument, and `∞` would not pass.
            literal = fallback.value if isinstance(fallback, Const) else math.nan
            if math.isfinite(literal) and not value.node.rank and not default.effects:
                parameter = replace(parameter, default=literal)
            else:
                given = build.var(f"has_{written.name}", Type("bool"))
                parameter = replace(parameter, given=given, default_text=default.span.text)
                sizes = written.annotation.sizes if written.annotation else ()
                stated = [self._stated(size, scope, written.span) for size in sizes]
                node = self._either(given, value.node, fallback, stated, default, written)
                value = replace(value, node=node.called(written.name))
        self.declared.append(parameter)
        self.operands.append(Operand(value, written.span))

    def _stated(self, size: str | int, scope: Scope, span: Span) -> Node | None:
        """The value of a size in an annotation, unless nothing earlier has given it one."""
        if isinstance(size, int):
            return build.const(size)
        named = scope.names.get(size)
        return self.context.array(named.value, span).node if named else None

    def _fitted(self, default: Side, passed: Array, name: str) -> Node:
        """A default with the element type of its parameter, which it never decides."""
        context, value, at = self.context, default.value, default.span
        dtype = passed.node.dtype
        if dtype == "int":
            array = context.whole(value, at, f"the default of `{name}`")
        elif dtype == "bool":
            array = context.condition(value, at)
        else:
            array = context.array(value, at)
            if array.node.dtype == "bool":
                raise context.wrong_kind(
                    value, at, "a number", f"annotate it, as in `{name}: bool`"
                )
        hint = f"the default of `{name}` has more axes"
        context.rank_at_least(passed, array.node.rank, at, hint)
        return spread(array.node, array.node.shape, dtype)

    def _either(
        self,
        given: Node,
        passed: Node,
        fallback: Node,
        stated: list[Node | None],
        default: Side,
        written: tree.Parameter,
    ) -> Node:
        """The argument if the caller gave one, and else the default."""
        context, span = self.context, written.span
        shape = []
        with context.capture() as checks:
            for axis, size in enumerate(passed.shape):
                from_end = axis - passed.rank
                if wanted := stated[axis] if stated else None:
                    assert written.annotation is not None
                    self._hold(size, wanted, written.name, written.annotation.sizes, axis)
                elif -from_end <= fallback.rank:
                    wanted = build.select(given, size, fallback.shape[from_end])
                else:
                    hint = f"annotate `{span.text}` with the sizes of earlier parameters"
                    raise context.error(default.span, "this default has no size", hint)
                shape.append(wanted)
        then = Side(Array(build.resized(passed, shape)), span, checks)
        with context.capture() as checks:
            context.emit(default.effects)
            own = shape[len(shape) - fallback.rank :]
            if stated:
                fallback = context.conformed(
                    fallback, default.span, build.resized(fallback, own), span
                )
        otherwise = Side(Array(spread(fallback, shape, fallback.dtype)), default.span, checks)
        return context.array(chosen(context, Array(given), span, then, otherwise), span).node
