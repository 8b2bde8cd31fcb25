## Factor analysis: each row is a mix of k hidden standard normal factors, plus independent noise
## whose variance differs from column to column.

open Prelude.Reduction

## A fitted factor model, whose covariance is `loadings` times its transpose plus the variances
## `noise` on the diagonal. A centred row times `weights` gives its expected factors, which for the
## fitted rows are `coordinates`. `likelihood` is the log-likelihood of all fitted rows. If
## `converged` is false, the `turns` taken reached their cap first.
record FactorModel(coordinates: n×k, mean: p, loadings: p×k, noise: p, weights: p×k,
                   likelihood: real, turns: int, converged: bool)

## The likeliest model with `k` factors. It stops once a turn adds no more than `tolerance` to the
## log-likelihood. The units of the columns do not matter. After one decomposition of the table,
## each turn decomposes one of at most min(n, p) rows. Use it over `factorAnalysis` to read the
## loadings, or to place new rows. For `precision`, see `Rank`.
def fitFactorAnalysis(x: n×p, k: int, turns: int = 1000, tolerance = 1e−2,
                      precision: p = fullPrecision(p)) ≔
  FactorModel(placed · signs, means(x), loadings · signs, noise, weights · signs,
              likelihood − n · sum(log(unit)), taken, converged)
  require n > 1 else "x needs at least 2 rows, not {n}"
  require 0 < k ≤ p else "k must be from 1 to {p}, the number of columns, not {k}"
  require turns > 0 else "turns must be 1 or more, not {turns}"
  require tolerance ≥ 0 else "tolerance must be 0 or more, not {tolerance}"
  where unit ≔ standardUnits(x, precision),
        root ≔ shortened(centred(x) / unit) / sqrt(n),
        ones[c < p] ≔ 1.0,
        none[c < p, a < k] ≔ 0.0,
        (pattern, unique, likelihood, taken, converged) ≔
          improve(0, false, −∞, none, ones, ones, root, n, turns, tolerance),
        loadings[c, a] ≔ pattern[c, a] · unit[c],
        noise ≔ ifSquarable(max(unit), ifSquarable(min(unit), unique · unit^2)),
        # The columns of the pattern are at right angles once divided by the noise's root.
        precision[a] ≔ 1 + sum[c](pattern[c, a]^2 / unique[c]),
        weights[c, a] ≔ pattern[c, a] / (unique[c] · unit[c] · precision[a]),
        placed ≔ mul(centred(x), weights),
        signs ≔ axisSigns(placed)

## The expected factors of the rows `x`, seen before or not.
def placeFactorAnalysis(model: FactorModel, x: m×p) ≔ mul(x − model.mean, model.weights)

## The model with the `weights` that its `loadings` and `noise` imply. Use it after changing those.
def reweightedFactors(model: FactorModel) ≔
  FactorModel(model.coordinates, model.mean, model.loadings, model.noise,
              factorWeights(model.loadings, model.noise), model.likelihood, model.turns,
              model.converged)
  require min(model.noise) > 0 else "noise must be above 0, but it holds {min(model.noise)}"

## The expected rows, given the factors `y`.
def restoreFactorAnalysis(model: FactorModel, y: m×k) ≔
  mul(y, transpose(model.loadings)) + model.mean

## The log-density of each row of `x` under the model. On rows held out of the fit, its mean is a
## fair way to choose the number of factors.
def factorLikelihood(model: FactorModel, x: m×p) ≔
  logDensity(x − model.mean, model.loadings, model.noise)

## The log-density of each row of `x` under probabilistic PCA: the factor model with the axes and
## variances of a reducer from `fitPca`, and the same noise in every column.
def pcaLikelihood(reducer: Reducer, x: m×p) ≔ logDensity(x − reducer.mean, loadings, noise)
  where level ≔ if columns(reducer.axes) = p then min(reducer.variance) else reducer.noise
  require level > 0
    else "the fitted rows have no variance along some direction, so they have no density"
  where loadings ≔ reducer.axes · sqrt(max(reducer.variance − level, 0)),
        noise[c < p] ≔ level

# A table of min(n, p) rows with the same products between its columns.
private def shortened(z: n×p) ≔
  transpose(leading(rightVectors(z), rank) · leading(singular(z), rank))
  where rank ≔ min(n − 1, p)

# For given noise, the likeliest loadings come from the singular pairs of the table divided by the
# noise's root; the next noise is what those leave of each variance.
private def improve(t, done, likelihood, pattern, noise, next, root, n, turns, tolerance) ≔
  if t < turns and not done
  then improve(t + 1, gained − likelihood ≤ tolerance, gained, newPattern, next, left, root, n,
               turns, tolerance)
  else (pattern, noise, likelihood, t, done)
  where scaled ≔ root / sqrt(next),
        excess ≔ max(leading(singular(scaled), columns(pattern))^2 − 1, 0),
        axes ≔ leading(rightVectors(scaled), columns(pattern)),
        newPattern[c, a] ≔ axes[c, a] · sqrt(excess[a]) · sqrt(next[c]),
        variance[c] ≔ sum[i](root[i, c]^2),
        gained ≔
          −n / 2 · (sum(log(2 · pi · next) + variance / next) + sum(log(1 + excess) − excess)),
        left[c] ≔ max(variance[c] − sum[a](newPattern[c, a]^2), 1e−8)

# Both the inverse and the determinant of the covariance follow from a k×k problem.
private def logDensity(z, loadings, noise)[i] ≔ −0.5 · (misfit[i] + volume)
  where factors ≔ mul(z, factorWeights(loadings, noise)),
        rest ≔ z − mul(factors, transpose(loadings)),
        misfit[i] ≔ sum[c](rest[i, c]^2 / noise[c]) + sum[a](factors[i, a]^2),
        volume ≔ sum(log(2 · pi · noise))
                 + sum(log(max(eigenvalues(factorPrecision(loadings, noise)), 1)))

# The inverse covariance of the factors, given a row.
private def factorPrecision(loadings, noise) ≔
  identity(columns(loadings)) + mul(transpose(loadings), transpose(transpose(loadings) / noise))

private def factorWeights(loadings, noise) ≔
  transpose(solve(factorPrecision(loadings, noise), transpose(loadings) / noise))
