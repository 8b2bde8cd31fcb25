"""Finds which properties of each int its users depend on, and so which ints may be reals."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Flag, auto

from hb.ir import build
from hb.ir.intervals import Intervals
from hb.ir.nodes import (
    At,
    Check,
    Cond,
    Item,
    Loop,
    Marker,
    Node,
    NoOverflow,
    Op,
    Reduce,
    Table,
    With,
)
from hb.ir.walk import reachable


class Demand(Flag):
    """What the users of an int need. `to_int` saturates, which suffices under a clamp."""

    NONE = 0
    MODULAR = auto()  # the value modulo 2⁶⁴
    NOT_NAN = auto()
    NOT_BELOW = auto()
    NOT_ABOVE = auto()
    EXACT = MODULAR | NOT_NAN | NOT_BELOW | NOT_ABOVE


def is_conversion(node: Node) -> bool:
    """Whether it marks a `to_int`."""
    return isinstance(node, Marker) and getattr(node.operation, "op", "") == "to_int"


def is_ring_operation(node: Node) -> bool:
    """Whether its result is right modulo 2⁶⁴ whenever its operands are."""
    if isinstance(node, Reduce):
        return node.attr in ("sum", "prod")
    return isinstance(node, Op) and node.op in ("add", "sub", "mul", "neg")


class IntUses:
    def __init__(self, roots: Sequence[Node]) -> None:
        nodes = reachable(roots)
        self._updates: dict[Node, list[tuple[Node, Node]]] = defaultdict(list)
        self._copies: dict[int, list[Node]] = defaultdict(
            list
        )  # markers, by their source operation
        for node in nodes.copy():
            if isinstance(node, Loop):
                for state, start, step in zip(node.bound, node.starts, node.steps, strict=True):
                    self._updates[state].append((start, step))
            if isinstance(node, Cond):
                nodes += build.items(node)
            if isinstance(node, Marker) and node.is_checked:
                self._copies[node.attr].append(node)
        self.intervals = Intervals(self._updates)
        self._demands: dict[Node, Demand] = {}
        for operand, demand in self._find_direct_demands(nodes, roots):
            self._propagate(operand, demand)
        self.promoted = self._find_promoted(nodes)  # the ints whose real uses need real arithmetic

    def get_demand(self, node: Node) -> Demand:
        return self._demands.get(node, Demand.NONE)

    def may_overflow(self, node: Node) -> bool:
        if not (isinstance(node, Marker) and node.is_checked):
            return False
        return not self.intervals.get_exact_interval(node).fits_int64

    def _get_sources(self, node: Node) -> Sequence[Node]:
        """The ints whose values flow into this int, and that could be reals along with it."""
        match node:
            case _ if node.dtype != "int":
                return ()
            case Marker():
                return node.args
            case Op("add" | "sub" | "mul" | "neg" | "abs" | "min" | "max", operands):
                return operands
            case Op("select", (_, *branches)):
                return branches
            case At(source) | Table(_, source) | Reduce("sum" | "prod" | "min" | "max", _, source):
                return (source,)
            case With():
                return node.array, node.value
            case Item(Cond() as choice, position):
                return choice.then[position], choice.otherwise[position]
            case Item(Loop() as loop, position):
                return (loop.bound[position],)
        return [value for pair in self._updates.get(node, ()) for value in pair]

    def _find_direct_demands(
        self, nodes: Sequence[Node], roots: Sequence[Node]
    ) -> Iterator[tuple[Node, Demand]]:
        yield from ((root, Demand.EXACT) for root in roots)
        for node in nodes:
            match node:
                case Loop() | Cond() | NoOverflow() | Op("to_real"):
                    continue
                case Check():  # a number in a message must not itself cause an error
                    yield from ((operand, Demand.MODULAR) for operand in node.args[1:])
                case Marker() if node.attr == Marker.MODULAR:
                    yield node.operation, Demand.MODULAR
                case Marker() if node.attr == Marker.WRAPPING:
                    yield from ((operand, Demand.EXACT) for operand in node.operation.args)
                case At(_, indices):
                    yield from ((index, Demand.EXACT) for index in indices)
                case With():
                    yield from ((index, Demand.EXACT) for index in node.indices)
                case _ if not self._get_sources(node) or node in self._updates:
                    yield from ((operand, Demand.EXACT) for operand in node.args)

    def _propagate(self, start: Node, initial: Demand) -> None:
        pending = [(start, initial)]
        while pending:
            node, demand = pending.pop()
            if node.dtype != "int" or demand in self.get_demand(node):
                continue
            demand = self._demands[node] = self._strengthen(node, demand | self.get_demand(node))
            if isinstance(node, Marker) and not node.is_checked:
                continue
            if isinstance(node, Marker):
                pending += [(copy, demand) for copy in self._copies[node.attr]]
            for source in self._get_sources(node):
                pending.append((source, _relax_for_clamp(node, source, demand)))

    def _strengthen(self, node: Node, demand: Demand) -> Demand:
        """The demand, or EXACT if the operation cannot meet a weaker one."""
        match node:
            case At() | Table() | Op("select"):
                return demand
            case _ if is_conversion(node) or getattr(node, "op", "") in ("min", "max"):
                return Demand.EXACT if Demand.MODULAR in demand else demand
        operation = node.operation if isinstance(node, Marker) else node
        return demand if demand == Demand.MODULAR and is_ring_operation(operation) else Demand.EXACT

    def _find_promoted(self, nodes: Sequence[Node]) -> set[Node]:
        users: dict[Node, list[Node]] = defaultdict(list)
        for node in nodes:
            if not isinstance(node, Marker) or node.is_checked:
                for source in self._get_sources(node):
                    users[source].append(node)
        promoted: set[Node] = set()
        pending = [node for node in nodes if self.may_overflow(node)]
        while pending:
            if (node := pending.pop()) not in promoted and self.get_demand(node) != Demand.EXACT:
                promoted.add(node)
                pending += users[node]
        return promoted


def _relax_for_clamp(user: Node, source: Node, demand: Demand) -> Demand:
    """`min(floor(x), k)` is right even if `floor(x)` saturates at the greatest int."""
    if isinstance(user, Op) and user.op in ("min", "max"):
        saturating = [operand for operand in user.args if _may_saturate(operand, depth=4)]
        if saturating == [source]:
            irrelevant = Demand.NOT_ABOVE if user.op == "min" else Demand.NOT_BELOW
            return demand & ~irrelevant & ~Demand.MODULAR
    return demand


def _may_saturate(node: Node, depth: int) -> bool:
    match node:
        case Op("min" | "max", operands) if depth:
            return any(_may_saturate(operand, depth - 1) for operand in operands)
        case At(Table(_, body)):
            return _may_saturate(body, depth)
    return is_conversion(node)
