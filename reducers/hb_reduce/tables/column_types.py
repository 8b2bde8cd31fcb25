"""Infers what a column of text holds, and parses booleans, quantities and vectors."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from hb_reduce.tables.cells import (
    BOOLEAN_VALUES,
    MISSING_MARKERS,
    CellType,
    are_booleans,
    classify_cell,
    has_fraction,
    is_known_unit,
    is_text,
    split_quantity,
)
from hb_reduce.tables.messages import format_cell
from hb_reduce.tables.numeric import CellError, Floats
from hb_reduce.tables.rows import SAMPLE_ROW_COUNT

_MIN_DISTINCT_CODES = 5  # fewer distinct words among numbers are taken for typos
_MAX_MIXED_UNITS = 3  # more unknown words after numbers are text, such as street names


def infer_column_type(cells: Sequence[str], is_data: bool) -> CellType:
    """The type that the cells are meant to have. With `is_data`, it is never TEXT."""
    sample = cells[:: len(cells) // SAMPLE_ROW_COUNT + 1]
    if not is_data and all(classify_cell(cell) is CellType.TEXT for cell in sample):
        return CellType.TEXT
    if has_fraction(sample) and not any(map(is_text, sample)):
        return CellType.NUMBER
    counts: Counter[CellType] = Counter()
    distinct: dict[CellType, list[str]] = {cell_type: [] for cell_type in CellType}
    for cell, count in Counter(cells).items():
        cell_type = classify_cell(cell)
        counts[cell_type] += count
        distinct[cell_type].append(cell)
    del counts[CellType.MISSING]
    total = counts.total()
    if not total:
        return CellType.MISSING
    if 2 * counts[CellType.VECTOR] > total:
        return CellType.VECTOR
    if 2 * counts[CellType.BOOLEAN] > total and (is_data or are_booleans(cells)):
        return CellType.BOOLEAN
    if 2 * counts[CellType.QUANTITY] > total:
        units = {x[1] for x in map(split_quantity, distinct[CellType.QUANTITY]) if x}
        if is_data or len(units) <= _MAX_MIXED_UNITS or all(map(is_known_unit, units)):
            return CellType.QUANTITY
    text_count = total - counts[CellType.NUMBER]
    is_varied = len(distinct[CellType.TEXT]) >= _MIN_DISTINCT_CODES
    if has_fraction(distinct[CellType.NUMBER]):
        is_label = is_varied and 2 * text_count > total
    else:
        is_label = 2 * text_count > total or (is_varied and 10 * text_count > total)
    return CellType.TEXT if is_label and not is_data else CellType.NUMBER


def parse_booleans(cells: Sequence[str]) -> Floats:
    values = BOOLEAN_VALUES | dict.fromkeys(MISSING_MARKERS, np.nan) | {"0": 0.0, "1": 1.0}
    try:
        return np.array([values[cell] for cell in cells])
    except KeyError as error:
        (cell,) = error.args
        raise CellError(cells.index(cell), f"holds {format_cell(cell)}, not a boolean") from None


def remove_unit(cells: Sequence[str]) -> tuple[list[str], str]:
    """The numbers as text, and the one unit that all of them have."""
    quantities = {cell: split_quantity(cell) for cell in dict.fromkeys(cells)}
    unit = Counter(x[1] for x in map(quantities.get, cells) if x).most_common(1)[0][0]
    for cell, quantity in quantities.items():
        if cell not in MISSING_MARKERS and (not quantity or quantity[1] != unit):
            raise CellError(
                cells.index(cell),
                f"holds {format_cell(cell)}, but the unit of other cells is {unit!r}",
            )
    return [quantity[0] if quantity else "" for quantity in map(quantities.get, cells)], unit


def parse_vectors(cells: Sequence[str]) -> Floats | None:
    """A row for each cell such as `[0.1, 0.2]` or `[0.1 0.2]`; None if their lengths differ."""
    vectors = {}
    for index, cell in enumerate(cells):
        if cell in MISSING_MARKERS:
            continue
        try:
            vectors[index] = np.array(cell.strip("[]").replace(",", " ").split(), np.float64)
        except ValueError:
            cause = "a truncated vector" if "..." in cell else "which is not a vector of numbers"
            raise CellError(index, f"holds {format_cell(cell)}, {cause}") from None
    lengths = set(map(len, vectors.values()))
    if len(lengths) != 1:
        return None
    values = np.full((len(cells), lengths.pop()), np.nan)
    values[list(vectors)] = list(vectors.values())
    return values
