# Shapes line up from the last axis, and a size of 1 does not stretch.
#: scaledColumns([[1, 2], [3, 4]], [10, 100]) → [[10., 200], [30, 400]]
#: scaledColumns([[1, 2], [3, 4]], [10]) refuses must be equal
fn scaledColumns(a: n×p, v: p) ↦ a · v

def twice(x) ≔ x + x

#: everyRank(1, [1], [[[2]]]) → (2.0, [2.0], [[[4.0]]])
fn everyRank(s, v: n, t: a×b×c) ↦ (twice(s), twice(v), twice(t))

#: leastRank(1) → 2.0
#: leastRank([1, 2]) refuses x: n
fn leastRank(x) ↦ twice(x)

#: rankByRequire([[1, 2]]) → [[2.0, 4.0]]
#: rankByRequire([[1]]) refuses too narrow
fn rankByRequire(p) ↦ twice(p)
  require columns(p) > 1 else "too narrow"

#: sizes(ones((3, 2))) → (3, 2, 6)
fn sizes(x: n×p) ↦ (n, p, rows(x) · columns(x))

#: sizeIsParameter([1, 2], 2) → 2
#: sizeIsParameter([1, 2], 3) refuses the length of v must be n = 3, not 2
fn sizeIsParameter(v: n, n) ↦ n

#: fixedSize([1, 2, 3]) → 3.0
#: fixedSize([1, 2]) refuses the length of v must be 3, not 2
fn fixedSize(v: 3) ↦ v[2]

# A parameter is real unless it is used as an int.
#: usedAsInt([5, 6], 1.0, 2) → (6.0, 1, 2.0)
#: usedAsInt([5, 6], 0.5, 2) refuses whole number
fn usedAsInt(v, i, g) ↦ (v[i], i, g)

#: checkedLate([1, 2], [2]) → [1.0, 3.0]
#: checkedLate([1, 2], [3]) refuses must be equal
fn checkedLate(v: n, size: m) ↦ v + ramp
  where ramp[i < round(size[0])] ≔ i

#: highRank(ones((1, 2, 1, 3))) → full((1, 2, 1, 3), 2.0)
fn highRank(t: a×b×c×d) ↦ twice(t)
