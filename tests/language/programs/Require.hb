def positive(x) ≔ x
  require x > 0 else "{x} is not positive"

# Only the size of the call's result is used, and it is still checked.
#: kept([1, 2], 1) → 2
#: kept([1, 2], -1) refuses kept: -1 is not positive
fn kept(x: n, g) ↦ rows(x · positive(g))

#: reached(-1, 0) → 0.0
#: reached(-1, 1) refuses -1 is not positive
fn reached(x, on) ↦ if on > 0 then positive(x) else 0

#: inEachRow([1, 2]) → [1.0, 2.0]
#: inEachRow([1, -2, -3]) refuses -2 is not positive
fn inEachRow(x)[i] ↦ positive(x[i])

#: interleaved([1, 3]) → [0.25, 0.75]
#: interleaved([]) refuses no values
#: interleaved([1, -1]) refuses 2 values add up to 0 (false)
fn interleaved(x: n) ↦ share
  require n > 0 else "no values"
  where total ≔ sum(x)
  require total ≠ 0 else "{n} values add up to {total} ({total > 0})"
  where share ≔ x / total

#: everyElement([1, -1]) refuses negative
#: everyElement([1, 0]) → 2
fn everyElement(x: n) ↦ n
  require x ≥ 0 else "negative"

# The call is reached only through some element.
#: throughElements([-1, -2], -1) → [0.0, 0.0]
#: throughElements([-1, 2], 3) → [0.0, 3.0]
#: throughElements([-1, 2], -1) refuses -1 is not positive
fn throughElements(x, g)[i] ↦ if x[i] > 0 then positive(g) else 0

def under(i: int, m: int) ≔ i
  require i < m else "{i} is not under {m}"

#: allUnder(0, -1) → zeros(0, "int")
#: allUnder(2, -3) refuses 0 is not under -3
fn allUnder(n: int, m: int)[i < n] ↦ under(i, m)
