"""Walks the usual path through a plan, noting its methods and the arrays that it stores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from hb.explaining.amounts import Figures, size_name
from hb.explaining.methods import further_work, method
from hb.ir import build
from hb.ir.loops import turns
from hb.ir.nodes import Cond, Item, Loop, Node, Op, Scatter, Type
from hb.ir.primitives import Call, Prim
from hb.ir.walk import short_of
from hb.plan.steps import Block, Branch, NativeLoop, Repeat, Sweep
from hb.plan.work import Work
from hb.rewrite.contractions import contraction_of
from hb.rewrite.products import chain_of


@dataclass
class Survey:
    figures: Figures
    results: set[Node]  # the arrays that the caller gets
    methods: dict[str, list[str]] = field(default_factory=dict)  # and the names that each serves
    stored: dict[Node, str] = field(default_factory=dict)  # each array with room of its own
    whole: set[str] = field(default_factory=set)  # the names of all that exists whole
    further: Work = field(default_factory=list)
    passes: int = 0
    has_open_loop: bool = False
    calls: list[str] = field(default_factory=list)
    _computed: set[Node] = field(default_factory=set)
    _outer_names: dict[Node, str] = field(default_factory=dict)  # of what a branch or turn gives

    def block(self, block: Block, repeats: Sequence[Node] = ()) -> None:
        in_place = {step for step, _ in block.overwritten}
        for step in block.steps:
            match step:
                case Branch():
                    self._branch(step, repeats)
                case Repeat(loop):
                    count = self._loop(loop, "a loop {}")
                    self._pass_on(loop.bound, loop.steps)
                    self.block(step.test, [*repeats, *count])
                    self.block(step.body, [*repeats, *count])
                case NativeLoop(loop, launch):
                    self._loop(loop, "a loop {}, compiled whole")
                    self._within(loop.turn)
                    self._scratch(launch.scratch, None)
                case Sweep():
                    self._sweep(step)
                case Prim():
                    self._primitive(step, repeats)
                case Call():
                    self.calls.append(step.function.name)
                    self._store(*build.items(step))
                case Node() if step in in_place:
                    self._note("updated in place", step.name)
                    self._handed_on([step])
                case Node() if step not in self._computed:
                    self._store(step)
            if isinstance(step, Node):
                self._computed.add(step)

    def _note(self, words: str, *names: str) -> None:
        known = self.methods.setdefault(words, [])
        known += [name for name in dict.fromkeys(names) if name and name not in known]

    def _name(self, node: Node) -> str:
        return node.name or self._outer_names.get(node, "")

    def _store(self, *nodes: Node) -> None:
        self.stored |= {node: self._name(node) for node in nodes if node.shape}
        self._handed_on(nodes)

    def _pass_on(self, outer: Sequence[Node], inner: Sequence[Node]) -> None:
        for result, source in zip(outer, inner, strict=False):
            self._outer_names[source] = self._name(result)
            if result in self.results:
                self.results.add(source)

    def _handed_on(self, results: Sequence[Node]) -> None:
        """Note terms that exist whole, in room of their own or not."""
        self._computed.update(results)
        self.whole.update(each.name for each in results if each.shape)

    def _branch(self, step: Branch, repeats: Sequence[Node]) -> None:
        sides = {"then": step.then, "otherwise": step.otherwise}
        source = step.results[0].args[0] if isinstance(step.results[0], Item) else None
        is_written = isinstance(source, Cond) and source.condition is step.condition
        if (holds := self.figures.value(step.condition)) is not None:
            del sides["otherwise" if holds else "then"]
        elif is_written and source:
            sides.pop(source.attr, None)
        elif isinstance(step.condition, Op):
            width, few = map(size_name, step.condition.args)
            self._note(f"distances go through a BLAS product if {width} > {few}")
            del sides["otherwise"]
        for side in sides.values():
            self._pass_on(step.results, side.outputs)
            self.block(side, repeats)
        self._handed_on(step.results)

    def _loop(self, loop: Loop, words: str) -> list[Node]:
        count = turns(loop)
        results = build.items(loop)
        self._note(words.format(self._length(loop)), *(each.name for each in results))
        self._pass_on(results, loop.bound)
        self._store(*loop.bound)
        self._handed_on(results)
        return [count] if count else []

    def _length(self, loop: Loop) -> str:
        if not (count := turns(loop)):
            self.has_open_loop = True
            return "that stops by itself"
        may_stop = isinstance(loop.condition, Op) and loop.condition.op == "and"
        return f"of {'up to ' * may_stop}{size_name(count)} turns"

    def _sweep(self, step: Sweep) -> None:
        launch = step.launch
        results = [*launch.outputs, *(total.node for total in launch.totals)]
        self.passes += 1
        if len(names := {node.name for node in results} - {""}) > 1:
            self._note(f"{', '.join(sorted(names))}: computed together, in one pass")
        self._within(results)
        self._scratch(launch.scratch, step.grain)
        for node in results:
            if node in step.reused:
                self._note("written over an array that is no longer needed", self._name(node))
            else:
                self._store(node)
        self._handed_on(results)

    def _scratch(self, scratch: Sequence[tuple[str, tuple[Node, ...]]], grain: Node | None) -> None:
        """A kernel's own matrices count. A row, or a block of rows, does not."""
        for _, shape in scratch:
            if len(shape) > 1 and shape[0] is not grain:
                self.stored[build.var("", Type("real", shape))] = ""

    def _within(self, roots: Sequence[Node]) -> None:
        """Note the methods inside a kernel."""
        for node in short_of(self._computed, roots):
            if isinstance(node, Scatter):
                self._note("a scatter, which takes each term to its place in one pass", node.name)
            elif chain_of(node) or contraction_of(node):
                self._note("a BLAS product, by blocks of rows", node.name)
            elif isinstance(node, Loop):
                names = (each.name for each in build.items(node))
                self._note(f"a loop {self._length(node)}, compiled inside a pass", *names)

    def _primitive(self, call: Prim, repeats: Sequence[Node]) -> None:
        results = build.items(call)
        self._store(*results)
        if words := method(call):
            self._note(words, *map(self._name, results))
        self.further += [(weight, (*sizes, *repeats)) for weight, sizes in further_work(call)]
