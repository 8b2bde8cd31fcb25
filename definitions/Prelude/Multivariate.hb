## Means, spreads and covariances of the columns of a table whose rows are points.

open Prelude.LinearAlgebra
open Prelude.Magnitudes

## The mean of each column. A second pass corrects the rounding of the first, so a large offset
## costs no accuracy and the mean of a constant column is that constant.
def means(x: n×p)[c] ≔ rough[c] + sum[i](x[i, c] − rough[c]) / n
  require n > 0 else "x needs at least 1 row, not 0"
  where rough[c] ≔ sum[i](x[i, c]) / n

## The table less the mean of each column.
def centred(x) ≔ x − means(x)

## The mean squared distance of each column from its mean, with divisor n.
def variances(x: n×p) ≔ ifRepresentable(x, max(meanSquares(x)), meanSquares(x))

## The standard deviation of each column (divisor n), or 1 for a constant column: what
## `standardised` divides by. It serves columns of any magnitude. A column that varies only by
## rounding, at its `precision` (see `Rank`), gets a unit that keeps that variation tiny.
def standardUnits(x: n×p, precision: p = fullPrecision(p)) ≔
  if deviation ≤ max(0.6 · precision, 2^−51) · (abs(means(x)) + deviation) and isConstant = 0
  then max(abs(means(x)), 1) else deviation
  where isConstant ≔ [drift(x) = 0],
        plain ≔ isConstant + sqrt(meanSquares(x)),
        rough ≔ isConstant + drift(x) / n,
        rescaled[c] ≔
          isConstant[c] + rough[c] · sqrt(sum[i](((x[i, c] − means(x)[c]) / rough[c])^2) / n),
        deviation ≔ if sum([plain < 1e−100 or plain = ∞]) = 0 then plain else rescaled

## The table with each column at mean 0 and variance 1 (divisor n). A constant column becomes 0.
##
## Use it before any other method when the columns have different units.
##
## ```example
## standardised([[1, 100, 7], [3, 300, 7]])
## ```
def standardised(x: n×p, precision: p = fullPrecision(p)) ≔ centred(x) / standardUnits(x, precision)

## The p×p sample covariance of the columns, with divisor n − 1. It takes O(np²) time. Use it to see
## which columns vary together.
def covariance(x: n×p) ≔ ifRepresentable(x, max[c](products[c, c]), products)
  require n > 1 else "x needs at least 2 rows, not {n}"
  where products ≔ mul(transpose(centred(x)), centred(x)) / (n − 1)

## The fewest principal components that hold at least `share` of the variance. A share of 1 gives
## the rank of the centred table, and equal rows give 0. It costs at most a whole decomposition on
## the table's shorter side. Use it to choose the `k` of `pca`. For `precision`, see `Rank`.
##
## ```example
## componentsFor([[-9, 0], [9, 0], [0, 1], [0, -1]], 0.95)
## ```
def componentsFor(x: n×p, share, precision: p = fullPrecision(p)) ≔ axesFor(x, share, 0, precision)

## How many of the first `amounts`, none of them negative, add up to at least `share` of them all.
## Use it to choose a number of axes from their strengths.
def countFor(amounts: m, share) ≔ countBefore(amounts, 0, share)

## The principal axes, as columns, that hold `share` of the variance, and up to `extra` more. The
## largest entry of each is positive. Multiply centred rows by them to reduce those rows.
def varianceAxes(x: n×p, share, extra: int = 0) ≔ largestPositive(axes)
  require extra ≥ 0 else "extra must be 0 or more, not {extra}"
  where axes ≔ leading(rightVectors(centred(x)), axesFor(x, share, extra, fullPrecision(p)))

# These two spell out `centred`, so that no centred copy is kept for them to share.
private def meanSquares(x: n×p)[c] ≔ sum[i]((x[i, c] − means(x)[c])^2) / n

private def drift(x: n×p)[c] ≔ sum[i](abs(x[i, c] − means(x)[c]))

# Only where the largest variance is 0 does it take a pass to tell equal rows from an underflow.
private def ifRepresentable(x: n×p, variance, result) ≔
  ifSquarable(if variance > 0 then sqrt(variance) else sum(drift(x)), result)

# Any number of principal axes hold at least as much as that many columns do. So the columns'
# variances bound the count, and the weak axes, which cost most, need not be found. What those hold
# is then known only by a subtraction, which is too rough for a share next to 1.
private def axesFor(x: n×p, share, extra: int, precision) ≔
  min(countBefore(held, tail, share) + extra, found)
  where most ≔ min(n − 1, p),
        total ≔ sum(variances(x)),
        widest ≔ −leading(sort(−variances(x)), most),
        enough ≔ countBefore(widest, max(total − sum(widest), 0), share),
        found ≔ min(enough + (if share < 1 − 1e−6 then min(extra, most) else most), most),
        values ≔ significantSingular(leading(singular(centred(x)), found),
                                     leading(rightVectors(centred(x)), found), n, means(x),
                                     precision),
        held ≔ (−sort(−values) / sqrt(n))^2,
        tail ≔ [found < most] · max(total − sum(held), 0)

# As `countFor`, where further amounts that add up to `tail` follow these.
private def countBefore(amounts: m, tail, share) ≔ sum[a](if rest[a] > spare then 1 else 0)
  require 0 < share ≤ 1 else "share must be above 0 and at most 1, not {share}"
  where rest[a < m] ≔ sum[l](if l ≥ a then amounts[l] else 0) + tail,
        spare ≔ (1 − share) · (1 + 1e−12) · (sum(amounts) + tail)
