# test_sparse.py calls these with a sparse `x` too.

#: timesVector([[1, 0], [2, 3]], [1, 10]) → [1.0, 32]
fn timesVector(x, v)[i] ↦ sum[j](x[i, j] · v[j])

#: fromTheLeft([[1, 0], [2, 3]], [1, 10]) → [21.0, 30]
fn fromTheLeft(x, v)[j] ↦ sum[i](v[i] · x[i, j])

#: timesMatrix([[1, 0], [2, 3]], [1, 10]) → [[1.0, 1, 1], [32, 302, 3002]]
fn timesMatrix(x, v)[i, a < 3] ↦ sum[j](x[i, j] · w[j, a])
  where w[j, a < 3] ≔ v[j]^(a + 1)

#: centred([[1, 0], [2, 3]], [1, 10]) → [-15.5, 15.5]
fn centred(x: n×p, v)[i] ↦ sum[j]((x − mean)[i, j] · v[j])
  where mean[j] ≔ sum[i](x[i, j]) / n

#: totals([[1, 0], [2, 3]], [1, 10]) → ([1.0, 5], [4.0, 13], 6.0, 14.0)
fn totals(x: n×p, v: p) ↦ (inRows, sum[i](x[i]) + v, sum(x), sum(x^2))
  where inRows[i] ≔ sum[j](x[i, j])

#: extremes([[1, 0], [2, 3]], [1, 10]) → (0.0, 3.0)
fn extremes(x: n×p, v: p) ↦ (min(x), max(x))

def powering(0, x, v) ≔ v
def powering(t, x, v) ≔ powering(t − 1, x, timesVector(x, v))

#: inLoop([[1, 0], [2, 3]], [1, 10]) → [1.0, 296]
fn inLoop(x, v) ↦ powering(3, x, v)

#: needsDense([[1, 0], [2, 3]], [1, 10]) → [[2.0, 10], [3, 13]]
fn needsDense(x: n×p, v: p) ↦ x + v
