# The programs that a user would write for the benchmarks. The rest call the Prelude itself.

open Prelude.Manifold

fn kernelSum(x: n×p, b: n, g)[i] ↦ sum[j](exp(−g · sum[c]((x[i, c] − x[j, c])^2)) · b[j])

fn isomapPlane(x) ↦ leading(isomap(x, 10), 2)

fn scalingPlane(d) ↦ leading(mdsCoords(d), 2)

fn kernelPlane(x) ↦ leading(kpcaScores(rbf(x, x, 0.02)), 2)
