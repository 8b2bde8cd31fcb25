## Three fits by plain iteration.

open Prelude.Kernels

## The layout `y` after `turns` gradient steps on Sammon's stress for the distances `d`.
fn sammon(d: n×n, y: n×k, rate, turns: int) ↦ sammonLoop(turns, d, y, rate / sum(d))

private def sammonLoop(0, d, y, rate) ≔ y
private def sammonLoop(t, d, y, rate) ≔ sammonLoop(t − 1, d, y + 4 · rate · push, rate)
  where e ≔ distance(y, y),
        strain ≔ if d · e > 0 then (d − e) / (d · e) else 0,
        push[i, c] ≔ sum[j](strain[i, j] · (y[i, c] − y[j, c]))

## The weights of logistic regression after `turns` gradient steps from `w`. Labels are 0 or 1.
fn logistic(x: n×p, label: n, w: p, rate, turns: int) ↦ logisticLoop(turns, x, label, w, rate / n)

private def logisticLoop(0, x, label, w, rate) ≔ w
private def logisticLoop(t, x, label, w, rate) ≔
  logisticLoop(t − 1, x, label, w − rate · slope, rate)
  where miss[i] ≔ 1 / (1 + exp(−sum[c](x[i, c] · w[c]))) − label[i],
        slope[c] ≔ sum[i](miss[i] · x[i, c])

## Sinkhorn's scalings (u, v) after `turns` turns: `u[i] · rbf(x, y, g)[i, j] · v[j]` is a transport
## plan between even weights on the rows of `x` and of `y`.
fn sinkhorn(x: n×p, y: m×p, g, turns: int) ↦ balance(turns, u, v, rbf(x, y, g))
  where u[i < n] ≔ 1.0, v[j < m] ≔ 1.0

private def balance(0, u, v, k) ≔ (u, v)
private def balance(t, u, v, k) ≔ balance(t − 1, left, right, k)
  where left[i] ≔ 1 / rows(u) / sum[j](k[i, j] · v[j]),
        right[j] ≔ 1 / rows(v) / sum[i](k[i, j] · left[i])
