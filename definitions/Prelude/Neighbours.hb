## Which points are nearest to which.

open Prelude.Kernels

## The positions of each point's `k` nearest other points, nearest first and ties by position. It
## needs memory for the result only. Use it to build a graph of neighbours at any size.
##
## ```example
## nearest([[0], [1], [3], [7]], 2)
## ```
def nearest(x: n×p, k) ≔ ifMeasurable(x, x, smallest(toOthers, k))
  require 0 < k < n else "k must be from 1 to {n − 1}, one less than the number of points, not {k}"
  where toOthers[i, j] ≔ if i = j then ∞ else squared(x, x)[i, j]

## For each row of `x`, the positions of the `k` nearest rows of `y`, nearest first and ties by
## position. Use it to find where new points fall among known ones.
def nearestIn(x, y: m×p, k) ≔ ifMeasurable(x, y, smallest(squared(x, y), k))
  require 0 < k ≤ m else "k must be from 1 to {m}, the number of points to choose from, not {k}"

## 1 where point j is among the `k` nearest to point i, else 0. A point is never its own neighbour,
## and all points as near as the k-th, to a relative 1e-12, count as well. Use it where ties must be
## treated alike and n×n fits; otherwise use `nearest`.
def neighboursIn(x, k)[i, j] ≔ [squared(x, x)[i, j] ≤ reach[i] and i ≠ j]
  where last[i] ≔ nearest(x, k)[i, k − 1],
        reach[i] ≔ sum[c]((x[i, c] − x[last[i], c])^2) · (1 + 1e−12)^2
