"""The whole compiler, stage by stage.

text ─parse→ syntax ─resolve→ modules ─infer→ array IR ─rewrite→ array IR ─plan→ steps and kernels

A target then prints the steps, and the loop IR of the kernels.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from hb.diagnostics import CompileError, Diagnostic
from hb.infer import builtins
from hb.infer.doorway import infer
from hb.infer.signature import Doorway, Slot
from hb.ir import build
from hb.ir.bounds import facts_in
from hb.ir.check import check
from hb.ir.nodes import At, Check, Function, Node, Seq, arena, bits
from hb.ir.primitives import Prim
from hb.ir.walk import reachable
from hb.plan.planner import plan
from hb.plan.steps import Block
from hb.rewrite.algorithms import shifted_svd, transposed_paths, use_algorithms
from hb.rewrite.branches import guard_rows, guard_values
from hb.rewrite.columns import split_column_totals
from hb.rewrite.finite import read_once
from hb.rewrite.fuse import fuse
from hb.rewrite.hoist import hoist, hoist_loops
from hb.rewrite.labels import by_length
from hb.rewrite.lockstep import in_lockstep
from hb.rewrite.masks import factor_masked_sums
from hb.rewrite.narrow import narrow
from hb.rewrite.products import use_products
from hb.rewrite.rules import Terms, apply
from hb.rewrite.scatter import use_scatters
from hb.rewrite.sequence import beyond_kernels, beyond_numpy, sequence
from hb.rewrite.simplify import simplify
from hb.rewrite.sparse import with_sparse
from hb.syntax.modules import Loader, Module
from hb.syntax.names import resolve

Pass = Callable[[Terms], list[Node]]


_OPENING: list[tuple[str, Pass]] = [
    # What may refuse, or never end, keeps the condition under which the program reaches it.
    ("guards", guard_values),
    # Before any read goes through the transpose.
    ("transposed paths", transposed_paths),
]


def _first_passes(function: Function) -> list[tuple[str, Pass]]:
    return [
        # Reads go through transposes and rows, and checks that are proved disappear.
        ("simplify", simplify),
        # Only the leading columns that are read get computed, by eigensolvers too.
        ("narrow", partial(narrow, known=bits(function.parameters))),
    ]


def _engine_passes(kernels: bool) -> list[tuple[str, Pass]]:
    is_beyond = beyond_kernels if kernels else beyond_numpy
    passes: list[tuple[str, Pass]] = [
        # A solver that can shift its matrix needs no centred copy.
        ("shifts", lambda roots: apply(roots, shifted_svd, only=Prim)),
        # Totals that are read back by label are stored, unless the labels' range is vast.
        ("labels", by_length),
        # Tables that need not be stored become formulas, so that patterns show whole.
        ("fuse", partial(fuse, in_registers=kernels)),
        # A row's loop runs once, whatever other indices stand around it.
        ("row loops", hoist_loops),
        ("simplify", simplify),
        # A loop that the engine cannot run under an index takes all rows at each turn.
        ("lockstep", partial(in_lockstep, is_beyond=is_beyond)),
        # Scatters, shortest paths, neighbour searches and batches replace their formulas.
        ("scatters", use_scatters),
        ("algorithms", partial(use_algorithms, kernels=kernels)),
        ("masked products", factor_masked_sums),
        ("products", partial(use_products, within_formulas=kernels)),
    ]
    if kernels:
        # Loops must not repeat what NumPy's broadcasting computes once.
        passes.append(("hoist", hoist))
    return [
        *passes,
        # Nothing walks down the columns of a matrix.
        ("column totals", split_column_totals),
        # Loops that will move out of a branch under an index keep the branch's condition.
        ("branches", guard_rows),
        # What the engine cannot do under an index, it does in a loop.
        ("sequence", partial(sequence, is_beyond=is_beyond)),
    ]


def _rewritten(function: Function, passes: list[tuple[str, Pass]]) -> Function:
    for name, rewrite in passes:
        if (results := tuple(rewrite(function.results))) != function.results:
            function = replace(function, results=results)
            check(function, after=name)
    return function


def optimised(function: Function, *, kernels: bool) -> Function:
    return _rewritten(function, [*_OPENING, *_first_passes(function), *_engine_passes(kernels)])


@dataclass
class Compiled:
    """A doorway, split into the checks of its numbers and sizes and all that follows them.

    Use it within `doorway.arena.entered()`.
    """

    doorway: Doorway
    split: tuple[Function, Function] | None = None  # given to a sparse variant
    _optimised: dict[bool, Function] = field(default_factory=dict)

    @cached_property
    def parts(self) -> tuple[Function, Function]:
        if self.split:
            return self.split
        function = self.doorway.function
        check(function, after="inference")
        unit, *values = simplify(_rewritten(function, _OPENING).results)
        units = unit.args if isinstance(unit, Seq) else (unit,)
        first = [each for each in units if _needs_no_array(each)]
        arena().facts += [fact for each in first for fact in facts_in(each.args[0])]
        rest = build.seq(*(each for each in units if each not in first))
        entry = replace(function, results=(build.seq(*first),))
        body = replace(function, results=(rest, *values))
        return entry, _rewritten(body, _first_passes(body))

    @cached_property
    def sparse(self) -> dict[str, Compiled]:
        """For each matrix that can stay sparse, the doorway that takes it so."""
        variants = {}
        for parameter in self.doorway.parameters:
            slot = parameter.form
            if isinstance(slot, Slot) and slot.node.rank == 2 and slot.node.dtype == "real":
                if not parameter.given and (found := with_sparse(self.body, slot.node)):
                    body, matrix = found
                    check(body, after="sparse")
                    body = _rewritten(body, _first_passes(body))
                    slot = replace(slot, node=matrix, axes=(*slot.axes, matrix.shape[2]))
                    taken = replace(parameter, form=slot)
                    parameters = [taken if x is parameter else x for x in self.doorway.parameters]
                    doorway = replace(self.doorway, parameters=tuple(parameters), function=body)
                    variants[parameter.name] = Compiled(doorway, (self.parts[0], body))
        return variants

    @property
    def entry(self) -> Block:
        return plan(self.parts[0], kernels=False)

    @property
    def body(self) -> Function:
        return self.parts[1]

    def optimised(self, *, kernels: bool) -> Function:
        if kernels not in self._optimised:
            self._optimised[kernels] = _rewritten(self.body, _engine_passes(kernels))
        return self._optimised[kernels]

    @cached_property
    def read_once(self) -> list[Node]:
        return read_once(self.optimised(kernels=True))


def _needs_no_array(unit: Node) -> bool:
    if not isinstance(unit, Check) or unit.costly:
        return False
    return not any(isinstance(node, At) for node in reachable([unit]))


def doorways(module: Module, loader: Loader, *, export_all: bool) -> list[Doorway]:
    """The module's doorways. All its mistakes are reported together."""
    resolve(module, loader, builtins.NAMES)
    found = []
    mistakes: list[Diagnostic] = []
    for definition in module.definitions:
        head = definition.head
        if not head.is_private and (head.is_doorway or export_all):
            try:
                found.append(infer(definition))
            except CompileError as mistake:
                mistakes += mistake.diagnostics
    if mistakes:
        raise CompileError(*mistakes)
    return found
