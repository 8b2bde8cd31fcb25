## Layouts that pull neighbours together and push other points apart.

open Prelude.Neighbours
open Prelude.Starts
open Prelude.Umap

## A UMAP of the rows of `x` in `dims` dimensions. More `neighbours` (the point itself counts as
## one) favour the large scale, and a smaller `minDist` packs clusters more tightly.
##
## Use it to see clusters when `tsne` is too slow, or for more than two dimensions. Time and memory
## grow in step with n, apart from the search for neighbours. `Umap.fitUmap` has more settings, and
## lets you place new points.
##
## ```example
## umap([[0, 0], [0, 1], [1, 0], [9, 9], [9, 8], [8, 9]], 1, 3, 0.1, 50)
## ```
def umap(x: n×p, dims: int = 2, neighbours: int = min(15, n), minDist = 0.1,
         turns: int = umapTurns(n), seed: int = 0) ≔
  fitUmap(x, defaultStart(dims), seed, neighbours, minDist, 1, turns).coords
  require dims > 0 else "dims must be 1 or more, not {dims}"

## `n` points drawn evenly from the square from −1 to 1. Use it as the baseline that a layout must
## beat. `state` starts a 32-bit congruential generator.
def randomLayout(n: int, state: int) ≔ 2 · scattered(n, state) − 1
  require n ≥ 0 else "n must be 0 or more, not {n}"

## The plainest layout of neighbours, in the plane. In each of `steps` rounds the points move one
## after another, toward their `k` nearest in `x` and away from `negatives` others drawn at random.
## The step size falls from `rate` to 0, and `state` starts the generator of `randomLayout`.
##
## Use it to study the idea; `umap` draws better maps and uses every core. A round costs
## n·k·`negatives` comparisons.
##
## ```example
## neighbourLayout([[0, 0], [0, 1], [1, 0], [9, 9], [9, 8], [8, 9]], 2, 50)
## ```
def neighbourLayout(x: n×p, k = min(10, n − 1), steps: int = 400, rate = 0.05,
                    negatives: int = 10, state: int = 0) ≔ y
  require steps ≥ 0 else "steps must be 0 or more, not {steps}"
  require rate > 0 else "the rate must be positive, not {rate}"
  require negatives ≥ 0 else "negatives must be 0 or more, not {negatives}"
  where start ≔ 0.1 · (scattered(n, state) − 0.5),
        shift ≔ states(0, negatives),
        factor ≔ states(1, negatives) − shift,
        y ≔ rounds(0, start, states(state, 2 · n)[2 · n], nearest(x, k), steps, rate, factor, shift)
  require max(abs(y)) < ∞ else "the layout flew apart at the rate {rate}; lower it"

private def rounds(t: int, y, state: int, near, steps, rate, factor, shift) ≔
  if t < steps then rounds(t + 1, moved, next, near, steps, rate, factor, shift) else y
  where (moved, next) ≔ moves(0, y, state, near, rate · (1 − t / steps), factor, shift)

private def moves(a: int, y: n×2, state: int, near: int n×k, size, factor, shift) ≔
  if a < n
  then moves(a + 1, y with [a] ≔ moved, later(factor, shift, state, draws), near, size, factor,
             shift)
  else (y, state)
  where draws ≔ rows(shift) − 1,
        other[s < draws] ≔ min(max(div(later(factor, shift, state, s + 1) · n, period), 0), n − 1),
        stranger[s] ≔ [sum[m](if near[a, m] = other[s] then 1 else 0) = 0],
        closeness[s] ≔ 1 / (1 + sum[c]((y[a, c] − y[other[s], c])^2)),
        pull[c] ≔ sum[m](y[a, c] − y[near[a, m], c]),
        push[c] ≔ sum[s](stranger[s] · closeness[s] · (y[a, c] − y[other[s], c])),
        moved[c] ≔ y[a, c] − size / k · (pull[c] − push[c])

# The generator is affine, so it can leap s draws at once, and no draw waits for the one before.
private def later(factor, shift, state, s) ≔
  mod(wrappingAdd(wrappingMul(factor[s], state), shift[s]), period)

private def period ≔ 4294967296

# The first 2n draws, from 0 to 1, as n points.
private def scattered(n, state)[i < n, c < 2] ≔ states(state, 2 · n)[2 · i + c + 1] / period
  require 0 ≤ state < period else "the state must be from 0 to {period − 1}, not {state}"

# The generator's state after each number of draws from 0 to `count`.
private def states(state: int, count: int) ≔ statesFrom(0, same)
  where same[s < count + 1] ≔ state

private def statesFrom(s, all) ≔
  if s + 1 < rows(all)
  then statesFrom(s + 1, all with [s + 1] ≔ mod(1664525 · all[s] + 1013904223, period))
  else all
