## Graphs of neighbours, kept as lists of links: their pieces, bridges between those, and paths.
##
## Row i of `near` lists the points that point i is linked to. Every link runs both ways.

open Prelude.Links

## The lowest position in each point's piece of the graph, which serves as that piece's name. Use it
## to embed each piece by itself.
def pieceOf(near: int n×m)[i < n] ≔ round(reach[0, i])
  # With links that cost nothing, and a toll of i to enter at point i from an extra point n, the
  # cheapest way to each point is through the lowest of its piece.
  where (from, to) ≔ linksIn(near),
        points[i < n] ≔ i,
        entrance[i < n] ≔ n,
        starts ≔ joined(joined(from, to), entrance),
        ends ≔ joined(joined(to, from), points),
        tolls[e] ≔ if starts[e] = n then ends[e] else 0,
        reach ≔ pathsFrom(starts, ends, tolls, n + 1, leading(entrance, min(n, 1)))

## How many pieces the graph falls into. Use it to choose a count of neighbours that leaves one
## piece.
def pieceCount(near: int n×m) ≔ sum[i](if pieceOf(near)[i] = i then 1 else 0)

## How many groups of points reach each other and no other point, when links run only from i to
## `near[i]`. It is the dimension of the null space that locally linear embedding must leave out.
def closedGroupCount(near: int n×m) ≔ sum[i](if least[i] = i and greatest[i] = i then 1 else 0)
  # Point i is the lowest of such a group if it is the lowest that each point it reaches can reach.
  where points[i < n] ≔ i,
        least ≔ leastReachable(near, points),
        greatest ≔ n − leastReachable(near, n − least)

# For each point, the least label, none being negative, among the points that it can reach.
private def leastReachable(near: int n×m, labels: int n)[i < n] ≔ round(reach[0, i])
  where (from, to) ≔ linksIn(near),
        points[i < n] ≔ i,
        entrance[i < n] ≔ n,
        free[e < n · m] ≔ 0,
        reach ≔ pathsFrom(joined(to, entrance), joined(from, points), joined(free, labels), n + 1,
                          leading(entrance, min(n, 1)))

## The index of the first of each set of equal rows of `x`, and for each row the number of its set.
## `near` is `nearest(x, k)` for any k.
def firstCopies(x: n×p, near: int n×m) ≔ (leading(orderOf(1 − isFirst), sum(isFirst)), slot)
  where first[i] ≔ if sum[c](abs(x[i, c] − x[near[i, 0], c])) = 0 then min(i, near[i, 0]) else i,
        isFirst[i] ≔ if first[i] = i then 1 else 0,
        slot[i] ≔ offsets(isFirst)[first[i]]

## The length of the shortest path from each of the `sources` to each row of `x`, along links to
## each row's `neighbours` nearest, and the number of pieces that those links leave. Each two pieces
## are joined by the shortest link between them, so every length is finite. More than 1,000 pieces
## are refused. If equal rows leave the graph in pieces by using up each other's links, they first
## count as one point. Beside the result it needs memory for the links only.
def bridgedPaths(x: n×p, neighbours: int, sources: int s) ≔
  (pathsAlong(starts, ends, lengths, n, sources), pieces)
  where plain ≔ nearest(x, checkedCount(neighbours, n)),
        (originals, slot) ≔ firstCopies(x, plain),
        hasCopies ≔ if pieceCount(plain) > 1 then 1 < rows(originals) < n else false,
        near ≔ if hasCopies then linksOfOriginals(x, originals, slot, neighbours) else plain,
        (order, edges, pieces) ≔ grouped(near),
        (inner, outer) ≔ rowBridges(1, noBridges(pieces), noBridges(pieces), x, order, edges),
        (starts, ends) ≔ withBridges(near, inner, outer),
        lengths[e] ≔ sqrt(sum[c]((x[starts[e], c] − x[ends[e], c])^2))

## As `bridgedPaths`, from every point, when only the table of distances `d` is known.
def bridgedTable(d: n×n, neighbours: int) ≔ (pathsAlong(starts, ends, lengths, n, points), pieces)
  where near ≔ nearbyOf(d, checkedCount(neighbours, n)).position,
        (order, edges, pieces) ≔ grouped(near),
        (inner, outer) ≔ tableBridges(1, noBridges(pieces), noBridges(pieces), d, order, edges),
        (starts, ends) ≔ withBridges(near, inner, outer),
        lengths[e] ≔ d[starts[e], ends[e]],
        points[i < n] ≔ i

# The first of equal rows links to its k nearest other such rows, and its copies link to it.
private def linksOfOriginals(x, originals: int m, slot: int n, k: int) ≔ links
  where distinct[j, c] ≔ x[originals[j], c],
        count ≔ min(k, m − 1),
        near ≔ nearest(distinct, count),
        links[i < n, a < k] ≔
          originals[if originals[slot[i]] = i then near[slot[i], min(a, count − 1)] else slot[i]]

private def checkedCount(neighbours, n) ≔ neighbours
  require 0 < neighbours < n
    else "neighbours must be from 1 to {n − 1}, one less than the number of points, not {neighbours}"

private def joined(a, b)[e < rows(a) + rows(b)] ≔ if e < rows(a) then a[e] else b[e − rows(a)]

private def flat(a: int n×m)[e < n · m] ≔ a[div(e, m), mod(e, m)]

private def linksIn(near: int n×m) ≔ (from, flat(near))
  where from[e < n · m] ≔ div(e, m)

private def withBridges(near, inner, outer) ≔ (joined(from, flat(inner)), joined(to, flat(outer)))
  where (from, to) ≔ linksIn(near)

private def pathsAlong(starts, ends, lengths, n, sources) ≔
  pathsFrom(joined(starts, ends), joined(ends, starts), joined(lengths, lengths), n, sources)

# The points piece by piece: piece a is order[edges[a]] up to, but without, order[edges[a + 1]].
private def grouped(near: int n×m) ≔ (argsort(piece), edges, pieces)
  where piece ≔ pieceOf(near),
        pieces ≔ pieceCount(near)
  require pieces ≤ 1000
    else "the graph of neighbours falls into {pieces} pieces, and at most 1000 can be bridged; raise neighbours"
  where names[i] ≔ if piece[i] = i then i else n,
        sorted ≔ sort(names),
        edges[a < pieces + 1] ≔
          if a < pieces then sum[i](if piece[i] < sorted[a] then 1 else 0) else n

# Entry [a, b] of the two tables names the ends of the bridge from piece a to an earlier piece b.
# The other entries link point 0 to itself, which changes no path.
private def noBridges(pieces)[a < pieces, b < pieces] ≔ 0

private def rowBridges(a, inner, outer, x, order, edges) ≔
  if a < rows(inner)
  then rowBridges(a + 1, inner with [a] ≔ own, outer with [a] ≔ other, x, order, edges)
  else (inner, outer)
  where earlier[i < edges[a]] ≔ x[order[i]],
        members[j < edges[a + 1] − edges[a]] ≔ x[order[edges[a] + j]],
        closest[i] ≔ nearestIn(earlier, members, 1)[i, 0],
        gap[i] ≔ sum[c]((earlier[i, c] − members[closest[i], c])^2),
        (own, other) ≔ narrowest(a, closest, gap, order, edges, rows(inner))

private def tableBridges(a, inner, outer, d, order, edges) ≔
  if a < rows(inner)
  then tableBridges(a + 1, inner with [a] ≔ own, outer with [a] ≔ other, d, order, edges)
  else (inner, outer)
  where across[i < edges[a], j < edges[a + 1] − edges[a]] ≔ d[order[i], order[edges[a] + j]],
        closest[i] ≔ argmin[j](across[i, j]),
        gap[i] ≔ min[j](across[i, j]),
        (own, other) ≔ narrowest(a, closest, gap, order, edges, rows(inner))

# The ends of the bridges from piece a, given each earlier point's closest member of it and the gap.
private def narrowest(a, closest, gap, order, edges, pieces) ≔ (own, other)
  where best[b < pieces] ≔
          if b < a then edges[b] + argmin[i < edges[b + 1] − edges[b]](gap[edges[b] + i]) else 0,
        own[b] ≔ if b < a then order[edges[a] + closest[best[b]]] else 0,
        other[b] ≔ if b < a then order[best[b]] else 0
