"""Lays out the explanation of one doorway."""

from __future__ import annotations

import json
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from hb.diagnostics import counted
from hb.explaining.amounts import Figures, formula, in_bytes, in_words, shape_text, size_name
from hb.explaining.survey import Survey
from hb.infer.signature import Doorway, Parameter
from hb.ir.nodes import Function, Node, Variable, bits
from hb.ir.walk import reachable
from hb.limits import with_deep_stack
from hb.pipeline import Compiled
from hb.plan.planner import plan
from hb.plan.work import Work, work
from hb.targets.describe import parameter_text, result_text

_WIDTH = 96
_NAMES_SHOWN = 8


def explained(compiled: Compiled, given: Mapping[str, float]) -> str:
    """`given` holds values for some of the doorway's sizes and numbers, by name."""

    def text() -> str:
        with compiled.doorway.arena.entered():
            return "\n\n".join("\n".join(lines) for lines in _sections(compiled, given) if lines)

    return with_deep_stack(text)


def _sections(compiled: Compiled, given: Mapping[str, float]) -> Iterator[list[str]]:
    doorway, function = compiled.doorway, compiled.optimised(kernels=True)
    survey = Survey(Figures(doorway, given), set(function.results))
    survey.block(plan(function, kernels=True))
    parameters = ", ".join(map(_declared, doorway.parameters))
    yield _wrapped("", f"{doorway.name}({parameters}) ↦ {result_text(doorway.result)}")
    yield _section("How a large call runs", _methods(survey, list(compiled.sparse)))
    yield _section("Stored, besides the arguments", _stored(survey))
    yield _section("Never stored whole", _never_stored(survey, doorway))
    yield list(_costs(survey, function))


def _declared(parameter: Parameter) -> str:
    text = f"{parameter.name}: {parameter_text(parameter)}".replace(", by default ", " = ")
    return text if parameter.default is None else f"{text} = {json.dumps(parameter.default)}"


def _section(title: str, lines: Iterable[str]) -> list[str]:
    return [title, *body] if (body := list(lines)) else []


def _wrapped(start: str, text: str) -> list[str]:
    indent = " " * max(len(start), 4)
    return textwrap.wrap(text, _WIDTH, initial_indent=start, subsequent_indent=indent)


def _listed(names: Sequence[str], others: int = 0) -> str:
    others += max(len(names) - _NAMES_SHOWN, 0)
    if not names:
        return counted(others, "unnamed array")
    return ", ".join(names[:_NAMES_SHOWN]) + f" and {others} more" * bool(others)


def _methods(survey: Survey, sparse: Sequence[str]) -> Iterator[str]:
    lines = [f"{_listed(x)}: {words}" if x else words for words, x in survey.methods.items()]
    if survey.passes:
        fused = counted(survey.passes, "pass", "passes")
        lines.append(f"formulas are fused into {fused} over blocks of rows")
    if sparse:
        lines.append(f"a sparse matrix given as {' or '.join(sparse)} stays sparse")
    for line in lines:
        yield from _wrapped("  - ", line)


def _bytes(arrays: Iterable[Node]) -> Work:
    return [(1 if each.dtype == "bool" else 8, each.shape) for each in arrays]


def _by_shape(arrays: Iterable[Node]) -> dict[str, list[Node]]:
    """Those with most axes come first."""
    groups = defaultdict(list)
    for array in sorted(arrays, key=lambda each: (-each.rank, len(set(each.shape)))):
        groups[shape_text(array)].append(array)
    return groups


def _table(rows: Sequence[tuple[str, str, str]]) -> Iterator[str]:
    shapes, figures = (max((len(row[column]) for row in rows), default=0) for column in (0, 1))
    for shape, figure, names in rows:
        yield from _wrapped(
            f"  {shape:{shapes}}  " + f"{figure:>{figures}}  " * bool(figures), names
        )


def _stored(survey: Survey) -> Iterator[str]:
    rows = []
    for shape, arrays in _by_shape(survey.stored).items():
        named = ("the result" if x in survey.results else survey.stored[x] for x in arrays)
        names = [name for name in dict.fromkeys(named) if name]
        total = survey.figures.total(_bytes(arrays))
        figure = "" if total is None else in_bytes(total)
        rows.append((shape, figure, _listed(names, len(arrays) - len(names))))
    return _table(rows)


def _never_stored(survey: Survey, doorway: Doorway) -> Iterator[str]:
    # A stored array that has lost its name could be any of those that have its shape.
    nameless = {array.shape for array, name in survey.stored.items() if not name}
    results = doorway.function.results
    arrays = [x for x in reachable(results) if x.shape and not isinstance(x, Variable)]
    doubtful = {x.name for x in arrays if x.shape in nameless or x in results}
    spared = [x for x in arrays if x.name and x.name not in survey.whole | doubtful]
    groups = _by_shape(spared).items()
    return _table(
        [(shape, "", _listed([*dict.fromkeys(x.name for x in xs)])) for shape, xs in groups]
    )


def _costs(survey: Survey, function: Function) -> Iterator[str]:
    scope = bits(function.parameters)

    def is_known(size: Node) -> bool:
        return not size.free & ~scope and size_name(size) != "?"

    time = [*work(function.results, is_known), *survey.further]
    memory = _bytes(survey.stored)
    figures = survey.figures
    yield from _wrapped("Time    ", _amount(time, "operations", figures, in_words))
    yield from _wrapped(
        "Memory  ", _amount(memory, "bytes", figures, in_bytes) if memory else "no array"
    )
    if survey.has_open_loop:
        yield "The turns of a loop that stops by itself are a guess."
    if survey.calls:
        yield from _wrapped("", f"Calls of {_listed([*dict.fromkeys(survey.calls)])} are left out.")
    if wanted := figures.wanted([*time, *memory]):
        yield f"For figures, add {' '.join(f'{name}=…' for name in wanted)}"


def _amount(terms: Work, unit: str, figures: Figures, spelt: Callable[[float], str]) -> str:
    text, total = f"about {formula(terms, figures)} {unit}", figures.total(terms)
    return f"{text}: {spelt(total)}" if total is not None and any(x for _, x in terms) else text
