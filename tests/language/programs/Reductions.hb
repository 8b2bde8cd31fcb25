#: folds([2, -1, 3, 3, -1]) → (6.0, 18.0, -1.0, 3.0)
#: folds([]) → (0.0, 1.0, inf, -inf)
#: folds(ones(10001)) → (10001.0, 1.0, 1.0, 1.0)
fn folds(x) ↦ (sum[i](x[i]), prod[i](x[i]), min[i](x[i]), max[i](x[i]))

#: ofInts([2, -3]) → (-1, -6, -3, 2)
#: ofInts(zeros(0)) → (0, 1, 2**63 - 1, -2**63)
fn ofInts(x: int n) ↦ (sum(x), prod(x), min(x), max(x))

#: positions([2, -1, 3, 3, -1]) → (1, 2)
#: positions(arange(10001) % 7 - (arange(10001) == 9002)) → (9002, 6)
#: positions([]) refuses nothing to choose from
fn positions(x) ↦ (argmin[i](x[i]), argmax[i](x[i]))

#: matrix([[1, 5], [3, 2]]) → (11.0, 5.0, [4.0, 7.0], [[2.0, 5], [3, 2]])
fn matrix(a: n×p) ↦ (sum[i, j](a[i, j]), max(a), sum[i](a[i]), max(a, 2))

#: inRows([[1, 5, 5], [3, 2, 3]]) → [1, 0]
#: inRows(zeros((1, 0))) refuses nothing to choose from
fn inRows(a)[i] ↦ argmax[j](a[i, j])

#: triangle([[1, 2], [3, 4]]) → 3.0
fn triangle(a: n×n) ↦ sum[i < n, j < i](a[i, j])

# A table has one value at each place, however its sums round, so no element is below itself.
#: belowItself(9, 8) → 0.0
#: belowItself(9, 30) → 0.0
fn belowItself(n: int, p: int) ↦
  sum[i](sum[l]([l = mod(3 · i + 1, n) and d[i, l] ≠ d[i, mod(3 · i + 1, n)]]))
  where x[i < n, c < p] ≔ normal(1, i · p + c),
        d[i, j] ≔ sum[c]((x[i, c] − x[j, c])^2)

# A factor that is ∞ just where a sum has no terms.

#: meansBefore([1, 2, 3]) → 2.5
fn meansBefore(x: n) ↦ sum[j < n, k < j](1 / j · x[k])

#: meanProduct(zeros((2, 0)), zeros((0, 1))) → [[0.0], [0]]
fn meanProduct(a: n×p, b: p×m)[i, j] ↦ sum[k](a[i, k] · b[k, j] · (1 / p))

#: meanDot([], []) → 0.0
#: meanDot([1, 2], [3, 4]) → 5.5
fn meanDot(a: n, b: n) ↦ sum[k](a[k] · b[k] · (1 / n))
