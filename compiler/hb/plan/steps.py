"""A plan: the steps that run outside the kernels, in order."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from hb.ir.nodes import DType, Loop, Node, Type
from hb.lower.code import Kernel
from hb.plan.work import Work


@dataclass
class Block:
    steps: list[Step]
    outputs: tuple[Node, ...]
    overwritten: set[tuple[Node, Node]] = field(default_factory=set)  # a step, and its array


@dataclass
class Branch:
    """Takes the values of `results` from the outputs of one of two blocks.

    If the condition is the constant true, the second block is empty.
    """

    condition: Node
    results: tuple[Node, ...]
    then: Block
    otherwise: Block


@dataclass
class Repeat:
    """A loop. `test` gives its condition, and `body` its next state."""

    loop: Loop
    test: Block
    body: Block


@dataclass(frozen=True)
class Total:
    """A result that each chunk of rows accumulates for itself."""

    node: Node
    fold: str


@dataclass
class Launch:
    """A kernel, and its versions for particular values of one short size.

    Its arguments are the inputs, outputs, totals and scratch, in that order.
    """

    versions: dict[int | None, Kernel]
    short: Node | None
    inputs: list[Node]
    scratch: list[tuple[DType, tuple[Node, ...]]]
    messages: list[tuple[str | Node, ...]]  # a term stands for a number of its type
    outputs: list[Node] = field(default_factory=list)
    totals: list[Total] = field(default_factory=list)
    work: Work = field(default_factory=list)  # for one row, or one turn


@dataclass
class Sweep:
    """One pass over blocks of rows, spread over the threads."""

    rows: Node
    grain: Node
    launch: Launch
    reused: dict[Node, Node] = field(default_factory=dict)  # an output, and the input it replaces


@dataclass
class NativeLoop:
    """A loop that runs in a kernel. After its inputs, that takes the state to change in place."""

    loop: Loop
    launch: Launch


@dataclass
class Room:
    """Refuses the call at once if a matrix that it will need cannot fit in memory."""

    shape: tuple[Node, ...]


@dataclass
class MemoryCheck:
    """Raises an error at once if arrays of these types cannot fit in memory together."""

    arrays: tuple[Type, ...]

    @property
    def byte_count(self) -> Work:
        weights = Counter[tuple[Node, ...]]()
        for dtype, shape in self.arrays:
            weights[shape] += get_element_size(dtype)
        return [(float(weight), shape) for shape, weight in weights.items()]


def get_element_size(dtype: DType) -> int:
    return 1 if dtype == "bool" else 8


Step = Node | Room | MemoryCheck | Branch | Repeat | Sweep | NativeLoop
