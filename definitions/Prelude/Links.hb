## Each point's nearest points with their distances, and the sparse graph that they make. t-SNE and
## UMAP need nothing else of the data, so any measure of distance can feed them through `Nearby`.

open Prelude.Neighbours

## For each of n points, the positions of k near points, nearest first, and how far each is.
record Nearby(position: int n×k, distance: n×k)

## Each row's `k` nearest other rows of `x`, by Euclidean distance. It needs O(nk) memory.
def nearby(x, k) ≔ measured(x, x, nearest(x, k))

## For each row of `x`, the `k` nearest rows of `known`. Use it to place new points.
def nearbyIn(x, known, k) ≔ measured(x, known, nearestIn(x, known, k))

## As `nearby`, from a square table of distances of any kind.
def nearbyOf(d: n×n, k) ≔ listed(d, smallest(toOthers, k))
  require 0 < k < n else "k must be from 1 to {n − 1}, one less than the number of points, not {k}"
  where toOthers[i, j] ≔ if i = j then ∞ else d[i, j]

## As `nearbyIn`, from the distances of each new point (a row of `d`) to each known one.
def nearbyInOf(d: m×n, k) ≔ listed(d, smallest(d, k))
  require 0 < k ≤ n else "k must be from 1 to {n}, the number of points to choose from, not {k}"

private def measured(x, known, index) ≔ Nearby(index, apart)
  where apart[i, m] ≔ sqrt(sum[c]((x[i, c] − known[index[i, m], c])^2))

private def listed(d, index) ≔ Nearby(index, apart)
  require min(d) ≥ 0 else "a distance cannot be negative, but d holds {min(d)}"
  where apart[i, m] ≔ d[i, index[i, m]]

## A weighted graph by rows: point i has `size[i]` links, which stand in `to` and `weight` from
## position `first[i]` on.
record Graph(first: int n, size: int n, to: int e, weight: e)

## The symmetric graph in which point i is linked with each `near[i, m]`. Two points that give each
## other the weights u and v (0 if not listed) get $u + v - \text{overlap} \cdot uv$: 0 adds the
## weights, and 1 unites them as probabilities. It costs nk² comparisons and one sort.
def twoWayGraph(near: int n×k, weight: n×k, overlap) ≔ Graph(offsets(size), size, to, both)
  require n > 0 and k > 0 else "a graph needs at least 1 point and 1 neighbour, not {n} and {k}"
  require sum[i, m]([near[i, m] = i]) = 0 else "a point cannot be listed as its own neighbour"
  where back[i, m] ≔ sum[l]([near[near[i, m], l] = i] · weight[near[i, m], l]),
        joined ≔ weight + back − overlap · weight · back,
        # Every link is listed at its start, and again at its end unless that end lists it too.
        # Those second copies go to an extra point n, and are cut off.
        end[i, m] ≔ if sum[l]([near[near[i, m], l] = i]) > 0 then n else near[i, m],
        added[j < n + 1] ≔ sum[i, m]([end[i, m] = j]),
        size[i < n] ≔ k + round(added[i]),
        owner[e < 2 · n · k] ≔ if e < n · k then div(e, k) else entry(end, e),
        order ≔ leading(orderOf(owner), sum(size)),
        to[s] ≔ if order[s] < n · k then entry(near, order[s]) else div(order[s], k) − n,
        both[s] ≔ entry(joined, order[s])

# Entry e of a matrix, counted along the rows, and round again after the last.
private def entry(a, e: int) ≔ a[mod(div(e, columns(a)), rows(a)), mod(e, columns(a))]

## `argsort` for whole numbers of which many are equal, such as the groups that rows belong to. Each
## times their count must fit an int.
def orderOf(group: int n) ≔ mod(sort(tagged), max(n, 1))
  where tagged[i] ≔ group[i] · n + i

## Where each run starts when runs of the lengths `count` are laid end to end.
def offsets(count: int n)[i < n] ≔ sum[j < i](count[j])

## Positions for new points in the layout `coords`, each from its own `near` points and their
## `weight`s alone. A point goes where $\sum_m w_m \log(1 + \lVert y - y_m \rVert^2)$ is least, so
## it joins the cluster that holds most of its weight instead of falling between two. A point at
## distance 0 from a known one takes that one's place.
def placeAmong(coords: n×d, near: Nearby, weight: m×k)[i, c] ≔
  if near.distance[i, 0] = 0 then around[i, 0, c] else settled[i, c]
  require min(weight) ≥ 0 and min[i](sum[l](weight[i, l])) > 0
    else "each new point needs a positive weight, and no negative one"
  where around[i, l, c] ≔ coords[near.position[i, l], c],
        strain[i, l] ≔
          sum[o](weight[i, o] · log(1 + sum[c]((around[i, l, c] − around[i, o, c])^2))),
        start[i, c] ≔ around[i, argmin[l](strain[i, l]), c],
        settled ≔ settle(20, start, around, weight)

# Each weighted mean lowers the strain, so there is no rate to choose.
private def settle(0, y, around, weight) ≔ y
private def settle(t, y, around, weight) ≔ settle(t − 1, mean, around, weight)
  where hold[i, l] ≔ weight[i, l] / (1 + sum[c]((y[i, c] − around[i, l, c])^2)),
        mean[i, c] ≔ sum[l](hold[i, l] · around[i, l, c]) / sum[l](hold[i, l])
