"""Prints one doorway: it checks its arguments, then runs its kernels or its NumPy code."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping

from hb.infer.signature import Doorway, Fields, Parameter, Slot
from hb.infer.values import Array, Value
from hb.ir.nodes import At, Function, Node, Op, Reduce, bits
from hb.ir.primitives import Call, Prim
from hb.ir.walk import reachable
from hb.pipeline import Compiled
from hb.plan.planner import plan
from hb.plan.work import work
from hb.targets import describe
from hb.targets.names import Names, snake_case
from hb.targets.python import syntax
from hb.targets.python.records import RESERVED, Records
from hb.targets.python.steps import Steps

_SCALARS = {"real": "float", "int": "rt.Count", "bool": "bool"}
_NUMPY_CALL = 1_000.0  # what calling NumPy once costs, in element operations


class Signature:
    def __init__(self, doorway: Doorway, records: Records, sparse: Collection[str] = ()) -> None:
        self.doorway, self.records, self.sparse = doorway, records, sparse
        self.names = Names(snake_case, {*RESERVED, *records.values()})
        self.public = self.names.public(each.name for each in doorway.parameters)

    @property
    def declared(self) -> list[str]:
        return [self._declared(each, self.public[each.name]) for each in self.doorway.parameters]

    def _declared(self, parameter: Parameter, name: str) -> str:
        form = parameter.form
        if isinstance(form, Fields):
            return f"{name}: {self.records[form.record]}"
        hint = "ArrayLike" if form.node.shape else _SCALARS[form.node.dtype]
        hint = "rt.Matrix" if form.node.rank == 2 and form.node.dtype == "real" else hint
        if parameter.given:
            return f"{name}: {hint} | None = None"
        default = parameter.default
        return f"{name}: {hint}" + ("" if default is None else f" = {syntax.literal(default).text}")

    @property
    def doc(self) -> str:
        doorway = self.doorway
        lines = [doorway.doc or f"The doorway `{doorway.name}`."]
        lines += ["", "Args:"] if doorway.parameters else []
        for each in doorway.parameters:
            kept = "; a sparse matrix stays sparse" * (each.name in self.sparse)
            lines.append(f"    {self.public[each.name]}: {describe.parameter_text(each)}{kept}")
        lines += ["", "Returns:", f"    {describe.result_text(doorway.result)}"]
        return syntax.docstring("\n".join(lines))


class Body:
    """`sparse` names the function to call instead when an argument is a sparse matrix."""

    def __init__(
        self,
        compiled: Compiled,
        signature: Signature,
        callee: Callable[[Function], str],
        sparse: Mapping[str, str],
    ) -> None:
        self.compiled, self.doorway, self.sparse = compiled, compiled.doorway, sparse
        self.records, self.public = signature.records, signature.public
        self.function = compiled.optimised(kernels=False)
        roots = [*compiled.parts[0].results, *self.function.results]
        self.steps = Steps(signature.names, roots, callee)
        self.out, self.names = self.steps.out, signature.names

    def printed(self, fused: str) -> str:
        doorway, steps, out = self.doorway, self.steps, self.out
        for name, variant in self.sparse.items():
            out.add(f"if rt.is_sparse({self.public[name]}):")
            with out.indented():
                out.call(f"return {variant}(", (self.public[x.name] for x in doorway.parameters))
        if doorway.parameters:
            out.add(f"args = rt.Arguments({syntax.string(doorway.name)})")
        for parameter in doorway.parameters:
            self._read(parameter, self.public[parameter.name])
        for size in dict.fromkeys(size for slot in doorway.slots for size in slot.axes):
            steps.take(size, self.names.fresh(size.name))
            out.add(f"{steps.text(size)} = args.size({syntax.string(size.name)})")
        with steps.inside():
            steps.block(self.compiled.entry)
        results = self.function.results
        estimate = ""
        if any(result.costly or result.shape for result in results):
            estimate = self.names.fresh("work")
            self._try_kernels(fused, estimate)
        for slot in doorway.slots:
            if slot.node in self.compiled.read_once:
                out.add(f"args.finite({syntax.string(slot.label)}, {steps.text(slot.node)})")
        if estimate and any(map(_may_call_blas, reachable(results))):
            out.add(f"with rt.limit_blas_threads({estimate}):")
            with out.indented():
                self._print_numpy_steps()
        else:
            self._print_numpy_steps()
        return str(out)

    def _print_numpy_steps(self) -> None:
        steps, results = self.steps, self.function.results
        steps.block(plan(self.function, kernels=False))
        if len(results) > 2:
            steps.settle(results)
        self._return(steps.text(result) for result in results[1:])

    def _try_kernels(self, fused: str, work_name: str) -> None:
        function, steps, out = self.function, self.steps, self.out
        estimate = work(function.results, _is_known_from(function), None, _NUMPY_CALL)
        passed, results = map(steps.text, function.parameters), self.names.fresh("results")
        out.add(f"if rt.wants_fused({work_name} := {steps.estimate(estimate)}):")
        with out.indented():
            out.call(f"{results} = _fused.run(", [syntax.string(fused), *passed])
            out.add(f"if {results}:")
            with out.indented():
                self._return(f"{results}[{number}]" for number in range(len(function.results) - 1))

    def _read(self, parameter: Parameter, name: str) -> None:
        """Print the checks that turn one argument into arrays and numbers."""
        steps, value = self.steps, name
        if parameter.given and isinstance(parameter.form, Slot):
            steps.take(parameter.given, self.names.fresh(parameter.given.name))
            self.out.add(f"{steps.text(parameter.given)} = {name} is not None")
            rank = parameter.form.node.rank
            absent = f"np.empty({syntax.listed(['0'] * rank)})" if rank else "0"
            value = f"{name} if {steps.text(parameter.given)} else {absent}"
        self._read_form(parameter.form, parameter.name, name, value)

    def _read_form(self, form: Slot | Fields, label: str, name: str, value: str) -> None:
        if isinstance(form, Fields):
            fields = self.records.fields(form.record)
            names = [self.names.fresh(f"{name}_{field}") for field in fields]
            given = [syntax.string(label), value, *map(syntax.string, (form.record.name, *fields))]
            self.out.call(f"{syntax.listed(names)} = args.record(", given)
            for item, field, own in zip(
                form.items, form.record.declared.fields, names, strict=True
            ):
                self._read_form(item, f"{label}.{field.name}", own, own)
            return
        given = [syntax.string(label), value, *(syntax.string(size.name) for size in form.axes)]
        given += ["inferred=True"] * (form.is_inferred and form.reader != "sparse")
        given += ["finite=False"] * (form.node in self.compiled.read_once)
        read = f"args.{form.reader}({', '.join(given)})"
        self.out.add(f"{name} = np.int64({read})" if form.reader == "whole" else f"{name} = {read}")
        self.steps.take(form.node, name)

    def _return(self, texts: Iterator[str]) -> None:
        arrays = [slot.node for slot in self.doorway.slots if slot.node.shape]
        others = [self.steps.text(node) for node in arrays if node.dtype != "sparse"]
        value = self.doorway.result
        if isinstance(value, Array):
            return self.out.add(f"return {self._result(value, texts, others)}")
        items = [self._result(item, texts, others) for item in value.items]
        self.out.call(f"return {self.records[value.record] if value.record else ''}(", items)

    def _result(self, value: Value, texts: Iterator[str], others: list[str]) -> str:
        """`others` are the arrays that no result may share memory with."""
        if isinstance(value, Array):
            text = next(texts)
            if not value.node.shape:
                return f"{syntax.TYPES[value.node.dtype]}({text})"
            result = f"rt.fresh({', '.join([text, *others])})"
            if re.fullmatch(r"[\w\[\]]+", text):
                others.append(text)
            return result
        items = [self._result(item, texts, others) for item in value.items]
        if value.record:
            return f"{self.records[value.record]}({', '.join(items)})"
        return syntax.listed(items)


def _may_call_blas(node: Node) -> bool:
    match node:
        case Reduce("sum", _, Op("mul")):
            return node.dtype == "real"
    return isinstance(node, Prim | Call)


def _is_known_from(function: Function) -> Callable[[Node], bool]:
    """Whether a size follows from the doorway's numbers and sizes alone."""
    scope = bits(function.parameters)

    def is_known(size: Node) -> bool:
        if size.free & ~scope or size.costly:
            return False
        terms = reachable([size])
        return len(terms) < 20 and not any(isinstance(term, At) for term in terms)

    return is_known
