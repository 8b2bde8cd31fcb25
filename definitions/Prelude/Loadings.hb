## Reading a fitted factor model: its covariance, and turning its factors until they are simple.

open Prelude.FactorAnalysis

## The p×p covariance of the rows under the model. Compare it with the data's `covariance` to judge
## the fit.
def factorCovariance(model: FactorModel) ≔ covarianceOf(model.loadings, model.noise)

## The p×p covariance under probabilistic PCA, for a reducer from `fitPca`.
def pcaCovariance(reducer: Reducer) ≔ covarianceOf(loadings, noise)
  where loadings ≔ reducer.axes · sqrt(max(reducer.variance − reducer.noise, 0)),
        noise[c < rows(reducer.axes)] ≔ reducer.noise

## The inverse of a `covariance`. A singular one is refused. Use it for partial correlations and
## Mahalanobis distances.
def precisionOf(covariance: p×p) ≔ solve(covariance, identity(p))

## The same model with its factors turned, at right angles, so that each loading is either large or
## near 0. `balance` is 1 for varimax, which spreads the columns among the factors, and 0 for
## quartimax, which gives each column few factors. The largest loading of a factor is positive. Use
## it before giving names to the factors.
def rotatedFactors(model: FactorModel, balance = 1) ≔
  FactorModel(mul(model.coordinates, turn), model.mean, mul(model.loadings, turn), model.noise,
              mul(model.weights, turn), model.likelihood, model.turns, model.converged)
  require 0 ≤ balance ≤ 1 else "balance must be from 0 to 1, not {balance}"
  where size ≔ max(max(abs(model.loadings)), 1e−300),
        start ≔ identity(columns(model.loadings)),
        found ≔ simplify(0, false, start, model.loadings / size, balance),
        turn ≔ found · axisSigns(mul(model.loadings, found))

private def covarianceOf(loadings, noise)[a, b] ≔
  linear(loadings, loadings)[a, b] + [a = b] · noise[a]

# Each step is the rotation nearest to the criterion's gradient. A trace of the last rotation keeps
# that gradient of full rank when a factor has no loadings.
private def simplify(t, done, turn, loadings: p×k, balance) ≔
  if t < 1000 and not done
  then simplify(t + 1, max(abs(next − turn)) ≤ 1e−10, next, loadings, balance) else turn
  where z ≔ mul(loadings, turn),
        typical[a] ≔ sum[c](z[c, a]^2) / p,
        w ≔ mul(transpose(loadings), z · (z^2 − balance · typical)) + 1e−3 · turn,
        next ≔ polarFactor(w)
