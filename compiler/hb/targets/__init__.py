"""Prints plans and kernels as source code, one package for each language."""
