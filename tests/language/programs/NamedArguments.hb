def clipped(x, on = false, cap = 10) ≔ if on then min(x, cap) else x

# The two spellings that the diagnostic for `clipped(a, cap = 3)` suggests.

#: byPosition(20, 3) → 3.0
fn byPosition(a, cap) ↦ clipped(a, true, cap)

#: comparison(20, 3) → 10.0
#: comparison(20, 4) → 20.0
fn comparison(a, cap) ↦ clipped(a, (cap = 3))

#: otherName(20, 3) → 10.0
fn otherName(a, mode) ↦ clipped(a, mode = 3)
