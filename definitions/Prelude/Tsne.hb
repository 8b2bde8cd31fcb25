## t-SNE (van der Maaten and Hinton, 2008): a map in which each point keeps its neighbours.
##
## `tsne` is the one to use. `classicTsne` follows the first published recipe on n×n matrices, from
## parts that are here too. The sizes of clusters in a map, and the gaps between them, mean little.

open Prelude.Learning
open Prelude.Links
open Prelude.Manifold
open Prelude.Reduction
open Prelude.Repulsion
open Prelude.Unfolding

# Affinities

## The Shannon entropy of the probabilities `p`, in bits. 2 to that power is their perplexity: the
## number of equally likely choices that would be as uncertain.
##
## ```example
## entropy([0.5, 0.25, 0.25])
## ```
def entropy(p: n) ≔ sum[j](if p[j] > 0 then −p[j] · log2(p[j]) else 0)
  require min(p) ≥ 0 else "a probability cannot be negative, but p holds {min(p)}"

## For each row of squared distances, the Gaussian probabilities whose width gives the `perplexity`.
## The unit of the distances does not matter. A row with more ties for nearest than the perplexity
## is shared evenly among those. It costs 32 passes over each row.
def calibrated(squares: n×k, perplexity)[i, m] ≔ raw[i, m] / total[i]
  require 1 ≤ perplexity ≤ k
    else "the perplexity must be from 1 to {k}, the number of neighbours, not {perplexity}"
  where least[i] ≔ min[m](squares[i, m]),
        widest[i] ≔ max[m](squares[i, m]) − least[i],
        gap[i, m] ≔ if widest[i] > 0 then (squares[i, m] − least[i]) / widest[i] else 0,
        narrowest[i] ≔ min[m](if gap[i, m] > 1e−305 then gap[i, m] else 1),
        precision[i] ≔ search(32, −16, 4 − log(narrowest[i]), gap[i], log(perplexity)),
        raw[i, m] ≔ exp(−precision[i] · gap[i, m]),
        total[i] ≔ sum[m](raw[i, m])

# Bisects the logarithm of the precision. The entropy, here in nats, falls as the precision grows.
# The margin keeps rounding from steering the search where the entropy levels off at the goal.
private def search(0, low, high, gap, goal) ≔ exp((low + high) / 2)
private def search(t, low, high, gap, goal) ≔
  search(t − 1, if isWide then middle else low, if isWide then high else middle, gap, goal)
  where middle ≔ (low + high) / 2,
        power[m] ≔ min(exp(middle) · gap[m], 100),
        total ≔ sum[m](exp(−power[m])),
        isWide ≔ log(total) + sum[m](power[m] · exp(−power[m])) / total > goal + 1e−12

## The n×n probabilities that t-SNE aims at: each point's `calibrated` row, averaged with the
## transpose. They are symmetric, 0 on the diagonal, and sum to 1. Use them as the target of
## `sneGrad` in an optimiser of your own.
##
## ```example
## affinities([[0], [1], [3], [7]], 2)
## ```
def affinities(x: n×p, perplexity = usualPerplexity(n)) ≔
  ifMeasurable(x, x, (given + transpose(given)) / (2 · n))
  require n > 1 else "t-SNE needs at least 2 points, not {n}"
  where others[i, m < n − 1] ≔ squared(x, x)[i, if m < i then m else m + 1],
        row ≔ calibrated(others, allowed(perplexity, n)),
        given[i < n, j < n] ≔ [i ≠ j] · row[i, min(if j < i then j else max(j − 1, 0), n − 2)]

## The divergence $\sum p \log(p / q)$ of the layout's probabilities `q` (from `farProbs`) from the
## data's `p`, with both raised to at least 1e-12. It is 0 when they agree. `sneGrad` is its
## gradient. Use it to compare layouts of the same data at one perplexity.
def klCost(p: n×m, q: n×m) ≔ sum(max(p, 1e−12) · log(max(p, 1e−12) / max(q, 1e−12)))

## The perplexity for `n` points, unless another is given: 30, or less for under 91 points.
def usualPerplexity(n: int) ≔ max(1, min(30, (n − 1) / 3))

## The `perplexity` of `n` rows, for their `distinctCount` distinct points. It is lowered only if it
## exceeds a third of those, and at most in proportion.
def distinctPerplexity(n: int, distinctCount: int, perplexity) ≔
  max(1, min(perplexity, (distinctCount − 1) / 3), allowed(perplexity, n) · fraction)
  where fraction ≔ (distinctCount − 1) / (n − 1)

## The number of turns for `n` points, unless another is given.
def tsneTurns(n: int) ≔ if n ≤ 1000 then 1000 else 500

## The rate of descent for `n` points, unless another is given.
def tsneRate(n: int) ≔ n / 4

## How many near points draw each of `n` points: all others in a small table or an `exact` fit, else
## three times the perplexity.
def tsneNeighbours(n: int, perplexity, exact: bool = false) ≔
  if exact or n ≤ 200 then n − 1 else min(n − 1, ceil(3 · allowed(perplexity, n)))

## How many near points place a new point in a map of `n`.
def tsneAnchors(n: int) ≔ min(15, n)

# Each row is put in a unit of its own, so that distances of any size can be squared.
private def squaresOf(near: Nearby)[i, m] ≔ (near.distance[i, m] / farthest[i])^2
  where farthest[i] ≔ max(max[m](near.distance[i, m]), 1e−300)

private def allowed(perplexity, n) ≔ perplexity
  require n > 1 else "t-SNE needs at least 2 points, not {n}"
  require 1 ≤ perplexity ≤ n − 1
    else "the perplexity must be from 1 to {n − 1} for {n} points, not {perplexity}"

# The classic recipe

## The layout, and its `klCost` after every 100 turns. The data is cut to `components` principal
## components. From a small random start, each turn takes a `heavyStep` with `momentum` on a quarter
## of `sneGrad` and centres the layout; the affinities are multiplied by 4 for the first 100.
##
## Use it to follow the textbook. It needs O(n²) memory, and O(n²) time for each turn.
def classicTsne(x: n×p, dims: int = 2, components: int = 50, perplexity = usualPerplexity(n),
                turns: int = 1000, rate = 500, seed: int = 0) ≔
  (y, leading(costs, div(turns, 100)))
  require n > 1 else "t-SNE needs at least 2 points, not {n}"
  require dims > 0 else "dims must be 1 or more, not {dims}"
  require components > 0 else "components must be 1 or more, not {components}"
  require turns ≥ 0 else "turns must be 0 or more, not {turns}"
  require rate > 0 else "the rate must be positive, not {rate}"
  where target ≔ affinities(pca(x, min(components, n, p)), perplexity),
        start ≔ 1e−4 · randomStart(n, dims, seed),
        blank[r < div(turns, 100) + 1] ≔ 0.0,
        (y, costs) ≔ classicLoop(0, start, start, blank, target, turns, rate)

private def classicLoop(t: int, y, previous, costs, p, turns, rate) ≔
  if t < turns then classicLoop(t + 1, next, y, noted, p, turns, rate) else (y, costs)
  where gradient ≔ sneGrad((if t < 100 then 4 else 1) · p, y) / 4,
        next ≔ centred(heavyStep(y, previous, gradient, rate, momentum(t))),
        cost ≔ if mod(t + 1, 100) = 0 then klCost(p, farProbs(next)) else 0,
        noted ≔ costs with [div(t, 100)] ≔ cost

# Today's recipe

## A fitted t-SNE: the rows that it was fitted on, their coordinates, the perplexity, and the cost
## and turns that `tsneFrom` reports.
record TsneMap(points: n×p, coords: n×d, perplexity: real, cost: real, turns: int)

## A map of the rows of `x` in `dims` dimensions. The `perplexity` is about how many neighbours each
## point attends to; it is 30, or less for under 91 points. There are 500 `turns`, or 1,000 for up
## to 1,000 points.
##
## Use it to see clusters. In the plane, time and memory grow about in step with n, apart from the
## search for neighbours; in other dimensions a turn costs O(n²). `fitTsne` has more settings.
##
## ```example
## tsne([[0, 0], [0, 1], [1, 0], [9, 9], [9, 8], [8, 9]], 1, 2, 100)
## ```
def tsne(x: n×p, dims: int = 2, perplexity = usualPerplexity(n), turns: int = tsneTurns(n),
         seed: int = 0) ≔
  coords
  require dims > 0 else "dims must be 1 or more, not {dims}"
  where (distinct, near, start, reduced) ≔
          distinctInputs(x, defaultStart(dims), seed, perplexity, tsneNeighbours(n, perplexity)),
        (y, cost, taken) ≔ tsneFrom(near, start, reduced, turns),
        coords[i] ≔ y[distinct.pointIndex[i]]

## The `TsneMap` of the rows of `x`, from `defaultStart(dims)` or a `start` with a row for each.
## Equal rows are one point. Each point is drawn to its `neighbours` nearest. The other settings are
## those of `tsneFrom`. Use it over `tsne` to place new rows.
def fitTsne(x: n×p, start: r×d = defaultStart(), perplexity = usualPerplexity(n),
            turns: int = tsneTurns(n), exaggeration = 12,
            earlyTurns: int = min(125, div(turns, 4)), rate = tsneRate(n),
            earlyRate = rate / exaggeration, tolerance = 1e−7, exact: bool = false,
            neighbours: int = tsneNeighbours(n, perplexity, exact)) ≔
  TsneMap(x, coords, perplexity, cost, taken)
  require allowed(perplexity, n) ≤ neighbours < n
    else "neighbours must be from the perplexity, {perplexity}, to {n − 1}, not {neighbours}"
  where (distinct, near, initial, reduced) ≔ distinctInputs(x, start, 0, perplexity, neighbours),
        # Affinities grow as the points get fewer, so the rates fall.
        fraction ≔ rows(initial) / n,
        (y, cost, taken) ≔
          tsneFrom(near, initial, reduced, turns, exaggeration, earlyTurns, fraction · rate,
                   fraction · earlyRate, tolerance, exact),
        coords[i] ≔ y[distinct.pointIndex[i]]

private def distinctInputs(x: n×p, start, seed, perplexity, neighbours) ≔
  (distinct, near, distinctStart(distinct, points, near, start, seed),
   distinctPerplexity(n, rows(points), perplexity))
  where (distinct, points) ≔ distinctRows(x),
        near ≔ nearby(points, min(neighbours, rows(points) − 1))

## The layout of points known only by their `near` points, for distances of any kind; its divergence
## from their affinities; and the turns taken. List about three times the perplexity of near points.
##
## The `start` is shrunk to a spread of 1e-4; one with a `relativeLinkLength` under 0.02 is scaled to
## links of length 1 instead. For the first `earlyTurns` of the `turns` the pull is multiplied by
## `exaggeration`, so that clusters form, and steps follow `earlyRate`. Later steps follow `rate`,
## and stop once the gradient's norm is below `tolerance`. Above 1,500 points in the plane the push
## comes from `gridRepulsion`, unless `exact` is set.
def tsneFrom(near: Nearby, start: n×d, perplexity = usualPerplexity(columns(near.position) + 1),
             turns: int = tsneTurns(n), exaggeration = 12,
             earlyTurns: int = min(125, div(turns, 4)), rate = tsneRate(n),
             earlyRate = rate / exaggeration, tolerance = 1e−7, exact: bool = false) ≔
  (mergedCopies(near, if n = 2 then unitSpread(start) else centred(y)),
   divergence(graph, y, total), taken)
  require turns ≥ 0 and earlyTurns ≥ 0
    else "turns and earlyTurns must be 0 or more, not {turns} and {earlyTurns}"
  require exaggeration ≥ 1 else "the exaggeration must be 1 or more, not {exaggeration}"
  require rate > 0 and earlyRate > 0 else "the rates must be positive, not {rate} and {earlyRate}"
  require min(near.distance) ≥ 0
    else "a distance cannot be negative, but one is {min(near.distance)}"
  # Every layout of two points has cost 0, so the descent would leave them 1e-4 apart.
  where given ≔ calibrated(squaresOf(near), allowed(perplexity, n)),
        graph ≔ twoWayGraph(near.position, given / (2 · n), 0),
        onGrid ≔ d = 2 and n > 1500 and not exact,
        still[i < n, c < d] ≔ 0.0,
        (y, total, taken) ≔
          descend(0, ∞, 1, scaledStart(near, start), still, still + 1, graph, onGrid,
                  turns, exaggeration, earlyTurns, rate, earlyRate, tolerance)

# A long curve that grows from a point buckles and tears, so it starts near its final length.
private def scaledStart(near: Nearby, start: n×d) ≔
  (if linkLength < 0.02 then min(1 / linkLength, n / 10) else 1e−4) · y
  where y ≔ clippedUnitSpread(start),
        linkLength ≔ relativeLinkLength(near, y)

# A turn makes the move that the one before chose, so the loop ends with the last layout's total.
private def descend(t: int, steepness, lastTotal, last, move, gains, graph, onGrid,
                    turns, exaggeration, earlyTurns, rate, earlyRate, tolerance) ≔
  if t < turns + 1 and (t ≤ earlyTurns + 1 or steepness ≥ tolerance)
  then descend(t + 1, if isOpen then sqrt(sum(gradient^2)) else ∞, total, y, step, grown, graph,
               onGrid, turns, exaggeration, earlyTurns, rate, earlyRate, tolerance)
  else (last, lastTotal, t − 1)
  where y ≔ last + move,
        isEarly ≔ t < earlyTurns,
        (push, total) ≔ repulsion(y, onGrid),
        gradient ≔ 4 · ((if isEarly then exaggeration else 1) · pull(graph, y) − push / total),
        # A layout that is still huddled at one place has a small gradient, but has not converged.
        isOpen ≔ total < 0.9 · rows(y) · (rows(y) − 1),
        grown ≔ nextGains(gains, move, gradient),
        wanted ≔ 0.8 · move − (if isEarly then earlyRate else rate) · grown · gradient,
        # A cap on each point's step keeps a high rate from flinging it out of the map.
        step[i, c] ≔ wanted[i, c] · min(1, 5 / sqrt(sum[c](wanted[i, c]^2)))

private def repulsion(y: n×d, onGrid) ≔ if onGrid then (push, total) else exactRepulsion(y)
  where (planar, total) ≔ gridRepulsion(y),
        push[i, c < d] ≔ planar[i, min(c, 1)]

private def closeness(y, i, j) ≔ 1 / (1 + sum[c]((y[i, c] − y[j, c])^2))

private def pull(graph, y)[i, c] ≔ sum[m < graph.size[i]](
  graph.weight[graph.first[i] + m] · closeness(y, i, graph.to[graph.first[i] + m])
  · (y[i, c] − y[graph.to[graph.first[i] + m], c]))

private def divergence(graph, y, total) ≔
  sum[i](sum[m < graph.size[i]](surprise(graph.weight[graph.first[i] + m],
                                         closeness(y, i, graph.to[graph.first[i] + m]) / total)))

private def surprise(p, q) ≔ p · log(max(p, 1e−300) / q)

# New points

## Positions in a fitted `map` for the new rows `x`, by `placeAmong`. The map stays as it is, and no
## new row affects another. The search for neighbours takes most of the time.
def placeTsne(map: TsneMap, x: m×q) ≔
  placeTsneFrom(map.coords, nearbyIn(x, map.points, tsneAnchors(rows(map.points))), map.perplexity)

## As `placeTsne`, for new points known only by about 15 `near` points among the rows of `coords`.
## A `perplexity` above 5 counts as 5, since a new point has no later chance to choose its cluster.
def placeTsneFrom(coords: n×d, near: Nearby, perplexity = 5) ≔
  placeAmong(coords, near, calibrated(squaresOf(near), min(5, perplexity, columns(near.position))))
