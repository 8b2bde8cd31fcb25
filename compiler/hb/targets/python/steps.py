"""Prints the steps of a plan as the body of a Python function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from hb.ir import build, nodes
from hb.ir.bounds import in_range
from hb.ir.loops import counting, updated
from hb.ir.nodes import Function, Node
from hb.ir.primitives import Call, Prim
from hb.ir.walk import users
from hb.plan.planner import plan_inside
from hb.plan.schedule import operands
from hb.plan.steps import (
    Block,
    Branch,
    MemoryCheck,
    NativeLoop,
    Repeat,
    Room,
    Sweep,
    get_element_size,
)
from hb.plan.work import Work
from hb.targets.names import Names
from hb.targets.python import syntax
from hb.targets.python.arrays import Arrays
from hb.targets.python.values import Code, call
from hb.targets.text import Text

_NOTHING = Code(Text("None"))


class Steps(Arrays):
    """`callee` gives the name of a function that was too large to inline."""

    options: Sequence[str] = ()  # passed to every primitive

    def __init__(self, names: Names, roots: Sequence[Node], callee: Callable[[Function], str]):
        super().__init__(names, users(roots))
        self.callee = callee
        self.is_in_loop = False  # only outermost loops report their progress
        self.has_updates = any(isinstance(node, nodes.With) for node in self.used_by)

    def compute(self, roots: Sequence[Node]) -> None:
        self.block(plan_inside(roots, set(self.codes), self.scope))

    def block(self, block: Block) -> None:
        for step in block.steps:
            match step:
                case Branch():
                    self._branch(step)
                case Repeat():
                    self._repeat(step, block)
                case Room(shape):
                    self.fitting.add(shape)
                    self.out.call("rt.room(", map(self.text, shape))
                case MemoryCheck():
                    self._check_memory(step)
                case nodes.With():
                    self._update(step, block)
                case Sweep() | NativeLoop():
                    self.launch(step, block)
                case Prim(name, (array,)) if (step, array) in block.overwritten:
                    self.settle(self.unnamed)
                    options = [self.text(array), "overwrite=True", *self.options]
                    self._results(step, call(f"rt.{name}", *options))
                case _:
                    self._term(step)

    def launch(self, step: Sweep | NativeLoop, block: Block) -> None:
        raise NotImplementedError

    def _check_memory(self, step: MemoryCheck) -> None:
        arrays = [
            syntax.listed([str(get_element_size(dtype)), *map(self.text, shape)])
            for dtype, shape in step.arrays
        ]
        self.out.add(f"if {self.estimate(step.byte_count)} > rt.UNCHECKED_BYTES:")
        with self.out.indented():
            self.out.call("rt.require_memory(", arrays)

    def _term(self, node: Node) -> None:
        match node:
            case nodes.Op() | nodes.At():
                self.define(node, self.formula(node))
            case nodes.Ranged():
                self.ranged(node)
            case nodes.Scatter():
                self.scatter(node)
            case nodes.Check():
                self._check(node)
            case Prim():
                self._results(node, self._primitive(node))
            case Call():
                arguments = [self.typed(arg).text for arg in node.args]
                self._results(node, call(self.callee(node.function), *arguments))
        self.codes.setdefault(node, _NOTHING)

    def _check(self, node: Node) -> None:
        holds, *shown = map(self.code, node.args)
        if self.mask:
            holds = self.applied("or", [holds, self.applied("not", [self.mask])])
        axes = self.joint_axes([holds, *shown])
        for index, found in self.ranges.items():
            if index not in axes and not found.block:  # no element may reach the check
                is_empty = Code(Text(f"{found.length} == 0", syntax.COMPARISON))
                holds = self.applied("or", [holds, is_empty])
        numbers = (self.aligned(code, axes).text for code in shown)
        parts: list[str | Text] = []
        for text in node.attr:
            if text is None:
                parts.append(Text(next(numbers)))
            elif parts and isinstance(parts[-1], str):
                parts[-1] += text
            else:
                parts.append(text)
        message = [syntax.string(part) if isinstance(part, str) else part.text for part in parts]
        if axes:
            self.out.call("rt.require(", [self.filled(holds, axes).text, *message])
        elif not message:  # the doorway finds the cause
            self.out.add(f"if {self.applied('not', [holds]).text}:")
            self.out.add("    return None")
        elif isinstance(node.args[0], nodes.Const) and not self.mask:
            self.out.call("rt.refuse(", message)
        else:
            self.out.add(f"if {self.applied('not', [holds]).text}:")
            with self.out.indented():
                self.out.call("rt.refuse(", message)

    def _primitive(self, node: Prim) -> Code:
        if node.op == "product":
            codes = zip(map(self.code, node.args), node.options, strict=True)
            matrices = [f"{code.atom}.T" if flip else code.text for code, flip in codes]
            return call("rt.chain" if matrices[2:] else "rt.matmul", *matrices, *self.options)
        return call(
            f"rt.{node.op}", *map(self.text, node.args), *map(repr, node.options), *self.options
        )

    def _results(self, node: Node, code: Code) -> None:
        results = build.items(node)
        self.codes.update(dict.fromkeys(results, _NOTHING))
        values = [result for result in results if result.dtype != "unit"]
        if len(results) == 1 and values:
            self.used_by.setdefault(values[0], [node, node])
            return self.define(values[0], code)
        names = [self.name_for(x) if x in self.used_by else "_" for x in values]
        self.out.add(f"{syntax.listed(names)} = {code.text}" if names else code.text)
        self.codes.update((x, Code(Text(name))) for x, name in zip(values, names, strict=True))

    def own_copy(self, step: Node, array: Node, block: Block) -> str:
        """An array equal to `array`, which `step` may change."""
        if (step, array) not in block.overwritten:
            return f"{self.code(array).atom}.copy()"
        self.settle(self.unnamed)
        return self.text(array)

    def _update(self, node: nodes.With, block: Block) -> None:
        array, value = self.own_copy(node, node.array, block), self.text(node.value)
        places = [self.text(index) for index in node.indices]
        name = array if array.isidentifier() else self.name_for(node)
        self.codes[node] = self.assigned(name, Code(Text(array)))
        if all(map(in_range, node.indices, node.shape)):
            self.out.add(f"{name}[{', '.join(places)}] = {value}")
        else:
            self.out.add(call("rt.put", name, value, *places).text)

    def _axes_of(self, roots: Sequence[Node], *more: Code | None) -> tuple[Node, ...]:
        """The open indices along which the terms may differ."""
        read = [x for root in roots for x in (root, *operands(root, self.codes)) if x in self.codes]
        return self.joint_axes([*(self.codes[node] for node in read), self.mask, *more])

    def _branch(self, step: Branch) -> None:
        test = self.code(step.condition)
        if test.axes:
            return self._masked_branch(step, self.assigned(self.names.fresh("taken"), test))
        kept = [x.dtype != "unit" for x in step.results]
        names = [
            self.name_for(x) if keep else "" for x, keep in zip(step.results, kept, strict=True)
        ]
        axes = self._axes_of([*step.then.outputs, *step.otherwise.outputs]) if self.ranges else ()
        sides = [(f"if {test.text}:", step.then), ("else:", step.otherwise)]
        if not step.otherwise.outputs:
            sides.pop()
        elif not any(kept) and not step.then.steps:
            sides = [(f"if {self.applied('not', [test]).text}:", step.otherwise)]
        for opening, block in sides:
            self.out.add(opening)
            written = len(self.out.lines)
            with self.out.indented(), self.inside():
                pairs = [(x, name) for x, name in zip(block.outputs, names, strict=True) if name]
                if not self.has_updates and not axes:
                    self.wanted_names |= dict(pairs)
                self.block(block)
                for value, name in pairs:
                    self.assigned(name, self.filled(self.typed(value), axes, value.shape))
                    self.wanted_names.pop(value, None)
                if len(self.out.lines) == written:
                    self.out.add("pass")
            if opening == "else:" and self.out.lines[-1].strip() == "pass":
                del self.out.lines[-2:]
        for result, name in zip(step.results, names, strict=True):
            self.codes[result] = Code(Text(name or "None"), axes)

    def _masked_branch(self, step: Branch, test: Code) -> None:
        sides = []
        for block, taken in ((step.then, test), (step.otherwise, self.applied("not", [test]))):
            with self.inside():
                self.mask = self.applied("and", [self.mask, taken]) if self.mask else taken
                self.block(block)
                sides.append(
                    [_NOTHING if x.dtype == "unit" else self.code(x) for x in block.outputs]
                )
        for result, then, otherwise in zip(step.results, *sides, strict=True):
            self.codes[result] = _NOTHING
            if result.dtype != "unit":
                axes = self.joint_axes([test, then, otherwise])
                where = self.aligned(test, [*axes, *[result] * result.rank]).text
                texts = [self.aligned(side, axes).text for side in (then, otherwise)]
                self.define(result, call("np.where", where, *texts, axes=axes))

    def _repeat(self, step: Repeat, block: Block) -> None:
        """A loop. Under an index, each element stops by itself and keeps its last state."""
        loop = step.loop
        axes = self._axes_of([loop]) if self.ranges else ()
        self.settle(x for part in loop.turn for x in (part, *operands(part, self.codes)))
        counted = None if self.ranges or self.is_in_loop else counting(loop)
        self.settle(counted[1:] if counted else ())
        state = []
        for variable, start in zip(loop.bound, loop.starts, strict=True):
            first = self.filled(self.typed(start), axes)
            if variable in updated(loop):
                first = Code(Text(self.own_copy(loop, start, block)))
            state.append(
                replace(self.assigned(self.names.fresh(variable.name), first), is_view=False)
            )
        self.out.add("while True:")
        opening = len(self.out.lines)
        with self.out.indented(), self.inside():
            for variable, code in zip(loop.bound, state, strict=True):
                self.bind(variable, code)
            going = self._test(step, axes, opening)
            if counted:
                self.out.call("rt.turn(", map(self.text, counted))
            was_in_loop, self.is_in_loop = self.is_in_loop, True
            self.block(step.body)
            self.is_in_loop = was_in_loop
            steps = [self.typed(value) for value in loop.steps]
            if going:
                steps = [
                    self.applied("select", [going, *pair])
                    for pair in zip(steps, state, strict=True)
                ]
            moves = [(old.text, new.text) for old, new in zip(state, steps, strict=True)]
            names, values = zip(
                *[move for move in moves if move[0] != move[1]] or moves, strict=True
            )
            self.out.add(f"{', '.join(names)} = {', '.join(values)}")
        self.codes.update(
            zip([loop, *build.items(loop)], [_NOTHING, *state, _NOTHING], strict=True)
        )

    def _test(self, step: Repeat, axes: tuple[Node, ...], opening: int) -> Code | None:
        """Print the test that ends a loop. Under an index, give the elements that go on."""
        self.block(step.test)
        test = self.code(step.loop.condition)
        going = None
        if axes:
            test = self.applied("and", [self.mask, test]) if self.mask else test
            going = self.mask = self.assigned(self.names.fresh("going"), self.filled(test, axes))
            test = call(f"{going.text}.any")
        if len(self.out.lines) == opening:
            self.out.lines[-1] = self.out.lines[-1].replace("True", test.text)
        else:
            self.out.add(f"if {self.applied('not', [test]).text}:")
            self.out.add("    break")
        return going

    def estimate(self, work: Work) -> str:
        """A count of operations, in floats so that it cannot wrap."""
        terms = []
        for weight, sizes in sorted(work, key=lambda term: -len(term[1])):
            factors = [self.code(size).source.within(syntax.UNARY) for size in sizes]
            terms.append(" * ".join([repr(float(f"{weight:.2g}")), *factors]))
        return " + ".join(terms) or "1.0"
