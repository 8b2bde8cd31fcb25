## Kernel widths that follow the scale of the data.

open Prelude.Multivariate

## The `g` at which the Gaussian kernel $\exp(-g \lVert x_i - x_j \rVert^2)$ is $e^{-2}$ at the mean
## squared distance between rows: 1 over the total variance, or 1 if all rows are equal. For p
## standardised columns it is 1/p. Pass it to `rbf` or `fitKernelPca`, and the data's unit no longer
## changes the result.
##
## ```example
## gaussianGamma([[0, 0], [6, 8]])
## ```
def gaussianGamma(x: n×p) ≔ if totalVariance > 0 then 1 / totalVariance else 1
  where totalVariance ≔ sum(variances(x))
