## How faithful a layout `y` is to the data `x`. Row i of each is the same point.
##
## The measures of neighbours compare all pairs but keep only `k` numbers for each point. Ties go to
## the earlier row. The measures of distance first bring both sides to one mean distance, since a
## layout has no unit.

open Prelude.Links

# Neighbours

## The share of each point's `k` nearest in `x` that are also among its `k` nearest in `y`, averaged
## over the points. It is the measure to report for t-SNE and UMAP; set it beside `chanceLevel`.
##
## ```example
## preservation([[0], [1], [3], [7]], [[0], [1], [7], [3]], 1)
## ```
def preservation(x: n×p, y: n×d, k) ≔ common(nearest(x, k), nearest(y, k)) / (n · k)

## As `preservation`, for points of which only the table of distances `d` is known.
def tablePreservation(d: n×n, y: n×e, k) ≔ common(smallest(toOthers, k), nearest(y, k)) / (n · k)
  require 0 < k < n else "k must be from 1 to {n − 1}, one less than the number of points, not {k}"
  where toOthers[i, j] ≔ if i = j then ∞ else d[i, j]

## As `preservation`, for each point's `k` farthest. Use it to see whether a layout keeps the large
## scale: linear projections mostly do, and layouts of neighbours do not.
def farPreservation(x: n×p, y: n×d, k: int) ≔
  ifMeasurable(x, x, ifMeasurable(y, y, commonFar(0, 0, x, y, k) / (n · k)))
  require 0 < k < n else "k must be from 1 to {n − 1}, one less than the number of points, not {k}"

## The `preservation` that a random layout of `n` points has on average.
def chanceLevel(n: int, k: int) ≔ k / (n − 1)
  require 0 < k < n else "k must be from 1 to {n − 1}, one less than the number of points, not {k}"

## How far the `k` nearest in `y` can be believed, from 0 to 1 (Venna and Kaski, 2001). Each false
## neighbour costs the number of places by which it misses the `k` nearest in `x`, so unlike
## `preservation` it forgives near misses. `k` must be less than half the number of points.
##
## ```example
## trustworthiness([[0], [1], [3], [7]], [[0], [1], [7], [3]], 1)
## ```
def trustworthiness(x: n×p, y: n×d, k: int) ≔
  ifMeasurable(x, x, 1 − 2 · missed / n / k / (2 · n − 3 · k − 1))
  require 0 < 2 · k < n
    else "k must be from 1 to {div(n − 1, 2)}, less than half the number of points, not {k}"
  where shown ≔ nearest(y, k),
        apart ≔ squared(x, x),
        reach[i, m] ≔ sum[c]((x[i, c] − x[shown[i, m], c])^2),
        # Distances that differ only by rounding are tied, and then the earlier row is ahead.
        above ≔ reach · (1 + 1e−11) + 1e−322,
        below ≔ reach · (1 − 1e−11),
        ahead[i, m] ≔
          sum[j]([apart[i, j] < (if j < shown[i, m] then above[i, m] else below[i, m])]),
        itself[i, m] ≔ [i < shown[i, m] or reach[i, m] > 0],
        missed ≔ sum(max(ahead − itself + 1 − k, 0))

## How well the `k` nearest in `x` stay together in `y`, from 0 to 1: `trustworthiness` with the two
## exchanged. It falls when a layout tears the data apart.
def continuity(x: n×p, y: n×d, k: int) ≔ trustworthiness(y, x, k)

private def common(a: int n×k, b: int n×k) ≔ sum[i, m, l]([a[i, m] = b[i, l]])

# Rows are taken a block at a time, so that only one block's distances exist.
private def commonFar(first, total, x: n×p, y, k) ≔
  if first < n
  then commonFar(first + 64, total + common(farthest(x, first, k), farthest(y, first, k)), x, y, k)
  else total

private def farthest(x: n×p, first: int, k) ≔ smallest(nearness, k)
  where block[i < min(64, n − first)] ≔ x[first + i],
        nearness[i, j] ≔ if first + i = j then ∞ else −squared(block, x)[i, j]

# Distances

## The mean distance between two different rows of `x`.
def meanDistance(x: n×p) ≔ ifMeasurable(x, x, sum(lengths(x)) / n / (n − 1))
  require n > 1 else "a distance needs at least 2 points, not {n}"

## Kruskal's stress $\sqrt{\sum (d_{ij} - \hat d_{ij})^2 / \sum d_{ij}^2}$, where $d$ is the
## distance in `x` and $\hat d$ the rescaled distance in `y`. It is 0 when all distances keep their
## proportions. Use it for methods that aim to keep distances. It stores no n×n array.
def stress(x: n×p, y: n×d) ≔ sqrt(sum((relative(x) − relative(y))^2) / sum(relative(x)^2))

## The pairs of points in a band, and the least, the 10th percentile, the 90th percentile and the
## greatest of their true distances.
record Band(pairs: int, least: real, low: real, high: real, greatest: real)

## The true distances of the pairs that `y` shows at its mean distance, give or take the share
## `width`. The wider their range, the less a distance in the picture says. It stores n×n numbers,
## so take a sample of a large table.
def distanceBand(x: n×p, y: n×d, width = 0.05) ≔
  Band(pairs, ordered[0], ordered[div(pairs, 10)], ordered[div(9 · pairs, 10)], ordered[pairs − 1])
  require n > 1 else "a distance needs at least 2 points, not {n}"
  require width ≥ 0 else "the width must be 0 or more, not {width}"
  where inside[i, j] ≔ if abs(relative(y)[i, j] − 1) ≤ width and i < j then 1 else 0,
        count[j] ≔ sum[i](inside[i, j]),
        pairs ≔ sum(count)
  require pairs > 0 else "no pair in y is within {width} of the mean distance; raise the width"
  where place ≔ numbered(0, offsets(count), inside),
        # Only the pairs in the band are listed, measured and sorted.
        pair[e < pairs] ≔ round(sum[i, j]([place[i, j] = e] · (i · n + j))),
        apart[e] ≔ sqrt(sum[c]((x[mod(div(pair[e], n), n), c] − x[mod(pair[e], n), c])^2)),
        ordered ≔ ifMeasurable(x, x, sort(apart))

# From row i on, each 1 in the table becomes the `next` number of its column, and each 0 becomes −1.
private def numbered(i, next, marks) ≔
  if i < rows(marks)
  then numbered(i + 1, next + marks[i], marks with [i] ≔ (if marks[i] = 1 then next else −1))
  else marks

## How much two layouts of the same points disagree: the mean over pairs of the difference between
## their two distances as a share of the larger, and the share of pairs for which that exceeds a
## half. Use it on two seeds to see how much of a picture is chance. It stores no n×n array.
def runSpread(y1: n×d, y2: n×e) ≔ (sum(change) / pairs, sum([change > 0.5]) / pairs)
  where pairs ≔ n · (n − 1),
        change ≔ abs(relative(y1) − relative(y2)) / max(relative(y1), relative(y2), 1e−9)

# `meanDistance` has judged the magnitude, so `distance` need not.
private def lengths(x) ≔ sqrt(squared(x, x))

# Each distance as a multiple of the mean.
private def relative(x) ≔ lengths(x) / mean
  where mean ≔ meanDistance(x)
  require mean > 0 else "all the points are at one place, so their distances have no proportions"
