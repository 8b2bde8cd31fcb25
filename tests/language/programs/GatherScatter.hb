#: gathered([[1, 2], [3, 4]], [[1, 1], [0, 1]]) → [[6., 8], [4, 6]]
#: gathered([[1, 2]], [[1]]) refuses the index `nb[i, m]` = 1 is out of range in `y`
#: gathered([[1, 2]], [[-1]]) refuses = -1 is out of range
#: gathered([[1, 2]], [[2**40]]) refuses = 1099511627776 is out of range
fn gathered(y, nb)[i, c] ↦ sum[m](y[nb[i, m], c])

#: past([1, 2]) refuses the index `i + 1` = 2 is out of range in `x`
#: past([]) → zeros(0)
fn past(x: n)[i < n] ↦ x[i + 1]

#: count([2, 0, 2, 7, -1], 3) → [1.0, 0, 2]
#: count([], 2) → [0.0, 0]
fn count(b: int n, k)[i < k] ↦ sum[j]([b[j] = i])

#: countReals([1, 0.5, 1], 2) → [0.0, 2]
fn countReals(b, k)[i < k] ↦ sum[j]([b[j] = i])

#: groupSums([[1, 2], [3, 4], [5, 6]], [1, 0, 1], 2) → [[3., 4], [6, 8]]
fn groupSums(x, b: int n, k)[i < k, c] ↦ sum[j]([i = b[j]] · x[j, c])

#: table([0, 1, 1], [1, 0, 0], 2) → [[0., 1], [2, 0]]
fn table(a: int n, b: int n, k)[i < k, j < k] ↦ sum[e]([a[e] = i] · [b[e] = j])
