"""Applies rules: small functions that give a replacement for a term, or None to decline."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence

from hb.ir.nodes import Node
from hb.ir.walk import Kinds, rebuilt, transform

Terms = Sequence[Node]
Rule = Callable[[Node], Node | None]


def apply(roots: Terms, *rules: Rule, only: Kinds = Node) -> list[Node]:
    """Offer each term to the rules in turn, from the leaves up. `only` saves time."""

    def change(_: Node, node: Node) -> Node:
        for rule in rules:
            node = rule(node) or node
        return node

    return transform(roots, change, only=only)


def apply_down(roots: Terms, rule: Rule, fixed: Container[Node] = ()) -> list[Node]:
    """Offer each term to the rule before its operands, leaving the `fixed` terms as they are."""
    return _applied_down(roots, rule, fixed, {})


def _applied_down(
    nodes: Terms, rule: Rule, fixed: Container[Node], done: dict[Node, Node]
) -> list[Node]:
    for node in nodes:
        if node not in done and node not in fixed:
            new = (rule(node) or node).called(node.name)
            done[node] = rebuilt(new, _applied_down(new.args, rule, fixed, done))
    return [*map(done.get, nodes, nodes)]
