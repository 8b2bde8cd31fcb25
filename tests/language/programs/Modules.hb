# An opened module brings what it opens, a file's own definition wins, and order is free.
#: opened(2) → (20.0, 10, 2, 6, 7)
fn opened(x) ↦ (scaled(x), base, shadowed, viaHidden, hidden)

open Parts.Outer

def shadowed ≔ 2
private def hidden ≔ 7

# Line breaks are spaces.
#: broken(1) → 3.0
#: joined() → 4
fn broken(
  x
) ↦
x
+ 2 fn joined() ↦ 4
