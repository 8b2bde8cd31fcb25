"""What `hb check` finds beyond a build: mistakes in unused definitions, and likely slips."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from hb.diagnostics import CompileError, Diagnostic
from hb.infer.context import NeedsAnnotationError
from hb.infer.definitions import used_by
from hb.infer.doorway import infer
from hb.ir.loops import updated
from hb.ir.nodes import Cond, Loop, Node, With, bits
from hb.ir.walk import reachable, short_of
from hb.pipeline import Compiled, optimised
from hb.plan.ownership import overwritten
from hb.plan.schedule import schedule
from hb.syntax import tree
from hb.syntax.modules import Definition, Module


def lint(module: Module, doorways: Sequence[Compiled]) -> list[Diagnostic]:
    used = {each for x in module.definitions for each, _ in x.uses if each is not x}
    built = {each.doorway.name for each in doorways}
    checked = list(doorways)
    mistakes: list[Diagnostic] = []
    for definition in module.definitions:
        if definition not in used and definition.name not in built:
            try:
                checked.append(Compiled(infer(definition)))
            except NeedsAnnotationError:
                continue  # a caller may yet pass a tuple, a record or a condition
            except CompileError as mistake:
                mistakes += mistake.diagnostics
    if mistakes:
        raise CompileError(*mistakes)
    found = [x for each in checked for x in (*each.doorway.warnings, *_copies(each, module))]
    return list(dict.fromkeys(found))


def _copies(compiled: Compiled, module: Module) -> list[Diagnostic]:
    doorway, definition = compiled.doorway, module.own[compiled.doorway.name]
    assert isinstance(definition, Definition)
    updates = [x for each in used_by(definition) if each.module is module for x in _updates(each)]
    if not updates:
        return []  # a copy made by another module is not this file's to mend
    with doorway.arena.entered():
        terms = reachable(optimised(compiled.body, kernels=True).results)
        names = [x.array.name for loop in terms if isinstance(loop, Loop) for x in _copying(loop)]
    hint = "pass the updated array on as the loop's state, and read the old one only before that"
    return [
        Diagnostic(
            next((x.span for x in updates if x.array.span.text == name), doorway.span),
            f"a `with` in `{doorway.name}` copies all of `{name or 'its array'}` at each turn",
            hint,
            severity="warning",
        )
        for name in names
    ]


def _updates(definition: Definition) -> Iterator[tree.Update]:
    for clause in definition.clauses:
        waiting = [clause.body, *(x.value for x in clause.steps if isinstance(x, tree.Binding))]
        while waiting:
            if isinstance(expression := waiting.pop(), tree.Update):
                yield expression
            waiting += expression.parts()


def _copying(loop: Loop) -> Iterator[With]:
    """The updates of a loop's own turns that cannot be made in place."""
    state = bits(loop.bound)
    known = {node for node in reachable(loop.turn) if not node.free & ~loop.free}
    roots = [loop.during, *loop.steps]
    order = schedule(roots, known, loop.free | state)
    in_place = overwritten(order, roots, updated(loop))
    among: set[Node] = {*order, *known}
    for step in order:
        inside = short_of(among, step.args) if isinstance(step, Cond) else [step]
        yield from (x for x in inside if isinstance(x, With) and (x, x.array) not in in_place)
