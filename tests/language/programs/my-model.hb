# The name of this file is no identifier.
#: myModel([1]) → [2.0]
fn myModel(x: n) ↦ 2 · x
