## A mixture of Gaussians, fitted by expectation–maximisation (Dempster, Laird and Rubin, 1977).

## Component m is chosen with probability `weights[m]`, and is $N(\mu_m, \Sigma_m)$.
record Gaussians(weights: k, means: k×p, covariances: k×p×p)

## The `k` Gaussians that best explain the rows of `x`, found by climbing from a first grouping
## `label`, such as that of k-means. Use it for groups that overlap or differ in shape. It stops
## after the turn that adds less than `gain` to the mean log density. `ridge` is added to each
## variance, so that no component collapses onto a point.
##
## ```example
## fitMixture([[0], [2], [10], [12], [14]], [0, 0, 0, 1, 1], 2)
## ```
fn fitMixture(x: n×p, label: int n, k, turns = 100, gain = 1e−6, ridge = 1e−6) ↦
  climbed(turns, first, meanLogDensity(first, x), x, gain, ridge)
  require 0 ≤ label < k else "each label must be from 0 to {k − 1}"
  require ridge ≥ 0 else "the ridge must be 0 or more, not {ridge}"
  where share[i, m < k] ≔ [label[i] = m]
  require sum[i](share[i]) > 0 else "each of the {k} groups needs a point"
  where first ≔ estimated(x, share, ridge)

## The logarithm of the mixture's density at each row of `x`.
fn logDensity(g: Gaussians, x: n×p)[i] ↦ top + log(sum[m](exp(joint[i, m] − top)))
  where joint ≔ logJoint(g, x),
        top ≔ max[m](joint[i, m])

## The probability that row i came from component m. This is the expectation step.
fn memberships(g: Gaussians, x: n×p)[i, m] ↦ exp(logJoint(g, x)[i, m] − logDensity(g, x)[i])

# Along a covariance's eigenvectors, its Gaussian is a product of one-dimensional ones.
private def logJoint(g: Gaussians, x: n×p)[i, m] ≔
  log(g.weights[m]) − (sum[a](log(2 · pi · spread[m, a])) + distance[i, m]) / 2
  where (spread, axes) ≔ eigenByValue(g.covariances),
        margin[m] ≔ min[a](spread[m, a]) − 1e−15 · p · max[a](spread[m, a])
  require margin > 0 else "a covariance is not positive definite; fit with a larger ridge"
  where along[i, m, a] ≔ sum[c]((x[i, c] − g.means[m, c]) · axes[m, c, a]),
        distance[i, m] ≔ sum[a](along[i, m, a]^2 / spread[m, a])

private def meanLogDensity(g, x) ≔ sum(logDensity(g, x)) / rows(x)

# The maximisation step. The floor under the mass keeps a deserted component finite.
private def estimated(x: n×p, share: n×k, ridge) ≔ Gaussians(mass / n, mean, covariance)
  where mass[m] ≔ max(sum[i](share[i, m]), 1e−300),
        mean[m, c] ≔ sum[i](share[i, m] · x[i, c]) / mass[m],
        apart[i, m, c] ≔ x[i, c] − mean[m, c],
        scatter[m, a, b] ≔ sum[i](share[i, m] · apart[i, m, a] · apart[i, m, b]),
        covariance[m, a, b] ≔ scatter[m, a, b] / mass[m] + ridge · [a = b]

private def climbed(0, g, score, x, gain, ridge) ≔ g
private def climbed(t, g, score, x, gain, ridge) ≔
  if nextScore − score < gain then next else climbed(t − 1, next, nextScore, x, gain, ridge)
  where next ≔ estimated(x, memberships(g, x), ridge),
        nextScore ≔ meanLogDensity(next, x)
