## The push that all points of a t-SNE layout give each other.
##
## With $w_{ij} = 1 / (1 + \lVert y_i - y_j \rVert^2)$, both functions give the push
## $\sum_j w_{ij}^2 (y_i - y_j)$ on each point, and the total $\sum_{i \ne j} w_{ij}$.

open Prelude.Links

## The push and the total, summed over every pair. It takes O(n²) time and O(n) memory, in any
## number of dimensions.
def exactRepulsion(y: n×d) ≔ (push, sum[i, j](w[i, j]) − n)
  where w[i, j] ≔ 1 / (1 + sum[c]((y[i, c] − y[j, c])^2)),
        push[i, c] ≔ sum[j](w[i, j]^2 · (y[i, c] − y[j, c]))

## The push and the total for a layout in the plane, to about 1%, in about O(n log n) time however
## widely it is spread.
##
## The kernel is split as in particle–mesh methods (Hockney and Eastwood, 1988). Its smooth part is
## convolved on a grid of about n nodes. The sharp rest ends after a few nodes, and is summed over
## the pairs that are as near as that.
def gridRepulsion(y: n×d) ≔ (farPush + nearPush, farTotal + nearTotal − n)
  require d = 2 and n > 0 else "the grid needs at least 1 point of 2 columns, not {n} of {d}"
  where low[c] ≔ min[i](y[i, c]),
        z[i, c < 2] ≔ y[i, c] − low[c],
        extent[c < 2] ≔ max[i](z[i, c]),
        span ≔ max(max(z), 1e−9)
  require span < 1e100 else "the layout flew apart; lower the rate"
  where coarse ≔ sqrt(span · max(min(extent), span / 100)) / (0.7 · sqrt(n) + 16),
        isSplit ≔ coarse > fine,
        spacing ≔ if isSplit then coarse else min(fine, span / 16),
        reach ≔ if isSplit then 3 · spacing else 0,
        (farPush, farTotal) ≔ smoothPart(z, extent, spacing, reach),
        (nearPush, nearTotal) ≔ if isSplit then sharpPart(z, extent, reach) else (0 · z, 0)

# A grid with this spacing follows the whole kernel, so nothing is left to sum over pairs.
private def fine ≔ 0.3

# The sharp part is fade³ · w, at the squared distance s. What that leaves of w is a parabola in s
# within the reach, and joins w there with two derivatives.
private def fade(s, reach) ≔ max(reach^2 − s, 0) · (1 / (1 + reach^2))

# The smooth part less 1, which keeps its slope accurate in a layout that is still tiny.
private def smooth(s, reach) ≔ −(s + fade(s, reach)^2 · fade(s, reach)) / (1 + s)

# Points are spread over 4×4 nodes by cubic B-splines, and read the potential and its slope back
# through the same splines. The push is −½ of that slope.
private def smoothPart(z: n×2, extent: 2, spacing, reach) ≔ (push, n^2 + sum(charge · potential))
  where height ≔ max(floor(extent[0] / spacing), 0) + 4,
        width ≔ max(floor(extent[1] / spacing), 0) + 4,
        corner ≔ floor(z / spacing),
        past ≔ z / spacing − corner,
        node[i, c, a < 4] ≔ within(corner[i, c] + a, if c = 0 then height else width),
        share[i, c, a < 4] ≔ spline(past[i, c], a),
        slope[i, c, a < 4] ≔ splineSlope(past[i, c], a),
        heaped[e < height · width] ≔
          sum[i, a, b]([node[i, 0, a] · width + node[i, 1, b] = e] · share[i, 0, a]
                       · share[i, 1, b]),
        charge[u < height, v < width] ≔ heaped[u · width + v],
        potential ≔ convolve(charge, sharpened(height, width, spacing, reach)),
        at[i, a, b] ≔ potential[node[i, 0, a], node[i, 1, b]],
        across[i] ≔ sum[a, b](slope[i, 0, a] · share[i, 1, b] · at[i, a, b]),
        along[i] ≔ sum[a, b](share[i, 0, a] · slope[i, 1, b] · at[i, a, b]),
        push[i, c < 2] ≔ −0.5 / spacing · (if c = 0 then across[i] else along[i])

# The smooth part at each offset between nodes, less the blur that the two splines add to it.
private def sharpened(height, width, spacing, reach)[u < 2 · height − 1, v < 2 · width − 1] ≔
  (7 · between(a, b, spacing, reach)
   − between(a − 1, b, spacing, reach) − between(a + 1, b, spacing, reach)
   − between(a, b − 1, spacing, reach) − between(a, b + 1, spacing, reach)) / 3
  where a ≔ u − height + 1, b ≔ v − width + 1

private def between(a, b, spacing, reach) ≔ smooth((a^2 + b^2) · spacing^2, reach)

private def spline(t, a) ≔
  if a = 0 then (1 − t)^2 · (1 − t) / 6
  else if a = 1 then 2 / 3 − t^2 · (1 − t / 2)
  else if a = 2 then 2 / 3 − (1 − t)^2 · (1 + t) / 2
  else t^2 · t / 6

private def splineSlope(t, a) ≔
  if a = 0 then −(1 − t)^2 / 2
  else if a = 1 then t · (1.5 · t − 2)
  else if a = 2 then (1 − t) · (0.5 + 1.5 · t)
  else t^2 / 2

# Points are sorted into square cells as wide as the reach, with a border of empty cells. The nine
# cells around a point are then three unbroken runs of the sorted list.
private def sharpPart(z: n×2, extent: 2, reach) ≔ (push, total)
  where side ≔ floor(extent[1] / reach) + 3,
        cells ≔ max((floor(extent[0] / reach) + 3) · side, 0) + 1,
        cell[i] ≔ within((floor(z[i, 0] / reach) + 1) · side + floor(z[i, 1] / reach) + 1, cells),
        count[b < cells] ≔ round(sum[i]([cell[i] = b])),
        first ≔ offsets(count),
        order ≔ orderOf(cell),
        sorted[c, j] ≔ z[order[j], c],
        from[i, r < 3] ≔ first[within(cell[i] + (r − 1) · side − 1, cells)],
        size[i, r < 3] ≔ max(first[within(cell[i] + (r − 1) · side + 2, cells)] − from[i, r], 0),
        push[i, c] ≔ sum[r](sum[m < size[i, r]](
          sharpPush(apart(z, sorted, i, from[i, r] + m), reach)
          · (z[i, c] − sorted[c, from[i, r] + m]))),
        total ≔ sum[i, r](sum[m < size[i, r]](sharp(apart(z, sorted, i, from[i, r] + m), reach)))

private def apart(z, sorted, i, j) ≔ sum[c]((z[i, c] − sorted[c, j])^2)

private def sharp(s, reach) ≔ fade(s, reach)^2 · (1 / (1 + s)) · fade(s, reach)

# Minus the derivative of `sharp` by s.
private def sharpPush(s, reach) ≔
  fade(s, reach)^2 · (1 / (1 + s)) · (fade(s, reach) · (1 / (1 + s)) + 3 / (1 + reach^2))

private def within(position, size) ≔ min(max(position, 0), size − 1)
