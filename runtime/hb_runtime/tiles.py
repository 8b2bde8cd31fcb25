"""Matrices as tiles, of which a symmetric matrix needs only those on and above the diagonal."""

from itertools import combinations_with_replacement, product

import numpy as np

from hb_runtime.blocks import cut
from hb_runtime.memory import Reals

Tile = tuple[slice, slice]


def all_tiles(rows: int, columns: int, side: int) -> list[Tile]:
    return list(product(cut(rows, side), cut(columns, side)))


def upper_tiles(size: int, side: int) -> list[Tile]:
    return list(combinations_with_replacement(cut(size, side), 2))


def upper_strips(size: int, height: int, width: int) -> list[Tile]:
    """Squares on the diagonal and wide tiles beside them. The squares, being light, come last."""
    bands = [slice(top, min(top + height, size)) for top in range(0, size, height)]
    beside = [
        (rows, slice(rows.stop + part.start, rows.stop + part.stop))
        for rows in bands[:-1]
        for part in cut(size - rows.stop, width)
    ]
    return beside + [(rows, rows) for rows in bands]


def mirror(matrix: Reals, tile: Tile) -> None:
    """Copy what an upper tile holds above the diagonal to its image below."""
    rows, columns = tile
    image = matrix[columns, rows]
    below = np.tri(len(image), k=-1, dtype=bool) if rows == columns else True
    np.copyto(image, matrix[tile].T, where=below)
