## Dimension reduction and embedding: classical scaling, kernel PCA, Isomap, truncated SVD,
## non-negative factorisation, random projection and the gradient of t-SNE.
##
## Rows are points. A method that solves an eigenproblem gives every axis, the strongest first;
## `leading(…, k)` keeps k of them, and then only those are computed. Nothing here draws random
## numbers: starts and projection matrices are arguments.

open Prelude.LinearAlgebra
open Prelude.Kernels
open Prelude.Neighbours

# Scaling takes square roots, which would turn rounding errors into axes. So in this file
# `eigenvalues` gives 0 for those.
private def eigenvalues(b: n×n) ≔ significantEigenvalues(values, n, 0, largest)
  where (values, vectors) ≔ eigenByMagnitude(b),
        # Only the first is read, so that `leading` still limits what is computed.
        largest ≔ sum[a < min(n, 1)](abs(values[a]))

# Classical scaling

## Positions for points of which only the plain distances `d` are known. Row i is point i, and the
## columns are axes by descending strength. Euclidean distances are reproduced exactly; an axis with
## a negative eigenvalue, which other tables can have, is all zeros.
##
## Use it to draw a map from dissimilarities. For points on a curved surface, use `isomap`.
##
## ```example
## mdsCoords([[0, 3, 4], [3, 0, 5], [4, 5, 0]])
## ```
def mdsCoords(d) ≔ eigenvectors(mdsGram(d)) · sqrt(max(eigenvalues(mdsGram(d)), 0))

## The spread that each axis of `mdsCoords` carries. Use it to choose how many axes to keep. Large
## negative values mean that no flat map fits the distances.
def mdsStrength(d) ≔ eigenvalues(mdsGram(d))

## The inner products $-\tfrac12 J D^{(2)} J$ of centred points at the distances `d`. The table must
## be symmetric, be 0 on its diagonal, and hold no marker for a missing path.
def mdsGram(d: n×n) ≔ ifSquarable(max(d), −0.5 · centreKernel(d^2))
  where marked[i] ≔ sum[j]([d[i, j] = noPath]),
        lost ≔ argmax(marked)
  require sum(marked) = 0
    else "there is no path from point {lost} to point {argmax[j]([d[lost, j] = noPath])}; raise k, or use twoWayGeodesics, whose links run both ways"
  require min(d) ≥ 0 else "a distance cannot be negative, but d holds {min(d)}"
  where skew[i] ≔ max[j](abs(d[i, j] − d[j, i])),
        worst ≔ argmax(skew)
  require max(skew) ≤ 1e−6 · max(max(d), 0)
    else "d must be symmetric, but row {worst} differs from column {worst} by {max(skew)}; for geodesics, use twoWayGeodesics"
  where diagonal[i] ≔ d[i, i]
  require max(diagonal) ≤ 0.01 · max(max(d), 0)
    else "d must be 0 on its diagonal, but entry [{argmax(diagonal)}, {argmax(diagonal)}] is {max(diagonal)}; for similarities, use kernel PCA"

# Kernel PCA

## The unit eigenvectors of the centred kernel matrix `k`, as columns, the strongest first. Use them
## to inspect the components; `kpcaScores` gives the points' coordinates.
def kpcaAxes(k) ≔ eigenvectors(centreKernel(k))
  require ifKernelMatrix(k, true) else "k must be a kernel matrix"

## Each point's coordinates along the principal components in the feature space of the kernel matrix
## `k`. With a linear kernel these are the scores of ordinary PCA.
##
## Use it, most often on `rbf(x, x, g)`, to unfold rings and curved clusters.
##
## ```example
## leading(kpcaScores(rbf(x, x, 0.1)), 1) where x ≔ [[0], [1], [8], [9]]
## ```
def kpcaScores(k) ≔ kpcaAxes(k) · sqrt(max(eigenvalues(centreKernel(k)), 0))

# Isomap

private def noPath ≔ 1e12

## The length of the shortest walk from each point to each other, stepping only from a point to one
## of its `k` nearest. Steps go one way, so the result need not be symmetric. 1e12 marks a pair with
## no walk. For a table to scale, use `twoWayGeodesics`.
##
## ```example
## geodesics([[0], [1], [3], [7]], 1)
## ```
def geodesics(x, k) ≔ pathLoop(hops(distance(x, x)), isoGraph(x, k))

## As `geodesics`, but two points are linked if either is among the `k` nearest to the other. The
## result is symmetric, and holds 1e12 only if the graph falls into pieces.
def twoWayGeodesics(x, k) ≔ pathLoop(hops(graph), min(graph, transpose(graph)))
  where graph ≔ isoGraph(x, k)

## Coordinates that keep the distances measured along the data, through links to each point's `k`
## nearest. A graph in pieces is refused.
##
## Use it to flatten one connected, curved sheet. For pictures of clusters, use t-SNE.
##
## ```example
## leading(isomap([[0, 2], [0, 1], [0, 0], [1, 0], [2, 0], [2, 1], [2, 2]], 1), 1)
## ```
def isomap(x, k) ≔ mdsCoords(twoWayGeodesics(x, k))

## 1 where point j is point i itself or one of its `k` nearest, ties included, else 0.
def isoLinks(x, k)[i, j] ≔ [neighboursIn(x, k)[i, j] + [i = j] > 0]

## The length of each link of `isoLinks`, and 1e12 where there is none. Data so spread out that a
## real path could come near that marker is refused.
def isoGraph(x: n×p, k) ≔ if isoLinks(x, k) > 0 then distance(x, x) else noPath
  where span ≔ ifMeasurable(x, x, sqrt(sum[c](max(max[i](x[i, c]) − min[i](x[i, c]), 0)^2)))
  require span < noPath / 100
    else "the points span {span}, too near the 1e12 that marks a missing path; rescale them"

## The length of the route from i to j through k, at position [i, k, j].
def viaK(d: n×n)[i, k, j] ≔ d[i, k] + d[k, j]

## The shortest route from i to j that stops at one point at most: one turn of min-plus squaring.
def relaxed(d)[i, j] ≔ min[k](viaK(d)[i, k, j])

## How many turns of `relaxed` find every shortest path among the rows of `d`: at least one, and
## $\lceil \log_2 n \rceil$.
def hops(d: n×n) ≔ ceil(log2(max(n, 2)))

## The table `d` after `t` turns of `relaxed`.
def pathLoop(0, d) ≔ d
def pathLoop(t, d) ≔ pathLoop(t − 1, relaxed(d))

# Truncated SVD

## The topics of a table of documents (rows) by terms (columns): its right singular vectors, the
## strongest first. Use them to find themes, or to place a new document by one product.
##
## ```example
## leading(topics([[2, 1, 0], [4, 2, 0], [0, 0, 3]]), 2)
## ```
def topics(a) ≔ rightVectors(a)

## How much of the table each topic explains: its singular values, descending. Use them to choose
## how many topics to keep.
def topicWeights(a) ≔ singular(a)

## Each document's coordinates along the topics. Use the leading columns to compare or search
## documents that share a theme but few words.
def documentsIn(a) ≔ mul(a, rightVectors(a))

# Non-negative factorisation

## The factor $W$ of $V \approx WH$ after `t` multiplicative updates from the starts `w` and `h`.
## Row i says how much of each part row i of `v` holds.
##
## Start from positive values, since a zero stays zero, and compare several starts.
def nmfParts(t, v, w, h) ≔ partsLoop(t, v, w, h)

## The factor $H$ of the same run as `nmfParts`. Each row is one pattern over the columns of `v`.
def nmfMix(t, v, w, h) ≔ mixLoop(t, v, w, h)

## The product $WH$ after `t` updates. Compare it with `v` to judge the rank and the number of turns.
##
## ```example
## nmfFit(20, [[1, 2], [3, 6]], [[1], [1]], [[1, 1]])
## ```
def nmfFit(t, v, w, h) ≔ approx(nmfParts(t, v, w, h), nmfMix(t, v, w, h))

## The matrix that the factors `w` and `h` stand for: their product.
def approx(w, h) ≔ mul(w, h)

## Lee and Seung's update of the parts, $W \odot VH^\top / WHH^\top$, with 0 where the divisor is 0.
def stepW(v, w, h) ≔ checked(v, w, h, updateW(v, w, h))

## Their update of the patterns, $H \odot W^\top V / W^\top WH$, with 0 where the divisor is 0.
def stepH(v, w, h) ≔ checked(v, w, h, updateH(v, w, h))

## The parts after one whole turn, which updates them first.
def nextW(v, w, h) ≔ stepW(v, w, h)

## The patterns after one whole turn, updated from the new parts.
def nextH(v, w, h) ≔ checked(v, w, h, updateH(v, updateW(v, w, h), h))

## The parts after `t` turns.
def partsLoop(t, v, w, h) ≔ parts
  where (parts, mix) ≔ checked(v, w, h, factorLoop(t, v, w, h))

## The patterns after `t` turns.
def mixLoop(t, v, w, h) ≔ mix
  where (parts, mix) ≔ checked(v, w, h, factorLoop(t, v, w, h))

# Updates keep the factors non-negative, so only the starts are checked.
private def checked(v: n×p, w: n×r, h: r×p, result) ≔ ifSquarable(max(v), result)
  require min(v) ≥ 0 else "v must have no negative entry, but it holds {min(v)}"
  require min(w) ≥ 0 else "w must have no negative entry, but it holds {min(w)}"
  require min(h) ≥ 0 else "h must have no negative entry, but it holds {min(h)}"

private def scaled(factor, numerator, divisor) ≔
  if divisor > 0 then factor · numerator / divisor else 0

private def updateW(v, w, h) ≔ scaled(w, mul(v, transpose(h)), mul(w, mul(h, transpose(h))))

private def updateH(v, w, h) ≔ scaled(h, mul(transpose(w), v), mul(mul(transpose(w), w), h))

private def factorLoop(0, v, w, h) ≔ (w, h)
private def factorLoop(t, v, w, h) ≔ factorLoop(t − 1, v, parts, updateH(v, parts, h))
  where parts ≔ updateW(v, w, h)

# Random projection

## The points `x` times the p×k matrix `r`, over $\sqrt k$. With standard normal draws in `r` this
## nearly keeps all distances, once k is of the order of $\log n / \varepsilon^2$.
##
## Use it for a quick reduction of very many columns, with nothing to fit.
##
## ```example
## projected([[1, 2, 3]], [[1, -1], [1, 1], [-1, 1]])
## ```
def projected(x, r) ≔ einsum("np,pk->nk", x, r) / sqrt(columns(r))

# Stochastic neighbour embedding

## The probability of each ordered pair of points, from Gaussian affinities of one width `g`. The
## diagonal is 0 and the whole matrix sums to 1. Use it as the target of `sneGrad`.
def nearProbs(x, g) ≔ rawNear(x, g) / max(einsum("ij->", rawNear(x, g)), 1e-300)
  require rows(x) > 1 else "x needs at least 2 points, not {rows(x)}"
  require einsum("ij->", rawNear(x, g)) ≥ 1e-300
    else "g = {g} is too large for these distances: every affinity is 0"

## The probability of each ordered pair in the layout `y`, from Student-t affinities. Compare it
## with `nearProbs` to see how well a layout keeps neighbourhoods.
def farProbs(y) ≔ rawFar(y) / max(einsum("ij->", rawFar(y)), 1e-300)

## The gradient of $\mathrm{KL}(P \Vert Q)$ at each row of the layout `y`, where $Q$ is
## `farProbs(y)`. Use it to write your own optimiser. It stores no n×n array of its own.
##
## ```example
## sneGrad(nearProbs([[0], [1], [5]], 1), [[0], [2], [1]])
## ```
def sneGrad(p, y) ≔ 4 · einsum("ij,ijd->id", (p − farProbs(y)) · farWeight(y), spreadY(y))
  require columns(p) = rows(y) else "p must have a column for each of the {rows(y)} rows of y"

## The layout `y0` after `t` plain gradient steps of size `r` toward the neighbourhoods of `x`.
##
## Use it to see clusters. Start from a small random layout; distances between clusters in the
## result mean little.
def embedded(t, r, x, g, y0) ≔ sneLoop(t, r, nearProbs(x, g), y0)

## Ones, with zeros on the diagonal, in the shape of the square matrix `a`.
def notSelf(a: n×n)[i < n, j < n] ≔ 1 − [i = j]

## $\exp(-g \lVert x_i - x_j \rVert^2)$, with zeros on the diagonal.
def rawNear(x, g) ≔ notSelf(squared(x, x)) · rbf(x, x, g)

## $1 / (1 + \lVert y_i - y_j \rVert^2)$, with zeros on the diagonal.
def rawFar(y) ≔ notSelf(squared(y, y)) / (1 + squared(y, y))

## The weight of each pair in `sneGrad`, which is `rawFar(y)`.
def farWeight(y) ≔ rawFar(y)

## The difference between rows i and j of `y`, at position [i, j].
def spreadY(y)[i, j, c] ≔ y[i, c] − y[j, c]

## The layout `y` after `t` gradient steps of size `r` toward the probabilities `p`.
def sneLoop(0, r, p, y) ≔ y
def sneLoop(t, r, p, y) ≔ sneLoop(t − 1, r, p, y − r · sneGrad(p, y))
