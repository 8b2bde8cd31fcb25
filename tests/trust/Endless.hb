# Each entry point returns at once for small arguments, and in effect never for others.

def newton(y, r) ≔ if abs(r^2 − y) < 1e−12 · y then r else newton(y, (r + y / r) / 2)

fn roots(y: n)[i] ↦ newton(y[i], 1)

def checkedRoot(y) ≔ newton(y, 1)
  require y ≠ 0 else "y must not be 0"

fn checkedRoots(y: n)[i] ↦ checkedRoot(y[i])

def logistic(0, x) ≔ x
def logistic(t, x) ≔ logistic(t − 1, 3.9 · x · (1 − x))

fn counted(y: n, count: int)[i] ↦ logistic(count, y[i] / 5)

def restarted(0, y, x) ≔ x
def restarted(t, y, x) ≔ restarted(t − 1, y, newton(y, x + 1))

fn nested(y: n)[i] ↦ restarted(3, y[i], 1)

fn nestedScalar(y) ↦ restarted(3, y, 1)

def rotated(0, v) ≔ v
def rotated(t, v) ≔ rotated(t − 1, sin(v + sum(v)))

def startOf(y)[c < 5] ≔ y + c

fn arrayState(y: n, count: int)[i] ↦ sum(rotated(count, startOf(y[i])))

fn series(y: n, count: int)[i] ↦ sum[j < count](sin(y[i] + j))

fn longSum(count: int) ↦ sum[j < count](sin(j))

fn quadruples(x: n) ↦ sum[i, j, k, l](sin(x[i] · x[j] + x[k] · x[l]))

fn histogram(x: n, count: int)[b < count] ↦ sum[i, j]([floor(x[i] · x[j]) = b] · sin(x[i] + x[j]))
