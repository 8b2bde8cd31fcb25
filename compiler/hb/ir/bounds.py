"""Proofs about ints that are sums of sizes and indices, to drop checks and guards."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from hb.ir import build
from hb.ir.nodes import (
    At,
    Const,
    Index,
    Item,
    Marker,
    Node,
    Op,
    Reduce,
    Table,
    arena,
    extent,
    is_size,
)
from hb.ir.primitives import Prim
from hb.ir.walk import element

Linear = dict[Node | None, int]  # a coefficient for each term; None holds the constant
_EFFORT = 6
_MAX_COEFFICIENT = 2**40
LOGIC_DEPTH = 8  # of `and` and `or` in a proof, which would go through a shared part each time


def linear(node: Node) -> Linear:
    terms = arena().terms
    if (linear, node) not in terms:
        terms[linear, node] = _linear(node)
    form: Linear = terms[linear, node]
    return form


def _linear(node: Node) -> Linear:
    match node:
        case Const(value):
            return _sum({}, {None: value})
        case Marker():
            return linear(node.operation)
        case Op("add" | "sub" as name, (left, right)):
            return _sum(linear(left), linear(right), 1 if name == "add" else -1)
        case Op("neg", (operand,)):
            return _sum({}, linear(operand), -1)
        # A large factor may be meant to wrap, as in a random generator.
        case Op("mul", (Const(factor), other) | (other, Const(factor))) if abs(factor) < 2**10:
            return _sum({}, linear(other), factor)
    return {node: 1}


def exact(node: Node) -> Linear:
    """`linear` holds modulo 2⁶⁴. This holds outright, so a sum that may wrap stays one term."""
    form = linear(node)
    if len(form) == 1 and (None in form or 1 in form.values()):
        return form
    return form if is_modest(node) else {node: 1}


def is_modest(node: Node) -> bool:
    """Whether an int certainly lies within a small multiple of some sizes."""
    home = arena()
    if (key := (is_modest, node, len(home.counts), *home.facts)) not in home.terms:
        sides = linear(node), _sum({}, linear(node), -1)
        home.terms[key] = all(_not_negative(side, _EFFORT, roughly=True) for side in sides)
    return bool(home.terms[key])


def _is_count(term: Node | None) -> bool:
    """Whether it counts elements or turns, and so is far from wrapping."""
    return term is None or is_size(term) or term in arena().counts


def _sum(left: Linear, right: Linear, scale: int = 1) -> Linear:
    total = dict(left)
    for term, coefficient in right.items():
        total[term] = total.get(term, 0) + scale * coefficient
    return {term: coefficient for term, coefficient in total.items() if coefficient}


def difference(left: Node, right: Node) -> int | None:
    """`left − right`, if that is a constant."""
    form = _sum(linear(left), linear(right), -1)
    return None if form.keys() - {None} else form.get(None, 0)


def at_most(left: Node, right: Node, margin: int = 0) -> bool:
    """Whether `left + margin ≤ right` is certain."""
    home = arena()
    if (key := (at_most, left, right, margin, len(home.counts), *home.facts)) not in home.terms:
        form = _sum(_sum(exact(right), exact(left), -1), {None: -margin})
        if form.get(None, 0) > _MAX_COEFFICIENT:  # a stronger claim, as for `t − 1 ≥ −2⁶³`
            form[None] = _MAX_COEFFICIENT
        home.terms[key] = _not_negative(form, _EFFORT)
    return bool(home.terms[key])


def in_range(index: Node, size: Node) -> bool:
    if isinstance(index, Index) and extent(index) is size:
        return True
    return at_most(build.const(0), index) and at_most(index, size, 1)


def _not_negative(form: Linear, effort: int, *, roughly: bool = False) -> bool:
    """`roughly` asks only that it be no less than some modest number."""
    is_small = all(abs(number) <= _MAX_COEFFICIENT for number in form.values())
    if roughly and is_small:
        form = {term: number for term, number in form.items() if not _is_count(term)}
    if _plainly(form) and (is_small or not roughly):
        return True
    if effort == 0 or not is_small:
        return False
    # Put a bound in the place of the newest term that has one: its bound holds only older terms.
    for term in sorted((term for term in form if term), key=lambda term: -term.id):
        rest = {other: number for other, number in form.items() if other is not term}
        every, bounds = _bounds(term, upper=form[term] < 0)
        if bounds:
            forms = (_sum(rest, each, form[term]) for each in bounds)
            proofs = (_not_negative(each, effort - 1, roughly=roughly) for each in forms)
            if all(proofs) if every else any(proofs):
                return True
            break
    facts = [linear(fact) for fact in arena().facts]
    if roughly:  # a bound as wide as int64 itself says nothing about wrapping
        facts = [fact for fact in facts if fact.get(None, 0) <= _MAX_COEFFICIENT]
        facts = [{x: n for x, n in fact.items() if not _is_count(x)} for fact in facts]
    return _follows(form, facts, 3)


def _follows(form: Linear, facts: list[Linear], steps: int) -> bool:
    """Take away facts, each of which mends the first term that is in the way."""
    wrong = [term for term in form if not _plainly({term: form[term]})]
    if not wrong or steps == 0:
        return not wrong
    term = max(wrong, key=lambda term: term.id if term else -1)
    useful = [fact for fact in facts if fact.get(term, 0) * form[term] > 0]
    return any(_follows(_sum(form, fact, -1), facts, steps - 1) for fact in useful)


def _plainly(form: Linear) -> bool:
    return all(number > 0 and (term is None or is_size(term)) for term, number in form.items())


def _bounds(term: Node, upper: bool) -> tuple[bool, list[Linear]]:
    """Bounds of a term on one side, and whether a proof needs every one of them or any."""

    def below(size: Node) -> tuple[bool, list[Linear]]:
        return False, [_sum(exact(size), {None: -1}) if upper else {}]

    match term:
        case Index(args=(Op("max", (size, Const(0))),)):
            return below(size)  # an index has no value unless its range has turns
        case Index():
            return below(extent(term))
        case Op("min" | "max" as name, operands):
            return (name == "max") == upper, [exact(operand) for operand in operands]
        case Op("select", (_, *branches)):
            return True, [exact(branch) for branch in branches]
        case Op("div" | "mod" as name, (Index() as flat, divisor)) if rows := _rows_of(
            flat, divisor
        ):
            return below(rows if name == "div" else divisor)
        case Op("mod", (_, divisor)) if at_most(build.const(int(upper)), divisor):
            return below(divisor)
        case Op("div", (number, divisor)) if at_most(build.const(1), divisor):
            if at_most(build.const(0), number):
                return False, [exact(number) if upper else {}]
        case Op("mul", sides) if not upper and all(_is_dimension(side) for side in sides):
            return False, [{}]
        case Reduce("argmin" | "argmax", index):
            if not upper or at_most(build.const(1), extent(index)):
                return below(extent(index))
        case At(Table() as table, indices) if all(map(in_range, indices, table.shape)):
            return False, [exact(element(table, indices))]
        case At(Item(Prim("smallest" | "argsort" | "nearest" as name, args)) as array, indices):
            choices = args[1].shape[0] if name == "nearest" else args[0].shape[-1]
            # Where a count is impossible the positions are 0, which needs something to choose.
            has_any = at_most(array.shape[-1], choices) or at_most(build.const(1), choices)
            if (has_any or not upper) and all(map(in_range, indices, array.shape)):
                return below(choices)
    return False, []


def _is_dimension(node: Node) -> bool:
    """Whether it counts what exists, so that a product of two cannot wrap."""
    if isinstance(node, Const):
        return bool(0 <= node.value < 2**20)
    return is_size(node)


def _rows_of(flat: Node, columns: Node) -> Node | None:
    """The n of an index that runs over all n·columns elements of a matrix."""
    size = extent(flat)
    if isinstance(size, Op) and size.op == "mul" and columns in size.args:
        if all(at_most(build.const(0), factor) for factor in size.args):
            return size.args[size.args[0] is columns]
    return None


def decided(condition: Node, depth: int = LOGIC_DEPTH) -> bool:
    """Whether a condition on ints certainly holds."""
    match condition:
        case Const(value):
            return bool(value)
        case Op("and" | "or" as name, operands) if depth:
            return (all if name == "and" else any)(decided(x, depth - 1) for x in operands)
        case Op(name, (left, right)) if left.dtype == "int":
            if name in ("gt", "ge"):
                left, right = right, left
            if name == "eq":
                return difference(left, right) == 0
            if name == "ne":
                return at_most(left, right, 1) or at_most(right, left, 1)
            return at_most(left, right, int(name in ("lt", "gt")))
    return False


@contextmanager
def assuming(facts: Sequence[Node]) -> Iterator[None]:
    """Take these ints not to be negative."""
    known = arena().facts
    count = len(known)
    known += facts
    yield
    del known[count:]


def facts_in(condition: Node, depth: int = LOGIC_DEPTH) -> list[Node]:
    """Ints that are not negative when `condition` holds."""
    match condition:
        case Op("not", (Op("or", operands),)):
            return facts_in(build.op("and", *(build.op("not", x) for x in operands)), depth)
        case Op("and", (first, second)) if depth:
            with assuming(facts := facts_in(first, depth - 1)):
                return [*facts, *facts_in(second, depth - 1)]
        case Op("lt" | "le" | "gt" | "ge" | "eq" as name, (left, right)) if left.dtype == "int":
            if any(exact(side) != linear(side) for side in (left, right)):
                return []
            if name in ("gt", "ge"):
                left, right = right, left
            gap = build.op("sub", right, left)
            if name == "eq":
                return [gap, build.op("neg", gap)]
            return [build.op("sub", gap, 1) if name in ("lt", "gt") else gap]
        case Op("ne", (left, right)) if left.dtype == "int" and at_most(right, left):
            return facts_in(build.op("gt", left, right))
    return []
