## Locally linear embedding, factor analysis and independent components, each as one call.
##
## The largest coordinate of each axis is positive. For settings, diagnostics and the placing of new
## rows, use the fitted models of `LocallyLinear`, `FactorAnalysis` and `Independent`.

open Prelude.LocallyLinear
open Prelude.FactorAnalysis
open Prelude.Independent

## Coordinates in `k` dimensions in which each row is still the same mix of its `neighbours`
## nearest. Use it to flatten a smooth, evenly sampled sheet with no n×n table. A graph in pieces is
## refused. A connected one gets more neighbours if the map would collapse, as in `fitLle`.
##
## ```example
## lle([[0, 0], [1, 1], [2, 3], [3, 6], [4, 10]], 2, 1)
## ```
def lle(x, neighbours, k) ≔ model.coordinates
  where model ≔ fitLle(x, neighbours, k)
  require model.pieces = 1
    else "the graph of neighbours falls into {model.pieces} pieces; raise neighbours, or embed each piece by itself"

## Each row's expected values of `k` hidden factors. Use it in place of `pca` when the columns
## differ in their units or in how noisy they are.
##
## ```example
## factorAnalysis([[1, 20, 2], [2, 10, 1], [3, 40, 5], [4, 30, 3], [5, 60, 4]], 1)
## ```
def factorAnalysis(x, k) ≔ model.coordinates
  where model ≔ fitFactorAnalysis(x, k, 100000)
  require model.converged
    else "the fit did not converge in {model.turns} iterations; use fitFactorAnalysis with a larger tolerance"

## Each row's values of `k` independent sources, each of variance 1. Use it to separate signals that
## were mixed linearly; at most one of them may be normally distributed.
##
## ```example
## fastIca([[3, 2], [1, 0], [-1, 0], [-3, -2]], 2)
## ```
def fastIca(x, k) ≔ model.coordinates
  where model ≔ fitFastIca(x, k, 0, 5000)
  require model.converged
    else "the search did not converge in {model.turns} iterations, so the data may not hold {k} independent sources; lower k, or use fitFastIca"
