## Locally linear embedding: each point is written as a mix of its neighbours, and the map is the
## one in which the same mixes hold best.

open Prelude.Multivariate
open Prelude.Graphs

## A fitted embedding. The columns of `coordinates` have mean 0 and length 1, and `error` is the
## summed square by which the mixes miss in them. `neighbours` is the count that was used, and
## `pieces` counts the connected components of the graph for the count that was requested.
record LleModel(coordinates: n×k, points: n×p, neighbours: int, ridge: real, error: real,
                pieces: int)

## The embedding of the rows of `x` in `k` dimensions. `ridge` steadies the mixes where there are
## more neighbours than dimensions. The eigenproblem is sparse, with n · (neighbours + 1)² entries.
## Equal rows are one point. Use it over `lle` to place new rows.
##
## A group of points whose neighbours all lie within it fits its mixes at any one spot, so two such
## groups would collapse the map. `neighbours` is doubled, up to 100, until only one is left.
def fitLle(x: n×p, neighbours: int, k: int, ridge = 1e−3) ≔
  LleModel(largestPositive(coordinates), x, count, ridge, error, pieceCount(requested))
  require 0 < neighbours < n
    else "neighbours must be from 1 to {n − 1}, one less than the number of points, not {neighbours}"
  require 0 < k < n else "k must be from 1 to {n − 1}, one less than the number of points, not {k}"
  where near ≔ nearest(x, neighbours),
        (originals, slot) ≔ firstCopies(x, near),
        distinct[j, c] ≔ x[originals[j], c],
        m ≔ rows(distinct)
  require m > 1 else "all rows are at one place, so there is nothing to embed"
  require k < m
    else "k must be from 1 to {m − 1}, one less than the number of distinct rows, not {k}"
  where start ≔ min(neighbours, m − 1),
        requested ≔ if m = n then cropped(near, m, start) else nearest(distinct, start),
        count ≔ if closedGroupCount(requested) = 1 then start else sufficientCount(distinct, start),
        links ≔ if count = start then cropped(requested, m, count) else nearest(distinct, count),
        (y, error) ≔ embedding(distinct, links, k, ridge),
        copied[i, a] ≔ y[slot[i], a],
        coordinates ≔ if m = n then copied else polarFactor(centred(copied))

private def cropped(a, height: int, width: int)[i < height, j < width] ≔ a[i, j]

private def sufficientCount(x: n×p, start: int) ≔ count
  where limit ≔ min(max(start, 100), n − 1),
        (count, groups) ≔ doubleCount(start, 2, false, nearest(x, limit))
  require groups = 1
    else "the null space is degenerate: even with {limit} neighbours, {groups} groups of points have none outside their group, and each would collapse to one spot; raise neighbours, or embed each group by itself"

private def doubleCount(count: int, groups: int, isDone: bool, near: int n×m) ≔
  if isDone then (count, groups) else doubleCount(next, remaining, next = m or remaining < 2, near)
  where next ≔ min(2 · count, m),
        remaining ≔ closedGroupCount(leading(near, next))

private def embedding(x: n×p, near: int n×neighbours, k: int, ridge) ≔
  (withoutConstant(vectors, k), max(sum(values), 0))
  where mix ≔ mixes(x, x, near, ridge),
        # Row i of I − W, as positions and values; the matrix is (I − W)ᵀ(I − W).
        at[i < n, a < neighbours + 1] ≔ if a < neighbours then near[i, a] else i,
        by[i < n, a < neighbours + 1] ≔ if a < neighbours then −mix[i, a] else 1,
        row[i, a, b < neighbours + 1] ≔ at[i, a],
        column[i, a < neighbours + 1, b] ≔ at[i, b],
        entry[i, a, b] ≔ by[i, a] · by[i, b],
        (values, vectors) ≔ lowestEigen(row, column, entry, n, k + 1)

## The coordinates of the rows `x`: each is the same mix of its nearest fitted points in the map as
## in the data. A row equal to a fitted one takes that one's coordinates.
def placeLle(model: LleModel, x: r×p)[i, a] ≔
  if gap[i] = 0 then model.coordinates[near[i, 0], a]
  else sum[j](mix[i, j] · model.coordinates[near[i, j], a])
  where near ≔ nearestIn(x, model.points, model.neighbours),
        mix ≔ mixes(x, model.points, near, model.ridge),
        gap[i] ≔ sum[c]((x[i, c] − model.points[near[i, 0], c])^2)

# The weights, summing to 1, with which the points near[i] come closest to row i of x.
private def mixes(x, points, near: int n×m, ridge)[i, a] ≔ raw[i, a] / total[i]
  require ridge > 0 else "ridge must be above 0, not {ridge}"
  where offset[i, a, c] ≔ points[near[i, a], c] − x[i, c],
        gram[i, a, b] ≔ sum[c](offset[i, a, c] · offset[i, b, c]),
        size[i] ≔ sum[a](gram[i, a, a]),
        steadied[i, a, b] ≔ (if size[i] > 0 then gram[i, a, b] / size[i] else 0) + ridge · [a = b],
        ones[i < n, a < m] ≔ 1.0,
        raw ≔ solve(steadied, ones),
        total[i] ≔ sum[a](raw[i, a])

# The constant vector fits every mix and says nothing. Solvers blend it with others whose
# eigenvalues are near 0, so reflect all of it into the first column before leaving that out.
private def withoutConstant(v, k)[i, a < k] ≔ v[i, a + 1] − along[i] · mirror[a + 1]
  where sums[a] ≔ sum[i](v[i, a]),
        mirror[a] ≔ sums[a] + [a = 0] · (if sums[0] < 0 then −1 else 1) · sqrt(sum(sums^2)),
        along[i] ≔ if sum(mirror^2) > 0 then 2 · sum[a](v[i, a] · mirror[a]) / sum(mirror^2) else 0
