"""Sends sums of products to BLAS, and leaves the order of a chain to its actual sizes."""

from __future__ import annotations

from hb.ir import build
from hb.ir.loops import row_loops, rows_of_state
from hb.ir.nodes import At, Item, Loop, Node, Ranged, Reduce, Table, bits, extent
from hb.ir.primitives import Call, Prim, prim, sides
from hb.ir.walk import dependents, transform, users
from hb.rewrite.patterns import (
    Pairing,
    as_array,
    as_product,
    factors,
    free_indices,
    is_plain_read,
    nesting,
    scaled,
)
from hb.rewrite.rules import Terms, apply

Factor = tuple[Node, bool]  # a matrix, and whether it is transposed


def product(*chain: Factor) -> Node:
    matrices, flips = zip(*chain, strict=True)
    return prim("product", *matrices, options=flips)[0]


def chain_of(node: Node) -> list[Factor]:
    """The factors of a product, or none for any other term."""
    if isinstance(node, Item) and isinstance(source := node.source, Prim):
        if source.op == "product":
            return list(zip(source.args, source.options, strict=True))
    return []


def use_products(roots: Terms, *, within_formulas: bool) -> list[Node]:
    """`within_formulas` also takes out products that are only part of an element's formula."""
    order = nesting(roots)
    # A call in each turn of each row's own loop would cost more than it saves.
    own_states = bits([x for loop in row_loops(roots) if not _calls(loop) for x in loop.bound])

    own_rows = rows_of_state(roots)

    def is_barred(node: Node) -> int:
        return node.free & (own_states | own_rows(node))

    def whole_table(node: Node) -> Node | None:
        if is_barred(node):
            return None
        if isinstance(node, Table) and node.rank == 2 and (found := as_product(node.body)):
            if {found[0].i, found[0].j} == set(node.bound):
                return as_array(node.bound, _multiplied(*found, found[0].i is node.bound[0]))
        return None

    def anywhere(node: Node) -> Node | None:
        if not is_barred(node) and (found := as_product(node)):
            return _multiplied(*found, order.get(found[0].i, 0) <= order.get(found[0].j, 0))
        return as_array(node.bound, node.body) if isinstance(node, Table) else None

    return _chained(apply(roots, anywhere if within_formulas else whole_table, only=Ranged))


def _calls(loop: Loop) -> bool:
    return any(isinstance(x, Prim | Call) for x in dependents(loop.turn, loop.bound))


def _factor(row: Node, column: Node, entry: Node) -> Factor:
    flipped = as_array([column, row], entry)
    if isinstance(entry, At) and flipped is entry.array:
        return flipped, True
    # Lay a computed factor out as the first array that it reads, so that both are read in order.
    reads = [term for term in _leaves(entry) if isinstance(term, At) and len(term.indices) == 2]
    if reads and reads[0].indices == (column, row):
        return flipped, True
    return as_array([row, column], entry), False


def _leaves(node: Node, depth: int = 4) -> list[Node]:
    if isinstance(node, At) or depth == 0:
        return [node]
    return [leaf for arg in node.args for leaf in _leaves(arg, depth - 1)]


def _multiplied(found: Pairing, fixed: list[Node], in_order: bool) -> Node:
    inner, i, j, left, right = found if in_order else found.swapped()
    entry = build.at(product(_factor(i, inner, left), _factor(inner, j, right)), [i, j])
    return scaled(fixed, entry, extent(inner))


def is_gram(chain: list[Factor]) -> bool:
    return len(chain) == 2 and chain[0] == (chain[1][0], not chain[1][1])


def _chained(roots: Terms) -> list[Node]:
    """`(a·b)·c` → `a·b·c`, and `(a·b)·v` → `a·(b·v)` for a vector.

    A product of a matrix with itself stays as written, since it costs half. So does one that is
    used twice, or that a loop would otherwise repeat.
    """
    used_by = users(roots)
    states = bits([state for node in used_by if isinstance(node, Loop) for state in node.bound])
    used_once: set[Node] = set()

    def opened(matrix: Node, flip: bool, user: Node) -> list[Factor]:
        if matrix not in used_once or user.free & ~matrix.free & states:
            return [(matrix, flip)]
        chain = chain_of(matrix)
        return [(each, not was) for each, was in reversed(chain)] if flip else chain

    def change(old: Node, new: Node) -> Node:
        if chain := chain_of(new):
            chain = [each for factor in chain for each in opened(*factor, new)]
            new = product(*chain)
            if len(used_by[old]) == 1 and not is_gram(chain):
                used_once.add(new)
        elif isinstance(new, Reduce) and new.attr == "sum" and len(terms := factors(new.body)) == 2:
            for entry, weight in (terms, terms[::-1]):
                if isinstance(entry, At) and is_plain_read(entry) and entry.array in used_once:
                    flip = entry.indices[0] is new.index
                    row, inner = entry.indices[::-1] if flip else entry.indices
                    chain = opened(entry.array, flip, new)
                    if chain[1:] and inner is new.index and free_indices(weight) == [inner]:
                        if row is not inner and extent(inner) is sides(*chain[-1])[1]:
                            return _applied(chain, as_array([inner], weight), row)
        return new

    return transform(roots, change, only=(Item, Reduce))


def _applied(chain: list[Factor], vector: Node, row: Node) -> Node:
    """One element of a chain of matrices times a vector, multiplied from the right."""
    for matrix, flip in reversed(chain):
        i, k = build.indices_for(sides(matrix, flip))
        term = build.op("mul", build.at(matrix, [k, i] if flip else [i, k]), build.at(vector, [k]))
        vector = build.table([i], build.reduce("sum", [k], term))
    return build.at(vector, [row])
