"""A matrix less a shift of its columns, formed only a block at a time.

Subtracting before multiplying is what keeps a large offset from costing any accuracy.
"""

import numpy as np

from hb_runtime.blocks import cut, each, total
from hb_runtime.memory import Reals, empty
from hb_runtime.products import inner_product

_BLOCK = 1 << 16  # elements that stay in the cache between their shift and their product


class Shifted:
    """M = `a − shift`, transposed if `a` is wide, so that M is `length`×`side` and tall."""

    def __init__(self, a: Reals, shift: Reals | None, fused: bool) -> None:
        self._a, self._shift, self.fused = a, shift, fused
        self.wide = a.shape[0] < a.shape[1]
        self.side, self.length = sorted(a.shape)

    def gram(self) -> Reals:
        """MᵀM, which may overflow."""

        def term(block: slice) -> Reals:
            rows = self._rows(block)
            return inner_product(rows.T, rows)

        return total(term, self._blocks(2 * self.side), self.side**2, self.fused)

    def gram_times(self, x: Reals) -> Reals:
        """MᵀM·x in one pass, for a few columns x. It may overflow."""

        def term(block: slice) -> Reals:
            rows = self._rows(block)
            return (rows @ x).T @ rows

        return total(term, self._blocks(32), x.size, self.fused).T

    def times(self, x: Reals) -> Reals:
        """M·x."""
        out = empty((self.length, x.shape[1]))
        each(lambda b: np.matmul(self._rows(b), x, out=out[b]), self._blocks(32), self.fused)
        return out

    def triangle(self) -> Reals:
        """The R of M = QR, by a tree of Householder factorisations. Columns keep their digits."""
        blocks = self._blocks(16 * self.side)
        triangles = each(lambda b: np.linalg.qr(self._rows(b), mode="r"), blocks, self.fused)
        if len(triangles) == 1:
            return np.asarray(triangles[0])
        return Shifted(np.concatenate(triangles), None, self.fused).triangle()

    def _blocks(self, efficient: int) -> list[slice]:
        return cut(self.length, max(_BLOCK // self.side, efficient))

    def _rows(self, block: slice) -> Reals:
        if self.wide:
            part = self._a[:, block]
            return (part if self._shift is None else part - self._shift[block]).T
        return self._a[block] if self._shift is None else self._a[block] - self._shift
