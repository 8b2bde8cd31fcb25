"""Typesets a definition from its syntax tree, as a paper would print it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from importlib import resources

from markupsafe import Markup

from hb.documenting import mathml as m
from hb.documenting.mathml import Box, Level
from hb.syntax import tree
from hb.syntax.modules import Definition, Module

_RELATIONS = {"eq": "=", "ne": "≠", "lt": "<", "le": "≤", "gt": ">", "ge": "≥"}
_LOGIC = {"and": Level.AND, "or": Level.OR}
_SIGNS = {"add": "+", "sub": "−"}
_LARGE = {"sum": "∑", "prod": "∏"}
_FENCES = {"abs": "||", "floor": "⌊⌋", "ceil": "⌈⌉"}


def style() -> str:
    """The CSS that formulas need."""
    return resources.files(__package__).joinpath("templates/formula.css").read_text("utf-8")


def formula(definition: Definition) -> Markup:
    """HTML with a line for each clause, each entry of a `where` and each requirement."""
    setter = _Setter(definition.module)
    lines = [
        f'<div class="hb-line"><span class="hb-label">{label}</span><div class="hb-terms">'
        + "".join(f'<math displaystyle="true">{piece.xml}</math>' for piece in pieces)
        + "</div></div>"
        for clause in definition.clauses
        for label, pieces in setter.lines(clause)
    ]
    return Markup(f'<div class="hb-formula">{"".join(lines)}</div>')


class _Setter:
    def __init__(self, module: Module) -> None:
        self.defined = {*module.own, *module.opened}  # these hide the built-ins of their names

    def lines(self, clause: tree.Clause) -> Iterator[tuple[str, list[Box]]]:
        """Each line's label, and the pieces between which a narrow page may wrap it."""
        head = _function(clause.name) if clause.parameters else self._name(clause.name)
        if clause.parameters:
            names = [
                self._name(each.name) if each.literal is None else m.number(each.literal)
                for each in clause.parameters
            ]
            head = m.row(head, m.fenced("(", m.listed(names), ")"))
        head = m.scripted(head, [self._name(index.name) for index in clause.indices])
        yield "", self._equation(head, clause.indices, clause.body)
        bindings = [step for step in clause.steps if isinstance(step, tree.Binding)]
        for position, each in enumerate(bindings):
            names = [self._name(name, each.indices) for name in each.names]
            head = m.fenced("(", m.listed(names), ")") if names[1:] else names[0]
            yield "" if position else "where", self._equation(head, each.indices, each.value)
        needs = [step for step in clause.steps if isinstance(step, tree.Requirement)]
        for position, need in enumerate(needs):
            yield "" if position else "requires", [self.box(need.condition)]

    def _equation(
        self, head: Box, indices: Sequence[tree.Index], value: tree.Expression
    ) -> list[Box]:
        first, *rest = self._terms(value)
        if not rest and first.level != Level.CASES:
            first = first.within(Level.SUM)
        pieces = [head, m.row(m.row(), m.operator("="), first), *rest]
        if bounds := [self._index(index) for index in indices if index.bound]:
            pieces.append(m.row(m.space(1), m.word("for"), m.space(0.4), m.listed(bounds)))
        return pieces

    def _terms(self, value: tree.Expression) -> list[Box]:
        """The terms of a sum, each after the first with its sign."""
        terms = []
        while isinstance(value, tree.Operation) and value.operator in _SIGNS:
            sign = m.leaf("mo", _SIGNS[value.operator], 'form="infix"')
            value, term = value.operands
            terms.append(m.row(sign, self.box(term).within(Level.REDUCTION)))
        first = self.box(value)
        return [first.within(Level.SUM) if terms else first, *reversed(terms)]

    def box(self, value: tree.Expression) -> Box:
        match value:
            case tree.Number():
                return m.number(value.value)
            case tree.Text():
                return m.leaf("mtext", f'"{value.value}"', 'class="quoted"')
            case tree.Name() | tree.Element():
                return m.scripted(*self._subscripted(value))
            case tree.Operation():
                return self._operation(value)
            case tree.Comparison():
                first, *rest = (self.box(each).within(Level.SUM) for each in value.operands)
                signs = (m.operator(_RELATIONS[each]) for each in value.relations)
                parts = [part for pair in zip(signs, rest, strict=True) for part in pair]
                return m.row(first, *parts, level=Level.RELATION)
            case tree.Choice():
                return m.cases(self._cases(value))
            case tree.Call():
                return self._call(value)
            case tree.Reduction():
                below = m.listed(map(self._index, value.indices))
                return _reduction(value.operator, below, self.box(value.body))
            case tree.Update():
                place = m.listed(map(self.box, value.indices))
                change = m.row(place, m.operator("←"), self.box(value.value))
                return m.row(self.box(value.array).within(Level.ATOM), m.fenced("[", change, "]"))
            case tree.Field():
                record = self.box(value.record).within(Level.ATOM)
                return m.row(record, m.word("."), self._name(value.name))
            case tree.Tuple():
                return m.fenced("(", m.listed(map(self.box, value.items)), ")")
        raise TypeError(f"{type(value).__name__} has no typeset form")

    def _name(self, name: str, indices: Sequence[tree.Index] = ()) -> Box:
        symbol, below = m.letter(name)
        return m.scripted(symbol, below + [self._name(index.name) for index in indices])

    def _index(self, index: tree.Index) -> Box:
        if index.bound is None:
            return self._name(index.name)
        bound = self.box(index.bound).within(Level.SUM)
        return m.row(self._name(index.name), m.operator("<"), bound)

    def _subscripted(self, value: tree.Expression) -> tuple[Box, list[Box]]:
        """A base and all its subscripts, so that `x[i][j]` and `y0[i]` have one row of them."""
        if isinstance(value, tree.Name):
            return m.letter(value.name)
        if isinstance(value, tree.Element):
            base, below = self._subscripted(value.array)
            return base, below + [self.box(index) for index in value.indices]
        return self.box(value).within(Level.ATOM), []

    def _cases(self, value: tree.Expression) -> Iterator[tuple[Box, Box]]:
        while isinstance(value, tree.Choice):
            condition = m.row(m.word("if"), m.space(0.4), self.box(value.condition))
            yield self.box(value.then), condition
            value = value.otherwise
        yield self.box(value), m.word("otherwise")

    def _operation(self, value: tree.Operation) -> Box:
        name, first = value.operator, value.operands[0]
        if name in _SIGNS:
            return m.row(*self._terms(value), level=Level.SUM)
        last = self.box(value.operands[-1])
        match name:
            case "indicator":
                return m.fenced("[", last, "]")
            case "neg":
                last = last.within(Level.REDUCTION)
                return m.row(m.operator("−"), last, level=_signed(last.level))
            case "not":
                negated = last.within(Level.SUM)
                return m.row(m.word("not"), m.space(0.3), negated, level=Level.NOT)
            case "power":
                return m.scripted(*self._subscripted(first), last)
            case "divide":
                return m.node("mfrac", self.box(first), last, level=Level.FRACTION)
            case "mul":
                return self._product(first, last.within(Level.REDUCTION))
        level, gap = _LOGIC[name], m.space(0.4)
        sides = self.box(first).within(level), last.within(level)
        return m.row(sides[0], gap, m.word(name), gap, sides[1], level=level)

    def _product(self, first: tree.Expression, right: Box) -> Box:
        """The dot always shows: symbols side by side would read as a matrix product."""
        left, level = self.box(first), min(right.level, Level.PRODUCT)
        if left.level == Level.SIGNED:
            return m.row(left, m.operator("⋅"), right, level=_signed(level))
        return m.row(left.within(Level.PRODUCT), m.operator("⋅"), right, level=level)

    def _call(self, call: tree.Call) -> Box:
        arguments = [self.box(each) for each in call.arguments]
        name, head = call.name, _function(call.name)
        if name not in self.defined and len(arguments) == 1:
            if name == "sqrt":
                return m.node("msqrt", arguments[0], level=Level.POWER)
            if name in _FENCES:
                return m.fenced(_FENCES[name][0], arguments[0], _FENCES[name][1])
            if name in _LARGE:
                return _reduction(name, m.row(), arguments[0])
            if name == "log2":
                head = m.scripted(_function("log"), [m.number(2)])
        return m.row(head, m.fenced("(", m.listed(arguments), ")"))


def _signed(level: Level) -> Level:
    """The level of a product after a minus. Another factor may follow, unless a Σ would take it."""
    return Level.SIGNED if level >= Level.PRODUCT else Level.SUM


def _function(name: str) -> Box:
    symbol, below = m.letter(name)
    return m.leaf("mi", name) if "class=" in symbol.xml else m.scripted(symbol, below)


def _reduction(name: str, below: Box, body: Box) -> Box:
    if name in _LARGE:
        sign = m.leaf("mo", _LARGE[name], 'movablelimits="false" lspace="0"')
    else:
        sign = m.word(name.replace("arg", "arg\u2009"))
    body = body if body.level == Level.CASES else body.within(Level.REDUCTION)
    level = min(body.level, Level.REDUCTION)
    return m.row(m.node("munder", sign, below), m.space(0.15), body, level=level)
