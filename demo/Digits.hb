## A flat map of points that lie on a curved surface.

open Prelude.Manifold

## Two coordinates for each row of `x` that keep the distances measured along the data.
fn flatten(x, neighbours = 10) ↦ leading(isomap(x, neighbours), 2)
