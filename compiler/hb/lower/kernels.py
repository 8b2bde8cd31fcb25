"""Makes the kernels of a pass over rows, and of a loop that is compiled whole."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set

from hb.ir import build
from hb.ir.bounds import assuming, facts_in
from hb.ir.build import op
from hb.ir.nodes import At, Const, Index, Loop, Node, arena, extent
from hb.ir.walk import rebuilt, short_of
from hb.lower import code
from hb.lower.code import Apply, Constant, Kernel, Local, whole
from hb.lower.jobs import Buffer, Unroller
from hb.lower.memory import Interface
from hb.lower.polling import PollInserter
from hb.lower.row_pass import RowPass
from hb.lower.terms import Lowering
from hb.lower.tidy import tidy
from hb.plan.groups import Group
from hb.plan.steps import Launch, NativeLoop, Sweep, Total
from hb.plan.work import Work, work
from hb.rewrite.contractions import contraction_of

SHORT_SIZES = (2, 3)  # points in a plane and in space get kernels of their own
_CACHED_ELEMENTS = 2**15  # a factor this small stays in cache beside a few rows
_TINY_ELEMENTS = 64  # with a factor this small, a few rows do not repay the call
_BLOCK_ELEMENTS = 2**22
_CONTRACTED_ROWS = 256


class Kernels:
    """Builds launches for one place in a plan, where `known` has been computed."""

    def __init__(
        self, known: set[Node], scope: int, widths: Mapping[Node, bool], long: Set[Node]
    ) -> None:
        self.known, self.scope, self.long = known, scope, long
        self.narrow = {size for size, is_few in widths.items() if is_few}
        self.wide = (widths.keys() | long) - self.narrow
        self.interface = Interface()
        self.ends = Local("start", "int"), Local("stop", "int")

    def sweep(self, group: Group, outputs: Collection[Node]) -> Sweep:
        rows = group[0].rows or build.const(1)
        stored = [each.node for each in group if each.role != "total" and each.node in outputs]
        totals = [
            Total(each.node, each.fold) for each in group if each.fold and each.fold != "each"
        ]
        results = {node: _result(node) for node in (*stored, *(total.node for total in totals))}
        turned = self._read_by_columns(group)
        grain = _grain(group, 16 if turned else 8)
        if not isinstance(grain, Const):
            self.known = self.known | {grain}
        nodes = [each.node for each in group]
        launch = self._launch(
            "_".join(dict.fromkeys(node.name for node in results if node.name)) or "rows",
            nodes,
            list(results.values()),
            lambda lowering: RowPass(lowering, group, results, grain, turned).write(self.ends),
        )
        launch.outputs, launch.totals = stored, totals
        launch.work = _per_row(self._work(nodes), rows)
        return Sweep(rows, grain, launch)

    def _read_by_columns(self, group: Group) -> list[Node]:
        """The long matrices of which each row of the pass reads a whole column."""
        found: dict[Node, None] = {}
        for member in group:
            for node in short_of(self.known, [member.node]):
                match node:
                    case At(matrix, (Index() as down, column)) if column is member.index:
                        is_whole = (
                            extent(down),
                            member.rows,
                        ) == matrix.shape and down is not column
                        if is_whole and matrix in self.known and extent(down) in self.long:
                            found[matrix] = None
        return list(found)

    def native_loop(self, loop: Loop) -> NativeLoop:
        buffers = [_result(state) for state in loop.bound]
        finished = Local("finished", "bool", "pointer")

        def write(lowering: Lowering) -> None:
            unrolled = lowering.unroller.terms(loop.turn)
            same = rebuilt(loop, [*loop.bound, *loop.starts, *unrolled])
            assert isinstance(same, Loop)
            places = [
                buffer
                if buffer.shape
                else lowering.let(
                    state.name, Apply("read", (buffer.pointer, whole(0)), state.dtype)
                )
                for state, buffer in zip(loop.bound, buffers, strict=True)
            ]
            done = code.Write(finished, whole(0), Constant(True, "bool"))
            turns = code.For(Local("turn", "int"), *self.ends, whole(1))
            lowering.repeat(same, places, turns, lambda: lowering.body.append(done))
            for place, buffer in zip(places, buffers, strict=True):
                if isinstance(place, Local):
                    lowering.body.append(code.Write(buffer.pointer, whole(0), place))

        results = [*buffers, Buffer(finished, ())]
        launch = self._launch("turns", list(loop.turn), results, write, least_depth=1)
        launch.work = self._work(loop.turn)
        return NativeLoop(loop, launch)

    def _work(self, roots: Sequence[Node]) -> Work:
        def is_known(size: Node) -> bool:
            return not size.free & ~self.scope and (size in self.known or not size.costly)

        return work(roots, is_known, lambda node: node not in self.known)

    def _launch(
        self,
        name: str,
        roots: Sequence[Node],
        results: list[Buffer],
        write: Callable[[Lowering], None],
        least_depth: int = 3,
    ) -> Launch:
        short = _short_size(roots, self.known, least_depth, self.wide)
        if short and short.free & ~self.scope:
            short = None
        bodies = {}
        for value in (*(SHORT_SIZES if short else ()), None):
            fixed = self.known.union(roots if least_depth > 1 else ())
            unroller = Unroller(short, value, fixed)
            lowering = Lowering(
                self.interface, self.known, self.scope, unroller, self.narrow, self.long
            )
            fixed_size = facts_in(op("eq", short, value)) if short and value else []
            with assuming(fixed_size):
                if short and value:
                    lowering.values[short] = whole(value)
                write(lowering)
            bodies[value] = tidy(lowering.body)
        interface = self.interface
        inputs = sorted(interface.inputs, key=lambda node: bool(node.shape))
        parameters = [*self.ends, *map(interface.inputs.__getitem__, inputs)]
        parameters += [*(buffer.pointer for buffer in results), *interface.scratch.values()]
        can_fail = bool(interface.messages)
        scratch = [(dtype, shape) for dtype, shape, _ in interface.scratch]
        shapes = {*(x.shape for x in inputs), *(x.shape for x in results), *(x for _, x in scratch)}
        versions = {}
        for value, body in bodies.items():
            narrow = self.narrow | {short} if short and value else self.narrow
            inserter = PollInserter(shapes, narrow, parameters)
            inserter.insert_polls(body)
            version_name = f"{name}_{value}d" if value else name
            versions[value] = Kernel(version_name, parameters, body, can_fail, inserter.has_polls)
        return Launch(versions, short, inputs, scratch, interface.messages)


def _short_size(
    roots: Sequence[Node], known: set[Node], least_depth: int, wide: Set[Node]
) -> Node | None:
    """The size that most likely counts coordinates: the columns read deepest in the loops."""
    votes: Counter[Node] = Counter()
    long, depth = set(wide), 0
    for node in short_of(known, roots):
        depth = max(depth, (node.free & arena().indices).bit_count())
        if isinstance(node, At) and node.array.rank == 2 and not node.array.is_indexed:
            long.add(node.array.shape[0])
            if node.dtype == "real" and isinstance(column := node.indices[1], Index):
                votes[extent(column)] += 1
    ranked = [size for size, _ in votes.most_common() if size not in long]
    ranked = [size for size in ranked if not isinstance(size, Const)]
    return ranked[0] if ranked and depth >= least_depth else None


def _result(node: Node) -> Buffer:
    return Buffer(Local(node.name or "out", node.dtype, "pointer"), node.shape)


def _per_row(total: Work, rows: Node) -> Work:
    result = []
    for weight, sizes in total:
        if isinstance(rows, Const):
            result.append((weight / max(rows.value, 1), sizes))
        elif rows in sizes:
            position = sizes.index(rows)
            result.append((weight, sizes[:position] + sizes[position + 1 :]))
    return result


def _grain(group: Group, usual: int) -> Node:
    """The rows of one block: few if all stays in cache, else enough to repay packing a factor."""
    products = [each for each in group if each.index is None and each.role != "whole"]
    if not products:
        return build.const(usual)
    shared = [each.shared.shape for each in products if each.shared]
    if len(shared) < len(products):
        return build.const(1)  # each row has a product of its own

    def largest(shapes: Iterable[Sequence[Node]], *least: Node) -> Node:
        counts = dict.fromkeys(build.folded("mul", shape, 1) for shape in shapes if shape)
        return build.folded("max", [*counts, *least], 0)

    one = build.const(1)
    widths = [each.node.shape[1:] for each in group if each.role == "rows"]
    affordable = op("div", _BLOCK_ELEMENTS, largest(widths, one))
    many = op("max", op("min", affordable, 256), 32)
    size = largest(shared)
    is_middling = op("and", op("gt", size, _TINY_ELEMENTS), op("le", size, _CACHED_ELEMENTS))
    rows = op("select", is_middling, 64, many)
    if found := [x for each in products if (x := contraction_of(each.node))]:
        # One row of the pass is many rows of such a matrix.
        own = largest([(x.inner if x.is_total else x.rows)[1:] for x in found], one)
        rows = op("max", op("min", op("div", _CONTRACTED_ROWS, own), affordable), 1)
    return rows.called("block")
