## UMAP (McInnes, Healy and Melville, 2018): a layout of the fuzzy graph of nearest neighbours.
##
## All points move at once in each turn, so one seed gives one map on any number of threads.
## `Layout.umap` is the short form.

open Prelude.Unfolding

## How surely each point is linked with each of its k near points, from their `distance`s: 1 up to
## the nearest that is not at 0, then falling at the rate that makes the row sum to $\log_2(k + 1)$.
def memberships(distance: n×k)[i, m] ≔ exp(−gap[i, m] / width[i])
  require k > 0 else "each point needs at least 1 neighbour"
  require min(distance) ≥ 0 else "a distance cannot be negative, but one is {min(distance)}"
  where nearest[i] ≔ min[m](if distance[i, m] > 0 then distance[i, m] else ∞),
        gap[i, m] ≔ max(distance[i, m] − nearest[i], 0),
        mean[i] ≔ max(sum[m](distance[i, m]) / k, 1e−290),
        width[i] ≔ search(28, log(1e−3 · mean[i]), log(4 · k · mean[i]), gap[i], log2(k + 1))

# Bisects the logarithm of the width.
private def search(0, low, high, gap, goal) ≔ exp((low + high) / 2)
private def search(t, low, high, gap, goal) ≔
  search(t − 1, if isWide then low else middle, if isWide then middle else high, gap, goal)
  where middle ≔ (low + high) / 2,
        isWide ≔ sum[m](exp(−min(gap[m] · exp(−middle), 100))) > goal

## The a and b for which the likeness $1 / (1 + a d^{2b})$ of two points in the layout best fits a
## curve that is 1 up to `minDist` and then falls by a factor of e with each `spread`.
def likenessCurve(minDist = 0.1, spread = 1) ≔ (exp(logA) / spread^(2 · b), b)
  require spread > 0 else "the spread must be positive, not {spread}"
  require 0 ≤ minDist ≤ spread else "minDist must be from 0 to the spread, {spread}, not {minDist}"
  where d[s < 299] ≔ 3 · (s + 1) / 299,
        (logA, b) ≔ fitCurve(40, 0, 1, 2 · log(d), exp(−max(d − minDist / spread, 0)))

# Gauss–Newton steps. In the logarithm u of d², the likeness is a logistic curve.
private def fitCurve(0, logA, b, u, goal) ≔ (logA, b)
private def fitCurve(t, logA, b, u, goal) ≔
  fitCurve(t − 1, logA + (uu · r − us · ru) / area, b + (ss · ru − us · r) / area, u, goal)
  where fit ≔ 1 / (1 + exp(logA + b · u)),
        slope ≔ fit · (1 − fit),
        ss ≔ sum(slope^2), us ≔ sum(u · slope^2), uu ≔ sum((u · slope)^2),
        r ≔ sum(slope · (fit − goal)), ru ≔ sum(u · slope · (fit − goal)),
        area ≔ ss · uu − us^2

## A fitted UMAP: the rows that it was fitted on, their coordinates, and its count of neighbours.
record UmapMap(points: n×p, coords: n×d, neighbours: int)

## The `UmapMap` of the rows of `x`, from `defaultStart(dims)` or a `start` with a row for each.
## Equal rows are one point. `neighbours` counts the point itself; more of them favour the large
## scale. The other settings are those of `umapFrom`. Use it over `umap` to place new rows.
def fitUmap(x: n×p, start: r×d = defaultStart(), seed: int = 0, neighbours: int = min(15, n),
            minDist = 0.1, spread = 1, turns: int = umapTurns(n), rate = 1, negatives: int = 5,
            repulsion = 1) ≔
  UmapMap(x, coords, neighbours)
  require n > 1 else "UMAP needs at least 2 points, not {n}"
  require 1 < neighbours ≤ n
    else "neighbours must be from 2 to {n}, the number of points, not {neighbours}"
  where (distinct, points) ≔ distinctRows(x),
        near ≔ nearby(points, min(neighbours, rows(points)) − 1),
        y ≔ umapFrom(near, distinctStart(distinct, points, near, start, seed), seed, minDist,
                     spread, turns, rate, negatives, repulsion),
        coords[i] ≔ y[distinct.pointIndex[i]]

## The usual number of turns for `n` points. A large table gets fewer, to save time.
def umapTurns(n: int) ≔ if n ≤ 10000 then 400 else 200

## The layout of points known only by their `near` points, for distances of any kind.
##
## A smaller `minDist` packs clusters more tightly, and `spread` sets the scale of the map. The step
## size is in proportion to `rate`, and falls to 0 over the `turns`. For each unit of its links' weight, a point is
## pushed by about `negatives` points drawn with `seed`, each with the strength `repulsion`. A turn
## takes time in step with the number of links.
def umapFrom(near: Nearby, start: n×d, seed: int = 0, minDist = 0.1, spread = 1,
             turns: int = umapTurns(n), rate = 1, negatives: int = 5, repulsion = 1) ≔
  mergedCopies(near, centred(anneal(0, spread · scaledStart(near, start), still, still, graph, a, b,
                                    crowding, draws, turns, 0.5 · rate · spread, seed)))
  require turns ≥ 0 else "turns must be 0 or more, not {turns}"
  require rate > 0 else "the rate must be positive, not {rate}"
  require negatives ≥ 0 and repulsion ≥ 0
    else "negatives and repulsion must be 0 or more, not {negatives} and {repulsion}"
  where graph ≔ twoWayGraph(near.position, memberships(near.distance), 1),
        (a, b) ≔ likenessCurve(minDist, spread),
        degree[i] ≔ sum[m < graph.size[i]](graph.weight[graph.first[i] + m]),
        draws ≔ 8 · ceil(0.6 · negatives),
        crowding ≔ repulsion · negatives · degree / max(draws, 1),
        still[i < n, c < d] ≔ 0.0

# A start whose links are much shorter than a step is shuffled by the steps, so a long curve needs
# a large scale. A start with long links falls into fragments at that scale.
private def scaledStart(near: Nearby, start) ≔
  min(max(1 / sqrt(relativeLinkLength(near, y)), 3), 30) · y
  where y ≔ clippedUnitSpread(start)

# Each coordinate steps by its recent mean force over its recent root-mean-square force (Kingma and
# Ba, 2015), which keeps points with many links from overshooting. Such steps have full length from
# the first, so they are ramped up. The pull starts 4 times as strong, so that a curve or a sheet
# does not buckle and cross itself while it expands.
private def anneal(t: int, y: n×d, mean, power, graph, a, b, crowding, draws: int, turns, rate,
                   seed) ≔
  if t < turns
  then anneal(t + 1, y + size · nextMean / (sqrt(nextPower) + 1e−7), nextMean, nextPower,
              graph, a, b, crowding, draws, turns, rate, seed)
  else y
  # Evenly spaced draws from a random offset cover a small table exactly.
  where other[i < n, s < draws] ≔
          min(max(floor((s + uniform(seed, t · n + i)) · (n / max(draws, 1))), 0), n − 1),
        pushed[i, c] ≔ sum[s](push(apart(y, i, other[i, s]), a, b) · (y[i, c] − y[other[i, s], c])),
        exaggeration ≔ max(4 − 6 · t / turns, 1),
        drawnWeight ≔ 0.9 · crowding · (draws / n),
        pulled[i, c] ≔ sum[m < graph.size[i]](
          graph.weight[graph.first[i] + m]
          · pull(apart(y, i, graph.to[graph.first[i] + m]), a, b, exaggeration, drawnWeight[i])
          · (y[i, c] − y[graph.to[graph.first[i] + m], c])),
        force[i, c] ≔ crowding[i] · pushed[i, c] − pulled[i, c],
        nextMean ≔ 0.5 · mean + 0.5 · force,
        nextPower ≔ 0.9 · power + 0.1 · force^2,
        schedule ≔ min(10 · (t + 1) / turns, 1) · (1 − t / turns),
        size ≔ rate · schedule · sqrt(1 − 0.9^(t + 1)) / (1 − 0.5^(t + 1))

private def apart(y, i, j) ≔ sum[c]((y[i, c] − y[j, c])^2) + 1e−12

# The slopes of the cross-entropy's two terms at the squared distance s, per unit of separation. A
# link of weight w repels with 1 − w, but is drawn like any pair, so its pull cancels the excess. A
# tenth is left, or points whose links all have weight 1 would coincide.
private def pull(s, a, b, exaggeration, drawnWeight) ≔
  2 · b · (2 · exaggeration · odds(s, a, b) · (softening + s) + drawnWeight · s)
  / (s · (softening + s) · (1 + odds(s, a, b)))

private def push(s, a, b) ≔ 2 · b / ((softening + s) · (1 + odds(s, a, b)))

# Keeps the push between two points finite as they meet.
private def softening ≔ 0.005

private def odds(s, a, b) ≔ a · exp(b · log(s))

## Positions in a fitted `map` for the new rows `x`, by `placeAmong`. The map stays as it is, and no
## new row affects another. The search for neighbours takes most of the time.
def placeUmap(map: UmapMap, x: m×q) ≔
  placeUmapFrom(map.coords, nearbyIn(x, map.points, map.neighbours))

## As `placeUmap`, for new points known only by their `near` points among the rows of `coords`.
def placeUmapFrom(coords: n×d, near: Nearby) ≔ placeAmong(coords, near, memberships(near.distance))
