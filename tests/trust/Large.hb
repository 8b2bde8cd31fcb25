# Each stores several n×n arrays, of which one fits in the memory that the tests allow.

open Prelude.LinearAlgebra

def outer(x: n, shift)[i, j] ≔ x[i] · x[j] + shift

fn threeResults(x: n) ↦ (outer(x, 1), outer(x, 2), outer(x, 3))

def ramp(size, slope)[i < size] ≔ slope · i

fn threeVectors(n: int) ↦ (ramp(n · n, 0.5), ramp(n · n, 1.5), ramp(n · n, 2.5))

fn twoFactors(x: n) ↦ sum(sort(product))
  where left ≔ sort(outer(x, 1)),
        right ≔ sort(outer(x, 2)),
        product ≔ mul(left, right)

def mixed(0, a, b, c) ≔ sum(a) + sum(b) + sum(c)
def mixed(t, a, b, c) ≔ mixed(t − 1, a + b, b · c, c − a)

fn loopState(x: n, count = 2) ↦ mixed(count, start, start, start)
  where start ≔ outer(x, 1)

fn chosen(x: n, isLarge: bool) ↦ if isLarge then twoFactors(x) else sum(x)

fn fusedAway(x: n) ↦ sum(outer(x, 1) · outer(x, 2) + outer(x, 3))

fn twoResults(x: n) ↦ (outer(x, 1), outer(x, 2))
