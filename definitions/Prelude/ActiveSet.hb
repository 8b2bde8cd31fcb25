## Non-negative least squares by an active set, which finishes where coordinate descent crawls.

## For each row i, the $f \ge 0$ that minimises $\tfrac12 f^\top G_i f - t_i^\top f$, from the
## non-negative `start`. $G_i$ is the Gram matrix `grams[i]`, and $t_i$ is `target[i]`. Each iteration
## solves one r×r system for each row, and frees or fixes one entry, so a good start saves time.
##
## ```example
## nonnegativeSolutions([[[2, 1], [1, 2]]], [[1, -1]], [[1, 1]])
## ```
def nonnegativeSolutions(grams: n×r×r, target: n×r, start: n×r) ≔ solution / unit
  require min(start) ≥ 0 else "start must have no negative entry, but it holds {min(start)}"
  where unit[i, a] ≔ if grams[i, a, a] > 0 then sqrt(grams[i, a, a]) else 1,
        scaled[i, a, b] ≔ grams[i, a, b] / unit[i, a] / unit[i, b] + proximity · [a = b],
        first ≔ start · unit,
        solution ≔ iterate(0, false, first, first > 0, scaled, target / unit + proximity · first)

# A pull toward the start, which picks one solution where the Gram matrix is singular.
private def proximity ≔ 1e−12

# The method of Lawson and Hanson. Each iteration lowers the error; the cap only ends a cycle that
# rounding causes at the minimum.
private def iterate(t, isDone, f: n×r, isFree, grams, target) ≔
  if t < 10 · r + 20 and not isDone
  then iterate(t + 1, min(step) ≥ 1 and sum([isFreed]) = 0, next, next > 0 or isFreed, grams,
               target)
  else f
  where system[i, a, b] ≔ if isFree[i, a] and isFree[i, b] then grams[i, a, b] else [a = b],
        optimum ≔ solve(system, if isFree then target else 0),
        limit ≔ if optimum < 0 then f / (f − optimum) else 1,
        step[i] ≔ min[a](limit[i, a]),
        next[i, a] ≔ if optimum[i, a] < 0 and limit[i, a] = step[i] then 0
                     else max(f[i, a] + step[i] · (optimum[i, a] − f[i, a]), 0),
        gain[i, a] ≔
          if isFree[i, a] then 0 else target[i, a] − sum[b](grams[i, a, b] · next[i, b]),
        best[i] ≔ argmax[a](gain[i, a]),
        tolerance[i] ≔ 1e−14 · sum[a](abs(target[i, a])),
        isFreed[i, a] ≔ step[i] = 1 and a = best[i] and gain[i, a] > tolerance[i]
