def halving(0, x) ≔ x
def halving(t, x) ≔ halving(t − 1, x / 2)

# An int start widens to a real.
#: halved(3) → 0.125
#: halved(0) → 1.0
#: halved(-1) refuses must be 0 or more, not -1
#: halved(2.5) refuses whole number
fn halved(t) ↦ halving(t, 1)

#: computedCount(4) → 0.25
#: computedCount(3) refuses must be a whole number, not 1.5
fn computedCount(t) ↦ halving(t / 2, 1)

#: gcd(84, 36) → 12
fn gcd(a: int, b: int) ↦ if b = 0 then a else gcd(b, mod(a, b))

def fibonacci(t, a, b) ≔ fibonacci(t − 1, b, a + b)
def fibonacci(0, a, b) ≔ a

#: pair(10, [0, 1], [1, 1]) → [55.0, 89.0]
fn pair(t, a: n, b: n) ↦ fibonacci(t, a, b)

def byTwos(0, s) ≔ s
def byTwos(t, s) ≔ byTwos(t − 2, s + t)

#: evens(6) → 12
#: evens(5) refuses a multiple of 2
fn evens(t) ↦ byTwos(t, 0)

def collatz(k, steps) ≔
  if k = 1 then steps
  else if mod(k, 2) = 0 then collatz(div(k, 2), steps + 1)
  else collatz(3 · k + 1, steps + 1)

#: eachByItself([1, 6, 27]) → [0, 8, 111]
fn eachByItself(k: int n)[i] ↦ collatz(k[i], 0)

def bisect(y, low, high) ≔
  if high − low < 1e−14 then mid else if mid^2 < y then bisect(y, mid, high) else bisect(y, low, mid)
  where mid ≔ (low + high) / 2

#: roots([2, 9]) → [sqrt(2), 3]
#: roots([]) → zeros(0)
fn roots(y)[i] ↦ bisect(y[i], 0, y[i])

#: rowCounts([[8, 4], [8, 4]], [1, 2]) → [[4., 2], [2, 1]]
#: rowCounts([[8, 4]], [-2]) refuses must be 0 or more, not -2
fn rowCounts(x: n×p, t: int n)[i] ↦ halving(t[i], x[i])

def outer(0, x) ≔ x
def outer(t, x) ≔ outer(t − 1, halving(t, x))

#: nested(3, [64]) → [1.0]
fn nested(t, x: n) ↦ outer(t, x)

def draining(0, x) ≔ x
def draining(t, x) ≔ draining(t − 1, x − 1)
  require x > 0 else "empty with {t} turns left"

#: drained(2, 2) → 0.0
#: drained(5, 2) refuses empty with 3 turns left
fn drained(t, x) ↦ draining(t, x)
