# The built-ins that test_dotnet.py calls.

open Prelude.Manifold

fn convolved(a: b×m×n, weights: r×c) ↦ convolve(a, weights)
fn paths(starts: int e, ends: int e, lengths: e, n: int, sources: int s) ↦
  pathsFrom(starts, ends, lengths, n, sources)
fn pathsByPoint(starts: int e, ends: int e, lengths: e, n: int, sources: int s)[t, a] ↦
  pathsFrom(starts, ends, lengths, n, sources)[a, t]
fn lowest(i: int e, j: int e, values: e, n: int, k: int) ↦ lowestEigen(i, j, values, n, k)
fn closed(halves: n×n) ↦ pathLoop(hops(halves), 2 * halves)
