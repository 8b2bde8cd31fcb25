"""Drops the locals that nothing reads, and writes those read once where they are read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from hb.lower.code import Apply, Constant, Expression, For, Let, Local, Set, Statement

_LONGEST = 6  # operations; a value with so many keeps its own line


def tidy(body: list[Statement]) -> list[Statement]:
    reads: Counter[Local] = Counter()
    changed: set[Local] = set()
    _prune(body, reads, changed)
    return _inline(body, reads, changed)


def get_blocks(statement: Statement) -> Iterator[list[Statement]]:
    return (part for part in vars(statement).values() if isinstance(part, list))


def get_operands(statement: Statement) -> dict[str, Any]:
    parts = vars(statement).items()
    return {name: x for name, x in parts if name != "local" and not isinstance(x, list)}


def locals_in(part: object) -> Iterator[Local]:
    if isinstance(part, Local):
        yield part
    elif isinstance(part, Apply | tuple):
        for each in part.args if isinstance(part, Apply) else part:
            yield from locals_in(each)


def _prune(body: list[Statement], reads: Counter[Local], changed: set[Local]) -> None:
    kept = []
    for statement in reversed(body):
        if isinstance(statement, Let) and not reads[statement.local]:
            if statement.local not in changed:
                continue
        if isinstance(statement, Set):
            changed.add(statement.local)
        for block in get_blocks(statement):
            _prune(block, reads, changed)
        reads.update(locals_in(tuple(get_operands(statement).values())))
        kept.append(statement)
    body[:] = reversed(kept)


def _size(value: Expression) -> int:
    return 1 + sum(map(_size, value.args)) if isinstance(value, Apply) else 0


def _filled(part: Any, waiting: dict[Local, int], lets: list[Statement | None]) -> Any:
    """The part with the values of the waiting locals, whose `Let`s are struck out."""
    if isinstance(part, tuple):
        return tuple(_filled(each, waiting, lets) for each in part)
    if isinstance(part, Apply):
        return Apply(part.op, _filled(part.args, waiting, lets), part.dtype, part.kind)
    if isinstance(part, Local) and part in waiting:
        position = waiting.pop(part)
        let, lets[position] = lets[position], None
        assert isinstance(let, Let)
        return let.value
    return part


def _inline(body: list[Statement], reads: Counter[Local], changed: set[Local]) -> list[Statement]:
    """A value moves only past other `Let`s, so nothing that it reads can change on the way."""
    result: list[Statement | None] = []
    waiting: dict[Local, int] = {}
    for statement in body:
        if waiting and not isinstance(statement, For):  # a target may work its end out each turn
            for name, part in get_operands(statement).items():
                setattr(statement, name, _filled(part, waiting, result))
        for block in get_blocks(statement):
            block[:] = _inline(block, reads, changed)
        if not isinstance(statement, Let):
            waiting.clear()
        elif reads[local := statement.local] == 1 and local not in changed:
            size = _size(statement.value)
            is_trivial = isinstance(statement.value, Local | Constant)
            if is_trivial or (not local.hint and size < _LONGEST):
                waiting[local] = len(result)
        result.append(statement)
    return [statement for statement in result if statement is not None]
