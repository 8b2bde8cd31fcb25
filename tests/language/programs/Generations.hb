# A loop's arrays outlive their turn for as long as any part of its state holds them.

private def older(0, a, b, c) ≔ (a, b, c)
private def older(t, a, b, c) ≔ older(t − 1, b, c, sort(a + 2 · c))

#: delayed(4, [1, 2]) → ([7.0, 14.0], [15.0, 30.0], [33.0, 66.0])
#: delayed(0, [2, 1]) → ([2.0, 1.0], [2.0, 1.0], [2.0, 1.0])
fn delayed(t: int, x: n) ↦ older(t, x, x, x)

private def doubled(0, y) ≔ y
private def doubled(s, y) ≔ doubled(s − 1, sort(2 · y))
private def outer(0, y, kept) ≔ (y, kept)
private def outer(t, y, kept) ≔
  outer(t − 1, doubled(mod(t, 3), sort(y + 1)), if t = 3 then y else kept)

#: nested(5, [0, 1]) → ([98.0, 162.0], [10.0, 18.0])
fn nested(t: int, x: n) ↦ outer(t, x, x)
