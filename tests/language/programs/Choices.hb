#: noLeak([-4, 0, 4]) → [0, 0, 0.5]
fn noLeak(x: n) ↦ if x > 0 then 1 / sqrt(x) else 0

#: guardedRead([1, 2, 3]) → ([2.0, 3, 0], [True, True, False], [False, False, True])
#: guardedRead([]) → (zeros(0), zeros(0, "bool"), zeros(0, "bool"))
fn guardedRead(x: n)[i < n] ↦
  (if i + 1 < n then x[i + 1] else 0, i + 1 < n and x[i + 1] > 0, i + 1 = n or x[i + 1] < 0)

#: guardedDivision([6, 6], [0, 3]) → [0, 2]
fn guardedDivision(a: int n, b: int n) ↦ if b ≠ 0 then div(a, b) else 0

#: guardedRemainder([7, 7], [0, 3]) → [True, False]
fn guardedRemainder(a: int n, b: int n) ↦ b = 0 or mod(a, b) = 0

#: guardedGather([5, 6], [1, -1, 2]) → [6.0, 0, 0]
fn guardedGather(x: n, at: int m) ↦ if 0 ≤ at < n then picked else 0
  where picked[j] ≔ x[at[j]]

#: onlyIfNeeded([1], 5) → 0.0
#: onlyIfNeeded([1], 0) → 1.0
fn onlyIfNeeded(x: n, k) ↦ if k < n then far else 0
  where far ≔ x[k], never ≔ x[n]

#: guardedRows([[6, 6], [8, 8]], [0, 2]) → [[0, 4], [0, 5]]
fn guardedRows(a: int n×p, b: int p) ↦ if a > 0 and b ≠ 0 then 1 + abs(div(a, b)) else 0

# Every element of the quotient is needed for its sum.
#: guardedInVain([6, 6], [0, 3]) refuses divides by zero
fn guardedInVain(a: int n, b: int n) ↦ if b ≠ 0 then sum(div(a, b)) else 0

#: emptyRange([1, 2, 3]) → [0.0, 1, 4]
fn emptyRange(x: n)[j < n] ↦ sum[l < j](x[j − 1])

# What the program does not reach makes no check, and takes no turn.

def counted(s: int) ≔ if s = 0 then 7 else counted(s − 1)

def firstPositive(v, a) ≔ if v[a] > 0 then a else firstPositive(v, a + 1)

#: untakenBranch([1, 2], 9, 5) → [0.0, 0]
#: untakenBranch([1, 2], 1, 1) → [0.0, 6]
#: untakenBranch([1, 2], 9, 1) refuses out of range
fn untakenBranch(v: n, t: int, least: int)[i < n] ↦ if i ≥ least then u else 0
  where u ≔ if t > 0 then v[t] · sum(v) else 1

#: neverBoth([-1, -2], 0) → [0, 0]
#: neverBoth([-1, 2], 2) → [0, 1]
fn neverBoth(v: n, t: int)[i < n] ↦ if i > 0 then (if i < t then firstPositive(v, 0) else 0) else 0

#: inItsOwnTest([-1, -2], 5) → [0, 0]
#: inItsOwnTest([-1, 2], 1) → [0, 1]
fn inItsOwnTest(v: n, t: int)[i < n] ↦ if i ≥ t then (if a > 0 then a else 9) else 0
  where a ≔ firstPositive(v, 0)

#: endlessForNone([1, 2], -1) → [1.0, 2]
#: endlessForNone([1, -2], 3) → [1.0, 7]
fn endlessForNone(v: n, t: int)[i < n] ↦ if v[i] < 0 then counted(t) else v[i]

#: endlessForOneRow([2, -1]) → [[0, 8], [0, 0]]
fn endlessForOneRow(b: int n)[i < n, j < n] ↦
  if b[i] > j − 1 and j > 0 then counted(b[i]) + j else 0

#: endlessInATurn([1, 2], -1, 3) → [4.0, 5]
fn endlessInATurn(v: n, t: int, turns: int) ↦ raised(v, t, turns)

def raised(v, t, 0) ≔ v
def raised(v, t, left) ≔ raised(next, t, left − 1)
  where next[i] ≔ if v[i] < 0 then counted(t) else v[i] + 1

#: rowsOfLoops([1, 2], [-1, 3]) → [1.0, 2]
#: rowsOfLoops([-1, 2], [4, 3]) → [14.0, 2]
fn rowsOfLoops(v: n, b: int n)[i < n] ↦ if v[i] < 0 then sum(sort(z)) else v[i]
  where z[j] ≔ 1.0 · counted(b[j])

#: someSolved([[[2]], [[0]]], [[4], [5]], [True, False]) → [[2.0], [5]]
#: someSolved([[[0]], [[0]]], [[4], [5]], [False, False]) → [[4.0], [5]]
#: someSolved([[[2]], [[0]]], [[4], [5]], [True, True]) refuses singular
fn someSolved(a: n×d×d, b: n×d, use: bool n)[i] ↦ if use[i] then solve(a[i], b[i]) else b[i]

#: solvedForNone([[0]], [4], [1, 2]) → [1.0, 2]
fn solvedForNone(a: d×d, b: d, v: n)[i] ↦ if v[i] < 0 then sum(solve(a, b)) else v[i]

def undone(0, x, a) ≔ x
def undone(t, x: d, a) ≔ undone(t − 1, solve(a, x), a)

#: ownTurns([[[2]], [[0]]], [[4], [5]], [2, 0]) → [[1.0], [5]]
fn ownTurns(a: n×d×d, b: n×d, t: int n)[i] ↦ undone(t[i], b[i], a[i])

#: somePaths([[1], [-1]], [0], [1]) → [1.0, -1]
fn somePaths(w: n×e, from: int e, to: int e)[i] ↦
  if min(w[i]) ≥ 0 then sum(pathsFrom(from, to, w[i], 2, from)) else −1
