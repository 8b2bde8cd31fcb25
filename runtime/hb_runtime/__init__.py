"""What generated Python calls. It imports nothing of the compiler, and SciPy and Numba late."""

from hb_runtime.arguments import Arguments, fresh
from hb_runtime.blas import limit_blas_threads
from hb_runtime.contraction import einsum
from hb_runtime.convolution import convolve
from hb_runtime.distances import middle, squared_distances
from hb_runtime.eigenpairs import eigen, eigenvalues
from hb_runtime.elements import (
    argmax,
    argmin,
    gather,
    put,
    require,
    row_blocks,
    scatter,
    shift_right,
    spread,
    to_int,
    transpose,
)
from hb_runtime.engine import wants_fused
from hb_runtime.errors import InputError, refuse
from hb_runtime.folds import along, down
from hb_runtime.fused import Fused, repeat
from hb_runtime.hints import Count, Matrix
from hb_runtime.memory import UNCHECKED_BYTES, empty, require_memory, room
from hb_runtime.neighbours import nearest
from hb_runtime.paths import is_graph, shortest_paths
from hb_runtime.paths.sources import paths_from
from hb_runtime.products import chain, matmul
from hb_runtime.running import running
from hb_runtime.selection import argsort, smallest, sort
from hb_runtime.singular import svd
from hb_runtime.sparse.lowest import lowest_eigen
from hb_runtime.sparse.matrix import Sparse, sparse_entries
from hb_runtime.sparse.products import sparse_product
from hb_runtime.sparse.reading import is_sparse
from hb_runtime.sparse.singular import sparse_svd
from hb_runtime.sweeps import Faults, Scratch, Total, sweep
from hb_runtime.systems import solve
from hb_runtime.watching import progress, turn

__all__ = [
    "UNCHECKED_BYTES",
    "Arguments",
    "Count",
    "Faults",
    "Fused",
    "InputError",
    "Matrix",
    "Scratch",
    "Sparse",
    "Total",
    "along",
    "argmax",
    "argmin",
    "argsort",
    "chain",
    "convolve",
    "down",
    "eigen",
    "eigenvalues",
    "einsum",
    "empty",
    "fresh",
    "gather",
    "is_graph",
    "is_sparse",
    "limit_blas_threads",
    "lowest_eigen",
    "matmul",
    "middle",
    "nearest",
    "paths_from",
    "progress",
    "put",
    "refuse",
    "repeat",
    "require",
    "require_memory",
    "room",
    "row_blocks",
    "running",
    "scatter",
    "shift_right",
    "shortest_paths",
    "smallest",
    "solve",
    "sort",
    "sparse_entries",
    "sparse_product",
    "sparse_svd",
    "spread",
    "squared_distances",
    "svd",
    "sweep",
    "to_int",
    "transpose",
    "turn",
    "wants_fused",
]
