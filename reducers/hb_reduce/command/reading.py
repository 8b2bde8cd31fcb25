"""Reads the table for a fit or for a saved model, and handles its missing values."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hb_prelude import multivariate
from hb_reduce.command.distances import infer_distances, validate_distances
from hb_reduce.command.request import Request
from hb_reduce.tables import Table, format_names, missing, read_table
from hb_reduce.tables.messages import format_cell, format_count, prefix_errors
from hb_runtime import InputError

_DOMINANT_FRACTION = 0.9  # of the variance


@dataclass(frozen=True)
class Dataset:
    table: Table  # the rows to map, which have no missing values
    is_mapped: missing.Mask  # for each row of the file
    labels: dict[str, list[str]]  # for each row of the file
    has_distances: bool = False


def read_for_fit(request: Request) -> Dataset:
    table = read_table(request.table, request.read_options)
    with prefix_errors(request.table):
        if len(table.values) < 2:
            raise InputError("a fit needs at least 2 rows, and there is 1")
        has_distances = request.distances
        if has_distances is None:
            has_distances, note = infer_distances(table)
            table.notes.extend([note] if note else [])
        if has_distances:
            is_mapped = np.ones(len(table.values), bool)
            return Dataset(validate_distances(table), is_mapped, table.labels, has_distances=True)
        dataset = _handle_missing(table, request.missing, min_row_count=2)
    if not request.standardise:
        dataset.table.notes.extend(_describe_dominant_column(dataset.table))
    return dataset


def read_for_model(request: Request, model: Any) -> Dataset:
    """The model's columns, in its order. Any others become labels."""
    names = list(getattr(model, "feature_names_in_", ()))
    options = replace(request.read_options, model_columns=names)
    if not names:
        options = replace(options, identifier_policy="certain")
    table = read_table(request.table, options)
    if not (names and table.has_header):
        if len(table.columns) != model.n_features_in_:
            raise InputError(
                f"the model takes {model.n_features_in_} columns of numbers, but {request.table} "
                f"has {len(table.columns)} ({format_names(table.columns)}), and there are no names "
                "to match them by; choose the columns with --data and --label"
            )
        note = "with no names to match, the columns were taken in the model's order"
        table = replace(table, columns=names or table.columns, notes=[*table.notes, note])
    else:
        _check_model_columns(request, table, names)
        table = table.select_columns(names)
    with prefix_errors(request.table):
        return _handle_missing(table, request.missing, 1, _get_fitted_means(model))


def _check_model_columns(request: Request, table: Table, names: list[str]) -> None:
    available, expected = set(table.columns), set(names)
    if absent := [name for name in names if name not in available]:
        raise InputError(
            f"{request.table} lacks columns of numbers that the model needs: {format_names(absent)}"
        )
    if extra := [name for name in table.columns if name not in expected]:
        raise InputError(
            f"{request.table} has longer vectors than the model takes: {format_names(extra)}"
        )


def _get_fitted_means(model: Any) -> Any:
    """The column means of the fitted table, if the model stores them."""
    return model.standardiser_.mean if model.standardiser_ else getattr(model, "mean_", None)


def _handle_missing(
    table: Table, policy: str, min_row_count: int, fitted_means: Any = None
) -> Dataset:
    is_complete = missing.find_complete_rows(table)
    if is_complete.all():
        return Dataset(table, is_complete, table.labels)
    if policy == "impute":
        imputed = missing.impute_means(table, fitted_means)
        return Dataset(imputed, np.ones_like(is_complete), table.labels)
    if policy == "error":
        raise InputError(missing.describe_first_missing(table))
    summary = missing.describe_incomplete_rows(table)
    advice = "pass --missing impute to fill them, or --label to exclude a column"
    if (count := int(is_complete.sum())) < min_row_count:
        raise InputError(f"{summary}, which leaves {format_count(count, 'row')} to map; {advice}")
    table.notes.append(f"{summary}: not mapped, and written with empty coordinates; {advice}")
    return Dataset(missing.select_rows(table, is_complete), is_complete, table.labels)


def _describe_dominant_column(table: Table) -> list[str]:
    if len(table.values) < 10 or len(table.columns) < 3:
        return []
    variances = multivariate.variances(table.values)
    if variances.max() <= _DOMINANT_FRACTION * variances.sum():
        return []
    name, values = (
        format_cell(table.columns[variances.argmax()]),
        table.values[:, variances.argmax()],
    )
    # Standardising an identifier would hide the problem, and leave it in the map.
    is_integer = (values == values.round()).all()
    return [
        f"column {name} holds over {_DOMINANT_FRACTION:.0%} of the variance; "
        + f"if it is an identifier or a code, pass --label {name}; " * bool(is_integer)
        + "if the columns have different units, pass --standardise"
    ]
