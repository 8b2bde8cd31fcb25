# Doorways that keep a few axes, and so reach the partial eigensolver.

open Prelude.Manifold

fn scaled(d, axes) ↦ leading(mdsCoords(d), axes)
fn unfolded(x, g, axes) ↦ leading(kpcaScores(rbf(x, x, g)), axes)
fn flattened(x, k, axes) ↦ leading(isomap(x, k), axes)
fn themes(a, axes) ↦ (leading(topics(a), axes), leading(documentsIn(a), axes))
