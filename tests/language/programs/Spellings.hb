def twice(x) := 2 * x

#: ascii([[1, 2]], 3) → ([[-1.0, 1.0]], True, False, True, inf, -0.001)
fn ascii(x: n*p, y) => (twice(x) - y, y != 2, y <= 2, y >= 3, inf, -1e-3)

#: symbols(2, 3) → (6.0, 6.0, -1.0, True, True, False, inf, 0.001)
fn symbols(α, β) ↦ (α·β, α⋅β, α − β, α ≠ β, α ≤ β, α ≥ β, ∞, 1e−3)
