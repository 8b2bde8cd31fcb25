"""Stores a table of group totals that each row reads by its label, if it is not too long."""

from __future__ import annotations

from hb.ir import build
from hb.ir.bounds import at_most
from hb.ir.nodes import At, Index, Node, Op, Ranged, Reduce, Table, extent
from hb.ir.walk import dependents, element, transform, users
from hb.rewrite.patterns import free_indices
from hb.rewrite.rules import Terms

_LONGEST = 8  # entries for each row; labels may be a few ids from a vast range


def _limit(table: Table, read: Node) -> Node | None:
    """The length up to which storing beats a pass over all rows for each row that reads."""
    if isinstance(label := read.args[1], Index) or table.is_indexed:
        return None
    group, rows = table.bound[0], {extent(index) for index in free_indices(label)}
    for term in dependents([table.body], table.bound) if rows else ():
        if isinstance(term, Reduce) and (count := extent(term.index)) in rows:
            tests = [x for x in dependents([term.body], term.bound) if isinstance(x, Op)]
            if not count.is_indexed and any(x.op == "eq" and group in x.args for x in tests):
                return build.op("mul", _LONGEST, count)
    return None


def is_worth_storing(table: Table, read: Node) -> bool:
    limit = _limit(table, read)
    return bool(limit and at_most(table.shape[0], limit))


def by_length(roots: Terms) -> list[Node]:
    """`[i](t[g[i]])` → a choice, on one side of which `t` is certainly short enough to store."""
    used_by = users(roots)

    def change(old: Node, new: Node) -> Node:
        if new.is_indexed or not isinstance(new, Ranged):
            return new
        for read in dependents([new.body], new.bound):
            if isinstance(read, At) and isinstance(table := read.array, Table):
                is_stored = not all(isinstance(x, At) for x in used_by.get(table, ()))
                limit, (length, *rest) = _limit(table, read), table.shape
                if limit and not is_stored and not at_most(length, limit):
                    return _choice(new, table, [build.op("min", length, limit), *rest], limit)
        return new

    return transform(roots, change, only=Ranged)


def _choice(reader: Node, table: Table, shape: list[Node], limit: Node) -> Node:
    short = build.tabulate(shape, lambda at: element(table, at)).called(table.name)

    def shortened(old: Node, new: Node) -> Node:
        return build.at(short, new.args[1:]) if old.args[0] is table else new

    stored = transform([reader], shortened, only=At)
    return build.cond(build.op("le", table.shape[0], limit), stored, [reader], rare="otherwise")[0]
