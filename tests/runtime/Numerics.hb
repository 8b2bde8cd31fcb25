# Entry points for the tests of integer arguments, eigenpairs, singular values and convolution.

record Stream(seed: int, offsets: int n)

fn integers(v: int n) ↦ v
fn integerMatrix(m: int n×p) ↦ m
fn seedOf(count: int, seed: int = count, step: int = 1) ↦ seed
fn fieldsOf(stream: Stream) ↦ (stream.seed, stream.offsets)

fn byValue(b: n×n, k: int) ↦ leading(values, k)
  where (values, vectors) ≔ eigenByValue(b)
fn byMagnitude(b: n×n, k: int) ↦ (leading(values, k), leading(vectors, k))
  where (values, vectors) ≔ eigenByMagnitude(b)
fn logDeterminant(b: n×n) ↦ sum(log(values))
  where (values, vectors) ≔ eigenByValue(b)
fn selectedLargest(b: m×n×n, isSelected: bool m)[a] ↦ if isSelected[a] then largest(b[a]) else 0
fn lowest(i: int e, j: int e, entries: e, n: int, k: int) ↦ lowestEigen(i, j, entries, n, k)
fn singularValues(a: n×p, k: int) ↦ leading(values, k)
  where (values, vectors) ≔ singularPairs(a)

fn convolved(a: b×m×n, weights: r×c) ↦ convolve(a, weights)

private def largest(b) ≔ values[0]
  where (values, vectors) ≔ eigenByValue(b)
