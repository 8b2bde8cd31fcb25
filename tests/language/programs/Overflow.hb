# An int that is only used as a real is computed as one.

#: poisson(20, 21) → exp(-20) * 20.0**21 / math.factorial(21)
#: poisson(100, 120) → exp(-100) * 100.0**120 / math.factorial(120)
fn poisson(λ, k: int) ↦ exp(−λ) · λ^k / prod[i < k](i + 1)

#: cube(3_000_000) → 2.25e18
#: cube(-2**62) → -(2**186) / 12
fn cube(n: int) ↦ n · n · n / 12

#: powerOfTen(25) → 1e25
fn powerOfTen(t) ↦ 1.0 · timesTen(t, 1)

def timesTen(0, s) ≔ s
def timesTen(t, s) ≔ timesTen(t − 1, s · 10)

#: series(30) → e
fn series(t) ↦ addTerms(t, 1, 1, 1.0)

def addTerms(0, k, factorial, total) ≔ total
def addTerms(t, k, factorial, total) ≔
  addTerms(t − 1, k + 1, factorial · (k + 1), total + 1 / factorial)

#: goldenRatio(200) → (1 + sqrt(5)) / 2
fn goldenRatio(t) ↦ b / a
  where (a, b) ≔ fibonacci(t, 0, 1)

def fibonacci(0, a, b) ≔ (a, b)
def fibonacci(t, a, b) ≔ fibonacci(t − 1, b, a + b)

#: binomial(60, 30) → float(math.comb(60, 30))
fn binomial(n: int, k: int) ↦ factorial(n) / (factorial(k) · factorial(n − k))

def factorial(n) ≔ prod[i < n](i + 1)

#: squaresInPlace([2**40, 3], 2) → [2.0**80, 9]
fn squaresInPlace(v: int n, t) ↦ squareEach(t, v) / 1

def squareEach(0, v) ≔ v
def squareEach(t, v) ≔ squareEach(t − 1, v with [t − 1] ≔ v[t − 1] · v[t − 1])

#: moments([2**62, 2**62, 2**62]) → (2.0**62, 2.0**124, 2.0**124)
fn moments(v: int n) ↦ (sum(v) / n, contract(v, v) / n, max(v · v) / 1)

#: groupMeans([2**62, 5, 2**62], [0, 1, 0], 2) → [2.0**62, 5]
fn groupMeans(v: int n, g: int n, k)[b < k] ↦
  sum[j](if g[j] = b then v[j] else 0) / sum[j]([g[j] = b])

#: eitherTotal([2**62, 2**62], True) → 2.0**62
#: eitherTotal([2**62, 2**62], False) → 2.0**123
fn eitherTotal(v: int n, isSum: bool) ↦ (if isSum then sum(v) else prod(v)) / 2

#: elapsed([1_700_000_000_000_000_001, 1_700_000_000_000_000_004]) → [0.5, 2]
#: elapsed([-2**63, 2**63 - 1]) → [0.5, 2.0**63]
fn elapsed(times: int n) ↦ (times + 1 − times[0]) / 2

#: magnitudes(-2**63) → (2.0**63, 2.0**63)
fn magnitudes(a: int) ↦ (abs(a) / 1, (−a) / 1)

#: reciprocal(0, -3) → inf
fn reciprocal(a: int, b: int) ↦ 1 / (a · b)

#: fraction([1e300, -2.25]) → [0, 0.75]
fn fraction(x: n) ↦ x − floor(x)

#: constantAsReal() → 1e30
fn constantAsReal() ↦ 1000000000000000 · 1000000000000000 / 1

# Any other overflow is an error.

#: add(2**63 - 2, 1) → 2**63 - 1
#: add(-2**63, 2**63 - 1) → -1
#: add(2**63 - 1, 1) refuses `a + b` overflows int64
#: add(-2**63, -2**63) refuses `a + b` overflows int64
fn add(a: int, b: int) ↦ a + b

#: subtract([-1, 0], [2**63 - 1, 1 - 2**63]) → [-2**63, 2**63 - 1]
#: subtract([0, 0], [1, -2**63]) refuses `a − b` overflows int64
fn subtract(a: int n, b: int n) ↦ a − b

#: multiply([2**32, 3037000499], [-2**31, 3037000499]) → [-2**63, 3037000499**2]
#: multiply([1, 2**32], [1, 2**31]) refuses `a · b` overflows int64
#: multiply([2**32], [2**32]) refuses `a · b` overflows int64
fn multiply(a: int n, b: int n) ↦ a · b

#: negate(1 - 2**63) → 2**63 - 1
#: negate(-2**63) refuses `−a` overflows int64
fn negate(a: int) ↦ −a

#: absolute([-2**63]) refuses `abs(a)` overflows int64
fn absolute(a: int n) ↦ abs(a)

#: total([2**62, 2**62, -1]) → 2**63 - 1
#: total([2**62] * 4) refuses `sum(v)` overflows int64
fn total(v: int n) ↦ sum(v)

#: runningTotals([2**62, 2**62 - 1]) → [2**62, 2**63 - 1]
#: runningTotals([2**62, 2**62, -2**62]) refuses overflows int64
fn runningTotals(v: int n)[i < n] ↦ sum[j < i + 1](v[j])

#: groupTotals([2**62, 2**62], [0, 1], 2) → [2**62, 2**62]
#: groupTotals([2**62, 2**62], [1, 1], 2) refuses overflows int64
fn groupTotals(v: int n, g: int n, k)[b < k] ↦ sum[j](if g[j] = b then v[j] else 0)

#: matrixProduct([[2**31, 1]], [[2**31], [1]]) → [[2**62 + 1]]
#: matrixProduct([[2**62, 2**62]], [[2**62 + 4], [-2**62]]) refuses overflows int64
#: matrixProduct([[2**31, 2**31]], [[2**31], [2**31]]) refuses overflows int64
fn matrixProduct(a: int n×p, b: int p×q) ↦ einsum("ij,jk->ik", a, b)

#: exactFactorial(20) → math.factorial(20)
#: exactFactorial(21) refuses `prod[i < n](i + 1)` overflows int64
#: exactFactorial(200) refuses `prod[i < n](i + 1)` overflows int64
fn exactFactorial(n: int) ↦ factorial(n)

#: exactPowers([0, 18]) → [1, 10**18]
#: exactPowers([0, 25]) refuses `s · 10` overflows int64
fn exactPowers(t: int n)[i] ↦ timesTen(t[i], 1)

#: usedBothWays(2**31) → (2.0**61, 4)
#: usedBothWays(2**32) refuses `a · a` overflows int64
fn usedBothWays(a: int) ↦ (square / 2, mod(square, 7))
  where square ≔ a · a

#: wrappedIndex([5, 6], 2**32) refuses `k · k` overflows int64
fn wrappedIndex(x: n, k: int) ↦ x[k · k]

#: isLarger(2**32) refuses overflows int64
fn isLarger(a: int) ↦ a · a > a

#: untaken([3, 2**40]) → [9, 0]
fn untaken(v: int n) ↦ if v < 1000 then v · v else 0

#: constantAsInt() refuses overflows int64
fn constantAsInt() ↦ 9223372036854775807 + 1

#: rounded([-2.0**63, 2.0**62], 1) → [-2**63, 2**62]
#: rounded([2.0**63], 1) refuses `round(x / y)` is NaN or outside the range of int64
#: rounded([-1], 0) refuses `round(x / y)` is NaN or outside the range of int64
#: rounded([0], 0) refuses `round(x / y)` is NaN or outside the range of int64
fn rounded(x: n, y) ↦ round(x / y)

#: clamped([-1e300, 2.5, 1e300], 1, 4) → [0, 2, 3]
#: clamped([0], 0, 4) refuses `floor(x / width)` is NaN
fn clamped(x: n, width, bins: int) ↦ min(max(floor(x / width), 0), bins − 1)

#: clampedBelow([-1e300]) → [0]
#: clampedBelow([1e300]) refuses outside the range of int64
fn clampedBelow(x: n) ↦ max(ceil(x), 0)

# Hashes wrap.

#: hash([2**62, -5, 77]) → (((2**62 * 1099511628211 - 5) * 1099511628211 + 77 + 2**63) % 2**64) - 2**63
fn hash(v: int n) ↦ mix(0, 0, v)

def mix(i, state, v: int n) ≔
  if i < n then mix(i + 1, wrappingAdd(wrappingMul(state, 1099511628211), v[i]), v) else state

#: wrappedAsReal(2**32 + 1) → 2.0**33 + 1
fn wrappedAsReal(a: int) ↦ wrappingMul(a, a) / 1

#: overflowInOperand(2**32) refuses `a · a` overflows int64
fn overflowInOperand(a: int) ↦ wrappingAdd(a · a, 1)

#: positionWraps(2**32 + 1) → True
fn positionWraps(a: int) ↦ uniform(7, a · a) = uniform(7, wrappingMul(a, a))

#: notReserved(2) → 3.0
fn notReserved(wrappingAdd) ↦ wrappingAdd + 1
