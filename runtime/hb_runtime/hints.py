"""Type hints for the parameters of generated functions."""

from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike


class SparseMatrix(Protocol):
    """Any of SciPy's sparse matrices and arrays."""

    def tocsr(self) -> Any: ...


Matrix: TypeAlias = ArrayLike | SparseMatrix
Count: TypeAlias = float | np.integer[Any]  # 200.0 serves too
