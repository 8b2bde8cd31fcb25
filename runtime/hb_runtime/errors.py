"""The error that a doorway raises for a call that it refuses."""

from typing import NoReturn, SupportsFloat

import numpy as np


class InputError(ValueError):
    """A doorway was called with arguments that it cannot serve."""


def shown(value: SupportsFloat) -> str:
    """A number as messages print it, the same on every target."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, int | np.integer):
        return str(value)
    return format(float(value), ".12g")


def refuse(*parts: str | SupportsFloat) -> NoReturn:
    """Raise an InputError whose message is these texts and numbers in a row."""
    raise InputError("".join(part if isinstance(part, str) else shown(part) for part in parts))
