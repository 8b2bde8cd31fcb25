"""Squared distances over many columns: BLAS estimates them, and close pairs are redone directly."""

from __future__ import annotations

from hb.ir import build
from hb.ir.build import at, op
from hb.ir.nodes import Node, extent
from hb.ir.primitives import prim
from hb.rewrite.patterns import Pairing
from hb.rewrite.products import product

FEW_COLUMNS = 16
# An estimate's error is a few roundings of the two norms. Above this share of their sum that is
# under 1e-13 of the distance, well inside the tolerance of a tie.
_TRUSTED_SHARE = 1 / 128


def filtered(direct: Node, found: Pairing) -> Node:
    """A term equal to the sum `direct`, to rounding. Rows `found.i` go by blocks."""
    x, y = found.matrices()
    # Shifting by a value from the data keeps whole numbers whole, so their ties stay exact.
    shift = prim("middle", y)[0].called("middle")

    def shifted(points: Node) -> Node:
        return build.tabulate(
            points.shape, lambda i: op("sub", at(points, i), at(shift, i[1:]))
        ).called("shifted")

    def norms(points: Node) -> Node:
        i, c = build.index("i", points.shape[0]), build.index("c", extent(found.inner))
        entry = at(points, [i, c])
        return build.table([i], build.reduce("sum", [c], op("mul", entry, entry))).called("norms")

    x, y = shifted(x), shifted(y)
    dots = at(product((x, False), (y, True)).called("dots"), [found.i, found.j])
    both = op("add", at(norms(x), [found.i]), at(norms(y), [found.j]))
    estimate = op("sub", both, op("mul", 2.0, dots)).called("estimate")
    # A NaN, from norms that overflow, fails the comparison too.
    doubtful = op("not", op("gt", estimate, op("mul", _TRUSTED_SHARE, both)))
    exact = found.distance().called(direct.name)
    return build.cond(doubtful, [exact], [estimate], rare="then")[0].called(direct.name)
