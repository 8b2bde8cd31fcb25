"""Singular values and right vectors of a sparse matrix less a shift of its columns.

They come from the eigenpairs of the smaller Gram matrix, which is applied but not formed. Squaring
loses values far below the first, so those are found in further rounds, without the earlier ones.
"""

import math

import numpy as np

from hb_runtime import krylov
from hb_runtime.axes import noise_share, oriented, undefined, unit_near
from hb_runtime.blocks import cut
from hb_runtime.eigenpairs import eigen
from hb_runtime.errors import refuse
from hb_runtime.memory import Reals, empty, room
from hb_runtime.products import matmul
from hb_runtime.singular import TIER, completed, refined_mean, svd
from hb_runtime.sparse.matrix import Sparse
from hb_runtime.sparse.products import sparse_product

_SMALL = 1 << 16  # elements that cost less to fill in than to leave out
_LARGEST_GRAM = 8192
_NONLINEARITY = 1e-6  # of an image's norm; beyond it the iteration cannot be accurate
_BLOCK = 32  # columns of the Gram matrix that are formed at a time


def sparse_svd(
    a: Sparse, k: int, shift: Reals | None = None, *, fused: bool = False
) -> tuple[Reals, Reals]:
    """As `svd`."""
    n, p = a.shape
    if n * p <= _SMALL:
        return svd(a.dense(), k, shift, fused=fused)
    room(p, k)
    if k == 0 or (shift is not None and not np.isfinite(shift).all()):
        return undefined(p, k)
    data = _Remainder(a, shift, fused)
    wanted, values = min(k, n), np.empty(0)
    while len(values) < wanted:
        if len(values) and data.is_rounding_error(noise_share(max(n, p)) * values.max()):
            break
        squares, vectors = data.leading_pairs(wanted - len(values))
        count = np.count_nonzero(squares > max(TIER * squares[0], 0))
        if not count:
            break
        values = np.append(values, data.remove(vectors[:, :count]))
    right = completed(data.long if n < p else data.short, k)
    if len(values) < wanted:
        tail = data.measure_images(right[:, len(values) : wanted])
        values = np.append(
            values, np.minimum.accumulate(np.minimum(tail, values.min(initial=np.inf)))
        )
    return np.pad(values * data.unit, (0, k - wanted)), oriented(right)


class _Remainder:
    """M = (a − shift)/unit, transposed if it is wide, less the singular vectors found so far."""

    def __init__(self, a: Sparse, shift: Reals | None, fused: bool) -> None:
        self._fused, self._wide = fused, a.shape[0] < a.shape[1]
        if shift is not None:
            a, shift = _with_full_columns_shifted(a, shift, fused)
        largest = max(np.abs(x).max(initial=0.0) for x in (a.values, shift) if x is not None)
        self.unit = 1.0 if 1e-50 < largest < 1e50 else unit_near(largest)
        if self.unit != 1:
            a = Sparse(a.shape, a.starts, a.columns, a.values / self.unit)
        self._a, self._shift = a, None if shift is None else shift / self.unit
        self.short, self.long = (np.empty((size, 0)) for size in sorted(a.shape))

    def is_rounding_error(self, bound: float) -> bool:
        """Whether M has a norm within `bound`, and its products are too inexact to be linear."""
        probes = np.random.default_rng(0).normal(size=(len(self.short), 8)) / math.sqrt(8)
        image = self._times(probes)
        norm = np.linalg.norm(image)
        return bool(
            norm <= bound
            and np.linalg.norm(self._times(3 * probes) / 3 - image) >= _NONLINEARITY * norm
        )

    def measure_images(self, right: Reals) -> Reals:
        """The norm of the image of each right vector, outside the left vectors found so far."""
        left = self.short if self._wide else self.long
        norms: Reals = np.linalg.norm(self._outside(left, self._product(right, False)), axis=0)
        return norms

    def leading_pairs(self, k: int) -> tuple[Reals, Reals]:
        """The first `k` eigenpairs of MᵀM."""
        side = len(self.short)
        if krylov.suits(side, k):
            found = krylov.leading_pairs(self._gram_times, side, k, True, self._fused, cheap=True)
            if found:
                return found
            if side > _LARGEST_GRAM:
                refuse("the first ", k, " singular values lie too close together to be told apart")
        gram = empty((side, side))
        for part in cut(side, _BLOCK):
            gram[:, part] = self._gram_times(np.eye(side, part.stop - part.start, -part.start))
        return eigen(gram, k, True, fused=self._fused, check=False)

    def remove(self, vectors: Reals) -> Reals:
        """Remove these singular vectors, and give their values."""
        image = self._times(vectors)
        values: Reals = np.sqrt(np.einsum("ij,ij->j", image, image))
        image /= values
        self.short = np.hstack([self.short, self._outside(self.short, vectors)])
        self.long = np.hstack([self.long, image])
        return values

    def _times(self, x: Reals) -> Reals:
        return self._outside(self.long, self._product(self._outside(self.short, x), self._wide))

    def _gram_times(self, x: Reals) -> Reals:
        return self._outside(self.short, self._product(self._times(x), not self._wide))

    def _outside(self, known: Reals, x: Reals) -> Reals:
        for _ in range(2 if known.size else 0):
            x = x - matmul(known, matmul(known.T, x, fused=self._fused), fused=self._fused)
        return x

    def _product(self, x: Reals, transposed: bool) -> Reals:
        out = sparse_product(self._a, x, transposed, fused=self._fused)
        if self._shift is not None:
            out -= np.outer(self._shift, np.ones(len(x)) @ x) if transposed else self._shift @ x
        return out


def _with_full_columns_shifted(a: Sparse, shift: Reals, fused: bool) -> tuple[Sparse, Reals]:
    """The same difference, without cancellation.

    Only a column that is mostly filled can be far smaller than its shift.
    """
    n, p = a.shape
    is_full = 2 * np.bincount(a.columns, minlength=p) > n
    full = np.flatnonzero(is_full)
    if not len(full):
        return a, shift
    rows, moved = a.rows(), is_full[a.columns]
    block = np.zeros((n, len(full)))
    block[rows[moved], full.searchsorted(a.columns[moved])] = a.values[moved]
    centre, _ = refined_mean(block, shift[full])
    entries = (
        np.append(rows[~moved], np.arange(n).repeat(len(full))),
        np.append(a.columns[~moved], np.tile(full, n)),
        np.append(a.values[~moved], block - centre),
    )
    return Sparse.of(*entries, a.shape, fused), shift * ~is_full
