## Independent component analysis by FastICA: the rotation of whitened data whose coordinates are
## least like normal draws.

open Prelude.Multivariate

## A fitted separation. A centred row times `unmixing` gives its sources, which for the fitted rows
## are `coordinates`, each of variance 1 (divisor n). Column a of `mixing` is what source a adds to
## a row, and the sources that add most come first. `whitening` is the step before the rotation. If
## `converged` is false, the `turns` taken reached their cap first.
record IcaModel(coordinates: n×k, mean: p, unmixing: p×k, mixing: p×k, whitening: p×k,
                turns: int, converged: bool)

## `k` independent sources of the rows of `x`. `contrast` is 0 for log cosh, which suits most data,
## 1 for a Gaussian, which resists outliers, and 2 for the fourth power. It stops once the cosine of
## each axis with its last value is within `tolerance` of 1. After a PCA, a turn takes O(nk²) time.
## Use it over `fastIca` to see whether the search converged, or to place new rows. For
## `precision`, see `Rank`.
def fitFastIca(x: n×p, k: int, contrast: int = 0, turns: int = 200, tolerance = 1e−4, seed = 0,
               precision: p = fullPrecision(p)) ≔
  IcaModel(placed · signs, means(x), unmixing · signs, mul(axes · spread, ordered) · signs,
           whitening, taken, converged)
  require n > 1 else "x needs at least 2 rows, not {n}"
  require 0 < k ≤ min(n − 1, p)
    else "k must be from 1 to {min(n − 1, p)} for {n} rows of {p} columns, not {k}"
  require 0 ≤ contrast ≤ 2
    else "contrast must be 0 (log cosh), 1 (Gaussian) or 2 (fourth power), not {contrast}"
  require turns > 0 else "turns must be 1 or more, not {turns}"
  require tolerance ≥ 0 else "tolerance must be 0 or more, not {tolerance}"
  where (values, vectors) ≔ significantPairs(centred(x), k, means(x), precision),
        spread ≔ values / sqrt(n)
  require min(spread) > 0
    else "the centred rows have rank {sum[a](if spread[a] > 0 then 1 else 0)}, too low for k = {k} sources"
  where axes ≔ largestPositive(vectors),
        whitening ≔ axes / spread,
        white ≔ mul(centred(x), whitening),
        drawn[a < k, b < k] ≔ normal(seed, a · k + b),
        (rotation, taken, converged) ≔
          rotate(0, false, polarFactor(drawn), white, contrast, turns, tolerance),
        weakness[b] ≔ −sum[a]((spread[a] / spread[0] · rotation[a, b])^2),
        ordered[a, b] ≔ rotation[a, argsort(weakness)[b]],
        unmixing ≔ mul(whitening, ordered),
        placed ≔ mul(white, ordered),
        signs ≔ axisSigns(placed)

## The sources of the rows `x`, seen before or not.
def placeFastIca(model: IcaModel, x: m×p) ≔ mul(x − model.mean, model.unmixing)

## The rows that the sources `y` mix into. Set a column of `y` to 0 to remove that source.
def restoreFastIca(model: IcaModel, y: m×k) ≔ mul(y, transpose(model.mixing)) + model.mean

# Hyvärinen's fixed-point step, on all columns of w at once. A step that loses an axis, as on data
# too small or too regular to prefer one, is not taken, and the search does not converge. A search
# that is still going after 100 steps is probably in a cycle, which shorter steps break.
private def rotate(t, done, w, white: n×k, contrast, turns, tolerance) ≔
  if t < turns and not done
  then rotate(t + 1, sound and change ≤ tolerance, damped, white, contrast, turns, tolerance)
  else (w, t, done)
  where y ≔ mul(white, w),
        (slope, curve) ≔
          if contrast = 0 then moments(white, tanh(y), 1 − tanh(y)^2)
          else if contrast = 1 then moments(white, y · exp(−y^2 / 2), (1 − y^2) · exp(−y^2 / 2))
          else moments(white, y · y^2, 3 · y^2),
        step ≔ slope − w · curve,
        sound ≔ min(singular(step)) > 1e−10,
        next ≔ if sound then polarFactor(step) else w,
        alignment[b] ≔ sum[a](next[a, b] · w[a, b]),
        change ≔ max(1 − abs(alignment)),
        damped ≔ if t < 100 then next else polarFactor(3 · w + next · sign(alignment))

private def moments(white: n×k, first, second) ≔ (mul(transpose(white), first) / n, curve)
  where curve[b] ≔ sum[i](second[i, b]) / n
