# Formulas that the compiler turns into one pass, and ranges that have no turns.

#: before([1, 2, 4]) → [0.0, 1.0, 3.0]
#: before([]) → zeros(0)
fn before(x: n)[i < n] ↦ sum[j < i](x[j])

#: highest([[1, 5], [3, 2], [2, 9]]) → [[1.0, 5.0], [3.0, 5.0], [3.0, 9.0]]
fn highest(x: n×p)[i < n, c] ↦ max[j < i + 1](x[j, c])

#: factorials(5) → [1, 1, 2, 6, 24]
fn factorials(n: int)[i < n] ↦ prod[j < i](j + 1)

#: lowestBefore([3, 1, 2]) → [inf, 3.0, 1.0]
fn lowestBefore(x: n)[i < n] ↦ min[j < i](x[j])

private def groupMeans(x, g, k)[a < k, c] ≔ sum[i]([g[i] = a] · x[i, c]) / sum[i]([g[i] = a])

#: lessMeans([[1], [5], [3]], [0, 1, 0], 2) → [[-1.0], [0.0], [1.0]]
fn lessMeans(x: n×p, g: int n, k: int)[i, c] ↦ x[i, c] − groupMeans(x, g, k)[g[i], c]

#: groupSquares([[1], [5], [3]], [0, 1, 0], 2) → [[2.0], [0.0]]
fn groupSquares(x: n×p, g: int n, k: int)[a < k, c] ↦
  sum[i]([g[i] = a] · (x[i, c] − groupMeans(x, g, k)[a, c])^2)

#: shares([0, 0, 7], [2, 0, 1]) → [0.5, 0.0, 1.0]
fn shares(x: m, count: int n)[i] ↦ sum[j < count[i]]((w[j] / sum(w))^2)
  where w[j < count[i]] ≔ exp(x[j])

#: partial([[1, 2], [3, 4]], -20) → zeros((2, 2))
#: partial([[1, 2], [3, 4]], 1) → [[1.0, 2.0], [3.0, 6.0]]
fn partial(a: n×n, t: int)[i, j] ↦ sum[k < t](a[i, k] · a[k, j])

#: wavy([1, 2], -20) → zeros((2, 2))
fn wavy(x: n, t: int)[i, j] ↦ sum[k < t](exp(x[i] · sin(k)) · sin(k · i · x[j]))

#: picked([[1, 2], [3, 4]], [9, 5], 0) → [2.0, 4.0]
#: picked([[1, 2], [3, 4]], [9, 5], 7) → [7.0, 7.0]
fn picked(x: n×p, w: p, g: real)[i] ↦ if g > 0 then g else x[i, argsort(w)[0]]

#: solvedFor([[1, 2], [3, 4]], [[2, 0], [0, 2]], 0) → [2.0, 4.0]
#: solvedFor([[1, 2], [3, 4]], [[0, 0], [0, 0]], 7) → [7.0, 7.0]
#: solvedFor([[1, 2], [3, 4]], [[0, 0], [0, 0]], 0) refuses singular
fn solvedFor(x: n×p, a: p×p, g: real)[i] ↦
  if g > 0 then g else x[i, round(solve(a, a[0])[0])]

#: groupTops([[1], [5], [3], [9]], [0, 2, 0, 7], 3) → [[3.0], [-inf], [5.0]]
fn groupTops(x: n×p, g: int n, k: int)[a < k, c] ↦ max[i](if g[i] = a then x[i, c] else −∞)

#: ownTotals([1, 2, 4], [7, 3, 7], 100) → [5.0, 2.0, 5.0]
#: ownTotals([1, 2, 4], [7, 3, 7], 8) → [5.0, 2.0, 5.0]
fn ownTotals(x: n, g: int n, k: int)[i] ↦ total[g[i]]
  where total[b < k] ≔ sum[j]([g[j] = b] · x[j])

#: inOrder([1, 2, 4], [2, 0]) → [4.0, 5.0]
#: inOrder([1, 2, 4], [2, 3]) refuses `order[j]` = 3
fn inOrder(x: m, order: int n)[i < n] ↦ sum[j < i + 1](x[order[j]])

#: leastIfAny([1, 2, 3], [2, 1], 5) → [1.0, 2.0, 3.0]
#: leastIfAny([1, 2, 3], [2, 1], -2) → [1.0, 2.0, 3.0]
#: leastIfAny([1, 2, 3], [2, 1], 1) → [2.0, 2.0, 2.0]
fn leastIfAny(x: n, y: m, k: int)[i] ↦ if 0 < k ≤ m then x[smallest(y, k)[0]] else x[i]

#: upTo([2, 1], 1) → 0
#: upTo([2, 1], 5) refuses `at` = 5
fn upTo(count: int n, at: int) ↦ sum[j < count[at]](j)

#: alongRows([[1, 2, 4], [0, 1, 1]]) → [[1.0, 3.0, 7.0], [0.0, 1.0, 2.0]]
#: alongRows(ones((2, 200))) → ones((2, 200)).cumsum(1)
fn alongRows(x: n×p)[i, j < p] ↦ sum[k < j + 1](x[i, k])

#: leastOfNone([1, 2], [], 1) → [1.0, 2.0]
#: leastOfNone([1, 2], [7, 5], 1) → [5.0, 5.0]
fn leastOfNone(x: n, y: m, k: int)[i] ↦ if 0 < k ≤ m + i − i then y[smallest(y, k)[0]] else x[i]

#: alongMiddle([[[1, 5], [3, 2], [2, 9]]]) → [[[-inf, -inf], [1.0, 5.0], [3.0, 5.0]]]
fn alongMiddle(x: n×p×q)[i, j < p, c] ↦ max[k < j](x[i, k, c])
