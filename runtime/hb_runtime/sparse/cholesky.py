"""Cholesky's factorisation of a symmetric matrix whose entries lie near the diagonal.

Fill stays within the band, so each panel of columns is one dense block, and BLAS does all the work.
"""

from functools import partial

import numpy as np

from hb_runtime.blocks import each
from hb_runtime.memory import Reals, room
from hb_runtime.products import matmul
from hb_runtime.sparse.matrix import Sparse

_PANEL = 128
_SHARED_ROWS = 512  # a panel with fewer rows is not worth waking a thread for


class Band:
    """The factor's outline and cost. The matrix has no empty row."""

    def __init__(self, a: Sparse, fused: bool) -> None:
        self._a, self._fused = a, fused
        n = a.shape[0]
        reach = np.maximum.accumulate(np.maximum(a.columns[a.starts[1:] - 1], np.arange(n))) + 1
        lefts = np.arange(0, n, _PANEL)
        self._heights = reach[np.minimum(lefts + _PANEL, n) - 1] - lefts
        self.elements = _PANEL * int(self._heights.sum())
        self.multiplications = _PANEL / 2 * float(np.square(self._heights, dtype=float).sum())
        self._panels: list[Reals] = []  # each has the inverse of its diagonal block on top

    def factorise(self, shift: float) -> bool:
        """Factorise a − shift·I. False if that is not positive definite."""
        room(self.elements)
        self._panels = []  # frees an earlier factor first
        self._panels = each(partial(self._panel, shift), range(len(self._heights)), self._fused)
        for number, panel in enumerate(self._panels):
            width = panel.shape[1]
            try:
                inverse = np.linalg.inv(np.linalg.cholesky(panel[:width]))
            except np.linalg.LinAlgError:
                return False
            panel[:width] = inverse
            panel[width:] = matmul(panel[width:], inverse.T, fused=self._fused)
            shared = self._fused and len(panel) >= _SHARED_ROWS
            each(partial(self._update, number), range(width, len(panel), _PANEL), shared)
        return True

    def solve(self, b: Reals) -> Reals:
        """(a − shift·I)⁻¹·b, which overwrites b."""
        steps = []
        for number, panel in enumerate(self._panels):
            rows, width = b[number * _PANEL :][: len(panel)], panel.shape[1]
            steps.append((panel[:width], panel[width:], rows[:width], rows[width:]))
        for inverse, below, own, later in steps:
            own[:] = inverse @ own
            later -= below @ own
        for inverse, below, own, later in reversed(steps):
            own[:] = inverse.T @ (own - below.T @ later)
        return b

    def _panel(self, shift: float, number: int) -> Reals:
        a, left = self._a, number * _PANEL
        starts = a.starts[left : left + _PANEL + 1]
        own, entries = np.arange(len(starts) - 1), slice(starts[0], starts[-1])
        rows, columns = a.columns[entries] - left, own.repeat(np.diff(starts))
        panel, below = np.zeros((self._heights[number], len(own))), rows >= 0
        panel[rows[below], columns[below]] = a.values[entries][below]
        panel[own, own] -= shift
        return panel

    def _update(self, number: int, top: int) -> None:
        rows = self._panels[number][top:]
        update = rows @ rows[:_PANEL].T
        self._panels[number + top // _PANEL][: len(rows), : update.shape[1]] -= update
