"""Draws maps, scree plots and Shepard diagrams of numbers that were worked out elsewhere."""

import math
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hb_reduce.colours import GREY, INK, Colouring, plain, shortened
from hb_runtime.memory import Reals

_MOST_NAMES = 40  # points that can carry their names and stay legible
_MOST_SHAPES = 5_000  # past this, a vector file holds the points as an image

_STYLE = {
    "text.parse_math": False,  # a label such as $5–$10 is text
    "svg.fonttype": "none",
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "savefig.dpi": 150,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888888",
    "axes.titlesize": 10,
    "axes.labelsize": 9,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
}


class Panel(NamedTuple):
    """One method's points: coordinates for a map, or pairs of distances for a Shepard diagram."""

    title: str
    points: Reals
    axis_names: Sequence[str] = ()


@contextmanager
def _styled() -> Iterator[None]:
    with style.context(["default", _STYLE]):  # whatever the user's matplotlibrc says
        yield


@_styled()
def map_figure(
    title: str, panels: Sequence[Panel], colouring: Colouring | None, names: Sequence[str] = ()
) -> Figure:
    """Several maps show their first two axes. One alone shows each pair of its first three."""
    count, axes = panels[0].points.shape
    colouring = colouring or plain(count)
    views = [(panel, (0, 1)[:axes]) for panel in panels]
    if len(panels) == 1:
        title = f"{title}\n{panels[0].title}"
        if axes > 2:
            views = [(panels[0], pair) for pair in combinations(range(3), 2)]
    longest = max((len(name) for name, _, _ in colouring.classes), default=0)
    margin = 0.8 + 0.07 * longest if colouring.title else 0
    figure, plots = _grid(title, len(views), margin, 0.17 * len(colouring.classes))
    for plot, (panel, shown) in zip(plots, views, strict=True):
        points = panel.points[:, shown]
        if axes == 1:
            points = np.column_stack([points, _heights(plot, colouring, len(panels) == 1)])
        else:
            plot.set_aspect("equal", adjustable="datalim")  # a map's distances are its meaning
        _scatter(plot, points, colouring, 1 if len(views) == 1 else 0.45)
        if len(panels) > 1:
            _caption(plot, panel)
            continue
        for axis, shown_axis in zip((plot.xaxis, plot.yaxis), shown, strict=False):
            axis.set_label_text(panel.axis_names[shown_axis])
        if 0 < len(names) <= _MOST_NAMES:
            _name_points(plot, points, names)
    if not (axes == 1 and len(panels) == 1 and colouring.classes):  # there the rows are the key
        colouring.add_key(figure)
    return figure


@_styled()
def scree_figure(title: str, amounts: Reals, kept: int, *, are_shares: bool) -> Figure:
    """A bar for each axis's share of the variance, or its eigenvalue. The first `kept` are dark."""
    figure = Figure(figsize=(7, 4.5))
    figure.suptitle(title, fontsize=11)
    plot, places = figure.subplots(), np.arange(1, len(amounts) + 1)
    plot.bar(places, amounts, color=[INK if place <= kept else GREY for place in places])
    plot.set(xlabel="axis", ylabel="share of the variance" if are_shares else "eigenvalue")
    plot.set_xlim(0.4, len(amounts) + 0.6)
    plot.xaxis.set_major_locator(MaxNLocator(20, integer=True, min_n_ticks=1))
    plot.set_axisbelow(True)
    plot.grid(axis="y", color="#eeeeee")
    if are_shares:
        plot.plot(places, np.cumsum(amounts), "o-", color="#f28e1c", ms=4, label="running total")
        plot.yaxis.set_major_formatter(PercentFormatter(1))
        plot.legend(frameon=False, loc="center right", fontsize=9)
    return figure


@_styled()
def shepard_figure(title: str, panels: Sequence[Panel]) -> Figure:
    """Each pair's distance on the map against its distance in the data."""
    if len(panels) == 1:
        title = f"{title}\n{panels[0].title}"
    figure, plots = _grid(title, len(panels))
    for plot, panel in zip(plots, panels, strict=True):
        size, opacity = _dots(len(panel.points))
        plot.plot(
            *panel.points.T,
            "o",
            color=INK,
            ms=math.sqrt(size) * (1 if len(panels) == 1 else 0.5),
            mew=0,
            alpha=opacity**3,
            rasterized=len(panel.points) > _MOST_SHAPES,
        )
        plot.set(xlim=(0, None), ylim=(0, None))
        if len(panels) > 1:
            plot.set_title(panel.title)
    figure.supxlabel("distance in the data", fontsize=10)
    figure.supylabel("distance on the map", fontsize=10)
    return figure


@_styled()
def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write the format that the suffix names."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")  # such as of a crowded layout, which still gets drawn
        warnings.filterwarnings("always", "Glyph .* missing")
        figure.savefig(path)
    # Matplotlib warns once for each letter. An SVG file is drawn with the viewer's own fonts.
    if caught and Path(path).suffix.lower() != ".svg":
        warnings.warn("the font lacks some of the letters; an .svg picture has them", stacklevel=1)


def _grid(title: str, count: int, margin: float = 0, least: float = 0) -> tuple[Figure, list[Axes]]:
    """Panels in rows, with `margin` inches for a key that is `least` inches high."""
    rows = math.ceil(count / 4)
    columns = math.ceil(count / rows)
    width, height = (6.8, 5.4) if count == 1 else (3.9, 3.7) if rows == 1 else (3.2, 3.1)
    figure = Figure(figsize=(columns * width + margin, max(rows * height, least) + 0.6))
    figure.suptitle(title, fontsize=11)
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def _caption(plot: Axes, panel: Panel) -> None:
    plot.set(title=panel.title, xticks=[], yticks=[])
    plot.spines[:].set(visible=True, color="#dddddd")


def _dots(count: int) -> tuple[float, float]:
    """The area and the opacity at which so many points stay distinct."""
    area, opacity = 700 / count**0.55, 1.3 - 0.06 * math.log(count)
    return min(max(area, 1), 36), min(max(opacity, 0.4), 0.9)


def _scatter(plot: Axes, points: Reals, colouring: Colouring, scale: float) -> None:
    size, opacity = _dots(len(points))
    # In the table's order, the last class would hide the others. Grey points go underneath.
    order = np.random.default_rng(0).permutation(len(points))
    order = order[np.argsort((colouring.colours[order] != to_rgba(GREY)).any(axis=1), stable=True)]
    for shape in np.unique(colouring.shapes):
        chosen = order[colouring.shapes[order] == shape]
        plot.scatter(
            points[chosen, 0],
            points[chosen, 1],
            s=size * scale,
            c=colouring.colours[chosen],
            marker=str(shape),
            alpha=opacity,
            linewidths=0,
            rasterized=len(points) > _MOST_SHAPES,
        )


def _heights(plot: Axes, colouring: Colouring, is_named: bool) -> Reals:
    """Where to draw the points of a single axis: in a band for each class, or else by row."""
    count = len(colouring.colours)
    plot.invert_yaxis()
    if colouring.members is None:
        plot.set_ylabel("row" if is_named else "")
        plot.yaxis.set_major_locator(MaxNLocator(integer=True))
        return np.arange(1.0, count + 1)
    if is_named:
        plot.set_yticks(range(len(colouring.classes)), [name for name, _, _ in colouring.classes])
        plot.set_ylabel(colouring.title)
    return colouring.members + np.random.default_rng(0).uniform(-0.3, 0.3, count)


def _name_points(plot: Axes, points: Reals, names: Sequence[str]) -> None:
    plot.margins(0.1)
    for name, place in zip(names, points, strict=True):
        plot.annotate(
            shortened(name, 24), place, (0, 5), textcoords="offset points", ha="center", fontsize=8
        )
