## A stencil, a sum over pairs, and a loop that each point ends by itself.

## The temperatures `u` after `turns` explicit steps of the heat equation. The edge is held.
fn heat(u: n×m, rate, turns: int) ↦ diffuse(turns, u, rate)

private def diffuse(0, u, rate) ≔ u
private def diffuse(t, u, rate) ≔ diffuse(t − 1, next, rate)
  where next[i < rows(u), j < columns(u)] ≔
          if 0 < i < rows(u) − 1 and 0 < j < columns(u) − 1
          then u[i, j] + rate · (u[i − 1, j] + u[i + 1, j] + u[i, j − 1] + u[i, j + 1]
                                 − 4 · u[i, j])
          else u[i, j]

## The acceleration that gravity gives each body, softened by `soft`.
fn gravity(x: n×d, mass: n, soft)[i, c] ↦ sum[j](pull[i, j] · (x[j, c] − x[i, c]))
  where square[i, j] ≔ soft^2 + sum[c]((x[i, c] − x[j, c])^2),
        pull[i, j] ≔ mass[j] / (square[i, j] · sqrt(square[i, j]))

## How many turns of $z \leftarrow z^2 + c$ stay within radius 2, up to `cap`, for each $c = a + bi$.
fn mandelbrot(a: m, b: n, cap: int)[i, j] ↦ escape(0, 0, 0, a[j], b[i], cap)

private def escape(t, x, y, a, b, cap) ≔
  if t < cap and x^2 + y^2 ≤ 4 then escape(t + 1, x^2 − y^2 + a, 2 · x · y + b, a, b, cap) else t
