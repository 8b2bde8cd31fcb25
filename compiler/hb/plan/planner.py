"""Turns the terms of a function into nested blocks of steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hb.ir import build
from hb.ir.loops import updated
from hb.ir.nodes import (
    At,
    Cond,
    Function,
    Loop,
    Node,
    Op,
    Ranged,
    Scatter,
    Seq,
    bits,
    extent,
)
from hb.ir.walk import dependents, reachable, short_of
from hb.lower.kernels import Kernels
from hb.plan.distances import Distances
from hb.plan.footprint import insert_memory_checks
from hb.plan.groups import Group, grouped
from hb.plan.ownership import overwritten
from hb.plan.reuse import Lifetimes
from hb.plan.schedule import operands, schedule
from hb.plan.sizes import Sizes
from hb.plan.steps import Block, Branch, Launch, Repeat, Room, Step, Sweep
from hb.rewrite.contractions import by_contractions
from hb.rewrite.distances import FEW_COLUMNS
from hb.rewrite.sequence import beyond_kernels
from hb.rewrite.symmetry import by_halves


def plan(function: Function, *, kernels: bool, beside_numpy: bool = False) -> Block:
    """With `kernels`, every table and reduction ends up in one, or NumPy does the light ones."""
    parameters = function.parameters
    place = _Place(set(parameters), bits(parameters), kernels, Sizes.of(function), beside_numpy)
    block = place.block(function.results, owned=())
    stored = [node for step in block.steps for node in _stored(step)]
    shapes = dict.fromkeys(tuple(x for size in node.shape for x in _sides(size)) for node in stored)
    held = {each.shape[:2] for each in parameters}
    large = [x for x in shapes if x[1:] and set(x) <= place.sizes.given and x not in held]
    insert_memory_checks(block, parameters, frees_arrays=kernels and not beside_numpy)
    block.steps[:0] = map(Room, large)
    return block


def _sides(size: Node) -> Sequence[Node]:
    return size.args if isinstance(size, Op) and size.op == "mul" else [size]


def _stored(step: Step) -> Sequence[Node]:
    match step:
        case Sweep():
            return step.launch.outputs
        case Branch():
            return step.results
    return [step] if isinstance(step, Node) else []


def plan_inside(roots: Sequence[Node], known: set[Node], scope: int) -> Block:
    """The steps under some open indices, for an engine that has no kernels."""
    return _Place(known, scope, kernels=False).block(roots)


@dataclass
class _Place:
    """A point in the plan, with what has been computed on the way to it."""

    known: set[Node]
    scope: int
    kernels: bool
    sizes: Sizes = field(default_factory=Sizes)
    has_numpy: bool = False
    is_few: dict[Node, bool] = field(default_factory=dict)  # what is known here of column counts
    may_contract: bool = True
    steps: list[Step] = field(default_factory=list)

    def inner(self, variables: Sequence[Node] = ()) -> _Place:
        known, scope = self.known.union(variables), self.scope | bits(variables)
        return replace(self, known=known, scope=scope, steps=[])

    def _kernels(self) -> Kernels:
        return Kernels(self.known, self.scope, self.is_few, self.sizes.long)

    def block(self, roots: Sequence[Node], owned: Sequence[Node] | None = None) -> Block:
        order = schedule(roots, self.known, self.scope)
        parts = grouped(order, self.known, roots, self.sizes.long) if self.kernels else order
        order = [node for part in parts for node in _nodes(part)]
        among = self.known.union(order)
        reads = {node: operands(node, among) for node in order} if self.kernels else {}
        lifetimes = Lifetimes(reads, roots)
        for part in parts:
            if not isinstance(part, list):
                if part not in self.known:
                    self._step(part)
                    if self.kernels and self.steps and isinstance(branch := self.steps[-1], Branch):
                        branch.then.overwritten |= lifetimes.spent_in(branch.then, part, self.known)
                continue
            members = _nodes(part)
            needed = lifetimes.outputs(members)
            outputs = [node for node in members if node in needed or node.dtype == "unit"]
            if not (self.has_numpy and self.sizes.is_light(members, among)):
                self._sweep(part, outputs)
                if isinstance(sweep := self.steps[-1], Sweep):
                    sweep.reused = lifetimes.reusable(sweep.launch, members, self.known)
            elif is_large := self.sizes.is_large(members, among):
                self._by_size(part, outputs, is_large)
            else:
                for node in members:
                    self._step(node)
        in_place = set() if owned is None else overwritten(order, roots, owned, self.known)
        steps, self.steps = self.steps, []
        return Block(steps, tuple(roots), in_place)

    def _step(self, node: Node) -> None:
        step: Step = node
        if isinstance(node, Cond):
            sides = [self.inner().block(values) for values in (node.then, node.otherwise)]
            step = Branch(node.condition, tuple(build.items(node)), *sides)
        elif isinstance(node, Loop) and self.kernels and _is_small(node, self.known):
            step = self._kernels().native_loop(node)
            self._prepare(step.launch)
        elif isinstance(node, Loop):
            turn = replace(self.inner(node.bound), sizes=self.sizes.in_loop())
            test = turn.block([node.before, node.condition])
            step = Repeat(node, test, turn.block([node.during, *node.steps], updated(node)))
        if not isinstance(node, Seq):
            self.steps.append(step)
        self.known.update([node, *build.items(node)])

    def _sweep(self, group: Group, outputs: list[Node]) -> None:
        if self.may_contract and self._by_contractions(group, outputs):
            return
        widths = Distances(group, self.known, self.scope).widths()
        widths = [width for width in widths if not self.is_few.get(width)]
        if not widths:
            sweep = self._kernels().sweep(group, outputs)
            self._prepare(sweep.launch, sweep.rows, sweep.grain)
            self.steps.append(sweep)
        else:
            self._by_width(group, outputs, widths)
        self.known.update(outputs)

    def _by_contractions(self, group: Group, outputs: list[Node]) -> bool:
        """BLAS makes the pass's sums of products, if it has any, where their sizes suit it."""
        contracted, suits = by_contractions(outputs, self.known)
        if contracted == outputs or suits is build.const(False):
            return False
        self._compute([suits])
        fast, plain = (replace(self.inner(), may_contract=False) for _ in range(2))
        if suits is not build.const(True):
            plain._sweep(group, outputs)
        fallback = Block(plain.steps, tuple(outputs) if plain.steps else ())
        self.steps.append(Branch(suits, tuple(outputs), fast.block(contracted), fallback))
        self.known.update(outputs)
        return True

    def _by_size(self, group: Group, outputs: list[Node], is_large: Node) -> None:
        """A kernel runs the pass if it turns out large, and else NumPy does."""
        results = tuple(outputs)
        self._compute([is_large])
        large, small = self.inner(), self.inner()
        large._sweep(group, outputs)
        for node in _nodes(group):
            small._step(node)
        sides = Block(large.steps, results), Block(small.steps, results)
        self.steps.append(Branch(is_large, results, *sides))
        self.known.update(results)

    def _compute(self, roots: Sequence[Node]) -> None:
        for node in schedule(roots, self.known, self.scope):
            if node not in self.known:
                self._step(node)

    def _prepare(self, launch: Launch, *sizes: Node) -> None:
        """Compute what a launch needs besides its formulas' operands, such as transposes."""
        shapes = [size for _, shape in launch.scratch for size in shape]
        guessed = [size for _, factors in launch.work for size in factors]
        self._compute([*launch.inputs, *shapes, *guessed, *sizes, *filter(None, [launch.short])])

    def _by_width(self, group: Group, outputs: list[Node], widths: list[Node]) -> None:
        """Distances run directly over few columns, and through a product over many."""
        width = widths[0]

        def few() -> Block:
            place = replace(self.inner(), is_few=self.is_few | {width: True})
            if len(set(widths)) == 1 and (halved := by_halves(outputs, self.known)) != outputs:
                return place.block(halved)
            place._sweep(group, outputs)
            return Block(place.steps, tuple(outputs))

        def many() -> Block:
            place = replace(self.inner(), is_few=self.is_few | {width: False})
            return place.block(Distances(group, self.known, self.scope).by_product(outputs, width))

        is_few = build.op("le", width, FEW_COLUMNS)
        if is_few is build.const(True):
            block = few()
            is_same = block.outputs == tuple(outputs)
            self.steps += (
                block.steps if is_same else [Branch(is_few, tuple(outputs), block, Block([], ()))]
            )
            return
        self.steps += schedule([is_few], self.known, self.scope)
        self.known.add(is_few)
        self.steps.append(Branch(is_few, tuple(outputs), few(), many()))


def _nodes(part: Node | Group) -> list[Node]:
    return [each.node for each in part] if isinstance(part, list) else [part]


def _is_small(loop: Loop, known: set[Node]) -> bool:
    """Whether a loop is best compiled whole: no turn has rows enough to share among threads."""
    terms = dependents(loop.turn, loop.bound)
    changing = set(terms)
    if any(beyond_kernels(x, changing) for x in short_of(known, loop.turn)):
        return False
    matrices = [node.array for node in reachable(loop.turn) if isinstance(node, At)]
    long = {x.shape[0] for x in matrices if x.rank > 1 and (x not in changing or x in loop.bound)}
    for node in terms:
        if isinstance(node, Ranged | Scatter) and extent(node.bound[0]) in long:
            if node.bound[1:] or any(x.is_binder for x in dependents([node.args[-1]], node.bound)):
                return False
    return True
