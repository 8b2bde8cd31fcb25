## Two ways to find groups of points.

open Prelude.Kernels

## The centres after `turns` of Lloyd's k-means, from the `start`. A centre with no points stays.
fn kMeans(x: n×p, start: k×p, turns: int) ↦ lloyd(turns, x, start)

private def lloyd(0, x, centres) ≔ centres
private def lloyd(t, x, centres) ≔ lloyd(t − 1, x, moved)
  where label[i] ≔ argmin[a](squared(x, centres)[i, a]),
        count[a < rows(centres)] ≔ sum[i]([label[i] = a]),
        total[a < rows(centres), c] ≔ sum[i]([label[i] = a] · x[i, c]),
        moved[a, c] ≔ if count[a] > 0 then total[a, c] / count[a] else centres[a, c]

## One step of mean shift: each point moves to the mean of all, weighted by a Gaussian of width `g`.
fn meanShift(x: n×p, g)[i, c] ↦ sum[j](w[i, j] · x[j, c]) / sum[j](w[i, j])
  where w ≔ rbf(x, x, g)
