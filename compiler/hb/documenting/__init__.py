"""The HTML reference that `hb doc` builds, and the typeset formulas in it."""
