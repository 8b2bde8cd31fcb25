#: ordered([3, 1, 3, 1]) → ([1., 1, 3, 3], [1, 3, 0, 2], [1, 3, 0], [3., 1])
#: ordered([3, 1]) refuses the length of `x` must be at least 3, not 2
fn ordered(x) ↦ (sort(x), argsort(x), smallest(x, 3), leading(x, 2))

#: batch([[[2, 1]], [[0, 5]]], 1) → ([[[1, 2]], [[0, 5]]], [[[1]], [[0]]], [[[2]], [[0]]])
#: batch([[[2, 1]]], 3) refuses `k` must be from 0 to 2
#: batch([[[2, 1]]], -1) refuses not -1
fn batch(x: int a×b×c, k) ↦ (sort(x), smallest(x, k), leading(x, k))

#: underIndex([[3, 1, 2], [0, 9, 5]]) → [2.0, 5.0]
fn underIndex(x: n×p)[i] ↦ sort(x[i])[1]

#: vector([[2, 0], [0, 4]], [2, 2]) → [1, 0.5]
#: vector([[1, 1], [1, 1]], [2, 3]) refuses singular
fn vector(a, b) ↦ solve(a, b)

#: matrix([[2, 0], [0, 4]], [[2, 4], [2, 4]]) → [[1, 2], [0.5, 1]]
fn matrix(a, b: n×k) ↦ solve(a, b)

#: vectors([[[2, 0], [0, 4]], [[1, 1], [0, 1]]], [[2, 4], [3, 1]]) → [[1., 1], [2, 1]]
fn vectors(a: m×n×n, b: m×n) ↦ solve(a, b)
