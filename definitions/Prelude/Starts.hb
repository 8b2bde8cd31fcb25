## Layouts to start t-SNE and UMAP from. Their size does not matter, since each method rescales
## them.

open Prelude.LinearAlgebra
open Prelude.Links
open Prelude.Multivariate

## `n` points with standard normal coordinates. Use it to see which features of a map survive a
## change of `seed`, or when there are only distances.
def randomStart(n: int, dims: int = 2, seed: int = 0)[i < n, c < dims] ≔ normal(seed, i · dims + c)
  require dims > 0 else "dims must be 1 or more, not {dims}"

## The leading principal components of `x`, with a trace of noise that parts equal rows and fills
## any axis that the data lacks. It is the usual start, since it keeps the large-scale arrangement.
def pcaStart(x: n×p, dims: int = 2, seed: int = 0) ≔ padded + 1e−3 · randomStart(n, dims, seed)
  require dims > 0 else "dims must be 1 or more, not {dims}"
  require n > 1 and p > 0 else "a layout needs at least 2 points and 1 column, not {n} and {p}"
  where count ≔ min(dims, n, p),
        scores ≔ mul(centred(x), largestPositive(leading(rightVectors(centred(x)), count))),
        spread ≔ singular(centred(x))[0] / sqrt(n),
        padded[i < n, c < dims] ≔
          if c < count and spread > 0 then scores[i, min(c, count − 1)] / spread else 0

## The slowest ways in which the graph of `near` points can vary (Laplacian eigenmaps), with the
## same trace of noise. It needs no coordinates and unrolls curved sheets, but costs a sparse
## eigenproblem. The pieces of a graph in pieces may start on top of each other.
def spectralStart(near: Nearby, dims: int = 2, seed: int = 0) ≔
  padded + 1e−3 · randomStart(n, dims, seed)
  require dims > 0 else "dims must be 1 or more, not {dims}"
  where n ≔ rows(near.position), k ≔ columns(near.position)
  require n > 1 and k > 0 else "a layout needs at least 2 points and 1 neighbour, not {n} and {k}"
  where degree[j < n] ≔ k + sum[i, m]([near.position[i, m] = j]),
        # The normalised Laplacian: each link in both directions, then the diagonal.
        other[i < n, m < 2 · k + 1] ≔ if m < 2 · k then near.position[i, mod(m, k)] else i,
        row[i, m] ≔ if m < k then i else other[i, m],
        column[i, m] ≔ if m < k then other[i, m] else i,
        entry[i, m] ≔ if m < 2 · k then −1 / sqrt(degree[i] · degree[other[i, m]]) else 1,
        count ≔ min(dims + 1, n),
        (values, vectors) ≔ lowestEigen(row, column, entry, n, count),
        padded[i < n, c < dims] ≔ if c + 1 < count then sqrt(n) · vectors[i, c + 1] else 0

## The layout `y`, centred and scaled as a whole so that its widest axis has a spread of 1.
def unitSpread(y: n×d) ≔ centred(y) / spread
  where spread ≔ sqrt(max(variances(y)))
  require spread > 0 else "the start has all its points at one place"

## As `unitSpread`, after clipping each axis to its 1st and 99th percentiles, widened by half of the
## widest such range. An outlier then neither sets the scale nor starts out of its neighbours' reach.
def clippedUnitSpread(y: n×d) ≔ unitSpread(min(max(y, low − margin), high + margin))
  where sorted ≔ sort(transpose(y)),
        low[c] ≔ sorted[c, div(n, 100)],
        high[c] ≔ sorted[c, n − 1 − div(n, 100)],
        margin ≔ if max(high − low) > 0 then max(high − low) / 2 else ∞
