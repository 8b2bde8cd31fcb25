"""Jobs: a formula, the indices that it runs over, and where its values go."""

from __future__ import annotations

import itertools
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from hb.ir import build
from hb.ir.bounds import linear
from hb.ir.nodes import At, Const, Node, Reduce, Table, bits, extent
from hb.ir.ops import FOLDS, neutral
from hb.ir.walk import element, substitute, transform
from hb.lower.code import Expression, Local
from hb.rewrite.patterns import written_out


@dataclass(frozen=True)
class Buffer:
    """An array in memory, by rows. One that holds a block of rows starts at row `origin`.

    If each lane has an array of its own, every element is a whole vector.
    """

    pointer: Local
    shape: tuple[Node, ...]
    origin: Expression | None = None
    by_lanes: bool = False


@dataclass(frozen=True)
class Job:
    indices: tuple[Node, ...]
    body: Node
    # A local takes the reduction of all values, a buffer one value at `places`, None a check.
    target: Local | Buffer | None
    places: tuple[Node, ...] = ()
    fold: str | None = None
    best: Local | None = None  # for argmin and argmax: the value at the position in `target`

    @property
    def terms(self) -> list[Node]:
        """What to compute ahead of its loops. A check waits, since a range may be empty."""
        waits = (
            self.body.dtype == "unit" and self.indices and not self.body.free & bits(self.indices)
        )
        return [*([] if waits else [self.body]), *self.places, *map(extent, self.indices)]

    def at(self, values: dict[Node, Node]) -> Job:
        """The job with some of its indices set."""
        rest = [index for index in self.indices if index not in values]
        body, *others = substitute([self.body, *rest, *self.places], values)
        indices, places = tuple(others[: len(rest)]), tuple(others[len(rest) :])
        return Job(indices, body, self.target, places, self.fold, self.best)


class Unroller:
    """Writes out the ranges whose size is a small constant, or is `short` in this version."""

    def __init__(self, short: Node | None, value: int | None, fixed: Container[Node]) -> None:
        self.sizes = {short: value}
        self.fixed = fixed

    def count(self, index: Node) -> int | None:
        count = written_out(index)
        return self.sizes.get(extent(index)) if count is None else count

    def terms(self, roots: Sequence[Node]) -> list[Node]:
        return transform(roots, lambda _, node: self._term(node), self.fixed, only=(Reduce, At))

    def _term(self, node: Node) -> Node:
        if isinstance(node, Reduce) and node.attr in (*FOLDS, "each"):
            if (count := self.count(node.index)) is not None:
                copies = [
                    substitute([node.body], {node.index: build.const(c)})[0] for c in range(count)
                ]
                if node.attr == "each":
                    return build.seq(*self.terms(copies))
                return build.folded(
                    FOLDS[node.attr], self.terms(copies), neutral(node.attr, node.dtype)
                )
        match node:
            case At(Table((index,)) as table, (Const(),)) if table not in self.fixed:
                if self.count(index) is not None:
                    return self.terms([element(table, node.indices)])[0]
        return node

    def jobs(self, job: Job, keep: int = 0) -> list[Job]:
        """One job for each value of the short indices, apart from the first `keep` indices."""
        counts = {index: self.count(index) for index in job.indices[keep:]}
        ranges = {index: range(count) for index, count in counts.items() if count is not None}
        if job.best or not ranges:
            return [job]
        choices = itertools.islice(itertools.product(*ranges.values()), 17)
        copies = [
            job.at(dict(zip(ranges, map(build.const, each), strict=True))) for each in choices
        ]
        if len(copies) > 16:
            return [job]
        return [replace(copy, body=self.terms([copy.body])[0]) for copy in copies]


def is_contiguous(places: Sequence[Node], index: Node) -> bool:
    """Whether the places go through memory one element at a time as `index` does."""
    if not places or any(place.uses(index) for place in places[:-1]):
        return False
    form = linear(places[-1])
    return form.get(index) == 1 and not any(x and x is not index and x.uses(index) for x in form)
