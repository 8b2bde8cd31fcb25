"""The checks that an expression must pass, kept in order and apart from its value."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from hb.ir import build
from hb.ir.nodes import Check, Node, bits, extent
from hb.ir.walk import substitute


class Effect(NamedTuple):
    guard: Node  # true where the check is reached
    unit: Node
    # A check of each element of the value being built keeps that element's indices open,
    # so that an element-by-element `if` can spare the elements that it does not take.
    axes: tuple[Node, ...] = ()
    # One check of all elements, which is cheaper unless the guard depends on the axes.
    combined_unit: Node | None = None


Effects = dict[Effect, None]  # an ordered set


def always(unit: Node) -> Effect:
    return Effect(build.const(True), unit)


def at_each(indices: Sequence[Node], effects: Iterable[Effect]) -> list[Effect]:
    """The effects of computing the element at `indices` of the value being built."""
    return [each._replace(axes=tuple(indices)) for each in closed(effects)]


def _combine_elements(effect: Effect) -> Effect:
    if effect.combined_unit and not effect.guard.free & bits(effect.axes):
        return Effect(effect.guard, effect.combined_unit)
    return effect


def close_requirements(effects: Iterable[Effect]) -> list[Effect]:
    """Make each `require` on an array a check of the whole array."""
    return [x for each in effects for x in (closed([each]) if each.combined_unit else [each])]


def closed(effects: Iterable[Effect]) -> list[Effect]:
    """The effects of a value that is needed whole. A check that is always made is made once."""
    found = [
        each
        for axes, group in groupby(map(_combine_elements, effects), lambda each: each.axes)
        for each in _over(axes, [Effect(guard, unit) for guard, unit, *_ in group])
    ]
    true = build.const(True)
    certain = {each.unit: each for each in found if each.guard is true}
    return list(dict.fromkeys([certain.get(each.unit, each) for each in found]))


def as_unit(effects: Iterable[Effect]) -> Node:
    return build.seq(*[_when(each.guard, each.unit) for each in closed(effects)])


def _when(guard: Node, unit: Node) -> Node:
    reached = build.when(guard, unit)
    if guard.costly and isinstance(unit, Check) and not (unit.costly or unit.is_indexed):
        # Learning whether the check is reached can take a pass, so ask only once it has failed.
        return build.cond(unit.args[0], [build.seq()], [reached], rare="otherwise")[0]
    return reached


def guarded(condition: Node, effects: Iterable[Effect]) -> list[Effect]:
    """The effects of code that is reached only where a scalar condition holds."""
    never = build.const(False)
    return [each._replace(guard=build.select(condition, each.guard, never)) for each in effects]


def masked(taken: Node, effects: Iterable[Effect]) -> list[Effect]:
    """The effects of a value that is needed only where an array of conditions holds."""
    if not taken.rank:
        return guarded(taken, effects)
    spare = build.indices_for(taken.shape)
    found = []
    for each in effects:
        axes = (*spare[: max(0, taken.rank - len(each.axes))], *each.axes)
        here = build.at(taken, axes[len(axes) - taken.rank :])
        found += guarded(here, [each._replace(axes=axes)])
    return found


def over(indices: Sequence[Node], effects: Iterable[Effect]) -> list[Effect]:
    """The effects of code that runs for every value of the indices."""
    return _over(indices, closed(effects))


def _over(indices: Sequence[Node], effects: list[Effect]) -> list[Effect]:
    for index in reversed(indices):
        outside, inside = [], []
        for each in effects:
            if each.unit.uses(index):
                inside.append(each)
            elif each.guard.uses(index):
                outside.append(Effect(build.reduce("any", [index], each.guard), each.unit))
            else:
                outside.append(each)
        if inside:
            outside.append(always(build.reduce("each", [index], as_unit(inside))))
        effects = outside
    return effects


def unless_empty(index: Node, effects: Iterable[Effect]) -> list[Effect]:
    """Spare the checks that `over` would lift out of a range that has no turns."""
    has_turns = build.op("gt", extent(index), 0)
    return [
        each if each.unit.uses(index) or each.unit.costly else guarded(has_turns, [each])[0]
        for each in closed(effects)
    ]


def split(effects: Iterable[Effect], variables: Sequence[Node]) -> tuple[list[Effect], Node]:
    """The effects that do not depend on the variables, and the rest as one unit."""
    mask, effects = bits(variables), closed(effects)
    fixed = [each for each in effects if not (each.guard.free | each.unit.free) & mask]
    return fixed, as_unit(each for each in effects if each not in fixed)


def substituted(effects: Iterable[Effect], values: dict[Node, Node]) -> list[Effect]:
    flat = substitute([node for each in closed(effects) for node in each[:2]], values)
    return [Effect(guard, unit) for guard, unit in zip(flat[::2], flat[1::2], strict=True)]
