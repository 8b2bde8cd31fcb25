"""Ways to visit and rebuild terms, each touching a shared term once."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence

from hb.ir import build
from hb.ir.nodes import Check, Cond, Const, Item, Node, Op, Seq, Table, Variable, arena, bits

Kinds = type[Node] | tuple[type[Node], ...]


def reachable(roots: Iterable[Node], enter: Callable[[Node], object] | None = None) -> list[Node]:
    """Every term under `roots`, operands first. Terms that `enter` rejects are left out whole."""
    if enter:
        return _visit(roots, (), enter, set(), [])
    home, roots = arena(), tuple(roots)
    if home.walked[0] != roots:  # most passes find the terms as the one before left them
        home.walked = roots, _visit(roots, (), None, set(), [])
    return home.walked[1].copy()


def short_of(fixed: Container[Node], roots: Iterable[Node]) -> list[Node]:
    """The terms that can be reached without entering the `fixed` ones."""
    return reachable(roots) if fixed == () else _visit(roots, fixed, None, set(), [])


def _visit(
    nodes: Iterable[Node],
    fixed: Container[Node],
    enter: Callable[[Node], object] | None,
    seen: set[Node],
    order: list[Node],
) -> list[Node]:
    for node in nodes:
        if node not in seen:
            seen.add(node)
            if node not in fixed and (enter is None or enter(node)):
                if not seen.issuperset(node.args):
                    _visit(node.args, fixed, enter, seen, order)
                order.append(node)
    return order


def dependents(roots: Iterable[Node], variables: Sequence[Node]) -> list[Node]:
    """The terms under `roots` that change with `variables`, or with a binder that does."""
    mask = bits(variables)

    def changes(node: Node) -> int:
        nonlocal mask
        if node.bound and node.free & mask:
            mask |= bits(node.bound)
        return node.free & mask

    return reachable(roots, changes)


def rebuilt(node: Node, args: Sequence[Node]) -> Node:
    """`node` with other operands."""
    if (args := tuple(args)) == node.args:
        return node
    if type(node) is Op and (node.dtype == "bool" or Const in map(type, args)):
        result = build.op(node.op, *args)
    elif type(node) is Seq:
        return build.seq(*args)
    elif type(node) is Check:
        return build.like(node, args[0], args[1:])
    elif type(node) is Item and type(choice := args[0]) is Cond and type(choice.condition) is Const:
        result = (choice.then if choice.condition.value else choice.otherwise)[node.attr]
    else:
        result = node.make(args, node.attr)
    return result.called(node.name) if node.name else result


def substitute(roots: Sequence[Node], values: Mapping[Node, Node]) -> list[Node]:
    """Put values in the place of free variables."""
    by_number, mask, taken = {}, 0, 0
    for old, new in values.items():
        if old is not new:
            by_number[old.attr[0]] = new
            mask |= 1 << old.attr[0]
            taken |= new.free
    return _substituted(roots, by_number, mask, taken | mask, {})


def _substituted(
    nodes: Sequence[Node], by_number: dict[int, Node], mask: int, taken: int, done: dict[Node, Node]
) -> list[Node]:
    results = []
    for node in nodes:
        if not node.free & mask:
            new = node
        elif node in done:
            new = done[node]
        elif isinstance(node, Variable) and node.attr[0] in by_number:
            new = by_number[node.attr[0]]
        else:
            args = _renamed(node) if node.bound and bits(node.bound) & taken else node.args
            new = done[node] = rebuilt(node, _substituted(args, by_number, mask, taken, done))
        results.append(new)
    return results


def _renamed(binder: Node) -> list[Node]:
    """A binder's operands under fresh variables, so that nothing is captured or shadowed."""
    fresh: dict[Node, Node] = {}
    for old in binder.bound:
        assert isinstance(old, Variable)
        fresh[old] = old.renewed(substitute(old.args, fresh))
    return substitute(binder.args, fresh)


def element(table: Node, indices: Sequence[Node]) -> Node:
    """The body of a table at the given indices, or a read of any other array."""
    if not isinstance(table, Table):
        return build.at(table, indices)
    (body,) = substitute([table.body], dict(zip(table.bound, indices, strict=True)))
    return body if isinstance(body, Variable | Const) else body.called(table.name)


def transform(
    roots: Sequence[Node],
    change: Callable[[Node, Node], Node],
    fixed: Container[Node] = (),
    *,
    only: Kinds = Node,
) -> list[Node]:
    """Rebuild from the leaves up, leaving the `fixed` terms as they are.

    `change` gets each term as it was, and as it is with its new operands, `only` if that is of
    these kinds.
    """
    changed: dict[Node, Node] = {}
    keys = changed.keys()
    for node in short_of(fixed, roots):
        args = node.args
        same = node if keys.isdisjoint(args) else rebuilt(node, [*map(changed.get, args, args)])
        if (new := change(node, same) if isinstance(same, only) else same) is not node:
            changed[node] = new if isinstance(new, Variable | Const) else new.called(node.name)
    return [changed.get(root, root) for root in roots]


def users(roots: Sequence[Node]) -> dict[Node, list[Node]]:
    """For each term, those that have it as an operand. A root counts as its own user."""
    found: dict[Node, list[Node]] = {node: [] for node in reachable(roots)}
    for node in found:
        for arg in dict.fromkeys(node.args):
            found[arg].append(node)
    for root in roots:
        found[root].append(root)
    return found


def free_variables(roots: Sequence[Node], among: int = -1) -> list[Node]:
    """The free variables of `roots` whose bits are in `among`, in order of first use."""
    mask = 0
    for root in roots:
        mask |= root.free & among
    found = reachable(roots, lambda node: node.free & mask)
    return [node for node in found if isinstance(node, Variable) and mask >> node.attr[0] & 1]
