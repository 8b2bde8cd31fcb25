## Distances and kernels between the rows of two matrices.

open Prelude.Magnitudes

## $\lVert x_i - y_j \rVert^2$ for each row of `x` and each row of `y`. Equal rows are at exactly 0,
## and ties on whole-number data stay ties. Use it over `distance` where only the order matters.
def squared(x, y)[i, j] ≔ sum[c]((x[i, c] − y[j, c])^2)

## The Euclidean distance from each row of `x` to each row of `y`. Use it to make the table that
## classical scaling takes.
##
## ```example
## distance([[0, 0], [3, 4]], [[0, 0], [6, 8]])
## ```
def distance(x, y) ≔ ifMeasurable(x, y, sqrt(squared(x, y)))

## The linear kernel: the dot product of each row of `x` with each row of `y`. With it, kernel PCA
## is ordinary PCA.
def linear(x, y)[i, j] ≔ sum[c](x[i, c] · y[j, c])

## The polynomial kernel $(x_i^\top y_j + \text{offset})^{\text{degree}}$. Use it when products of
## columns carry the structure.
def polynomial(x, y, degree = 3, offset = 1) ≔ (linear(x, y) + offset)^degree

## The Gaussian kernel $\exp(-g \lVert x_i - y_j \rVert^2)$. A larger `g` makes it narrower. It is
## the kernel to try first.
##
## ```example
## rbf([[0], [1]], [[0], [2]], 0.5)
## ```
def rbf(x, y, g) ≔ exp(−g · squared(x, y))
  require g ≥ 0 else "the width g must be 0 or more, not {g}"

## Each row scaled to length 1. A row of zeros stays as it is. Use it when only the direction of a
## row matters.
def unitRows(x)[i, c] ≔ if length[i] > 0 then x[i, c] / length[i] else 0
  where size[i] ≔ sum[c](abs(x[i, c])),
        # A power of 2 brings the squares of any row into range, and changes no digit.
        unit[i] ≔ if size[i] < 1e−100 then 2^600 else if size[i] > 1e100 then 2^−600 else 1,
        length[i] ≔ sqrt(sum[c]((x[i, c] · unit[i])^2)) / unit[i]

## The cosine of the angle between each row of `x` and each row of `y`; 0 for a row of zeros.
def cosine(x, y) ≔ linear(unitRows(x), unitRows(y))

## One less the `cosine`, from 0 to 2. Equal rows, those of zeros too, are at exactly 0. Use it
## where the direction of a row matters and its length does not, as with word counts.
def cosineDistance(x, y)[i, j] ≔
  if isZero(x)[i] = isZero(y)[j] then squared(unitRows(x), unitRows(y))[i, j] / 2 else 1

private def isZero(x)[i] ≔ [sum[c](abs(x[i, c])) = 0]

## The kernel of the same points once their features are centred: each entry less the means of its
## row and its column, plus the mean of all. Use it before decomposing a kernel matrix yourself.
def centreKernel(k: n×n)[i, j] ≔ k[i, j] − (rowMean[i] + mirroredMean[j]) + grandMean
  where rowMean[i] ≔ sum[j](k[i, j]) / n,
        columnMean[j] ≔ sum[i](k[i, j]) / n,
        # Means that differ only by rounding are made equal, so that a symmetric k stays symmetric.
        mirroredMean ≔
          if abs(columnMean − rowMean) ≤ n · 2^−52 · abs(rowMean) then rowMean else columnMean,
        grandMean ≔ sum(rowMean) / n

## The `result`, unless the negative eigenvalues of the centred matrix `k` outweigh its positive
## ones, as for any table of distances. It takes one pass. Use it where a kernel matrix is expected.
def ifKernelMatrix(k: n×n, result) ≔ result
  where diagonal[i] ≔ k[i, i],
        rowMean[i] ≔ sum[j](k[i, j]) / n,
        total ≔ sum(diagonal − rowMean)
  require total ≥ −1e−6 · sum(abs(diagonal))
    else "the kernel matrix is not positive semi-definite: once centred, its eigenvalues add up to {total}; for distances, use classical scaling"
