#: kept(-7, 2) → (-4, 1, 7, -7, 2, -14, -3.5, 49.0)
#: kept(7, -2) → (-4, -1, 7, -2, 7, -14, -3.5, 1 / 49)
#: kept(7, 0) refuses divides by zero
#: kept(2.5, 1) refuses a must be a whole number, but it is 2.5
fn kept(a: int, b: int) ↦ (div(a, b), mod(a, b), abs(a), min(a, b), max(a, b), a·b, a/b, a^b)

#: each([-7, 7, -2**63], [2, -2, 1]) → ([-4, -4, -2**63], [1, -1, 0])
#: each([1, -2**63], [-1, -1]) refuses `div(a, b)` overflows int64
#: each([1, 1], [1, 0]) refuses divides by zero
#: each([1.5], [1]) refuses a[0]
fn each(a: int n, b: int n) ↦ (div(a, b), mod(a, b))

#: rounded([-1.5, 0.5, 2.5, 2.6]) → ([-2, 0, 2, 2], [-1, 1, 3, 3], [-2, 0, 2, 3])
fn rounded(x: n) ↦ (floor(x), ceil(x), round(x))

#: wraps(1, [1, 2]) → (-2**63, [2**62, -2**63])
fn wraps(a: int, v: int n) ↦ (wrappingAdd(9223372036854775807, a), wrappingMul(v, 4611686018427387904))

#: indicator(3) → (1.0, 0.0, 3.5)
fn indicator(k: int) ↦ ([k > 2], [k > 3], k + 0.5)

#: flags([True, False], True) → ([False, True], [1.0, 0.0])
fn flags(b: bool n, c: bool) ↦ (not b, [b and c])

# No proof about an index may forget that `wrappingAdd` wraps.

#: grows(2**63 - 1024) → False
#: grows(5) → True
fn grows(t: int) ↦ wrappingAdd(t, 1024) > t

#: farFromEnd([1, 2], 2**63 - 1024) refuses out of range
fn farFromEnd(x: n, t: int) ↦ if t ≥ 0 and wrappingAdd(t, 1024) < n then x[t] else 0

#: window([1, 2, 3], 1, 2) → [2.0, 3]
#: window([1, 2], 2**63 - 1024, 1024) refuses out of range
fn window(x: n, start: int, count: int)[i < count] ↦ x[start + i]
  require start ≥ 0 and wrappingAdd(start, count) ≤ n else "the window must lie within x"
