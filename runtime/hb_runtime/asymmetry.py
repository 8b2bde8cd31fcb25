"""The symmetry check that the eigensolvers apply to their argument."""

from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from hb_runtime.errors import refuse
from hb_runtime.memory import Reals

# As fractions of the largest magnitude in the matrix.
FLOAT64_TOLERANCE = 1e-12
_FLOAT32_TOLERANCE = 1e-5
# As a fraction of the two rows' scale, so that one large entry cannot hide an asymmetric block.
_ROW_TOLERANCE = 1e-2


@np.errstate(all="ignore")
def find_asymmetric(
    entries: Reals, mirrored: Reals, row_scales: Reals, column_scales: Reals, largest: float
) -> NDArray[np.bool_]:
    """Where `entries` differ from their `mirrored` ones by more than float32 rounding.

    A scale is the largest magnitude in that row, or in the row with that column's index.
    """
    local = _ROW_TOLERANCE * np.sqrt(row_scales) * np.sqrt(column_scales)
    tolerance = np.clip(local, FLOAT64_TOLERANCE * largest, _FLOAT32_TOLERANCE * largest)
    return np.abs(entries - mirrored) > tolerance


def raise_asymmetry_error(row: int, column: int, entry: float, mirrored: float) -> NoReturn:
    refuse(
        f"eigenpairs need a symmetric matrix, but entry [{row}, {column}] is ",
        entry,
        f" and entry [{column}, {row}] is ",
        mirrored,
        "; for its symmetric part, pass (b + transpose(b)) / 2",
    )
