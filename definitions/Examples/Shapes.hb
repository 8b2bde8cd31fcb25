## Small doorways into Prelude.Manifold: scaling, Isomap, topics, factors and projection.

open Prelude.Manifold

## Positions for points at the distances `d`.
fn scaledCoords(d) ↦ mdsCoords(d)

## The spread along each axis of those positions.
fn scaledStrength(d) ↦ mdsStrength(d)

## The straight-line distance between each two rows of `x`.
fn straightLine(x) ↦ distance(x, x)

## The distance between each two rows of `x`, walking between `k` nearest neighbours.
fn alongManifold(x, k) ↦ geodesics(x, k)

## The weight of each topic in a table of documents by terms.
fn topicStrength(a) ↦ topicWeights(a)

## The topics themselves, as columns.
fn topicAxes(a) ↦ topics(a)

## Each document's place among the topics.
fn placedDocuments(a) ↦ documentsIn(a)

## The parts of `v` after `t` turns of non-negative factorisation from `w` and `h`.
fn partsOf(t, v, w, h) ↦ nmfParts(t, v, w, h)

## The patterns from the same run.
fn mixOf(t, v, w, h) ↦ nmfMix(t, v, w, h)

## The matrix that the two factors rebuild.
fn rebuilt(t, v, w, h) ↦ nmfFit(t, v, w, h)

## The points `x`, projected by the random matrix `r`.
fn squeezed(x, r) ↦ projected(x, r)
