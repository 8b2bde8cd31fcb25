# A check is made only for the elements that are computed.

def checkedLog(x) ≔ log(x)
  require x > 0 else "not positive"

def checkedRoot(x) ≔ sqrt(x)
  require x ≥ 0 else "negative: {min(x)}"

def logShares(x) ≔ log(x) / sum(log(x))
  require x > 0 else "not positive"

def firstOf(x, y) ≔ x
  require y > 0 else "not positive"

#: underIf([0, e], 0) → [0, 1.0]
#: underIf([0, e], -1) refuses not positive
fn underIf(x: n, least) ↦ if x > least then checkedLog(x) else 0

#: nested([-1, 0, e**2]) → [0, 0, 1.0]
fn nested(x: n) ↦ if x > 0 then checkedLog(checkedRoot(x)) else 0

#: underIndicator([[0, e], [e, -1]]) → [[0, 1.0], [1, 0]]
fn underIndicator(x: n×p) ↦ [x > 0] · checkedLog(x)

#: underAnd([0, 9]) → [False, True]
fn underAnd(x: n) ↦ x > 0 and checkedLog(x) > 1

#: broadcast([[1, -1], [1, -1]], [e, 0]) → [[1.0, 0], [1, 0]]
#: broadcast([[1, -1], [1, 1]], [e, 0]) refuses not positive
fn broadcast(x: n×p, w: p) ↦ if x > 0 then checkedLog(w) else 0

#: readsAllElements([0, 2]) refuses not positive
fn readsAllElements(x: n) ↦ if x > 0 then logShares(x) else 0

#: otherLength([1], [1, 0]) refuses not positive
fn otherLength(x: n, y: m) ↦ if x > 0 then firstOf(x, y) else 0
