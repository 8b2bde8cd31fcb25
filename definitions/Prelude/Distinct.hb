## The distinct rows of a table, in a pseudo-random order.
##
## A neighbour search breaks ties by index and spends its k entries on a row's copies. t-SNE and UMAP
## therefore embed the distinct rows in this order, and give each copy its row's coordinates.

open Prelude.Graphs

## `representative` holds the index of one row for each of the u distinct points, and `pointIndex`
## the point of each of the n rows. A table of equal rows keeps two points, the fewest with a graph.
record DistinctRows(representative: int u, pointIndex: int n)

## The `DistinctRows` of `x`, and their points for a neighbour search. The order is that of a hash of
## the values, so it does not depend on the order of the rows. It takes O(np + n log n) time.
##
## The points are translated, and perturbed by 1e-7 of the least difference between successive ones.
## That breaks ties at random, so no point becomes everyone's neighbour by its index.
def distinctRows(x: n×p) ≔ (DistinctRows(representative, pointIndex), points)
  where hash ≔ rowHashes(x),
        order ≔ argsort(hash),
        gap[s, c] ≔ abs(x[order[s], c] − x[order[max(s − 1, 0)], c]),
        leastGap[s] ≔ min[c](if gap[s, c] > 0 then gap[s, c] else ∞),
        isConstant ≔ min(leastGap) = ∞,
        isFirst[s] ≔ if s = 0 or leastGap[s] < ∞ or (isConstant and s = 1) then 1 else 0,
        rank ≔ argsort(order),
        pointIndex[i] ≔ offsets(isFirst)[rank[i]] + isFirst[rank[i]] − 1,
        representative ≔ selected(order, isFirst),
        noiseScale ≔ if isConstant then 0 else 1e−7 · min(leastGap),
        points[a, c] ≔ x[representative[a], c] − origin(x)[c]
                       + noiseScale · uniform(hash[representative[a]], c)

## The `DistinctRows` of points that are known by their distances `d`. Points at distance 0 are
## equal. Their order is a fixed shuffle of the indices.
def distinctRowsOf(d: n×n) ≔ DistinctRows(representative, pointIndex)
  where original[i] ≔ argmin[j](if j = i then 0 else abs(d[i, j])),
        isConstant ≔ sum[i]([original[i] = i]) = 1,
        key[i < n] ≔ uniform(0, i),
        order ≔ argsort(key),
        isFirst[s] ≔
          if original[order[s]] = order[s] or (isConstant and order[s] = 1) then 1 else 0,
        representative ≔ selected(order, isFirst),
        pointIndex[i] ≔
          argmin[a](if representative[a] = i then −1 else abs(d[i, representative[a]]))

## As `nearbyOf`, among the `distinct` points of the table `d`. Each distance is perturbed by 1e-12
## of itself, which breaks ties at random.
def distinctNearbyOf(d: n×n, distinct: DistinctRows, k) ≔ nearbyOf(between, k)
  require min(d) ≥ 0 else "a distance cannot be negative, but d holds {min(d)}"
  where row ≔ distinct.representative,
        between[a, b] ≔ d[row[a], row[b]] · (1 − 1e−12 · uniform(a, b))

## The `near` points of the `distinct` points, listed for every row by row index. A copy lists the
## next copy first, and the copies of a neighbour share the links to it.
def nearbyOfEveryRow(distinct: DistinctRows, near: Nearby) ≔ Nearby(position, distance)
  where point ≔ distinct.pointIndex,
        count[a < rows(near.position)] ≔ round(sum[i]([point[i] = a])),
        first ≔ offsets(count),
        order ≔ orderOf(point),
        copy[i] ≔ argsort(order)[i] − first[point[i]],
        slot[i, m < columns(near.position)] ≔ if count[point[i]] > 1 then m − 1 else m,
        target[i, m] ≔ if slot[i, m] < 0 then point[i] else near.position[point[i], slot[i, m]],
        position[i, m] ≔ order[first[target[i, m]] + mod(copy[i] + 1, count[target[i, m]])],
        distance[i, m] ≔ if slot[i, m] < 0 then 0 else near.distance[point[i], slot[i, m]]

## The layout `y`, in which points that `near` joins at distance 0 share the coordinates of the first.
def mergedCopies(near: Nearby, y: n×d) ≔ if min(near.distance) > 0 then y else merged
  where equal[i, m] ≔ if near.distance[i, m] = 0 then near.position[i, m] else i,
        merged[i, c] ≔ y[pieceOf(equal)[i], c]

# The `values` whose flag is 1, in their order.
private def selected(values: int n, flag: int n)[a < sum(flag)] ≔ values[orderOf(1 − flag)[a]]

# The value nearest 0 in each column's range. Subtracting it removes an offset and loses no digit.
private def origin(x)[c] ≔ min(max(min[i](x[i, c]), 0), max[i](x[i, c]))

# Only correctly rounded operations and int sums enter, so every target finds the same hashes. The
# 16th root keeps small values distinct beside large ones.
private def rowHashes(x: n×p)[i] ≔ floor(4e18 · uniform(total[i], 0))
  where unit[c] ≔ max(max[i](abs(x[i, c] − origin(x)[c])), 1e−300),
        scaled ≔ (x − origin(x)) / unit,
        code ≔ floor(4e18 · sign(scaled) · sqrt(sqrt(sqrt(sqrt(abs(scaled)))))),
        total[i] ≔ sum[c](floor(4e18 / p · uniform(code[i, c], c)))
