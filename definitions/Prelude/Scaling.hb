## Coordinates from a table of inner products or of distances, and the placing of new points from
## their rows of such a table.

open Prelude.Manifold

## A fitted scaling: the `coordinates` of the fitted points, and the eigenvalue of each axis in
## `values`. An axis whose eigenvalue is not positive is all zeros. A new point is placed by taking
## `centre` from its inner products with the m reference points and multiplying by `weights`.
record ScalingModel(coordinates: n×k, values: k, centre: m, weights: m×k)

## The first `k` principal components of points known only by their inner products `gram`. Use it
## for kernel PCA with a kernel of your own. It takes about O(n²k) time. `precision` is the relative
## rounding error of the entries, such as 1.2e-7 for float32.
def fitGram(gram: n×n, k, precision = 0) ≔
  ifKernelMatrix(gram, decomposed(checkedGram(gram), pairs, precision))
  where centredGram ≔ centreKernel(gram),
        centre[j] ≔ sum[i](gram[i, j]) / n,
        # Centring a nearly constant matrix magnifies the asymmetry that rounding left in it.
        pairs ≔ if sum[i](gram[i, i] − centre[i]) < sum(0.01 · centre)
                then leadingPairs(centredGram / 2 + transpose(centredGram) / 2, k)
                else leadingPairs(centredGram, k)

## As `fitGram`, for a symmetric matrix whose negative eigenvalues may outweigh its positive ones,
## as those of the sigmoid kernel can.
def fitIndefiniteGram(gram: n×n, k, precision = 0) ≔
  decomposed(checkedGram(gram), leadingPairs(centreKernel(gram), k), precision)

private def checkedGram(gram: n×n) ≔ gram
  where largest ≔ max(max(abs(gram)), 0)
  require largest < ∞ else "the kernel matrix overflows; rescale the data"
  where rowMean[i] ≔ sum[j](gram[i, j]) / n,
        skew ≔ max[i](abs(rowMean[i] − sum[j](gram[j, i]) / n))
  require skew ≤ 1e−6 · largest
    else "a kernel matrix must be symmetric, but the means of a row and its column differ by {skew}"

## Coordinates for new points. Row i of `gram` holds point i's inner products with the fitted ones.
def placeGram(model: ScalingModel, gram: n×m) ≔ mul(gram − model.centre, model.weights)

## The model with other eigenpairs: its axes reflected, reordered or rotated into the columns of
## `vectors`, with the eigenvalues `values`.
def withEigenpairs(model: ScalingModel, values: k, vectors: n×k) ≔
  ScalingModel(vectors · root, values, model.centre, weights · (if root > 0 then 1 / root else 0))
  where root ≔ sqrt(max(values, 0)),
        rotation ≔ mul(unitRows(transpose(model.coordinates)), vectors),
        weights ≔ mul(model.weights · sqrt(max(model.values, 0)), rotation)

## Classical scaling of the symmetric table of distances `d`, to `k` axes. Use it over
## `classicalScaling` to read the eigenvalues, or to place new points. `precision` is as in `fitGram`.
def fitScaling(d: n×n, k, precision = 0) ≔
  decomposed(−0.5 · d^2, leadingPairs(mdsGram(d), k), precision)

## Classical scaling for when n×n does not fit. Column j of `d` holds every point's distance to the
## point `landmarks[j]`. The landmarks are scaled, and all points are placed among them, in O(nmk)
## time. Euclidean distances of rank k are kept exactly if the landmarks span them.
def fitLandmarkScaling(d: n×m, landmarks: int m, k, precision = 0) ≔
  ScalingModel(placed · signs, model.values, model.centre, model.weights · signs)
  where among[a, b] ≔ d[landmarks[a], b],
        model ≔ fitScaling(among, k, precision),
        placed ≔ placeScaling(model, d),
        signs ≔ axisSigns(placed)

## Coordinates for new points. Row i of `d` holds point i's distances to the fitted points, or to
## the landmarks if the model has those.
def placeScaling(model: ScalingModel, d: n×m) ≔
  ifSquarable(max(max(d), 1), placeGram(model, −0.5 · d^2))
  require min(d) ≥ 0 else "a distance cannot be negative, but d holds {min(d)}"

## The positions of `count` different points among `n`, drawn at random and put in order.
def landmarksAmong(n: int, count: int, seed = 0) ≔ sort(smallest(draws, count))
  require 0 < count ≤ n else "the number of landmarks must be from 1 to {n}, not {count}"
  where draws[i < n] ≔ uniform(seed, i)

private def leadingPairs(b: n×n, k) ≔ topEigen(b, checkedCount(k, n))

private def checkedCount(k: int, n: int) ≔ k
  require 0 < k ≤ n else "k must be from 1 to {n}, the number of points scaled, not {k}"

# Weights that sum to 0 down each column also take away the mean of a new point's row.
private def decomposed(gram: n×n, pairs, precision: real) ≔
  ScalingModel(axes · root, values, centre, weights)
  require precision ≥ 0 else "precision must be 0 or more, not {precision}"
  where (found, vectors) ≔ pairs,
        centre[j] ≔ sum[i](gram[i, j]) / n,
        total ≔ sum[i](gram[i, i] − centre[i]),
        axes ≔ largestPositive(vectors),
        drift[a] ≔ sum[i](axes[i, a]) / n,
        # A square root would magnify the rounding of centring, which is tiny or along the constant.
        error ≔ sum((1e−15 + precision) · abs(centre)) + 2 · precision · max(abs(found))
                + n · 1e−15 · max(−total, 0),
        values ≔ if n · drift^2 > 0.5 then 0 else significantEigenvalues(found, n, error),
        root ≔ sqrt(max(values, 0)),
        weights ≔ (axes − drift) · (if root > 0 then 1 / root else 0)
