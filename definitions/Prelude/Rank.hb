## Deciding a rank: which eigenvalues and singular values are more than rounding error.
##
## A `precision` holds the relative rounding error of each column of the data: 1.2e-7 for a column
## that was stored as float32. With 0, only the errors of float64 count.

private def epsilon ≔ 2^−52

## The `precision` of `p` columns that were never stored in less than float64: all zeros.
def fullPrecision(p: int)[c < p] ≔ 0.0

## The leading eigenvalues of an n×n matrix, with 0 for each that is at most n·ε of the `largest`
## magnitude plus `error`, the norm of any error that the matrix already held.
##
## ```example
## significantEigenvalues([2, -1, 1e-16], 3)
## ```
def significantEigenvalues(values: k, n: int, error = 0, largest = max(abs(values))) ≔
  if abs(values) ≤ max(n, 16) · epsilon · largest + error then 0 else values

## The leading singular values of a table of `n` rows, with 0 for each that rounding could explain.
## The columns of `vectors` are their right vectors, and `mean` is the row that was subtracted from
## the table. Each column is judged against its own magnitude, so units do not matter.
def significantSingular(values: k, vectors: p×k, n: int, mean: p = fullPrecision(p),
                        precision: p = fullPrecision(p)) ≔
  if values / scale ≤ error then 0 else values
  require min(precision) ≥ 0 else "precision cannot be negative, but it holds {min(precision)}"
  where scale ≔ if max(values) > 0 then max(values) else 1,
        # Norms of the columns and of their means, as fractions of the largest singular value.
        norm[c] ≔ sqrt(sum[a]((values[a] / scale · vectors[c, a])^2)),
        offset ≔ min(abs(mean) / scale · sqrt(n), 1 / epsilon),
        arithmetic ≔ max(n, p, 16) · epsilon · max(norm, 1e−10),
        # An offset is rounded once, with a deviation of at most 0.29 of its precision.
        storage ≔ 2 · (1 + sqrt(p / max(n, 1))) · min(precision · (norm + 0.2 · offset), 1),
        # An axis that lies along columns of about its own size is no cancellation of larger ones.
        smallWeight[a] ≔
          sum[c]([max(storage[c], norm[c] / 10) < values[a] / scale] · vectors[c, a]^2),
        # The error of a mean is the same in every row, so those errors add up across columns.
        error[a] ≔ sqrt(sum[c]((arithmetic[c] · vectors[c, a])^2))
                   + [smallWeight[a] < 0.5] · sqrt(sum[c]((storage[c] · vectors[c, a])^2))
                   + 2 · epsilon · sum[c](abs(vectors[c, a]) · offset[c])

## The `k` largest significant singular values of the table `z` and their right vectors, then zeros
## past its rank. `mean` is the row that was subtracted to make `z`.
##
## ```example
## significantPairs([[1, 3], [0.1, 0.3]], 2)
## ```
def significantPairs(z: n×p, k: int, mean: p = fullPrecision(p),
                     precision: p = fullPrecision(p)) ≔ (sortedValues, sortedVectors)
  require 0 ≤ k ≤ p else "k must be from 0 to {p}, the number of columns, not {k}"
  # The rounding of large columns can outrank the real axis of a small one, so look past k.
  where mayLookFurther ≔ max(precision) > 0 and k < min(n, p) ≤ 2 · k + 100,
        zeros[c < p] ≔ 0.0,
        size ≔ if mayLookFurther then meanMagnitudes(z) else zeros,
        largestError ≔ max(min(precision · (size + abs(mean)), size)),
        isHidden ≔ sum([0 < size < 10 · largestError]) > 0,
        count ≔ min(max(if isHidden then n else 0, k), p),
        (allValues, allVectors) ≔ singularPairs(z),
        vectors ≔ leading(allVectors, count),
        values ≔ significantSingular(leading(allValues, count), vectors, n, mean, precision),
        order ≔ smallest(−values, k),
        sortedValues[a] ≔ values[order[a]],
        # A product, since reading the vectors at computed indices would have all of them computed.
        permutation[b < count, a] ≔ [order[a] = b],
        sortedVectors ≔
          if sum[a]([order[a] ≠ a]) = 0 then leading(allVectors, k)
          else contract(vectors, permutation)

private def meanMagnitudes(z: n×p)[c] ≔ sum[i](abs(z[i, c])) / n
