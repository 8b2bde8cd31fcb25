## Isomap as a fitted model: classical scaling of the distances along a graph of neighbours.
##
## Each point is linked to exactly `neighbours` others, ties going by position, and a graph in
## pieces is bridged by the shortest link between each two of them.

open Prelude.Graphs
open Prelude.Scaling

## A fitted Isomap: the fields of a `ScalingModel`, the fitted `points`, and the lengths of the
## `paths` from each of them to the m reference points. If `pieces` is above 1, the graph needed
## bridges, and distances between its pieces mean little.
record IsomapModel(coordinates: n×k, values: k, centre: m, weights: m×k, points: n×p, paths: n×m,
                   neighbours: int, pieces: int)

## Isomap of the rows of `x`, to `k` axes. It takes O(n²) memory; past some 20,000 rows, use
## `fitLandmarkIsomap`. Use it over `isomapCoords` to place new rows, or when the graph may be in
## pieces. `precision` is the relative rounding error of the data, as in `fitGram`.
def fitIsomap(x: n×p, neighbours, k, precision = 0) ≔
  modelOf(fitIndefiniteGram(−0.5 · paths^2, k, precision), x, paths, neighbours, pieces)
  where everyPoint[i < n] ≔ i,
        (paths, pieces) ≔ bridgedPaths(x, neighbours, everyPoint)

## Isomap from the paths to m = `landmarks` points drawn at random. It takes O(nm) memory, and time
## nearly linear in n after the search for neighbours.
def fitLandmarkIsomap(x: n×p, neighbours, k, landmarks: int = min(n, 200), seed = 0,
                      precision = 0) ≔
  modelOf(fitLandmarkScaling(paths, chosen, k, precision), x, paths, neighbours, pieces)
  where chosen ≔ landmarksAmong(n, landmarks, seed),
        (outward, pieces) ≔ bridgedPaths(x, neighbours, chosen),
        paths ≔ transpose(outward)

## Isomap of points known only by their distances `d`, in any metric. The model's `points` have no
## columns, so place new points with `placeIsomapTable`.
def fitIsomapTable(d: n×n, neighbours, k, precision = 0) ≔
  modelOf(fitIndefiniteGram(ifSquarable(max(paths), −0.5 · paths^2), k, precision), none, paths,
          neighbours, pieces)
  # A table that lists only some distances marks the others, its diagonal too, by a huge number.
  where diagonal[i] ≔ if d[i, i] < 1e300 then d[i, i] else 0
  require max(diagonal) ≤ 0.01 · max(max(d), 0)
    else "d must be 0 on its diagonal, but entry [{argmax(diagonal)}, {argmax(diagonal)}] is {max(diagonal)}; for similarities, use kernel PCA"
  where (paths, pieces) ≔ bridgedTable(d, neighbours),
        none[i < n, c < 0] ≔ 0.0

## The coordinates of the rows `x`, seen before or not. Each enters the graph through its nearest
## fitted points.
def placeIsomap(model: IsomapModel, x: r×p) ≔
  entering(model, nearbyIn(x, model.points, model.neighbours))

## Coordinates for new points. Row i of `d` holds point i's distances to all the fitted points.
def placeIsomapTable(model: IsomapModel, d: r×n) ≔ entering(model, nearbyInOf(d, model.neighbours))
  require n = rows(model.paths)
    else "d needs a column for each of the {rows(model.paths)} fitted points, but it has {n}"

## How far the inner products of a whole Isomap's coordinates are from those that its paths call
## for: the root of the summed squares, over n. Compare it across `k` to choose the dimension.
def isomapError(model: IsomapModel) ≔
  sqrt(max(sum((gram / unit)^2) − sum(max(model.values / unit, 0)^2), 0)) / n · unit
  where n ≔ rows(model.paths)
  require columns(model.paths) = n
    else "the error needs the paths between all points, but this model has only those to landmarks"
  where products[i < n, j < n] ≔ −0.5 · model.paths[i, j]^2,
        gram ≔ centreKernel(products),
        # The squares of these products would be fourth powers of the data.
        unit ≔ if model.values[0] > 0 then model.values[0] else 1

private def modelOf(fit: ScalingModel, points, paths, neighbours, pieces) ≔
  IsomapModel(fit.coordinates, fit.values, fit.centre, fit.weights, points, paths, neighbours,
              pieces)

private def entering(model: IsomapModel, near: Nearby) ≔
  ifSquarable(max(max(near.distance), 1), mul(−0.5 · paths^2 − model.centre, model.weights))
  where paths[i, j] ≔ min[a](near.distance[i, a] + model.paths[near.position[i, a], j])
