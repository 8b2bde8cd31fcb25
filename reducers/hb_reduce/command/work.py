"""The steps of `hb reduce`, and what it prints."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import hb_reduce
from hb_prelude import multivariate, units
from hb_reduce.command import methods, reading
from hb_reduce.command.console import note, working
from hb_reduce.command.mapping import Map, compute_map, list_axis_names
from hb_reduce.command.measures import Measures
from hb_reduce.command.request import Request
from hb_reduce.command.writing import check_output_format, write_outputs
from hb_reduce.tables import Table, format_names
from hb_runtime import InputError

_USUAL_AXES = 2


def run(request: Request) -> None:
    """Carry out a request that has passed its `check`."""
    saved = _load_model(request.model, bool(request.distances)) if request.model else None
    with working("Reading"):
        dataset = reading.read_for_model(request, saved) if saved else reading.read_for_fit(request)
    table = dataset.table
    if dataset.has_distances and not request.distances:
        request = _switch_to_distances(request)
    _print_summary(request, table)
    measures = _create_measures(request, table, saved)
    if "shepard" in request.outputs and not measures:
        raise InputError("--shepard needs the distances among at least 2 of the table's rows")

    axes = len(saved.get_feature_names_out()) if saved else request.axes or _USUAL_AXES
    if not saved and axes > (most := max(table.values.shape)):
        raise InputError(f"-k must be at most {most} for a table of this size, not {axes}")
    names = [methods.name_of(saved)] if saved else request.methods
    if "out" in request.outputs:
        axis_names = [axis for name in names for axis in list_axis_names(name, axes)]
        check_output_format(request.outputs["out"], dataset, axis_names)
    if measures:
        among, count = len(measures.scored), measures.neighbours
        nearest = f"{count} nearest neighbours" if count > 1 else "nearest neighbour"
        sample = f", among a sample of {among:,} rows" if among < len(table.values) else ""
        print(f"Score: the share of each row's {nearest} that the map keeps{sample}")

    action = (
        "transform" if saved else "fit_standardised" if request.standardise else "fit_transform"
    )
    settings, rows, maps = request.fit_settings, measures.rows if measures else table.values, []
    for name in names:
        model = saved or methods.create_estimator(name, axes, request.seed or 0, settings, rows)
        try:
            maps.append(compute_map(model, action, table, measures))
        except InputError as error:
            if len(names) == 1:
                raise
            note(f"left out {error}")
        else:
            print(
                f"  {name:{max(map(len, names))}}  {_format_result(maps[-1], measures)}", flush=True
            )
    if not maps:
        raise InputError("no method could map this table")

    with working("Writing"):
        write_outputs(request, dataset, maps, measures, model)
    if request.outputs:
        print(f"Wrote {', '.join(map(str, request.outputs.values()))}")
    else:
        note("nothing was written; pass --out for the coordinates, or --plot for a picture")


def _switch_to_distances(request: Request) -> Request:
    request = replace(request, distances=True)
    try:
        request.check()
    except InputError as error:
        raise InputError(
            f"{request.table} is square and symmetric with a zero diagonal, which implies "
            f"--distances, but {error}. If the table is data, pass --no-distances"
        ) from None
    return request


def _load_model(file: Path, has_distances: bool) -> Any:
    try:
        model = hb_reduce.load(file)
    except hb_reduce.ModelFileError as error:
        raise InputError(str(error)) from None
    if has_distances and _get_metric(model) != "precomputed":
        raise InputError(f"{file} was not fitted to distances, so it cannot go with --distances")
    return model


def _get_metric(model: Any) -> str:
    """Also "precomputed" for a kernel's matrix: either way the columns are the fitted rows."""
    is_pairwise = model.__sklearn_tags__().input_tags.pairwise
    return "precomputed" if is_pairwise else str(getattr(model, "metric", "euclidean"))


def _print_summary(request: Request, table: Table) -> None:
    rows, columns = table.values.shape
    kind = "Distances" if request.distances else "Standardised" if request.standardise else "Data"
    print(f"{kind} ({rows:,} × {columns:,}): {format_names(table.columns)}")
    if table.labels:
        print(f"Labels: {format_names(list(table.labels))}")
    for text in table.notes:
        note(f"{request.table}: {text}")


def _create_measures(request: Request, table: Table, saved: Any) -> Measures | None:
    """None where the distances among the rows are unknown."""
    rows = table.values
    metric = _get_metric(saved) if saved else request.fit_settings.get("metric", "euclidean")
    if saved and (metric == "precomputed" or len(rows) < 2):
        return None
    if saved and saved.standardiser_:
        rows = units.place_standardised(saved.standardiser_, rows)
    elif request.standardise:
        rows = multivariate.standardised(rows)
    return Measures(rows, metric, request.score_neighbours)


def _format_result(own: Map, measures: Measures | None) -> str:
    parts = [f"{own.kept:6.1%} (chance {measures.chance:.1%})"] if measures else []
    parts.append(f"{own.seconds:6.3f} s")
    if own.shares is not None:
        parts.append(f"{own.shares.sum():.1%} of the variance")
    return "  ".join(parts)
