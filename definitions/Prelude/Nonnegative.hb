## Non-negative factorisation, $V \approx WH$, by coordinate descent on the squared error.
##
## A turn sets each column of $W$, then each row of $H$, to its best non-negative value with the
## rest held. It needs far fewer turns than multiplicative updates, and a zero can grow again.
## Without a mask, `v` enters products and sums only, so a sparse one stays sparse.

open Prelude.ActiveSet
open Prelude.LinearAlgebra
open Prelude.Magnitudes

## A fitted factorisation. Row i of `coordinates` ($W$) says how much of each row of `parts` ($H$)
## row i of the data holds, and `error` is the root of the summed squares of $V - WH$. If
## `converged` is false, the `turns` taken reached their cap first.
record NmfModel(coordinates: n×r, parts: r×p, error: real, turns: int, converged: bool)

## Factors (w, h) to start from. `start` is 0 for random ones, 1 for the larger signed half of each
## singular pair (NNDSVD), and 2 for those with the mean of `v` in place of their zeros (NNDSVDa).
## Use it with `fitNmfFrom` to compare starts.
def nmfStart(v: n×p, rank: int, start: int = 1, seed = 0) ≔
  if start = 0 then (size · abs(drawnW), size · abs(drawnH)) else (filled(w, fill), filled(h, fill))
  require n > 0 and p > 0 else "v needs at least 1 row and 1 column, but it is {n}×{p}"
  require min(v) ≥ 0 else "v must have no negative entry, but it holds {min(v)}"
  require rank > 0 else "rank must be 1 or more, not {rank}"
  require 0 ≤ start ≤ 2 else "start must be 0 (random), 1 (NNDSVD) or 2 (NNDSVDa), not {start}"
  require start = 0 or rank ≤ min(n, p)
    else "rank must be from 1 to {min(n, p)} for a start from singular vectors, not {rank}"
  where mean ≔ sum(v) / n / p,
        size ≔ sqrt(mean / rank),
        drawnW[i < n, a < rank] ≔ normal(seed, (p + i) · rank + a),
        drawnH[a < rank, c < p] ≔ normal(seed, c · rank + a),
        (w, h) ≔ singularStart(v, rank),
        fill ≔ if start = 2 then mean else 0

## The factors after at most `turns` turns from `w` and `h`, the turns taken, and whether the last
## one changed each factor by no more than `tolerance` of its sum. Use it to go on from an earlier
## run.
def refinedFactors(v: n×p, w: n×r, h: r×p, turns: int = 200, tolerance = 1e−4) ≔
  (amounts, transpose(parts), taken, converged)
  require min(v) ≥ 0 else "v must have no negative entry, but it holds {min(v)}"
  require min(w) ≥ 0 else "w must have no negative entry, but it holds {min(w)}"
  require min(h) ≥ 0 else "h must have no negative entry, but it holds {min(h)}"
  where (amounts, parts, taken, converged) ≔
          alternate(0, false, w, transpose(h), v, checkedTurns(turns, tolerance), tolerance)

## A factorisation of `v` into `rank` parts, from the `start` that `nmfStart` describes. A turn
## costs two products with `v`. The coordinates are those that `placeNmf` finds for the final parts.
## Use it over `nmf` to stop on convergence, or to place new rows.
def fitNmf(v: n×p, rank: int, turns: int = 200, tolerance = 1e−4,
           start: int = if rank ≤ min(n, p) then 1 else 0, seed = 0) ≔
  fitNmfFrom(v, w, h, turns, tolerance)
  where (w, h) ≔ nmfStart(v, rank, start, seed)

## As `fitNmf`, from factors of your own.
def fitNmfFrom(v: n×p, w: n×r, h: r×p, turns: int = 200, tolerance = 1e−4) ≔
  NmfModel(amounts, parts, sqrt(max(error, 0)), taken, converged)
  where (last, parts, taken, converged) ≔
          ifSquarable(max(v), refinedFactors(v, w, h, turns, tolerance)),
        amounts ≔ amountsIn(v, parts, true),
        error ≔ sum(v^2) − 2 · sum(amounts · mul(v, transpose(parts)))
                + sum(overlaps(amounts) · overlaps(transpose(parts)))

## The non-negative amounts of the fitted parts that best make up each row of `v`. With `isExact`
## false it stops after 500 passes of coordinate descent, as the step `placeNmf` of a model file does.
def placeNmf(model: NmfModel, v: m×p, isExact: bool = true) ≔ amountsIn(v, model.parts, isExact)
  require min(v) ≥ 0 else "v must have no negative entry, but it holds {min(v)}"

## The rows that the amounts `y` of the fitted parts make up.
def restoreNmf(model: NmfModel, y: m×r) ≔ mul(y, model.parts)

## As `fitNmf`, fitted only to the entries of `v` where `known` is 1; where it is 0, any finite
## number may stand. `restoreNmf` of the coordinates fills those in. A turn takes O(np · rank²)
## time.
def fitMaskedNmf(v: n×p, known: n×p, rank: int, turns: int = 200, tolerance = 1e−4,
                 start: int = if rank ≤ min(n, p) then 1 else 0, seed = 0) ≔
  NmfModel(coordinates, parts, sqrt(sum(known · (seen − mul(coordinates, parts))^2)), taken,
           converged)
  where seen ≔ masked(v, known),
        typical[c] ≔ sum[i](seen[i, c]) / max(sum[i](known[i, c]), 1),
        (w, h) ≔ nmfStart(seen + (1 − known) · typical, rank, start, seed),
        (last, byColumn, taken, converged) ≔
          alternateMasked(0, false, w, transpose(h), seen, known, checkedTurns(turns, tolerance),
                          tolerance),
        parts ≔ transpose(byColumn),
        coordinates ≔ maskedAmounts(seen, known, parts)

## As `placeNmf`, judged only by the entries of `v` where `known` is 1.
def placeMaskedNmf(model: NmfModel, v: m×p, known: m×p) ≔
  maskedAmounts(masked(v, known), known, model.parts)

private def checkedTurns(turns, tolerance) ≔ turns
  require turns ≥ 0 else "turns must be 0 or more, not {turns}"
  require tolerance ≥ 0 else "tolerance must be 0 or more, not {tolerance}"

private def masked(v, known) ≔ ifSquarable(max(v · known), v · known)
  require sum([known ≠ 0 and known ≠ 1]) = 0 else "known must hold only 1 (known) and 0 (missing)"
  require min(v · known) ≥ 0 else "v must have no negative entry, but it holds {min(v · known)}"

# Starts

# Entries that only rounding keeps from zero count as zeros.
private def filled(factor, fill) ≔ if factor > 1e−10 · max(factor) then factor else fill

private def singularStart(v, rank) ≔
  (w · ratio(rightSize, leftSize), transpose(h · ratio(leftSize, rightSize)))
  where vectors ≔ leading(rightVectors(v), rank),
        right ≔ vectors · [significantSingular(leading(singular(v), rank), vectors, rows(v)) > 0],
        left ≔ mul(v, right),
        side ≔ if mass(left) · mass(right) · (1 + 1e−8) ≥ mass(−left) · mass(−right) then 1 else −1,
        w ≔ max(left · side, 0),
        h ≔ max(right · side, 0),
        leftSize ≔ mass(w),
        rightSize ≔ mass(h)

private def mass(u)[a] ≔ sqrt(sum[i](max(u[i, a], 0)^2))

private def ratio(a, b) ≔ if b > 0 then sqrt(a / b) else 0

# Descent. Both factors are held with one column for each part, so one step serves both.

private def overlaps(f) ≔ mul(transpose(f), f)

# One pass over the entries of f from entry a on, toward gram · f = target.
private def descend(a: int, f: r, gram, target) ≔
  if a < r then descend(a + 1, f with [a] ≔ entry, gram, target) else f
  where slope ≔ target[a] − sum[b](gram[a, b] · f[b]),
        entry ≔ if gram[a, a] > 0 then max(f[a] + slope / gram[a, a], 0) else f[a]

private def descended(f, gram: r×r, target)[i] ≔ descend(0, f[i], gram, target[i])

# Under a mask, each row has overlaps of its own.
private def descendedEach(f, grams: n×r×r, target)[i] ≔ descend(0, f[i], grams[i], target[i])

private def isSettled(old, new, tolerance) ≔ sum(abs(new − old)) ≤ tolerance · sum(new)

private def alternate(t, done, w, h, v, turns, tolerance) ≔
  if t < turns and not done
  then alternate(t + 1, settled, newW, newH, v, turns, tolerance) else (w, h, t, done)
  where newW ≔ descended(w, overlaps(h), mul(v, h)),
        newH ≔ descended(h, overlaps(newW), mul(transpose(v), newW)),
        settled ≔ isSettled(w, newW, tolerance) and isSettled(h, newH, tolerance)

private def alternateMasked(t, done, w, h, v, known, turns, tolerance) ≔
  if t < turns and not done
  then alternateMasked(t + 1, settled, newW, newH, v, known, turns, tolerance)
  else (w, h, t, done)
  where newW ≔ descendedEach(w, maskedOverlaps(h, known), mul(v, h)),
        newH ≔ descendedEach(h, maskedOverlaps(newW, transpose(known)), mul(transpose(v), newW)),
        settled ≔ isSettled(w, newW, tolerance) and isSettled(h, newH, tolerance)

private def maskedOverlaps(f: p×r, known: n×p)[i < n, a < r, b < r] ≔ totals[i, a · r + b]
  where pairs[c < p, e < r · r] ≔ f[c, div(e, r)] · f[c, mod(e, r)],
        totals ≔ mul(known, pairs)

# Least squares with no bounds is the answer wherever it has no negative entry, and a good start
# elsewhere.
private def amountsIn(v, parts, isExact) ≔
  if isExact and not isConverged then finished(rough, gram, target) else rough
  where gram ≔ overlaps(transpose(parts)),
        target ≔ mul(v, transpose(parts)),
        (values, vectors) ≔ topEigen(gram, rows(gram)),
        free ≔
          mul(mul(target, vectors),
              transpose(vectors · (if values > 1e−10 · values[0] then 1 / values else 0))),
        (rough, isConverged) ≔ settle(0, false, max(free, 0), gram, target)

# The exact amounts, for the rows that descent still moves. Batches of those bound the memory.
private def finished(f: n×r, gram, target)[i, a] ≔
  if isMoving[i] then solved[div(slot[i], size), mod(slot[i], size), a] else f[i, a]
  where isMoving ≔ excessChange(f, descended(f, gram, target)) > 0,
        order ≔ argsort([not isMoving]),
        slot ≔ argsort(order),
        count ≔ round(sum([isMoving])),
        size ≔ max(min(count, div(1000000, max(r · r, 1))), 1),
        row[b < div(count + size − 1, size), j < size] ≔ order[min(b · size + j, count − 1)],
        starts[b, j, a] ≔ f[row[b, j], a],
        targets[b, j, a] ≔ target[row[b, j], a],
        grams[j < size] ≔ gram,
        solved ≔ solveBatches(0, starts, grams, targets)

private def solveBatches(b, f, grams, targets) ≔
  if b < rows(f)
  then solveBatches(b + 1, f with [b] ≔ nonnegativeSolutions(grams, targets[b], f[b]), grams,
                    targets)
  else f

private def maskedAmounts(v, known, parts) ≔
  if isConverged then rough else nonnegativeSolutions(grams, target, rough)
  where target ≔ mul(v, transpose(parts)),
        grams ≔ maskedOverlaps(transpose(parts), known),
        (rough, isConverged) ≔ settleEach(0, false, 0 · target, grams, target)

private def settle(t, done, f, gram, target) ≔
  if t < 500 and not done then settle(t + 1, isStill(f, new), new, gram, target) else (f, done)
  where new ≔ descended(f, gram, target)

private def settleEach(t, done, f, grams, target) ≔
  if t < 500 and not done then settleEach(t + 1, isStill(f, new), new, grams, target)
  else (f, done)
  where new ≔ descendedEach(f, grams, target)

# Each point is judged by itself, so its amounts do not depend on the points placed with it.
private def isStill(old, new) ≔ max(excessChange(old, new)) ≤ 0

private def excessChange(old, new)[i] ≔ sum[a](abs(new[i, a] − old[i, a]) − 1e−11 · new[i, a])
