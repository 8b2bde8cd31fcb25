"""Gives the command's pictures their numbers and their titles."""

from collections.abc import Sequence
from pathlib import Path

from hb_reduce import colours, plots
from hb_reduce.command.mapping import Map
from hb_reduce.command.measures import Measures
from hb_reduce.command.reading import Dataset
from hb_reduce.command.request import Request


def draw_figure(
    option: str,
    file: Path,
    request: Request,
    dataset: Dataset,
    maps: Sequence[Map],
    measures: Measures | None,
) -> None:
    title = colours.shortened(request.table.name, 44) + ", standardised" * request.standardise
    count, axes = maps[0].coordinates.shape
    if count < len(dataset.is_mapped):
        title += f", {count:,} complete rows of {len(dataset.is_mapped):,}"
    if option == "plot":
        if measures and len(maps) > 1:
            title += (
                f": share of {measures.neighbours} neighbours kept (chance {measures.chance:.1%})"
            )
        if axes > (shown := 2 if len(maps) > 1 else 3):
            title += f", first {shown} of {axes} axes"
        panels = [_build_panel(each, measures, len(maps) == 1) for each in maps]
        colour = request.colour
        colouring = (
            None if colour is None else colours.by_column(colour, dataset.table.labels[colour])
        )
        others = (cells for name, cells in dataset.table.labels.items() if name != colour)
        names = next((cells for cells in others if len(set(cells)) == count), ())
        figure = plots.map_figure(title, panels, colouring, names)
    elif option == "scree":
        assert measures  # a fit always has them
        amounts, are_shares = measures.spectrum()
        title += ": principal components" if are_shares else ": classical scaling"
        figure = plots.scree_figure(title, amounts, axes, are_shares=are_shares)
    else:
        assert measures  # checked before the work
        if len(measures.paired) < count:
            title += f": pairs among {len(measures.paired)} of {count:,} rows"
        panels = [plots.Panel(each.title, measures.pairs(each.coordinates)) for each in maps]
        figure = plots.shepard_figure(title, panels)
    plots.save(figure, file)


def _build_panel(own: Map, measures: Measures | None, is_alone: bool) -> plots.Panel:
    title = own.title
    if measures and is_alone:
        title += f" keeps {own.kept:.1%} of {measures.neighbours} neighbours"
        title += f" (chance {measures.chance:.1%})"
    elif measures:
        title += f"\n{own.kept:.1%} kept, {own.seconds:.3f} s"
    names = [f"axis {axis + 1}" for axis in range(own.coordinates.shape[1])]
    if own.shares is not None:
        names = [f"{x} ({y:.1%} of the variance)" for x, y in zip(names, own.shares, strict=True)]
    return plots.Panel(title, own.coordinates, names)
