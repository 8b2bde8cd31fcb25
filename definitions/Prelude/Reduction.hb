## Reducing each row of a table to k coordinates: principal components, latent semantic analysis,
## classical scaling, kernel PCA, Isomap and non-negative factorisation.
##
## Axes come strongest first. The largest loading of an axis is positive in `pca` and `lsa`, and its
## largest coordinate in the others. The linear methods keep their fitted `Reducer` here; the others
## have theirs in `Scaling`, `KernelPca`, `Isomap` and `Nonnegative`.

open Prelude.Multivariate
open Prelude.Manifold
open Prelude.Scaling
open Prelude.Nonnegative

## A fitted linear reduction. A row is placed by taking away `mean`, projecting on the unit columns
## of `axes` and dividing by `scale`, which is 1 until the reducer is `whitened`.
##
## Each axis has its `singular` value, exactly 0 past the rank of the data, the `variance` of the
## fitted rows along it, and that variance's `share` of the total. For principal components,
## `noise` is the mean variance along the axes that were left out.
record Reducer(mean: p, axes: p×k, scale: k, singular: k, variance: k, share: k, noise: real)

## Each row's first `k` principal components: its coordinates along the directions in which the
## centred rows vary most. Try it first; no other linear map to k axes loses less.
##
## It takes O(np · min(n, p)) time at most, and never forms a matrix on the table's longer side.
##
## ```example
## pca([[0, 0], [3, 4], [9, 12]], 1)
## ```
def pca(x, k) ≔ mul(centred(x), largestPositive(strongest(centred(x), k)))

## Each row's coordinates along the first `k` singular vectors of the table as it stands. Nothing is
## centred, so a zero keeps its meaning: use it on counts of words. It costs as much as `pca`.
##
## ```example
## lsa([[2, 1, 0], [4, 2, 0], [0, 0, 3]], 2)
## ```
def lsa(x, k) ≔ mul(x, largestPositive(strongest(x, k)))

## Positions in `k` dimensions for points of which only the distances `d` are known. An axis with no
## positive eigenvalue left for it is all zeros. It takes O(n²) memory, and about O(n²k) time. Use
## it to draw a map from dissimilarities.
##
## ```example
## classicalScaling([[0, 3, 4], [3, 0, 5], [4, 5, 0]], 2)
## ```
def classicalScaling(d, k) ≔ fitScaling(d, k).coordinates

## The first `k` principal components in the feature space of the Gaussian kernel of width `g`. Use
## it to part rings and curved clusters. It takes O(n²) memory.
##
## ```example
## kernelPca([[0, 0], [0, 1], [9, 9], [9, 8]], 0.1, 1)
## ```
def kernelPca(x, g, k) ≔ ifMeasurable(x, x, fitIndefiniteGram(rbf(x, x, g), k).coordinates)

## Positions in `k` dimensions that keep the distances along links from each point to its
## `neighbours` nearest, ties included. Use it to flatten one curved sheet. A graph in pieces is
## refused; `fitIsomap` bridges one. It takes O(n²) memory.
##
## ```example
## isomapCoords([[0, 2], [0, 1], [0, 0], [1, 0], [2, 0], [2, 1], [2, 2]], 1, 1)
## ```
def isomapCoords(x: n×p, neighbours: int, k) ≔ fitIndefiniteGram(−0.5 · paths^2, k).coordinates
  require 0 < neighbours < n
    else "neighbours must be from 1 to {n − 1}, one less than the number of points, not {neighbours}"
  where paths ≔ twoWayGeodesics(x, neighbours),
        farthest ≔ argmax(paths[0])
  require paths[0, farthest] < 1e12
    else "the graph is in pieces, with no path from point 0 to point {farthest}; raise neighbours, or use fitIsomap"

## Non-negative factors (w, h), n×rank and rank×p, whose product is near `v`, after `turns` turns
## from a random start. Use it where each row is a sum of parts, such as topics or spectra. A turn
## costs two products with `v`. `fitNmf` has better starts and stops by itself.
##
## ```example
## mul(w, h) where (w, h) ≔ nmf([[2, 1, 0], [4, 2, 0], [0, 0, 3]], 2)
## ```
def nmf(v, rank, turns = 200, seed = 0) ≔ (w, h)
  where (w0, h0) ≔ nmfStart(v, rank, 0, seed),
        (w, h, taken, converged) ≔ refinedFactors(v, w0, h0, turns, 0)

## The `Reducer` of `pca`. Its variances have the divisor n − 1. Use it to place new rows, or to
## read each axis's share of the variance. For `precision`, see `Rank`.
def fitPca(x: n×p, k, precision: p = fullPrecision(p)) ≔
  principal(x, values, largestPositive(axes), precision)
  where (values, axes) ≔ significantPairs(centred(x), checkedCount(x, k), means(x), precision)

## The `Reducer` of `lsa`. Its variances have the divisor n, and need not descend. Use it to place
## new documents among the same topics.
def fitLsa(x: n×p, k, precision: p = fullPrecision(p)) ≔
  Reducer(origin, axes, ones(k), values, variance, shares(variance, total), 0)
  where origin[c < p] ≔ 0.0,
        (values, vectors) ≔ significantPairs(x, checkedCount(x, k), origin, precision),
        axes ≔ largestPositive(vectors),
        variance ≔ variances(mul(x, axes)),
        total ≔ sum(variances(x))

## The fewest axes of `lsa` that hold at least `share` of the variance, as `componentsFor` counts
## those of `pca`. It costs a whole decomposition on the table's shorter side.
def topicsFor(x: n×p, share, precision: p = fullPrecision(p)) ≔
  countFor(whole.variance · [whole.singular > 0], share)
  where whole ≔ fitLsa(x, min(n, p), precision)

## Classical scaling of the Euclidean distances between the rows of `x`, with no n×n table. It is
## `fitPca` with the signs of `classicalScaling`, whose eigenvalues are the squares of `singular`.
def fitEuclideanScaling(x: n×p, k, precision: p = fullPrecision(p)) ≔
  principal(x, values, axes · axisSigns(mul(centred(x), axes)), precision)
  where (values, axes) ≔ significantPairs(centred(x), checkedCount(x, k), means(x), precision)

## The eigenvalues of classical scaling, for a reducer from `fitEuclideanScaling`.
def scalingValues(reducer: Reducer) ≔ reducer.singular^2

## The same reducer, scaled so that the fitted rows have variance 1 along each axis that has any.
## Use it before a method that expects columns of equal spread.
def whitened(reducer: Reducer) ≔
  Reducer(reducer.mean, reducer.axes, scale, reducer.singular, variance, reducer.share,
          reducer.noise)
  where variance ≔ reducer.variance,
        scale ≔ if variance > 0 and reducer.singular > 0 then sqrt(variance) else 1

## The coordinates of the rows `x`, seen before or not, in O(npk) time.
##
## ```example
## place(fitPca([[0, 0], [3, 4], [9, 12]], 1), [[6, 8]])
## ```
def place(reducer: Reducer, x: n×p) ≔ mul(x − reducer.mean, reducer.axes / reducer.scale)

## The rows that the coordinates `y` stand for. It undoes `place`, but for what the axes left out.
def restore(reducer: Reducer, y: n×k) ≔
  mul(y · reducer.scale, transpose(reducer.axes)) + reducer.mean

private def strongest(x: n×p, k) ≔ leading(rightVectors(x), checkedCount(x, k))

private def checkedCount(x: n×p, k: int) ≔ k
  require 0 < k ≤ min(n, p)
    else "k must be from 1 to {min(n, p)} for {n} rows of {p} columns, not {k}"

private def principal(x: n×p, values: k, axes, precision) ≔
  Reducer(means(x), axes, ones(k), values, variance, shares(variance, total), noise)
  where variance ≔ values · (values / max(n − 1, 1)),
        byColumn ≔ variances(x) · (n / max(n − 1, 1)),
        total ≔ sum(byColumn),
        error ≔ (2 · precision · (sqrt(byColumn) + abs(means(x))))^2,
        residual[c] ≔ byColumn[c] − sum[a](variance[a] · axes[c, a]^2),
        # A difference that is lost in the rounding of the total may still be clear in a column.
        remainder ≔
          if total − sum(variance) > 1e−13 · total + sum(error) then total − sum(variance)
          else sum(if residual > 1e−9 · byColumn + error then residual else 0),
        noise ≔ if k < min(n, p) then remainder / (min(n, p) − k) else 0

private def shares(variance, total) ≔ if total > 0 then variance / total else 0

private def ones(k)[a < k] ≔ 1.0
