"""Finds the arrays that a block certainly holds at once, so that a call can check their total.

Each set is a lower bound: an array that may be a view, or may share another's memory, is left out.
The runtime catches the rest when it allocates them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator, Sequence

from hb.ir import build
from hb.ir.nodes import At, Const, Node, Op, Scatter, Table, Type
from hb.ir.primitives import Prim
from hb.plan.schedule import operands
from hb.plan.steps import Block, Branch, Launch, MemoryCheck, NativeLoop, Repeat, Room, Step, Sweep


def insert_memory_checks(block: Block, parameters: Container[Node], frees_arrays: bool) -> None:
    """`frees_arrays` says that an array's memory is free after its last use, as in C#."""
    for step in block.steps:
        if isinstance(step, Branch):
            for side in (step.then, step.otherwise):
                insert_memory_checks(side, parameters, frees_arrays)
    live_sets = [
        [array.type for array in arrays if all(_is_known(x, parameters) for x in array.shape)]
        for arrays in _find_live_arrays(block, frees_arrays)
    ]
    # Vectors are usually negligible beside matrices, and leaving them out shortens the checks.
    min_rank = 2 if any(len(x.shape) > 1 for types in live_sets for x in types) else 1
    candidates = [Counter(x for x in types if len(x.shape) >= min_rank) for types in live_sets]
    peaks: list[Counter[Type]] = []
    for types in sorted(candidates, key=Counter.total, reverse=True):
        if types.total() > 1 and not any(types <= peak for peak in peaks):
            peaks.append(types)
    block.steps[:0] = [MemoryCheck(tuple(peak.elements())) for peak in peaks]


def _is_known(size: Node, parameters: Container[Node]) -> bool:
    """Whether a size can be computed before any step."""
    if isinstance(size, Op):
        return all(_is_known(arg, parameters) for arg in size.args)
    return isinstance(size, Const) or size in parameters


def _find_live_arrays(block: Block, frees_arrays: bool) -> Iterator[list[Node]]:
    """For each step, the arrays of this block that exist when it ends."""
    defined = {node for step in block.steps for node in _get_results(step)}
    last_use = {x: i for i, step in enumerate(block.steps) for x in _find_reads(step, defined)}
    last_use |= dict.fromkeys(block.outputs, len(block.steps))
    # NumPy may fold an unnamed array into the expression that reads it.
    materialised = {
        x for step in block.steps if isinstance(step, Sweep) for x in step.launch.inputs
    }
    live: list[Node] = []
    for index, step in enumerate(block.steps):
        replaced = set(step.reused.values()) if isinstance(step, Sweep) else set()
        live = [x for x in live if x not in replaced]
        live = [x for x in live if not frees_arrays or last_use.get(x, -1) >= index]
        for array in _get_allocations(step, block):
            is_stored = not isinstance(step, Node) or array.name or array in materialised
            if array.shape and array.dtype != "sparse" and (is_stored or array in block.outputs):
                live.append(array)
        yield list(live)


def _get_results(step: Step) -> Sequence[Node]:
    match step:
        case Sweep(launch=launch):
            return [*launch.outputs, *(total.node for total in launch.totals)]
        case Branch():
            return step.results
        case Repeat(loop) | NativeLoop(loop):
            return build.items(loop)
        case Room() | MemoryCheck():
            return []
    return [step, *build.items(step)]


def _get_allocations(step: Step, block: Block) -> Sequence[Node]:
    match step:
        case Sweep():
            return _get_results(step)
        case Branch():
            return [result for result in step.results if isinstance(result, Table)]
        case Prim() if (step, step.args[0]) not in block.overwritten:
            return build.items(step)
        case Table() if not isinstance(step.body, At):
            return [step]
        case Scatter():
            return [step]
    return []


def _find_reads(step: Step, defined: Container[Node]) -> Sequence[Node]:
    """Some of the terms that a step reads. A read that is missed only lowers the bound."""
    match step:
        case Sweep(launch=Launch(inputs=inputs)) | NativeLoop(launch=Launch(inputs=inputs)):
            return inputs
        case Branch():
            inner_steps = [*step.then.steps, *step.otherwise.steps]
            return [node for inner in inner_steps for node in _find_reads(inner, defined)]
        case Repeat(loop):
            return operands(loop, defined)
        case Room() | MemoryCheck():
            return []
    return operands(step, defined)
