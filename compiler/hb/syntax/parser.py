"""Text to syntax tree, by the grammar in grammar.lark."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from importlib import resources
from itertools import pairwise
from typing import Any, TypeVar, cast

from lark import Lark, Token, UnexpectedInput

from hb import limits
from hb.diagnostics import CompileError, Diagnostic, Source, Span, error
from hb.syntax import tree
from hb.syntax.mistakes import syntax_error
from hb.syntax.tree import Expression

REDUCTIONS = ("sum", "prod", "min", "max", "argmin", "argmax")
# How each reduction leaves out a term: only a sum is unchanged by a 0.
_MASKED_BODIES = {
    "sum": "[j ≠ i] · …",
    "prod": "if j ≠ i then … else 1",
    **dict.fromkeys(("min", "argmin"), "if j ≠ i then … else ∞"),
    **dict.fromkeys(("max", "argmax"), "if j ≠ i then … else −∞"),
}
_OTHER_REDUCTIONS = {
    "Σ": "write `sum[i](…)`",
    "Π": "write `prod[i](…)`",
    "mean": "divide a sum by its count, as in `sum[i](x[i]) / rows(x)`",
}
_ELEMENTS = ("real", "int", "bool")
_OPERATORS = {
    **{"PLUS": "add", "MINUS": "sub", "TIMES": "mul", "OVER": "divide", "POWER": "power"},
    **{"EQUAL": "eq", "UNEQUAL": "ne", "LESS": "lt", "AT_MOST": "le", "GREATER": "gt"},
    **{"AT_LEAST": "ge", "AND": "and", "OR": "or"},
}
_FOREIGN_TYPES = {"float": "real", "double": "real", "float64": "real", "number": "real"}
_FOREIGN_TYPES |= {"long": "int", "integer": "int", "int64": "int", "boolean": "bool"}
_FOREIGN_TYPES |= {"vector": "n", "array": "n", "list": "n", "matrix": "n×p", "ndarray": "n×p"}
_DECLARATION = re.compile(r"^(private\s+)?(def|fn|record|open)\b", re.MULTILINE)
_MESSAGE_PART = re.compile(r'\\(["\\])|\{(\{)|\}(\})|\{([^{}]*)\}|([{}])|(.[^\\{}]*)')

E = TypeVar("E", bound=Expression)


def parse(source: Source) -> tree.File:
    return _remembered(source.name, source.text) if source.in_prelude else _file(source)


@cache
def _remembered(name: str, text: str) -> tree.File:
    """The Prelude's modules are opened again and again."""
    return _file(Source(name, text, in_prelude=True))


def _file(source: Source) -> tree.File:
    try:
        declarations = _parse(source, 0, len(source.text), "module")
    except CompileError as first:
        raise CompileError(*(_mistakes(source) or first.diagnostics)) from None
    opening_comment = re.match(r"\s*((?:##.*\n)+)\s*?(\n|open\b)", source.text)
    return tree.File(source, _doc(opening_comment[1]) if opening_comment else "", declarations)


def _mistakes(source: Source) -> list[Diagnostic]:
    """The first mistake of each declaration that starts a line."""
    starts = [found.start() for found in _DECLARATION.finditer(source.text)]
    mistakes: list[Diagnostic] = []
    for start, end in pairwise([0, *starts, len(source.text)]):
        try:
            _parse(source, start, end, "module")
        except CompileError as mistake:
            mistakes += mistake.diagnostics
        if len(mistakes) >= limits.ERRORS_SHOWN:
            break
    return mistakes


@cache
def lark(**options: bool) -> Lark:
    """The grammar's parser, with these options of Lark's."""
    grammar = resources.files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", start=["module", "expression"], **options)


def _parse(source: Source, start: int, end: int, rule: str) -> Any:
    try:
        parsed = lark().parse(source.text[start:end], rule)
    except UnexpectedInput as fault:
        raise syntax_error(fault, Span(source, start, end)) from None
    return _Builder(source, start).build(parsed)


def _doc(comment: str) -> str:
    return "\n".join(line.strip()[2:].removeprefix(" ") for line in comment.splitlines()).strip()


@dataclass
class _Builder:
    """One method for each rule of the grammar."""

    source: Source
    offset: int

    def build(self, parsed: Any) -> Any:
        """Apply the methods from the leaves up, without recursion: the depth is not yet checked."""
        built: dict[int, Any] = {}
        for node in parsed.iter_subtrees():
            parts = [built.get(id(child), child) for child in node.children]
            built[id(node)] = getattr(self, node.data)(*parts)
        return built[id(parsed)]

    def _at(self, token: Token) -> Span:
        start, end = cast(int, token.start_pos), cast(int, token.end_pos)
        return Span(self.source, self.offset + start, self.offset + end)

    def _doc_before(self, token: Token) -> str:
        text = self.source.text
        start = end = text.rfind("\n", 0, self._at(token).start) + 1
        while start > 0:
            previous = text.rfind("\n", 0, start - 1) + 1
            if not text[previous:start].lstrip().startswith("##"):
                break
            start = previous
        return _doc(text[start:end])

    def _within_limit(self, expression: E) -> E:
        if expression.depth > limits.EXPRESSION_DEPTH:
            raise error(
                expression.span,
                f"this expression is nested more than {limits.EXPRESSION_DEPTH} deep",
                "name its parts with `where`, or write it as a reduction",
            )
        return expression

    def _listed(self, *items: Any) -> tuple[Any, ...]:
        return items

    module = parameters = sizes = indices = clauses = expressions = _listed

    # Declarations

    def opening(self, keyword: Token, *path: Token) -> tree.Opening:
        return tree.Opening(self._at(path[0]).to(self._at(path[-1])), tuple(map(str, path)))

    def record(self, keyword: Token, name: Token, fields: Any) -> tree.RecordType:
        for field in fields:
            field.annotation = field.annotation or tree.Annotation(field.span, "real", ())
        return tree.RecordType(self._at(name), str(name), fields, self._doc_before(keyword))

    def definition(
        self,
        private: Token | None,
        keyword: Token,
        name: Token,
        *rest: Any,
    ) -> tree.Clause:
        *head, indices, body, steps = rest
        return tree.Clause(
            span=self._at(name),
            name=str(name),
            parameters=(head[0] or ()) if head else (),
            indices=indices or (),
            body=body,
            steps=steps,
            is_doorway=keyword.type == "FN",
            is_private=private is not None,
            doc=self._doc_before(private or keyword),
        )

    def parameter(self, name: Token, annotation: Any, default: Any) -> tree.Parameter:
        return tree.Parameter(self._at(name), str(name), annotation, default)

    def literal_parameter(self, token: Token) -> tree.Parameter:
        return tree.Parameter(self._at(token), str(token), literal=self._whole(token))

    def _whole(self, token: Token) -> int:
        value = self.number(token).value
        if not isinstance(value, int):
            raise error(self._at(token), f"{token} is not an int", "write a whole number here")
        return value

    def annotation(self, *parts: Any) -> tree.Annotation:
        words: list[Token] = [*parts[:-1], *(size for size in parts[-1] if size.type != "TIMES")]
        span, element = self._at(words[0]).to(self._at(words[-1])), "real"
        if len(words) == 1 and words[0] in _FOREIGN_TYPES:
            raise error(span, f"`{span.text}` is not a type", f"write `{_FOREIGN_TYPES[words[0]]}`")
        if len(parts) == 2 or (len(words) == 1 and words[0] in _ELEMENTS):
            element = str(words.pop(0))
        if element not in _ELEMENTS or any(word in _ELEMENTS for word in words):
            hint = "write `real`, `int` or `bool`, then sizes, or sizes alone: `int n×k`, `n×p`"
            raise error(span, f"`{span.text}` is not a type", hint)
        sizes = [self._whole(word) if word.type == "NUMBER" else str(word) for word in words]
        return tree.Annotation(span, element, tuple(sizes))

    def index(self, name: Token, _: Token | None, bound: Expression | None) -> tree.Index:
        return tree.Index(self._at(name), str(name), bound)

    def binding(self, name: Token, indices: Any, value: Expression) -> tree.Binding:
        return tree.Binding(self._at(name), (str(name),), indices or (), value)

    def unpacking(self, *parts: Any) -> tree.Binding:
        *names, value = parts
        span = self._at(names[0]).to(self._at(names[-1]))
        return tree.Binding(span, tuple(map(str, names)), (), value)

    def requirement(self, condition: Expression, message: Token) -> tree.Requirement:
        start = self._at(message).start + 1
        parts: list[str | Expression] = []
        for found in _MESSAGE_PART.finditer(message[1:-1]):
            if found[5]:
                span = Span(self.source, start + found.start(), start + found.end())
                hint = "put an expression between `{` and `}`, or double a brace to print it"
                raise error(span, "this brace has no partner", hint)
            if found[4] is not None:
                ends = start + found.start(4), start + found.end(4)
                parts.append(_parse(self.source, *ends, "expression"))
            else:
                parts.append(found[cast(int, found.lastindex)])
        return tree.Requirement(condition, tuple(parts))

    # Expressions

    def choice(self, keyword: Token, *parts: Expression) -> tree.Choice:
        return self._within_limit(tree.Choice(self._at(keyword).to(parts[2].span), *parts))

    def update(self, array: Expression, indices: Any, _: Token, value: Expression) -> tree.Update:
        return self._within_limit(tree.Update(array.span.to(value.span), array, indices, value))

    def binary(self, left: Expression, operator: Token, right: Expression) -> tree.Operation:
        name = _OPERATORS[operator.type]
        return self._within_limit(tree.Operation(left.span.to(right.span), name, (left, right)))

    def unary(self, operator: Token, operand: Expression) -> tree.Operation:
        span, name = self._at(operator).to(operand.span), "not" if operator == "not" else "neg"
        return self._within_limit(tree.Operation(span, name, (operand,)))

    def indicator(self, first: Token, condition: Expression, last: Token) -> tree.Operation:
        span = self._at(first).to(self._at(last))
        return self._within_limit(tree.Operation(span, "indicator", (condition,)))

    def comparison(self, *parts: Any) -> tree.Comparison:
        relations = tuple(_OPERATORS[token.type] for token in parts[1::2])
        span = parts[0].span.to(parts[-1].span)
        return self._within_limit(tree.Comparison(span, relations, parts[::2]))

    def call(self, callee: Expression, arguments: Any, last: Token) -> Expression:
        span, arguments = callee.span.to(self._at(last)), arguments or ()
        match callee:
            case tree.Name(name=name):
                return self._within_limit(tree.Call(span, name, arguments))
            case tree.Element(array=tree.Name(name=name)) if name in REDUCTIONS:
                if len(arguments) != 1:
                    hint = f"write `{name}[i](…)` with one expression between the parentheses"
                    raise error(span, "a reduction has one body", hint)
                indices = tuple(self._reduced_index(name, x) for x in callee.indices)
                return self._within_limit(tree.Reduction(span, name, indices, arguments[0]))
        hint = "write `·` between factors"
        if isinstance(callee, tree.Field):
            hint = f"hb has no methods or module prefixes; write `{callee.name}(…)`"
        elif isinstance(callee, tree.Element):
            usual = f"{hint}; the reductions are {', '.join(REDUCTIONS)}"
            hint = _OTHER_REDUCTIONS.get(callee.array.span.text, usual)
        raise error(span, f"`{callee.span.text}` is not a function", hint)

    def _reduced_index(self, reduction: str, written: Expression) -> tree.Index:
        match written:
            case tree.Name(name=name):
                return tree.Index(written.span, name, None)
            case tree.Comparison(relations=("lt",), operands=(tree.Name() as index, bound)):
                return tree.Index(index.span, index.name, bound)
        masked_body = _MASKED_BODIES[reduction]
        hint = f"write `j` or `j < bound`; a condition goes in the body, as in `{masked_body}`"
        raise error(written.span, f"`{written.span.text}` is not an index", hint)

    def element(self, array: Expression, indices: Any, last: Token) -> tree.Element:
        return self._within_limit(tree.Element(array.span.to(self._at(last)), array, indices))

    def field(self, record: Expression, name: Token) -> tree.Field:
        return self._within_limit(tree.Field(record.span.to(self._at(name)), record, str(name)))

    def group(self, first: Token, items: tuple[Expression, ...], last: Token) -> Expression:
        span = self._at(first).to(self._at(last))
        if len(items) > 1:
            return self._within_limit(tree.Tuple(span, items))
        items[0].span = span
        return items[0]

    def number(self, token: Token) -> tree.Number:
        if not token.isdigit():
            return tree.Number(self._at(token), float(token.replace("−", "-")))
        if len(token) > 100 or int(token) >= 2**63:
            hint = "add `.0` to make it a real"
            raise error(self._at(token), "this number is too large for an int", hint)
        return tree.Number(self._at(token), int(token))

    def infinity(self, token: Token) -> tree.Number:
        return tree.Number(self._at(token), float("inf"))

    def name(self, token: Token) -> Expression:
        return self.infinity(token) if token == "inf" else tree.Name(self._at(token), str(token))

    def text(self, token: Token) -> tree.Text:
        return tree.Text(self._at(token), token[1:-1])
