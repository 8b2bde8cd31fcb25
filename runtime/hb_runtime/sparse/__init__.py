"""Matrices that are held as their entries."""
