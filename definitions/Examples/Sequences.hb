## Recurrences along many short sequences at once. Each row has a loop of its own.

## The log-probability of the likeliest path of a hidden Markov model through each row of symbols
## in `seen`. All three tables hold logarithms.
fn viterbi(seen: int n×m, first: k, moves: k×k, shows: k×q)[i] ↦
  max(likeliest(1, start, seen[i], moves, shows))
  where start[s] ≔ first[s] + shows[s, seen[i, 0]]

private def likeliest(t: int, best: k, seen, moves, shows) ≔
  if t < rows(seen) then likeliest(t + 1, next, seen, moves, shows) else best
  where next[s] ≔ max[r](best[r] + moves[r, s]) + shows[s, seen[t]]

## The last state of a Kalman filter over each row of readings `z`. The state moves by `f` with
## noise of covariance `q`, and a reading is its product with `h`, with the variance `noise[i]`.
fn kalman(z: n×m, noise: n, f: d×d, q: d×d, h: d)[i] ↦
  filtered(0, origin, identity, z[i], noise[i], f, q, h)
  where origin[a < d] ≔ 0.0, identity[a < d, b < d] ≔ [a = b]

private def filtered(t: int, x: d, cover: d×d, z, noise, f, q, h) ≔
  if t < rows(z) then filtered(t + 1, ahead + gain · miss, narrowed, z, noise, f, q, h) else x
  where ahead[a] ≔ sum[b](f[a, b] · x[b]),
        half[a, c] ≔ sum[b](f[a, b] · cover[b, c]),
        wider[a, c] ≔ sum[b](half[a, b] · f[c, b]) + q[a, c],
        along[a] ≔ sum[b](wider[a, b] · h[b]),
        gain ≔ along / (sum(h · along) + noise),
        miss ≔ z[t] − sum(h · ahead),
        narrowed[a, c] ≔ wider[a, c] − gain[a] · along[c]
