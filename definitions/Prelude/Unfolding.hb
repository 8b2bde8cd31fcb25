## A start for t-SNE and UMAP that follows the graph of neighbours.
##
## A projection lays distant parts of a curve or a curved sheet over each other. The optimiser can
## separate them only by cutting through the graph, and the fragments then look like clusters.

open Prelude.Distinct
open Prelude.Graphs
open Prelude.Starts

## The `start`, with each connected component of the `near` graph replaced by its landmark Isomap if
## that has under 60% as many errors. An error is a point whose nearest landmark in the layout is not
## its nearest along the graph. Curves, sheets and trees are unfolded; clusters keep their `start`.
##
## It costs 33 shortest-path searches over at most 14 links for each point.
def unfoldedStart(near: Nearby, start: n×d, seed: int = 0) ≔
  if n > landmarkCount then unfoldedComponents(neighbour, start, seed) else start
  where neighbour ≔ closestLinks(near, n)

private def unfoldedComponents(neighbour, start: n×d, seed)[i < n, c < d] ≔
  if isUnfolded[component[i]]
  then centre[component[i], c] + scale[component[i]] · unfolded[i, c] + noise[i, c]
  else start[i, c]
  where (component, size) ≔ numberedComponents(neighbour),
        landmark[a, s < landmarkCount] ≔
          orderOf(component)[offsets(size)[a] + div(size[a] · s, landmarkCount)],
        path ≔ landmarkPaths(neighbour, landmark),
        unfolded ≔ deviations(landmarkScaling(path^2, landmark, component, d), component, size),
        isUnfolded ≔ errorRate(unfolded, path, landmark, component, size)
                     < 0.6 · errorRate(start, path, landmark, component, size),
        centre ≔ componentMeans(start, component, size),
        # A component that the start shows as a speck gets room in proportion to its size.
        radius ≔ max(radii(deviations(start, component, size), component, size),
                     0.5 · sqrt(sum(variances(start)) · size / n)),
        scale ≔ radius / radii(unfolded, component, size),
        noise[i, c] ≔ 1e−4 · radius[component[i]] · randomStart(n, d, seed)[i, c]

## A `start` for `fitTsne` or `fitUmap` that has no rows. It asks for their default start, which is
## the `unfoldedStart` of `pcaStart`, in `dims` dimensions.
def defaultStart(dims: int = 2)[i < 0, c < dims] ≔ 0.0
  require dims > 0 else "dims must be 1 or more, not {dims}"

## The start of the `distinct` rows: their rows of `start` or, for a `defaultStart`, a layout of
## their `points` and `near` points.
def distinctStart(distinct: DistinctRows, points, near: Nearby, start: r×d, seed: int) ≔
  if r = 0 then unfoldedStart(near, pcaStart(points, d, seed), seed) else given
  where n ≔ rows(distinct.pointIndex)
  require r = 0 or r = n else "start must have {n} rows, one for each point, not {r}"
  where given[a] ≔ start[distinct.representative[a]]

## The mean length of the `near` links in the layout `y`, over the root-mean-square distance of the
## points from the centres of their components. It is about 1 for clusters, and tiny for a long curve.
def relativeLinkLength(near: Nearby, y: n×d) ≔ meanLength / max(radius, 1e−300)
  where neighbour ≔ closestLinks(near, n),
        (component, size) ≔ numberedComponents(neighbour),
        radius ≔ sqrt(sum(deviations(y, component, size)^2) / n),
        meanLength ≔ sum[i, m](sqrt(sum[c]((y[i, c] − y[neighbour[i, m], c])^2)))
                     / (n · columns(neighbour))

private def closestLinks(near: Nearby, n) ≔ leading(near.position, min(k, 14))
  where k ≔ columns(near.position)
  require rows(near.position) = n and k > 0
    else "near must list at least 1 neighbour for each of {n} points, not {k} for {rows(near.position)}"

private def landmarkCount ≔ 32

# Each point's component, numbered from 0, and the size of each component.
private def numberedComponents(neighbour: int n×k) ≔ (component, size)
  where root ≔ pieceOf(neighbour),
        isRoot[i] ≔ if root[i] = i then 1 else 0,
        component[i] ≔ offsets(isRoot)[root[i]],
        size[a < sum(isRoot)] ≔ round(sum[i]([component[i] = a]))

# Entry [s, i] is the path length from landmark s of i's component to i. The extra vertex n + s
# leads to landmark s of every component, so one search serves them all.
private def landmarkPaths(neighbour: int n×k, landmark: int q×m)[s < m, i < n] ≔
  pathsFrom(starts, ends, lengths, n + m, sources)[s, i]
  where source[e < n · k] ≔ div(e, k),
        other[e] ≔ neighbour[source[e], mod(e, k)],
        # Ranks do not depend on density. A shortcut between layers is seldom mutual.
        length[e] ≔
          (mod(e, k) + 1) · (if sum[l]([neighbour[other[e], l] = source[e]]) > 0 then 1 else 50),
        entry[e < q · m] ≔ n + mod(e, m),
        target[e < q · m] ≔ landmark[div(e, m), mod(e, m)],
        zero[e < q · m] ≔ 0,
        starts ≔ concatenated(source, other, entry),
        ends ≔ concatenated(other, source, target),
        lengths ≔ concatenated(length, length, zero),
        sources[s < m] ≔ n + s

private def concatenated(a: int n, b: int n, c: int m)[e < 2 · n + m] ≔
  if e < n then a[e] else if e < 2 · n then b[e − n] else c[e − 2 · n]

# Classical scaling of each component's landmarks, extended to its other points (de Silva and
# Tenenbaum, 2003). Axes that hold only rounding are 0.
private def landmarkScaling(squares: m×n, landmark: int q×m, component, dims)[i < n, c < dims] ≔
  if c < m then sum[s](squares[s, i] · axis[component[i], s, c]) else 0
  where among[a, s, t] ≔ squares[s, landmark[a, t]],
        gram[a] ≔ −0.5 · centreKernel(among[a]),
        (values, vectors) ≔ eigenByValue(gram),
        axis[a, s, c] ≔
          if values[a, c] > 1e−4 · values[a, 0] then vectors[a, s, c] / sqrt(values[a, c]) else 0

private def errorRate(y: n×d, path: m×n, landmark: int q×m, component, size: int q)[a] ≔
  sum[i]([component[i] = a] · isError[i]) / size[a]
  where anchor[a, c, s] ≔ y[landmark[a, s], c],
        closest[i] ≔ argmin[s](sum[c]((y[i, c] − anchor[component[i], c, s])^2)),
        isError[i] ≔ [path[closest[i], i] > min[s](path[s, i])]

private def componentMeans(y: n×d, component, size: int q)[a < q, c] ≔
  sum[i]([component[i] = a] · y[i, c]) / size[a]

private def deviations(y, component, size)[i, c] ≔
  y[i, c] − componentMeans(y, component, size)[component[i], c]

private def radii(deviation: n×d, component, size: int q)[a < q] ≔
  sqrt(sum[i]([component[i] = a] · sum[c](deviation[i, c]^2)) / size[a])
