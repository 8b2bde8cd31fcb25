## Products, eigenpairs and singular vectors.

open Prelude.Rank

## The matrix product $AB$. Either side may also be a vector.
##
## ```example
## mul([[1, 2], [3, 4]], [1, 10])
## ```
def mul(a, b) ≔ contract(a, b)

## The matrix with its rows and columns exchanged.
def transpose(a)[i, j] ≔ a[j, i]

## The n×n matrix with ones on its diagonal and zeros elsewhere.
def identity(n)[i < n, j < n] ≔ [i = j]

## The sum of a square matrix's diagonal.
def trace(a) ≔ sum[i](a[i, i])

## The $x$ for which $Ax = b$. A singular matrix is refused. Leading axes are a batch, and `b`
## holds vectors when its rank is one less than that of `a`.
##
## ```example
## solve([[2, 1], [1, 3]], [4, 7])
## ```
def solve(a, b) ≔ solveSystem(a, b)

## The unit eigenvectors of the symmetric matrix `b`, as columns, by descending magnitude of their
## eigenvalues. The first entry of each that is clearly not zero is positive. For a few of the
## largest by signed value, use `topEigen`.
def eigenvectors(b) ≔ vectors
  where (values, vectors) ≔ eigenByMagnitude(b)

## The eigenvalues of the symmetric matrix `b`, by descending magnitude, the positive one first on
## a near tie. None is set to 0; to judge a rank, use `significantEigenvalues`.
def eigenvalues(b) ≔ values
  where (values, vectors) ≔ eigenByMagnitude(b)

## The `k` largest eigenvalues of the symmetric matrix `b`, by signed value, and their vectors. Use
## it when only a few pairs are needed, or when a negative value must not come first.
##
## ```example
## topEigen([[2, 1], [1, 2]], 1)
## ```
def topEigen(b, k) ≔ (leading(values, k), leading(vectors, k))
  where (values, vectors) ≔ eigenByValue(b)

## The $V$ of $A = U \Sigma V^\top$, one column for each column of `a`, by descending singular
## value. The first entry of each that is clearly not zero is positive. Of a centred table, these
## are the principal axes.
def rightVectors(a) ≔ vectors
  where (values, vectors) ≔ singularPairs(a)

## The singular values, descending, one for each column of `a`. None is set to 0; to judge a rank,
## use `significantPairs`.
def singular(a) ≔ values
  where (values, vectors) ≔ singularPairs(a)

## The matrix with orthonormal columns that is nearest to `a`: the $UV^\top$ of its singular pairs.
## The columns of `a` must be independent. Use it to turn a step back into a rotation.
def polarFactor(a) ≔ mul(mul(a, rightVectors(a) / singular(a)), transpose(rightVectors(a)))
  where isWellConditioned ≔ min(singular(a)) > 1e−6 · max(singular(a)),
        least ≔ if isWellConditioned then 1
                else min(significantSingular(singular(a), rightVectors(a), rows(a)))
  require least > 0 else "the columns of the matrix must be independent"

## The matrix with each column turned so that its largest entry is positive, the first such entry
## on a near tie. It settles the sign of an axis, which a decomposition leaves free.
def largestPositive(v) ≔ v · axisSigns(v)

## The 1 or −1 by which `largestPositive` multiplies each column.
def axisSigns(v)[a] ≔ if v[argmax[i](min(size[i, a], top[a])), a] < 0 then −1.0 else 1.0
  where size ≔ abs(v),
        top[a] ≔ max[i](size[i, a]) · (1 − 1e−8)

## The orthogonal matrix that `t` unshifted QR turns accumulate from the symmetric matrix `b`.
## Its columns tend to the eigenvectors, slowly where eigenvalues are close; `eigenvectors`
## iterates to convergence instead.
def qrEigenvectors(t, b: n×n) ≔ qrLoop(t, b / max(max(abs(b)), 1e−300), identity(n))

# Turn t of the QR iteration has the same accumulated factor as turn t of orthogonal iteration.
private def qrLoop(0, b, v) ≔ v
private def qrLoop(t, b, v) ≔ qrLoop(t − 1, b, orthonormal(mul(b, v)))

# The Q of a QR factorisation whose R has no negative entry on its diagonal.
private def orthonormal(a) ≔ transpose(gramSchmidt(0, transpose(a)))

# Makes row j a unit vector at right angles to the rows above. A row that depends on those gives
# way to the coordinate axis that they cover least.
private def gramSchmidt(j, q) ≔ if j < rows(q) then gramSchmidt(j + 1, q with [j] ≔ unit) else q
  where own ≔ remainder(remainder(q[j], q, j), q, j),
        least ≔ argmin[c](sum[l < j](q[l, c]^2)),
        axis[c < columns(q)] ≔ [c = least],
        spare ≔ remainder(remainder(axis, q, j), q, j),
        row ≔ if sum(own^2) > 1e−28 · sum(q[j]^2) then own else spare,
        unit ≔ row / sqrt(sum(row^2))

# What is left of v after its parts along the first j rows of q are taken away.
private def remainder(v, q, j)[c] ≔ v[c] − sum[l](along[l] · q[l, c])
  where along[l] ≔ if l < j then sum[c](q[l, c] · v[c]) else 0
