"""What to write in hb for the functions and constants that other languages have."""

_SPELLINGS = {
    "ln": "log",
    "len": "rows",
    "pow": "x^y",
    "π": "pi",
    "True": "true",
    "False": "false",
    "Σ": "sum[i](…)",
    "dot": "contract(a, b)",
    "e": "exp(x)",
    "tan": "sin(x) / cos(x)",
    # The textbook forms of sinh, log1p and expm1 lose every digit near 0.
    "sinh": "tanh(x) · (exp(x) + exp(−x)) / 2",
    "cosh": "(exp(x) + exp(−x)) / 2",
    "log10": "log(x) / log(10)",
    "log1p": "if 1 + x = 1 then x else log(1 + x) · (x / (1 + x − 1))",
    "expm1": "tanh(x / 2) · (exp(x) + 1)",
    "exp2": "2^x",
    "clip": "min(max(x, low), high)",
    "any": "sum([condition]) > 0",
    "all": "sum([not condition]) = 0",
    "zeros": "z[i < n] ≔ 0.0",
    "ones": "u[i < n] ≔ 1.0",
    "range": "r[i < n] ≔ i",
    "mean": "sum[i](x[i]) / rows(x)",
    "norm": "sqrt(sum(x^2))",
    "cumsum": "running[i < n] ≔ sum[l < i + 1](x[l])",
    "diag": "d[i] ≔ a[i, i]",
    "eye": "u[i < n, j < n] ≔ [i = j]",
    "svd": "(values, vectors) ≔ singularPairs(a)",
}
_EIGENPAIRS = "for a symmetric matrix, write `(values, vectors) ≔ eigenByValue(a)`"
_FROM_EIGENPAIRS = f"{_EIGENPAIRS} and then"
# Without these, the nearest spelling would be offered: `tanh` for `atan`.
_INVERSES = [f"{arc}{name}" for arc in ("a", "arc") for name in ("sin", "cos", "tan", "tan2")]
ADVICE = {
    **dict.fromkeys(_INVERSES, "hb has no inverse trigonometric functions; pass the angle in"),
    **{name: f"write `{spelling}`" for name, spelling in _SPELLINGS.items()},
    **dict.fromkeys(("inv", "inverse"), "for the inverse of `a` times `b`, write `solve(a, b)`"),
    **dict.fromkeys(("det", "determinant"), f"{_FROM_EIGENPAIRS} `prod(values)`"),
    **dict.fromkeys(("eig", "eigh", "eigen"), _EIGENPAIRS),
    **dict.fromkeys(("logdet", "logDet", "slogdet"), f"{_FROM_EIGENPAIRS} `sum(log(abs(values)))`"),
    **dict.fromkeys(("chol", "cholesky"), f"{_FROM_EIGENPAIRS} the root `vectors · sqrt(values)`"),
}
