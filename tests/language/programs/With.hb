#: row([[1, 2], [3, 4]], 1, [5, 6]) → ([[1., 2], [5, 6]], [[1., 2], [3, 4]])
#: row([[1, 2]], 1, [5, 6]) refuses out of range
fn row(y, a, r: p) ↦ (y with [a] ≔ r, y)

#: element([[1, 2], [3, 4]]) → [[1., 0.5], [3, 4]]
fn element(y: int n×p) ↦ y with [0, 1] ≔ 0.5

def twice(x) ≔ 2 · x

#: leftSides([1, 2]) → ([0.0, 4], [2.0, 7])
fn leftSides(x: n) ↦ (twice(x) with [0] ≔ 0, (x + 1) with [1] ≔ 7)

# Reads come before writes.
def swap(y, a, b) ≔ (y with [a] ≔ y[b]) with [b] ≔ y[a]
def reversing(t, y) ≔ if 2 · t < rows(y) then reversing(t + 1, swap(y, t, rows(y) − 1 − t)) else y

#: reversed([[1, 2], [3, 4], [5, 6]]) → [[5., 6], [3, 4], [1, 2]]
fn reversed(y: n×p) ↦ reversing(0, y)

def turning(0, y) ≔ y
def turning(t, y) ≔ turning(t − 1, y with [0] ≔ turned)
  where turned[c < columns(y)] ≔ y[0, mod(c + 1, columns(y))]

#: rotated(2, [[1, 2, 3]]) → ([[3., 1, 2]], [[1., 2, 3]])
fn rotated(t, y) ↦ (turning(t, y), y)

# The old array lives on, so it must not be overwritten.
def trailing(0, y, old) ≔ (y, old)
def trailing(t, y, old) ≔ trailing(t − 1, y with [0] ≔ y[0] + 1, y)

#: trailed(3, [0, 5]) → ([3.0, 5], [2.0, 5])
fn trailed(t, y: n) ↦ trailing(t, y, y)

#: inEachRow([[1, 2], [3, 4]]) → [[0., 2], [3, 0]]
fn inEachRow(y: n×n)[i] ↦ (y[i]) with [i] ≔ 0
