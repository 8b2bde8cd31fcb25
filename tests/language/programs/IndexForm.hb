#: outer([1, 2], [3, 4, 5]) → [[3., 4, 5], [6, 8, 10]]
fn outer(u, v)[i, j] ↦ u[i] · v[j]

#: addedAxes([[1, 2], [3, 4]], [1, 10]) → [[1., 2], [30, 40]]
fn addedAxes(x: n×p, s)[i] ↦ s[i] · x[i]

#: steps([1, 4, 9]) → [3.0, 5.0]
#: steps([1]) → zeros(0)
#: steps([]) refuses must be 0 or more, not -1
fn steps(x: n)[i < n − 1] ↦ x[i + 1] − x[i]

#: before([1, 2, 4]) → [0.0, 1, 3]
fn before(x: n)[j < n] ↦ sum[l < j](x[l])

#: first([1, 2, 3], 2) → [1.0, 2.0]
#: first([1, 2, 3], 4) refuses out of range
fn first(x, k)[i < k] ↦ x[i]

#: counted(3) → [0, 1, 4]
fn counted(n)[i < n] ↦ i · i

#: diagonal([[1, 2], [3, 4]]) → [1.0, 4.0]
#: diagonal([[1, 2]]) refuses must be equal
fn diagonal(a)[i] ↦ a[i, i]

# `own` sees the head's index, and `all` rebinds it.
#: scoped([1, 3]) → [0.25, 0.75]
fn scoped(x)[i] ↦ own / sum(all)
  where own ≔ x[i], all[i] ≔ x[i]

#: contracted([[1, 2], [3, 4]], [1, 1]) → ([3., 7], 5.0, [[1., 3], [2, 4]], [[7., 10], [15, 22]])
fn contracted(a, v) ↦
  (einsum("ij,j->i", a, v), einsum("ii->", a), einsum("ij->ji", a), einsum("ij,jk", a, a))
