"""Int overflow: an int used only as a real is computed as one, and any other overflow is an error.

Inference marks each int operation that may overflow. `resolve_overflow` then leaves plain IR, in
which ints wrap and ordinary checks come first, so no later pass or target knows about overflow.
"""

from __future__ import annotations

from collections.abc import Sequence

from hb.ir.nodes import Marker, Node
from hb.ir.walk import reachable
from hb.overflow.conditions import OverflowConditions
from hb.overflow.hoisting import hoist_overflow_checks
from hb.overflow.uses import IntUses


def resolve_overflow(results: Sequence[Node], parameters: Sequence[Node]) -> list[Node]:
    if not any(isinstance(node, Marker) for node in reachable(results)):
        return list(results)
    conditions = OverflowConditions(IntUses(results), set(parameters))
    return hoist_overflow_checks([*map(conditions.promotion.lower, results)])
