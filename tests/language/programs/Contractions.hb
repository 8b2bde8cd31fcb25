# Sums of products over more than two axes. test_contractions.py tries them at larger sizes.

#: layer([[[1, 2]], [[3, 4]]], [[1], [10]]) → [[[21.0]], [[43.0]]]
fn layer(x: n×m×p, w: p×q)[b, t, d] ↦ sum[c](x[b, t, c] · w[c, d])

#: gradient([[[1], [2]]], [[[3], [4]]]) → [[5.5]]
fn gradient(x: n×m×p, y: n×m×q)[c, d] ↦ sum[b, t](0.5 · x[b, t, c] · y[b, t, d])

#: scatters([[1], [2]], [[1, 0], [1, 1]]) → [[[5.0]], [[4.0]]]
fn scatters(x: n×p, r: n×q)[g, a, b] ↦ sum[i](r[i, g] · x[i, a] · x[i, b])

#: filtered([[[1], [2], [4]]], [[[1]], [[-1]]]) → [[[0.0], [0.0]]]
fn filtered(x: n×m×p, w: 2×p×q)[b, t < max(m − 1, 0), d] ↦
  max(sum[l, c](x[b, t + l, c] · w[l, c, d]), 0)

#: attended([[[0]]], [[[1], [3]]]) → [[[2.0]]]
fn attended(x: n×m×p, y: n×q×p)[a, i, c] ↦ sum[j](e[a, i, j] · y[a, j, c]) / (sum[j](e[a, i, j]))
  where e[a, i, j] ≔ exp(sum[c](x[a, i, c] · y[a, j, c]))

#: overlaps([[[1], [2]]], [[[3], [4]]]) → [[[11.0]]]
fn overlaps(x: n×m×p, y: n×m×q)[b, c, d] ↦ sum[t](x[b, t, c] · y[b, t, d])

#: spreads([[[1, 2], [1, 2]]], [[1, 2]]) → [[[2.0, 2.0], [2.0, 2.0]]]
fn spreads(x: n×m×p, y: n×p)[i, a, b] ↦ sum[c](offset[i, a, c] · offset[i, b, c])
  where offset[i, a, c] ≔ exp(x[i, a, c] − y[i, c])

#: twice([[[1], [1]]], [[1]], [[3]]) → ([[[1.0, 1.0], [1.0, 1.0]]], [[[3.0], [3.0]]])
fn twice(x: n×m×p, y: n×p, w: p×q) ↦ (gram, mapped)
  where offset[i, a, c] ≔ exp(x[i, a, c] − y[i, c]),
        gram[i, a, b] ≔ sum[c](offset[i, a, c] · offset[i, b, c]),
        mapped[i, a, d] ≔ sum[c](offset[i, a, c] · w[c, d])

#: guarded([[[1, 2], [1, 2]]], [[1, 2]]) → [[[2.0, 2.0], [2.0, 2.0]]]
fn guarded(x: n×m×p, y: n×p) ↦ gram
  where offset[i, a, c] ≔ exp(x[i, a, c] − y[i, c]),
        gram[i, a, b] ≔ sum[c](offset[i, a, c] · offset[i, b, c])
  require offset < 1000 else "too far"
