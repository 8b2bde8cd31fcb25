"""The Python target: a NumPy module, and beside it a module of Numba kernels."""
