"""The array IR: pure terms in index form, with their checker, printer and interpreter."""
