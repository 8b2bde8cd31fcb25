"""Prints the internal C# class that does a module's work: its plans and its kernels."""

from __future__ import annotations

from hb.ir.nodes import Function
from hb.pipeline import Compiled, optimised
from hb.plan.planner import plan
from hb.targets.csharp import kernels, syntax
from hb.targets.csharp.kernels import braces
from hb.targets.csharp.steps import Steps, value_type
from hb.targets.kernels import KernelSet
from hb.targets.names import Names, pascal_case


class Worker:
    def __init__(self, name: str) -> None:
        self.name = name
        self.names = Names(pascal_case, [name])
        self.kernels = KernelSet(self.names, kernels.printed)
        self.plans: list[str] = []
        self.callees: dict[Function, str] = {}

    @property
    def members(self) -> list[str]:
        return [*self.plans, *self.kernels.texts]

    def _callee(self, function: Function) -> str:
        if function not in self.callees:
            self.callees[function] = self.method(function, None)[0]
        return self.callees[function]

    def method(self, function: Function, compiled: Compiled | None) -> tuple[str, int]:
        """Print a method that takes checked arguments. Give its name and its count of loops."""
        name = self.names.fresh(f"run_{function.name}")
        ready = compiled.optimised(kernels=True) if compiled else optimised(function, kernels=True)
        block = plan(ready, kernels=True)
        blocks = [compiled.entry, block] if compiled else [block]
        steps = Steps([x for each in blocks for x in each.outputs], self._callee, self.kernels)
        steps.is_callee = compiled is None
        values, out = block.outputs[1:], steps.out
        parameters = [f"{value_type(each)} {steps.hold(each)}" for each in function.parameters]
        gives = syntax.tuple_of([value_type(value) for value in values])
        out.call(f"internal static {gives} {name}(", [*parameters, "Watch watch"])
        with braces(out), braces(out, "unchecked"):
            for each in blocks:
                steps.block(each)
            out.add(f"return {syntax.tuple_of([steps.text(value) for value in values])};")
        self.plans.append(str(out))
        return name, steps.loops
