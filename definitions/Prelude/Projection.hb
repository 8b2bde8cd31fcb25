## Random projection as a fitted model: a quick reduction of very many columns that nearly keeps all
## distances, and reads nothing of the data but its width.

open Prelude.LinearAlgebra

## A random projection. The entries of `axes` are normal draws of variance 1/k.
record ProjectionModel(axes: p×k)

## A projection from `width` columns to `k`. Use it when there are too many columns for `pca`;
## `projectionSize` suggests a `k`.
##
## ```example
## placeProjection(fitProjection(4, 2), [[1, 0, 0, 0], [0, 3, 0, 4]])
## ```
def fitProjection(width: int, k: int, seed = 0) ≔ ProjectionModel(axes)
  require width > 0 else "width must be 1 or more, not {width}"
  require k > 0 else "k must be 1 or more, not {k}"
  where axes[c < width, a < k] ≔ normal(seed, c · k + a) / sqrt(k)

## The coordinates of the rows `x`, in one product.
def placeProjection(model: ProjectionModel, x: n×p) ≔ mul(x, model.axes)

## The shortest rows that are placed at `y`, or as near to it as any can be. Each call takes O(pk²)
## time beside its products.
def restoreProjection(model: ProjectionModel, y: n×k) ≔
  mul(mul(y, scaled), transpose(mul(model.axes, scaled)))
  where rank ≔ min(rows(model.axes), k),
        vectors ≔ leading(rightVectors(model.axes), rank),
        values ≔ significantSingular(leading(singular(model.axes), rank), vectors,
                                     rows(model.axes)),
        scaled ≔ vectors · (if values > 0 then 1 / values else 0)

## A number of axes at which a projection can keep every squared distance among `n` points within a
## factor of 1 ± `distortion`: the bound of Johnson and Lindenstrauss. Far fewer often serve.
def projectionSize(n: int, distortion = 0.1) ≔
  floor(4 · log(n) / (distortion^2 / 2 − distortion^3 / 3))
  require n > 0 else "n must be 1 or more, not {n}"
  require 0 < distortion < 1 else "distortion must be above 0 and below 1, not {distortion}"
