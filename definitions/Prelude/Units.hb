## Standardising as a fitted step, so that new rows are put in the units of the fitted ones.

open Prelude.Multivariate

## The `mean` of each column and its `spread` (divisor n), which is 1 for a constant column.
record Standardiser(mean: p, spread: p)

## The step that turns `x` into `standardised(x)`. Use it when rows that come later must be scaled
## as these are. For `precision`, see `Rank`.
def fitStandardiser(x: n×p, precision: p = fullPrecision(p)) ≔
  Standardiser(means(x), standardUnits(x, precision))

## The `precision` of the columns of `z`, which `model` standardised from columns of this
## `precision`. Removing a large mean leaves its rounding error behind.
def standardisedPrecision(model: Standardiser, z: n×p, precision: p = fullPrecision(p)) ≔
  if size > 1e−4
  then min(max(precision, 2^−52) · (1 + 0.2 · abs(model.mean) / model.spread / size), 1)
  else [size > 0]
  where size[c] ≔ sqrt(sum[i](z[i, c]^2) / n)

## The rows `x`, seen before or not, in standard units.
def placeStandardised(model: Standardiser, x: m×p) ≔ (x − model.mean) / model.spread

## The standardised rows `y` in their own units again.
def restoreStandardised(model: Standardiser, y: m×p) ≔ y · model.spread + model.mean
