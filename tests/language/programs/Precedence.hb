#: literals() → (-2, 4.0, 4.0, 3, 1, 0.5, -4.0, 512.0, 0.25)
fn literals() ↦ (−mod(5, 3), (−2)^2, 8/(4/2), 5 − (3 − 1), mod(−5, 3), 2^−1, −2^2, 2^3^2, 1/4)

# The same with nothing for the compiler to fold.
#: numbers(2, 3, 5) → (-2.0, 4.0, 3.0, 3.0, 1.0, 0.5, -4.0, 512.0, 0.0, 17.0)
fn numbers(a, b, c) ↦
  (−mod(c, b), (−a)^a, b/(a/a), c − (b − 1), mod(−c, b), a^−1, −a^2, a^b^a, c − b − a, a + b·c)

#: elements([2, 4]) → [-4 + 4 + 4 - 1 + 0.5, -16 + 16 + 2 - 1 + 0.25]
fn elements(x: n) ↦ −x^2 + (−x)^2 + 16/(x/0.5) − (x − (x − 1)) + x^−1

#: ratio(ones((3, 2))) → 1.5
fn ratio(x) ↦ rows(x)/columns(x)

#: logic(1) → (True, False, True, 1)
#: logic(5) → (False, True, False, 5)
fn logic(k: int) ↦ (k = 1 or k = 5 and k > 9, not k < 2 and k > 3, 0 < k < 3, if k = 1 then 1 else 2 + 3)
