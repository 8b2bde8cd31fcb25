"""From array IR to the loop IR, with explicit vectors, behind both Numba and C# kernels."""
