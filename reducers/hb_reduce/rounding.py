"""What rounding may do to a table of distances that was computed elsewhere."""

import numpy as np

from hb_runtime.memory import Reals

ROUNDING = 1e-6  # of the largest distance


def without_rounding(d: Reals) -> Reals:
    """The table with 0 for its barely negative entries, such as `1 - similarity` leaves."""
    least = d.min()
    return np.maximum(d, 0) if least < 0 and -least <= ROUNDING * d.max() else d
