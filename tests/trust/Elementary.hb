fn functions(x: n) ↦ (exp(x), log(abs(x)), log2(abs(x)), tanh(x), abs(x)^(x / 7))

fn gram(x: n×p)[a, b] ↦ sum[i](x[i, a] · x[i, b])
