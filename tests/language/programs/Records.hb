record Reducer(mean: p, axes: p×k)
record Tagged(inner: Reducer, count: int, good: bool, scale)

#: made([1, 2], [[1], [0]]) → ([1.0, 2.0], [[1.0], [0.0]])
#: made([1, 2], [[1]]) refuses must be equal
fn made(m, v) ↦ Reducer(m, v)

#: placed(([1, 2], [[1], [10]]), [[2, 4]]) → [[21.0]]
#: placed(([1, nan], [[1], [10]]), [[2, 4]]) refuses r.mean[1]
#: placed(([1], [[1], [10]]), [[2, 4]]) refuses must be equal
fn placed(r: Reducer, x)[i, a] ↦ sum[c]((x[i, c] − r.mean[c]) · r.axes[c, a])

#: nested((([1], [[2]]), 3, True, 0.5)) → (([1.0], [[2.0]]), 4, False, 0.5)
fn nested(t: Tagged) ↦ Tagged(t.inner, t.count + 1, not t.good, t.scale)

def swapped(a, b) ≔ (b, a)

#: tuples(1, [2]) → ([2.0], (1.0, [3.0]))
fn tuples(a, b: n) ↦ (w, (h, w + h))
  where (w, h) ≔ swapped(a, b)

#: chosen(1, [1], [2]) → ([1.0], [2.0])
#: chosen(-1, [1], [2]) → ([2.0], [1.0])
fn chosen(s, a: n, b: n) ↦ if s > 0 then (a, b) else swapped(a, b)

record Counted(items: k, k: int)

#: total(([1, 2], 2)) → 3.0
#: total(([1, 2], 5)) refuses the length of c.items must be k = 5, not 2
fn total(c: Counted) ↦ sum[i < c.k](c.items[i])
