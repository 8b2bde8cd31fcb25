## Fitted maps whose distances are not Euclidean: the cosine distance, or a table of any kind.

open Prelude.Tsne
open Prelude.Umap

## The fitted rows, to which new ones are measured.
record Reference(points: n×p)

## The `cosineDistance` from each row of `x` to each fitted row.
def cosineTo(model: Reference, x: m×p) ≔ cosineDistance(x, model.points)

## As `nearby`, by `cosineDistance`. It needs no n×n table.
def cosineNearby(x: n×p, k) ≔ sphereNearby(nearby(sphereRows(x), k))

## As `nearbyIn`, by `cosineDistance`.
def cosineNearbyIn(x: m×p, known: n×p, k) ≔
  sphereNearby(nearbyIn(sphereRows(x), sphereRows(known), k))

## As `placeTsne`, for a map that was fitted by `cosineDistance`.
def placeTsneCosine(map: TsneMap, x: m×q) ≔ placeTsneFrom(map.coords, near, map.perplexity)
  where near ≔ cosineNearbyIn(x, map.points, tsneAnchors(rows(map.coords)))

## As `placeTsne`. Row i of `d` holds point i's distances to all the fitted points.
def placeTsneTable(map: TsneMap, d: m×n) ≔
  placeTsneFrom(map.coords, entering(map.coords, d, tsneAnchors(n)), map.perplexity)

## As `placeUmap`, for a map that was fitted by `cosineDistance`.
def placeUmapCosine(map: UmapMap, x: m×q) ≔
  placeUmapFrom(map.coords, cosineNearbyIn(x, map.points, map.neighbours))

## As `placeUmap`. Row i of `d` holds point i's distances to all the fitted points.
def placeUmapTable(map: UmapMap, d: m×n) ≔
  placeUmapFrom(map.coords, entering(map.coords, d, map.neighbours))

private def entering(coords, d, k) ≔ nearbyInOf(d, k)
  require columns(d) = rows(coords)
    else "d needs a column for each of the {rows(coords)} fitted points, but it has {columns(d)}"

## The rows of `x` on the unit sphere, where the cosine distance is half the squared distance. Rows
## of zeros get an axis of their own, which puts them at 1 from all others.
def sphereRows(x: n×p)[i < n, c < p + 1] ≔
  if c < p then unitRows(x)[i, c] else [sum[l](abs(x[i, l])) = 0]

## The `near` points among `sphereRows`, with each Euclidean distance converted to `cosineDistance`.
def sphereNearby(near: Nearby) ≔ Nearby(near.position, near.distance^2 / 2)
