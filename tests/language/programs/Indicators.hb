# A false indicator removes its term, even one that is ∞ or NaN.

#: binned([1, 1], [0, 1], [0, 1], 2) → [inf, 1]
fn binned(x, w, b: int n, k)[q < k] ↦ sum[j]([b[j] = q] · x[j] / w[j])

#: binnedOnRight([1, 1], [0, 1], [0, 1], 2) → [inf, 1]
fn binnedOnRight(x, w, b: int n, k)[q < k] ↦ sum[j](x[j] / w[j] · [q = b[j]])

#: binnedByName([1, 1], [0, 1], [0, 1], 2) → [-inf, -1]
fn binnedByName(x, w, b: int n, k)[q < k] ↦ sum[j](−kept[q, j] / w[j])
  where member[r < k, j] ≔ [b[j] = r], kept[r, j] ≔ member[r, j] · x[j]

#: binnedIfPositive([0, 1, -1, e], [0, 1, 1, 0], 2) → [1.0, 0]
fn binnedIfPositive(x, b: int n, k)[q < k] ↦ sum[j]([b[j] = q] · [x[j] > 0] · log(x[j]))

#: binnedByRealLabel([0, 1], [0, 1], 2) → [inf, 1]
fn binnedByRealLabel(w, b: n, k)[q < k] ↦ sum[j]([b[j] = q] / w[j])

#: binnedGather([0, 2], [1, 0], [0, 1], 2) → [0.5, inf]
#: binnedGather([0, 2], [1, 2], [0, 1], 2) refuses out of range
fn binnedGather(w, at, b: int n, k)[q < k] ↦ sum[j]([b[j] = q] / w[at[j]])

#: potential([0, 1, 3]) → 11 / 3
fn potential(x) ↦ sum[i, j]([j ≠ i] · (1 / abs(x[i] − x[j])))

#: potentialSpellings([0, 1, 3]) → (11 / 3,) * 7
fn potentialSpellings(x: n) ↦ (
  sum[i, j]([j ≠ i] / abs(x[i] − x[j])),
  sum[i, j](abs(x[i] − x[j])^−1 · [not i = j]),
  sum[i, j]((1 − [i = j]) / abs(x[i] − x[j])),
  sum[i, j](([i < j] + [i > j]) / abs(x[i] − x[j])),
  sum[i, j](distinct(i, j)^2 / abs(x[i] − x[j])),
  sum[i, j](abs([j ≠ i] · (x[i] − x[j])) / (x[i] − x[j])^2),
  sum((1 − identity) / gap))
  where identity[i < n, j < n] ≔ [i = j], gap[i, j] ≔ abs(x[i] − x[j])

def distinct(i, j) ≔ [i ≠ j]

#: entropy([0, 0.5, 0.5]) → (log(2), log(2), log(2), log(2))
fn entropy(p: n) ↦ (
  −sum([p > 0] · p · log(p)),
  −sum(p · (log(p) · [p > 0])),
  −contract([p > 0] · p, log(p)),
  −einsum("i,i,i->", p, log(p), [p > 0]))

#: constant(0) → (0.0, 0.0, 0.0)
fn constant(x) ↦ ([1 > 2] · ∞, [false] · 2 / x, inverseIfPositive(0))

def inverseIfPositive(k) ≔ [k > 0] · (1 / k)

#: otherZeros(0) → (nan, nan, nan)
fn otherZeros(x) ↦ (x · (1 / x), [x = 0] · x / x, 1 / [x > 0] − ∞)

#: maskedProduct([[1, 0], [2, 3]], [[1, 1], [2, 4]]) → [[1.0, 1], [3.5, 2.75]]
#: maskedProduct([[1, 0], [2, 3]], [[1, 1], [0, 4]]) → [[1.0, 1], [inf, 2.75]]
fn maskedProduct(a, b)[i, k] ↦ sum[j]([a[i, j] > 0] · a[i, j] · (1 / b[j, k]))

#: maskedOnBothSides([[1, 0]], [[1, 0], [1, 2]]) → [[1.0, 0]]
fn maskedOnBothSides(a, b)[i, k] ↦ sum[j]([a[i, j] > 0] / a[i, j] · ([b[j, k] > 0] / b[j, k]))

#: maskedColumns([[1, 2]], [[0, 1], [1, 1]], [0, 1]) → [[0.0, 3]]
fn maskedColumns(a, b, w)[i, k] ↦ sum[j]([w[k] > 0] · a[i, j] · (1 / b[j, k]))

#: maskedBatch([[[1, 2], [3, 4]]], [[[1, 1], [0, 1]]]) → [[[1.0, 1], [inf, 7]]]
fn maskedBatch(a, b)[s, i, k] ↦ sum[j]([j ≤ i] · a[s, i, j] · (1 / b[s, j, k]))

#: maskedRows([[1, 2], [3, 4]], [0, 2]) → [1.5, 2]
fn maskedRows(x: n×p, w)[c] ↦ sum[i]([w[i] > 0] · x[i, c] / w[i])

#: inLoop(2, [0, 2]) → [0, 2.0]
fn inLoop(t, x: n) ↦ inverted(t, x, [x > 0])

def inverted(0, x, mask) ≔ x
def inverted(t, x, mask) ≔ inverted(t − 1, mask / x, mask)

# It skips the term's checks too.

#: previous([5, 6, 7]) → ([0.0, 5, 6], [0.0, 5, 6])
fn previous(x: n) ↦ (onLeft, onRight)
  where onLeft[i < n] ≔ [i > 0] · x[i − 1], onRight[i < n] ≔ x[i − 1] · [i > 0]

#: quotients([6, 6], [0, 4]) → [0, 1.0]
fn quotients(a: int n, b: int n) ↦ [b ≠ 0] · div(a, b)

#: offDiagonal(3) → float(sum([1 // (i - j) for i in range(3) for j in range(3) if i != j]))
fn offDiagonal(n: int) ↦ sum[i < n, j < n]([j ≠ i] · div(1, i − j))

#: stillChecked([5, 6]) refuses = 2 is out of range
fn stillChecked(x: n)[i < n] ↦ [i > 0] · x[i + 1]

#: bothOutOfRange([0, 0], 2) refuses out of range
fn bothOutOfRange(x: n, k: int) ↦ [x[k] > 0] · [x[k + 1] > 0]
