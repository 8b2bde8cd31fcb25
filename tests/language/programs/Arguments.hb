#: same([[1, 2]]) → [[1.0, 2.0]]
#: same([[1, nan]]) refuses x[0, 1] must be a finite number, but it is NaN
#: same([[1], [-inf]]) refuses x[1, 0]
#: same([1, 2]) refuses x must be
#: same([[1, 2], [3]]) refuses x
fn same(x: n×p) ↦ x

#: number(inf) refuses g must be a finite number
fn number(g) ↦ g

#: defaults([1, 2, 3, 4]) → (1.0, 2.0, 3.0)
#: defaults([1, 2, 3, 4], 5) → (5.0, 10.0, 3.0)
#: defaults([1, 2, 3, 4], c=0.5) → (1.0, 2.0, 0.5)
fn defaults(x: n, a = min(30, (n − 1) / 3), b = 2 · a, c = 3) ↦ (a, b, c)

#: capped(5) → 5.0
#: capped(5, 2) → 2.0
fn capped(x, cap = ∞) ↦ min(x, cap)

#: weighted([1, 2]) → 3.0
#: weighted([1, 2], [3, 4]) → 11.0
#: weighted([1, 2], [3]) refuses the length of w must be n = 2, not 1
fn weighted(x: n, w: n = 1) ↦ sum(x · w)

#: triple() → [1.0, 1.0, 1.0]
#: triple([1, 2, 3]) → [1.0, 2.0, 3.0]
#: triple([1, 2]) refuses the length of w must be 3, not 2
fn triple(w: 3 = 1) ↦ w

#: plane([[1, 2]], 1) → [[1.0, 2.0]]
#: plane([[1, 2]], 3) refuses the number of rows of x must be n = 3, not 1
#: plane([[1]], 1) refuses the number of columns of x must be 2, not 1
fn plane(x: n×2, n) ↦ x

#: sized([1, 2]) → 6.0
#: sized([1], 1) → 1.0
#: sized([1]) refuses must be equal
#: sized([1, 2], 7) refuses must be equal
fn sized(x: n, n: int = 2) ↦ n · sum(x)

def shifted(x, by = 1) ≔ x + by

#: inner(1) → (2.0, 4.0)
fn inner(x) ↦ (shifted(x), shifted(x, 3))

#: flagged() → 1
#: flagged(False) → 0
fn flagged(on: bool = true) ↦ if on then 1 else 0
