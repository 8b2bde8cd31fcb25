# Small cases of what test_structure.py runs at scale.

def counting(0, s) ≔ s
def counting(t, s) ≔ counting(t − 1, s + t)

#: total(1000) → 500500
fn total(t) ↦ counting(t, 0)

def filling(0, y) ≔ y
def filling(t, y) ≔ filling(t − 1, y with [t] ≔ y[t] + y[t − 1])

#: filled(2, [[1], [2], [4]]) → [[1.0], [3], [6]]
fn filled(t, y: n×p) ↦ filling(t, y)

#: binned([1, 1], 2) → [0.0, 2]
fn binned(b: int n, k)[i < k] ↦ sum[j]([b[j] = i])

#: relaxed([[0, 5], [1, 0]]) → [[0.0, 5], [1, 0]]
fn relaxed(d)[i, j] ↦ min[k](d[i, k] + d[k, j])

fn neighbourSum(y: n×d, count: int n)[i, c] ↦
  sum[m < count[i]](exp(−sum[e]((y[i, e] − y[other(i, m, n), e])^2)) · y[other(i, m, n), c])

private def other(i, m, n) ≔ mod(7 · i + m, n)
