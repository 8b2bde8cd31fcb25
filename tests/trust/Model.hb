# The first three entry points use several threads, and their sums depend on the order.

open Prelude.LinearAlgebra
def bell(x: n×p)[i, j] ≔ exp(−0.1 · sum[c]((x[i, c] − x[j, c])^2))
fn energy(x: n×p) ↦ sum(bell(x))
fn spectrum(x: n×p) ↦ singular(mul(bell(x), x))
fn pull(x: n×p, seed = 7) ↦ total
  where total[j] ≔ sum[i](bell(x)[i, j] · uniform(seed, i))
fn share(part, count: int) ↦ (0.1 + 0.2) · part / count
  require part > 0 else "part must be positive, not {part}"
fn square(x: n) ↦ table
  where table[i, j] ≔ x[i] · x[j]
