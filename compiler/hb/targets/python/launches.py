"""Prints a plan whose tables and reductions run as kernels."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hb.ir import build
from hb.ir.loops import turns
from hb.ir.nodes import Function, Node, Table
from hb.plan.steps import Block, Launch, NativeLoop, Sweep
from hb.targets.kernels import KernelSet
from hb.targets.names import Names
from hb.targets.python import syntax
from hb.targets.python.arrays import empty
from hb.targets.python.steps import Steps
from hb.targets.python.values import Code, call
from hb.targets.text import Text


class Launches(Steps):
    options = ("fused=True",)

    def __init__(
        self,
        names: Names,
        roots: Sequence[Node],
        callee: Callable[[Function], str],
        kernels: KernelSet,
    ) -> None:
        super().__init__(names, roots, callee)
        self.kernels = kernels

    def launch(self, step: Sweep | NativeLoop, block: Block) -> None:
        if isinstance(step, Sweep):
            self._sweep(step)
        else:
            self._native_loop(step, block)

    def define(self, node: Node, code: Code) -> None:
        if isinstance(node, Table) and not self.ranges:  # kernels need it in one piece
            if code.is_view:
                code = call(f"{code.atom}.copy")
            elif node.rank > 1 and not code.text.isidentifier():
                code = call("np.ascontiguousarray", code.text)
        super().define(node, code)

    def _sizes(self, shape: Sequence[Node]) -> list[str]:
        return [self.text(size) for size in shape]

    def _arguments(self, launch: Launch, results: Sequence[str]) -> list[str]:
        scratch = []
        for dtype, shape in launch.scratch:
            count = " * ".join(self.code(size).source.within(syntax.UNARY) for size in shape)
            scratch.append(f"rt.Scratch({count}, {syntax.TYPES[dtype]})")
        messages = [
            syntax.listed(
                [syntax.string(x) if isinstance(x, str) else syntax.TYPES[x.dtype] for x in parts]
            )
            for parts in launch.messages
        ]
        faults = [f"rt.Faults({', '.join(messages)})"] if messages else []
        return [*map(self.text, launch.inputs), *results, *scratch, *faults]

    def _kernel(self, launch: Launch) -> str:
        names = {value: self.kernels.name(kernel) for value, kernel in launch.versions.items()}
        usual = names.pop(None)
        if launch.short is None:
            return usual
        special = ", ".join(f"{value}: {name}" for value, name in names.items())
        chosen = call(f"{{{special}}}.get", self.text(launch.short), usual)
        return self.assigned(self.names.fresh("version"), chosen).text

    def _held(self, node: Node, name: str) -> None:
        """Note a result. A kernel keeps a scalar in an array with no axes."""
        self.codes[node] = Code(Text(name))
        if not node.shape:
            self.out.add(f"{name} = {name}[()]")

    def _sweep(self, step: Sweep) -> None:
        launch = step.launch
        self.settle(self.unnamed if step.reused else launch.inputs)
        outputs = []
        for node in launch.outputs:
            old = step.reused.get(node)
            array = self.code(old) if old else empty(self._sizes(node.shape), node.dtype)
            outputs.append(self.assigned(self.name_for(node), array).text)
        totals = [
            f'rt.Total("{total.fold}", {syntax.listed(self._sizes(total.node.shape))}, '
            f"{syntax.TYPES[total.node.dtype]})"
            for total in launch.totals
        ]
        names = [self.name_for(total.node) for total in launch.totals]
        start = f"{syntax.listed(names)} = rt.sweep(" if names else "rt.sweep("
        work = [self._kernel(launch), self.text(step.rows), self.estimate(launch.work)]
        arguments = self._arguments(launch, [*outputs, *totals])
        self.out.call(start, [*work, *arguments, f"grain={self.text(step.grain)}"])
        results = [*launch.outputs, *(total.node for total in launch.totals)]
        for node, name in zip(results, [*outputs, *names], strict=True):
            self._held(node, name)

    def _native_loop(self, step: NativeLoop, block: Block) -> None:
        loop, launch = step.loop, step.launch
        count = None if self.is_in_loop else turns(loop)
        self.settle([*launch.inputs, *loop.starts])
        counted = [f"turns={self.text(count)}"] if count else []
        state = []
        for variable, start in zip(loop.bound, loop.starts, strict=True):
            scalar = f"np.array({self.text(start)}, {syntax.TYPES[start.dtype]})"
            first = self.own_copy(loop, start, block) if start.shape else scalar
            state.append(self.assigned(self.names.fresh(variable.name), Code(Text(first))).text)
        arguments = self._arguments(launch, [*state, 'rt.Total("max", (), bool)'])
        work = [self._kernel(launch), self.estimate(launch.work)]
        self.out.call("rt.repeat(", [*work, *arguments, *counted])
        for node, name in zip(build.items(loop), state, strict=False):
            self._held(node, name)
