"""Prints the steps of a plan as the body of a C# method."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from hb.ir import build, nodes
from hb.ir.loops import turns, updated
from hb.ir.nodes import Function, Loop, Node
from hb.ir.primitives import Call, Prim
from hb.ir.walk import users
from hb.lower.code import Expression, Local, apply
from hb.lower.jobs import Buffer
from hb.lower.memory import Interface, Memory
from hb.plan.steps import (
    Block,
    Branch,
    Launch,
    MemoryCheck,
    NativeLoop,
    Repeat,
    Room,
    Sweep,
    get_element_size,
)
from hb.plan.work import Work
from hb.targets.csharp import syntax
from hb.targets.csharp.kernels import braces
from hb.targets.kernels import KernelSet, LocalNames
from hb.targets.names import Names, pascal_case
from hb.targets.text import Lines

_PRIMITIVES = {
    **{"eigen": "Eigen.Pairs", "eigenvalues": "Eigen.Values", "svd": "Svd.Right"},
    **{"solve": "Linear.Solve", "nearest": "Neighbours.Nearest", "middle": "Distances.Middle"},
    **{"lowest_eigen": "SparseEigen.Lowest", "paths_from": "Paths.From"},
    **{"sparse_svd": "SparseSvd.Right", "convolve": "Convolution.Apply"},
    **{"sparse_product": "Sparse.Product", "sparse_entries": "Sparse.Entries"},
    **{"is_graph": "Paths.IsGraph", "shortest_paths": "Paths.Shortest"},
    **{name: f"Selection.{name.title()}" for name in ("sort", "argsort", "smallest")},
}


def value_type(node: Node) -> str:
    if node.dtype == "sparse":
        return "Sparse"
    return f"Tensor<{syntax.TYPES[node.dtype]}>" if node.shape else syntax.TYPES[node.dtype]


class Steps:
    """`callee` gives the name of a function that was too large to inline."""

    def __init__(
        self, roots: Sequence[Node], callee: Callable[[Function], str], kernels: KernelSet
    ) -> None:
        self.used_by = users(roots)
        self.callee, self.kernels = callee, kernels
        self.names = Names(syntax.local_case, {*syntax.KEYWORDS, "watch", "chunk"})
        self.locals = LocalNames(self.names)
        self.memory = Memory(Interface(), set(), 0)
        self.out = Lines()
        self.loops = 0  # the outermost ones, which share the progress between them
        self.is_callee = False  # its loops may lie within the caller's
        self.spares: str | None = None  # of the loop that the steps are in

    def hold(self, node: Node) -> str:
        """A new name for the value of `node`."""
        local = Local(node.name, node.dtype, "pointer" if node.shape else "scalar")
        self.memory.values[node] = Buffer(local, node.shape) if node.shape else local
        return self.locals[local]

    def text(self, node: Node) -> str:
        value = self.memory.value(node)
        assert value is not None
        return self.locals[value.pointer] if isinstance(value, Buffer) else self._shown(value)

    def _name(self, local: Local) -> str:
        return self.locals[local] + ".Data" * (local.kind == "pointer")

    def _shown(self, value: Expression) -> str:
        return syntax.expression(value, self._name).text

    def _declare(self, node: Node, value: str) -> None:
        self.out.add(f"{value_type(node)} {self.hold(node)} = {value};")

    def _sizes(self, node: Node) -> list[str]:
        return [self.text(size) for size in node.shape]

    def block(self, block: Block) -> None:
        for step in block.steps:
            match step:
                case Branch():
                    self._branch(step)
                case Repeat():
                    self._repeat(step, block)
                case Sweep():
                    self._sweep(step)
                case NativeLoop():
                    self._native_loop(step, block)
                case Room(shape):
                    self.out.call("Tensor.CheckedCount<double>(", map(self.text, shape), ");")
                case MemoryCheck():
                    self._check_memory(step)
                case nodes.With():
                    self._declare(step, self._own_copy(step, step.array, block))
                    parts = map(self.text, (step, step.value, *step.indices))
                    self.out.call("Updates.Put(", parts, ");")
                case nodes.Op() | nodes.At():
                    self._scalar(step)
                case nodes.Check():
                    self._check(step)
                case Prim() | Call():
                    self._call(step, block)

    def _check_memory(self, step: MemoryCheck) -> None:
        arrays = [
            f"[{', '.join([str(get_element_size(dtype)), *map(self.text, shape)])}]"
            for dtype, shape in step.arrays
        ]
        with braces(
            self.out, f"if ({self._estimate(step.byte_count)} > MemoryLimit.UncheckedBytes)"
        ):
            self.out.call("MemoryLimit.RequireTotal(", arrays, ");")

    def _scalar(self, node: Node) -> None:
        value = self.memory.formula(node)
        # An element is read at once, since its array may be updated before its reader comes.
        is_kept = node.name or len(self.used_by.get(node, ())) > 1 or isinstance(node, nodes.At)
        if is_kept or len(self._shown(value)) > 50:
            self._declare(node, self._shown(value))
        else:
            self.memory.values[node] = value

    def _check(self, node: Node) -> None:
        holds, *numbers = map(self.memory.scalar, node.args)
        shown = iter(numbers)
        parts = [next(shown) if text is None else text for text in node.attr]
        with braces(self.out, f"if ({self._shown(apply('not', holds))})"):
            self.out.call("throw Errors.Refusal(", syntax.refusal(parts, self._name), ");")

    def _call(self, node: Prim | Call, block: Block) -> None:
        args = [self.text(arg) for arg in node.args]
        if isinstance(node, Call):
            function, args = self.callee(node.function), [*args, "watch"]
        else:
            function, args = _primitive(node, args)
            args += ["overwrite: true"] * ((node, node.args[0]) in block.overwritten)
        values = [item for item in build.items(node) if item.dtype != "unit"]
        names = [self.hold(item) for item in values]
        start = f"var {syntax.tuple_of(names)} = " if names else ""
        self.out.call(f"{start}{function}(", args, ");")
        if self.spares and isinstance(node, Prim) and (node, node.args[0]) not in block.overwritten:
            for array in (self.text(item) for item in values if item.shape):
                self.out.add(f"{self._owned(array)};")

    def _own_copy(self, step: Node, array: Node, block: Block) -> str:
        is_spent = (step, array) in block.overwritten
        return self.text(array) if is_spent else self._owned(f"{self.text(array)}.Copy()")

    def _owned(self, new: str) -> str:
        """A new tensor, whose memory the next turn may take unless it becomes the loop's state."""
        return f"{self.spares}.Own({new})" if self.spares else new

    def _branch(self, step: Branch) -> None:
        test, values = self.memory.scalar(step.condition), self.memory.values
        results = {n: x for n, x in enumerate(step.results) if x.dtype != "unit"}
        before = dict(values)
        names = {number: self.hold(result) for number, result in results.items()}
        for number, result in results.items():
            self.out.add(f"{value_type(result)} {names[number]};")
        sides = [(f"if ({self._shown(test)})", step.then), ("else", step.otherwise)]
        if not step.otherwise.outputs:
            sides.pop()
        elif not results and not step.then.steps:
            sides = [(f"if ({self._shown(apply('not', test))})", step.otherwise)]
        for opening, block in sides:
            if results or block.steps:
                self.memory.values = dict(before)
                with braces(self.out, opening):
                    self.block(block)
                    for number, name in names.items():
                        self.out.add(f"{name} = {self.text(block.outputs[number])};")
        self.memory.values = values

    def _progress(self, loop: Loop) -> str | None:
        """The arguments that place an outermost counted loop in the whole call."""
        count = turns(loop)
        if self.spares or self.is_callee or count is None:
            return None
        self.loops += 1
        return f"{self.loops - 1}, {self.text(count)}"

    def _finals(self, loop: Loop) -> Iterator[tuple[Node, Node]]:
        return zip(build.items(loop), loop.bound, strict=False)

    def _repeat(self, step: Repeat, block: Block) -> None:
        loop, out = step.loop, self.out
        progress = self._progress(loop)
        for state, start in zip(loop.bound, loop.starts, strict=True):
            is_owned = state in updated(loop)
            self._declare(
                state, self._own_copy(loop, start, block) if is_owned else self.text(start)
            )
        outside, outer_spares = dict(self.memory.values), self.spares
        turn, self.spares = self.names.fresh("turn"), self.names.fresh("spares")
        out.add(f"using (var {self.spares} = new Spares())")
        with braces(out, f"for (long {turn} = 0; ; {turn}++)" if progress else "while (true)"):
            out.add(f"watch.Turn({progress}, {turn});" if progress else "watch.Turn();")
            self.block(step.test)
            with braces(
                out, f"if ({self._shown(apply('not', self.memory.scalar(loop.condition)))})"
            ):
                out.add("break;")
            self.block(step.body)
            names, values = ([*map(self.text, part)] for part in (loop.bound, loop.steps))
            if names:
                out.add(f"{syntax.tuple_of(names)} = {syntax.tuple_of(values)};")
            arrays = [f"{self.text(state)}.Elements" for state in loop.bound if state.shape]
            out.call(f"{self.spares}.Keep(", arrays, ");")
        self.memory.values, self.spares = outside, outer_spares
        outside.update((final, outside[state]) for final, state in self._finals(loop))

    # Kernels

    def _estimate(self, work: Work) -> str:
        terms = [
            " * ".join([repr(float(f"{weight:.2g}")), *(self._factor(size) for size in sizes)])
            for weight, sizes in work
        ]
        return " + ".join(terms) or "1.0"

    def _factor(self, size: Node) -> str:
        return syntax.expression(self.memory.scalar(size), self._name).within(11)

    def _launch(
        self, function: str, settings: list[str], launch: Launch, results: list[str]
    ) -> None:
        arguments = ["chunk.Start", "chunk.Stop"]
        arguments += [self.text(node) + ".Data" * bool(node.shape) for node in launch.inputs]
        arguments += results
        for dtype, shape in launch.scratch:
            count = " * ".join(map(self._factor, shape))
            arguments.append(f"chunk.Scratch<{syntax.TYPES[dtype]}>({count})")
        self.out.add(f"{function}({', '.join(settings)}, chunk =>")
        with braces(self.out):
            for value, kernel in launch.versions.items():
                call = f"{self.kernels.name(kernel)}("
                kernel_arguments = arguments + ["chunk"] * kernel.has_polls
                if launch.short is None:
                    self.out.call(call, kernel_arguments, ");")
                    continue
                test = f"if ({self._factor(launch.short)} == {value})" if value else ""
                is_first = value == next(iter(launch.versions))
                with braces(self.out, test if is_first else f"else {test}".strip()):
                    self.out.call(call, kernel_arguments, ");")
        self.out.lines[-1] += ");"

    def _array(self, node: Node, value: str) -> str:
        name = self.names.fresh(f"{node.name or 'result'}{'' if node.shape else 'Cell'}")
        self.out.add(f"var {name} = {value};")
        return name

    def _adopt(self, node: Node, tensor: str) -> None:
        """Note a result. A kernel keeps a scalar in a tensor with no axes."""
        if node.shape and tensor.isidentifier():
            local = Local(node.name, node.dtype, "pointer")
            self.locals[local], self.memory.values[node] = tensor, Buffer(local, node.shape)
        else:
            self._declare(node, tensor if node.shape else f"{tensor}.Data[0]")

    def _sweep(self, step: Sweep) -> None:
        launch = step.launch
        outputs = []
        for node in launch.outputs:
            new = f"Tensor.Empty<{syntax.TYPES[node.dtype]}>({', '.join(self._sizes(node))})"
            old = step.reused.get(node)
            outputs.append(self._array(node, self.text(old) if old else self._owned(new)))
        totals = []
        for total in launch.totals:
            arguments = ", ".join([f"Fold.{pascal_case(total.fold)}", *self._sizes(total.node)])
            totals.append(name := self.names.fresh(f"{total.node.name or 'running'}Total"))
            self.out.add(f"var {name} = new Total<{syntax.TYPES[total.node.dtype]}>({arguments});")
        sizes = [self.text(step.rows), self._estimate(launch.work), self.text(step.grain)]
        results = [*(f"{name}.Data" for name in outputs), *(f"chunk.Part({x})" for x in totals)]
        settings = [*sizes, f"[{', '.join(totals)}]", "watch.Cancel"]
        self._launch("Sweep.RunKernel", settings, launch, results)
        for node, name in zip(launch.outputs, outputs, strict=True):
            self._adopt(node, name)
        for total, name in zip(launch.totals, totals, strict=True):
            self._adopt(total.node, self._owned(f"{name}.Result"))

    def _native_loop(self, step: NativeLoop, block: Block) -> None:
        loop = step.loop
        state = [
            self._array(
                variable,
                self._own_copy(loop, start, block)
                if start.shape
                else f"Tensor.Filled<{syntax.TYPES[start.dtype]}>({self.text(start)})",
            )
            for variable, start in zip(loop.bound, loop.starts, strict=True)
        ]
        finished = self.names.fresh("finished")
        self.out.add(f"var {finished} = Tensor.Filled(false);")
        settings = [self._progress(loop) or "0, 0", self._estimate(step.launch.work), finished]
        self._launch(
            "watch.Repeat", settings, step.launch, [f"{x}.Data" for x in (*state, finished)]
        )
        for (final, _), name in zip(self._finals(loop), state, strict=True):
            self._adopt(final, name)


def _primitive(node: Prim, args: list[str]) -> tuple[str, list[str]]:
    if node.op == "running":
        total, fold = syntax.TYPES[node.args[0].dtype], pascal_case(node.options[0])
        return f"Total<{total}>.Running", [*args, f"Fold.{fold}", "watch.Cancel"]
    options = [syntax.literal(option).text for option in node.options]
    if node.op == "transpose":
        return "Products.Transpose", args
    if node.op == "product" and len(args) == 2:
        return "Products.Multiply", [args[0], options[0], args[1], options[1], "watch.Cancel"]
    if node.op == "product":
        factors = [f"({matrix}, {flip})" for matrix, flip in zip(args, options, strict=True)]
        return "Products.Chain", ["watch.Cancel", *factors]
    no_shift = ["null"] if (node.op, len(args)) in (("svd", 2), ("sparse_svd", 2)) else []
    return _PRIMITIVES[node.op], [*args, *no_shift, *options, "watch.Cancel"]
