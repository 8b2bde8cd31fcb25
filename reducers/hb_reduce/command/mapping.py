"""One method's map of the table: a new fit, or a saved model's placing."""

import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hb_reduce.command.console import note, working
from hb_reduce.command.measures import Measures
from hb_reduce.command.methods import METHODS, in_own_words, name_of
from hb_reduce.tables import Table
from hb_runtime import InputError
from hb_runtime.memory import Reals


@dataclass(frozen=True)
class Map:
    method: str
    coordinates: Reals
    seconds: float
    kept: float | None  # the share of neighbours, where it can be measured
    shares: Reals | None  # of the variance, along each axis of a new PCA

    @property
    def title(self) -> str:
        return METHODS[self.method].title


def list_axis_names(method: str, count: int) -> list[str]:
    return [f"{method.replace('-', '_')}_{axis}" for axis in range(1, count + 1)]


def compute_map(model: Any, action: str, table: Table, measures: Measures | None) -> Map:
    """The result of the estimator's `action`, such as "transform", on the table."""
    name, is_fit = name_of(model), action != "transform"
    is_named = is_fit or hasattr(model, "feature_names_in_")
    rows = (
        pd.DataFrame(table.values, columns=table.columns, copy=False) if is_named else table.values
    )
    with working(METHODS[name].title), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        start = time.perf_counter()
        try:
            coordinates = np.asarray(getattr(model, action)(rows))
        except ValueError as error:
            raise InputError(f"{name}: {in_own_words(name, error)}") from None
        seconds = time.perf_counter() - start
    for message in dict.fromkeys(in_own_words(name, each.message) for each in caught):
        note(f"{name}: {message}")
    if is_fit and (count := getattr(model, "n_landmarks", None)):
        note(f"{name}: approximated from {count:,} landmarks")
    if is_fit and name == "kernel-pca":
        note(f"{name}: the kernel's --gamma is {model.gamma_:.4g}")
    with working("Scoring"):
        kept = measures.preservation(coordinates) if measures else None
    shares = model.explained_variance_ratio_ if is_fit and name == "pca" else None
    return Map(name, coordinates, seconds, kept, shares)
