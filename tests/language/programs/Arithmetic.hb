#: literals() → (True, 1e-300 * 1e300, pi, True, False)
fn literals() ↦ (0.1 + 0.2 = 0.30000000000000004, 1e-300 · 1e300, pi, true, false)

#: special(0) → (inf, -inf, nan, 0.0, nan, nan, inf, nan)
fn special(z) ↦ (1/z, log(z), z/z, min(z, ∞), max(z/z, 1), min(1, z/z), 1/0, sqrt(z − 1))

#: passedOn([1, 0, 2]) → ([1, nan, 1], [0, nan, 0], nan, nan, [1, inf, 0.5])
fn passedOn(x: n) ↦ (max(0, x/x), min(x/x, 0), max(x/x), min[i](x[i]/x[i]), 1/x)

# Nothing is reassociated, and no division becomes a product.
#: asWritten([49, 0.123456789]) → ([1, 1], [49, 0.1234130859375], [False, True])
fn asWritten(x: n) ↦ (floor(x/x), (x + 1e12) − 1e12, x/49 ≠ 1)

#: functions([0.5, 4]) → (sqrt([0.5, 4]), exp([0.5, 4]), log([0.5, 4]), [-1.0, 2.0])
fn functions(x: n) ↦ (sqrt(x), exp(x), log(x), log2(x))

#: waves([-2, 0, 9]) → (sin([-2, 0, 9]), cos([-2, 0, 9]), tanh([-2, 0, 9]), [-1., 0, 1], [2., 0, 9])
fn waves(x: n) ↦ (sin(x), cos(x), tanh(x), sign(x), abs(x))

#: remainders([-5.5, 5.5], [2, -2]) → ([0.5, -0.5], [-3.0, -3.0])
fn remainders(a: n, b: n) ↦ (mod(a, b), div(a, b))
