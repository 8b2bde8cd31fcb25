## Steps of gradient descent, for writing your own optimiser. All work element by element.

## The share of the last move that turn `t`, counted from 0, keeps in classic t-SNE: 0.5 while the
## layout is still finding its shape, and 0.8 from turn 20.
def momentum(t) ≔ if t < 20 then 0.5 else 0.8

## The layout after one heavy-ball step from `y`: down the `gradient` by `rate`, and onward by the
## share `kept` of the move that led from `previous` to `y`.
def heavyStep(y: n×d, previous: n×d, gradient: n×d, rate, kept) ≔
  y − rate · gradient + kept · (y − previous)

## Each coordinate's own multiple of the rate, for the next step (Jacobs, 1988). It grows while the
## last `move` still points downhill, and shrinks once that has overshot. Start from ones.
def nextGains(gains: n×d, move: n×d, gradient: n×d) ≔
  if move · gradient < 0 then gains + 0.2 else max(0.8 · gains, 0.01)
