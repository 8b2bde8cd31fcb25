## Guards for methods that square their data. A float64 holds the squares of numbers from about
## 1e-150 to 1e150 only.

## The `result`, unless numbers of this `size` cannot be squared and summed. A size of 0 passes. Use
## it in a method of your own, with a size that the method finds anyway.
def ifSquarable(size: real, result) ≔ result
  require size ≤ 0 or 1e−153 ≤ size ≤ 1e151
    else "the data's magnitude is too large or too small to square; rescale it to between 1e-150 and 1e150"

## The `result`, unless the differences between the rows of `x` and those of `y` cannot be squared.
## It takes one pass over `x`. Only if that finds no ordinary gap to the first row of `y` is the
## rest of `y` read. Use it around a method of your own that is built on `squared`.
def ifMeasurable(x, y, result) ≔ ifSquarable(size, result)
  where origin[c] ≔ sum[j < min(rows(y), 1)](y[j, c]),
        apart[i, c] ≔ abs(x[i, c] − origin[c]),
        size ≔ if max(apart) > 1e−100 then max(apart) else max(max(apart), max(abs(y − origin)))
