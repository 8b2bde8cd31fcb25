"""A small clean table, and assertions on what the reader returns."""

import numpy as np

CLEAN = "name,x,y\nann,1.5,-2\nbob,0.25,30\ncy,4,5\n"
VALUES = [[1.5, -2], [0.25, 30], [4, 5]]
NAMES = ["ann", "bob", "cy"]
CLEAN_CONTENTS = (VALUES, ["x", "y"], {"name": NAMES})


def get_contents(table):
    """The values, with None for a missing one, the column names and the labels."""
    assert table.values.flags.c_contiguous
    values = np.where(np.isnan(table.values), None, table.values)
    return values.tolist(), table.columns, table.labels


def assert_noted(table, *fragments):
    assert any(all(text in note for text in fragments) for note in table.notes), table.notes
