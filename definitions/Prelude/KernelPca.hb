## Principal components in the feature space of a kernel, exact or by Nyström's approximation.
##
## `kernel` is a number: 0 for the linear kernel $x^\top y$, 1 for the Gaussian
## $\exp(-g \lVert x - y \rVert^2)$, 2 for the polynomial
## $(g\,x^\top y + \text{offset})^\text{degree}$, 3 for the sigmoid
## $\tanh(g\,x^\top y + \text{offset})$ and 4 for the cosine. For any other, give its matrix to
## `fitGram`.

open Prelude.Multivariate
open Prelude.Scaling

## A fitted kernel PCA: the fields of a `ScalingModel`, the reference `points` with which a new row
## is compared, and the kernel's settings.
record KernelModel(coordinates: n×k, values: k, centre: m, weights: m×k, points: m×p,
                   kernel: int, g: real, degree: real, offset: real)

## The first `k` kernel principal components of the rows of `x`. It takes O(n²) memory; past some
## 20,000 rows, use `fitNystrom`. Use it over `kernelPca` for another kernel, or to place new rows.
## The default `g` suits standardised columns. For `precision`, see `Rank`.
def fitKernelPca(x: n×p, k, kernel: int = 1, g = 1 / max(p, 1), degree = 3, offset = 1,
                 precision: p = fullPrecision(p)) ≔
  KernelModel(fit.coordinates · mask, fit.values · mask, fit.centre, fit.weights · mask, x, kernel,
              g, degree, offset)
  where fit ≔ fitIndefiniteGram(kernelBetween(x, x, suited(kernel, x), g, degree, offset), k),
        mask ≔ rankMask(x, k, kernel, precision)

## Kernel PCA within the span of m = `landmarks` rows drawn at random, in O(nm) memory and O(nm²)
## time. With every row a landmark it is exact, for a kernel with no negative eigenvalue.
def fitNystrom(x: n×p, k, landmarks: int = min(n, 500), kernel: int = 1, g = 1 / max(p, 1),
               degree = 3, offset = 1, seed = 0, precision: p = fullPrecision(p)) ≔
  KernelModel(placed · signs, values, centre, weights · signs, points, kernel, g, degree, offset)
  where chosen ≔ landmarksAmong(n, landmarks, seed)
  require 0 < k ≤ landmarks else "k must be from 1 to {landmarks}, the number of landmarks, not {k}"
  where points[j] ≔ x[chosen[j]],
        gram ≔ kernelBetween(x, points, suited(kernel, x), g, degree, offset),
        among[j] ≔ gram[chosen[j]],
        (strengths, vectors) ≔ topEigen(among, landmarks),
        basis ≔
          vectors · (if strengths > 1e−12 · abs(strengths[0]) then 1 / sqrt(strengths) else 0),
        centre ≔ means(gram)
  require max(abs(centre)) < ∞ else "the kernel matrix overflows; rescale the data"
  where features ≔ mul(gram, basis),
        axes ≔ leading(rightVectors(centred(features)), k),
        roots ≔ leading(singular(centred(features)), k),
        values ≔
          significantSingular(roots, axes, n, means(features))^2
          · rankMask(x, k, kernel, precision),
        weights ≔ mul(basis, axes) · [values > 0],
        placed ≔ mul(gram − centre, weights),
        signs ≔ axisSigns(placed)

## The coordinates of the rows `x`, seen before or not. Each costs one kernel value for each
## reference point.
def placeKernelPca(model: KernelModel, x: r×p) ≔ placed
  where placed ≔ mul(kernelOf(model, x, model.points) − model.centre, model.weights)
  require max(abs(placed)) < ∞ else "the kernel matrix overflows; rescale the data"

## A way back from coordinates to rows: the `known` coordinates of the reference points, and the
## `dual` weights of a regression from them.
record KernelInverse(known: m×k, dual: m×p)

## A kernel has no exact inverse, so this is a kernel ridge regression from the reference points'
## coordinates back to those points; a larger `ridge` smooths more. It takes O(m³) time.
def fitKernelInverse(model: KernelModel, ridge = 1) ≔ KernelInverse(known, dual)
  require ridge > 0 else "ridge must be above 0, not {ridge}"
  where known ≔ placeKernelPca(model, model.points),
        dual ≔ solve(kernelOf(model, known, known) + ridge · identity(rows(known)), model.points)

## Rows that would be placed near the coordinates `y`, by an `inverse` fitted to this model.
def restoreKernelPcaBy(model: KernelModel, y: r×k, inverse: KernelInverse) ≔
  mul(kernelOf(model, y, inverse.known), inverse.dual)

## As `restoreKernelPcaBy`, in one call. Each call fits an inverse, so pass all rows at once.
def restoreKernelPca(model: KernelModel, y: r×k, ridge = 1) ≔
  restoreKernelPcaBy(model, y, fitKernelInverse(model, ridge))

# 0 for each axis that only the rounding of x spans. The linear and cosine kernels have the rank of
# their features; the others bend a subspace into more dimensions.
private def rankMask(x: n×p, k: int, kernel: int, precision) ≔
  if max(precision) > 0 and (kernel = 0 or kernel = 4) then mask else ones
  where features ≔ if kernel = 4 then unitRows(x) else x,
        count ≔ min(k, n, p),
        values ≔ significantSingular(leading(singular(centred(features)), count),
                                     leading(rightVectors(centred(features)), count), n,
                                     means(features), precision),
        mask[a < k] ≔ if a < count then [values[a] > 0] else 0,
        ones[a < k] ≔ 1.0

# The cosine ignores the length of a row, so it serves data of any magnitude.
private def suited(kernel: int, x) ≔ if kernel = 4 then 4 else ifMeasurable(x, x, kernel)

private def kernelOf(model: KernelModel, x, points) ≔
  kernelBetween(x, points, model.kernel, model.g, model.degree, model.offset)

# A shift leaves the centred linear kernel as it is, and keeps an offset from costing digits.
private def kernelBetween(x, points, kernel: int, g, degree, offset) ≔
  if kernel = 0 then linear(x − means(points), centred(points))
  else if kernel = 1 then rbf(x, points, g)
  else if kernel = 2 then polynomial(g · x, points, degree, offset)
  else if kernel = 3 then tanh(linear(g · x, points) + offset)
  else cosine(x, points)
  require 0 ≤ kernel ≤ 4
    else "kernel must be 0 (linear), 1 (Gaussian), 2 (polynomial), 3 (sigmoid) or 4 (cosine), not {kernel}"
  require kernel ≠ 2 or (degree ≥ 0 and degree = round(degree))
    else "degree must be a whole number, 0 or more, not {degree}"
