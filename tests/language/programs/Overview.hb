open Prelude.Kernels # a comment

## One min-plus squaring turn, $d_{ij}$.
def relaxed(d)[i, j] ≔ min[k](d[i, k] + d[k, j])

def pathLoop(0, d) ≔ d
def pathLoop(t, d) ≔ pathLoop(t − 1, relaxed(d))

#: paths(0, [[0, 1, 9], [1, 0, 2], [9, 2, 0]]) → [[0., 1, 9], [1, 0, 2], [9, 2, 0]]
#: paths(2, [[0, 1, 9], [1, 0, 2], [9, 2, 0]]) → [[0., 1, 3], [1, 0, 2], [3, 2, 0]]
#: paths(1, [[1, -1], [2, 1]]) → [[1., 0], [3, 1]]
fn paths(t, d) ↦ pathLoop(t, d)

#: softmax([[1000, 1000], [0, log(3)]]) → [[0.5, 0.5], [0.25, 0.75]]
#: softmax(zeros((0, 2))) → zeros((0, 2))
fn softmax(a)[i, j] ↦ e[i, j] / total[i]
  where top[i] ≔ max[j](a[i, j]),
        e[i, j] ≔ exp(a[i, j] − top[i]),
        total[i] ≔ sum[j](e[i, j])

#: smooth([[0], [1]], [1, 2]) → [1 + 2 / e, 2 + 1 / e]
#: smooth([[0], [1]], [1, 2], g=log(2)) → [2, 2.5]
#: smooth([[0], [1]], [1, 2], -0.5) refuses smooth: the width g must be positive, not -0.5
#: smooth([[0], [1]], [1, 2, 3]) refuses the rows of x (2) and the length of b (3) must be equal
fn smooth(x: n×p, b: n, g = 1.0)[i] ↦ sum[j](exp(−g · sum[c]((x[i, c] − x[j, c])^2)) · b[j])
  require g > 0 else "the width g must be positive, not {g}"
