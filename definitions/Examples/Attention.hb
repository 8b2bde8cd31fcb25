## Scaled dot-product attention (Vaswani and others, 2017).

open Prelude.LinearAlgebra

## Each row of `a` as probabilities.
fn softmax(a)[i, j] ↦ e[i, j] / total[i]
  where top[i] ≔ max[j](a[i, j]),
        e[i, j] ≔ exp(a[i, j] − top[i]),
        total[i] ≔ sum[j](e[i, j])

## $\mathrm{softmax}(QK^\top / \sqrt d)\,V$. The n×m scores are never stored whole.
fn attention(q: n×d, k: m×d, v: m×e) ↦ mul(softmax(mul(q, transpose(k)) / sqrt(d)), v)
