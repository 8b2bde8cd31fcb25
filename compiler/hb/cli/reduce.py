"""`hb reduce`: from a table to coordinates and pictures. The work is `hb_reduce`'s."""

from pathlib import Path
from typing import Annotated, Any

import typer

from hb.cli import options


def _option(panel: str, metavar: str, text: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel, **limits)


def _output(text: str) -> Any:
    return _option("Outputs", "FILE", text)


def _setting(text: str, *names: str, least: int = 1) -> Any:
    return _option("Settings of the methods", "N", text, *names, min=least)


def reduce(
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="Delimited text, .xlsx, .parquet or .npy.")
    ],
    method: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="pca (the default), svd, mds (the default for distances), kernel-pca, isomap, "
            "lle, tsne, umap, nmf, factor, ica or random; or all, to compare them.",
        ),
    ] = None,
    axes: Annotated[
        int | None, typer.Option("-k", "--axes", metavar="N", min=1, help="Axes; 2 by default.")
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Place the rows by a saved model, matching its columns."),
    ] = None,
    standardise: Annotated[
        bool,
        typer.Option("--standardise", "--standardize", help="Give columns mean 0 and variance 1."),
    ] = False,
    distances: Annotated[
        bool | None,
        typer.Option(
            "--distances/--no-distances", help="Whether the table holds distances among its rows."
        ),
    ] = None,
    color: Annotated[
        str | None,
        typer.Option(
            "--color", "--colour", metavar="COLUMN", help="Colour by this column. It is not data."
        ),
    ] = None,
    label: options.LabelColumns = None,
    data: options.DataColumns = None,
    missing: options.Missing = None,
    transpose: options.Transpose = False,
    sheet: options.Sheet = None,
    header: options.Header = None,
    skip_rows: options.SkipRows = None,
    skip_footer: options.SkipFooter = None,
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
    score_neighbours: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Neighbours to score; 10 by default.")
    ] = None,
    out: Annotated[Path | None, _output("Labels and coordinates, in any table format.")] = None,
    plot: Annotated[Path | None, _output("The map, as .png, .svg or .pdf.")] = None,
    scree: Annotated[Path | None, _output("A picture of the variance along each axis.")] = None,
    shepard: Annotated[Path | None, _output("A picture of map against true distances.")] = None,
    save: Annotated[Path | None, _output("The model, as .npz.")] = None,
    neighbours: Annotated[
        int | None, _setting("isomap, lle, umap; 15 by default.", "--neighbours", "--neighbors")
    ] = None,
    perplexity: Annotated[float | None, _setting("tsne; 30 by default.")] = None,
    min_dist: Annotated[float | None, _setting("umap; 0.1 by default.", least=0)] = None,
    gamma: Annotated[
        float | None, _setting("kernel-pca; 1/total variance by default.", least=0)
    ] = None,
    landmarks: Annotated[int | None, _setting("isomap, kernel-pca: rows to work from.")] = None,
    iterations: Annotated[int | None, _setting("tsne, umap, nmf, factor, ica.")] = None,
    metric: Annotated[
        str | None,
        _option("Settings of the methods", "NAME", "mds, isomap, tsne, umap: euclidean or cosine."),
    ] = None,
    seed: Annotated[
        int | None, _option("Settings of the methods", "N", "0 by default.", min=0, max=2**32 - 1)
    ] = None,
) -> None:
    """Reduce a table to a few axes, score the map, and draw it."""
    from hb_reduce.command.request import Request
    from hb_reduce.tables import ReadOptions

    settings = {"neighbours": neighbours, "perplexity": perplexity, "min-dist": min_dist}
    more = {"gamma": gamma, "landmarks": landmarks, "iterations": iterations, "metric": metric}
    outputs = {"out": out, "plot": plot, "scree": scree, "shepard": shepard, "save": save}
    read_options = ReadOptions(
        label_columns=[*(label or []), *([] if color is None else [color])],
        data_columns=data or [],
        sheet=sheet,
        has_header=header,
        skip_rows=skip_rows,
        skip_footer=skip_footer,
        delimiter=delimiter,
        decimal_mark=decimal.character if decimal else None,
        encoding=encoding,
        transpose=transpose,
    )
    request = Request(
        table=table,
        method=method,
        axes=axes,
        seed=seed,
        settings={name: x for name, x in (settings | more).items() if x is not None},
        outputs={name: file for name, file in outputs.items() if file},
        model=model,
        standardise=standardise,
        distances=distances,
        colour=color,
        read_options=read_options,
        missing=missing or "drop",
        score_neighbours=score_neighbours,
    )
    request.check()

    from hb_reduce.command.work import run

    run(request)
