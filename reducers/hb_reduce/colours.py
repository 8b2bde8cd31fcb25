"""Turns a column of labels into the colours and shapes of points, and their key."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from hb_reduce.tables.cells import is_text, parse_leniently
from hb_reduce.tables.conversion import parse_label_values

INK, GREY = "#2b6cb0", "#c4c4c4"

_HUES = [INK, "#f28e1c", "#2f9e55", "#d63a3a", "#8b5fc7"]
_HUES += ["#8c564b", "#ee82c3", "#3a3a3a", "#b8b81f", "#22bfd6"]
_HUES += ["#9cc7f2", "#ffc78a", "#98df8a", "#ff9896", "#c9b0ea"]
_HUES += ["#c49c94", "#ff1fa5", "#6f8291", "#f0dc28", "#8fe8dc"]
_HUES += ["#101c7a", "#a85400", "#0c4d22", "#7a0c1c", "#4b1380"]
_HUES += ["#d2a24c", "#a8327d", "#5c5cff", "#6b7000", "#007d7d"]
_SHAPES = "o^s"  # the eye tells about ten hues apart, so each ten has a shape of its own
_MOST_CODES = 20  # a column of more whole numbers than this is an amount, not a class


def shortened(text: str, most: int = 40) -> str:
    """One printable line. The middle goes, since long names often differ only at the end."""
    line = "".join(char if char.isprintable() else " " for char in text)
    return line if len(line) <= most else f"{line[: most * 3 // 5]}…{line[-(most * 2 // 5 - 1) :]}"


@dataclass(frozen=True)
class Colouring:
    colours: NDArray[np.float64]  # RGBA, for each point
    shapes: NDArray[np.str_]
    title: str = ""
    classes: Sequence[tuple[str, str, str]] = ()  # each one's name, colour and shape
    members: NDArray[np.int64] | None = None  # each point's place among the classes
    scale: ScalarMappable | None = None

    def add_key(self, figure: Figure) -> None:
        """A legend or a colour bar, to the right of all panels."""
        if self.scale:
            bar = figure.colorbar(
                self.scale, ax=figure.axes, label=self.title, shrink=0.7, aspect=30, pad=0.02
            )
            bar.ax.set_frame_on(False)
        elif self.classes:
            marks = [Line2D([], [], color=c, marker=m, linestyle="") for _, c, m in self.classes]
            legend = figure.legend(
                marks,
                ["-"] * len(marks),
                title=self.title,
                loc="outside right center",
                alignment="left",
                frameon=False,
                fontsize=9 if len(marks) <= 20 else 8,
                labelspacing=0.5 if len(marks) <= 20 else 0.25,
                handletextpad=0.2,
            )
            # Given at once, a name that starts with an underscore would be left out.
            for text, (name, _, _) in zip(legend.get_texts(), self.classes, strict=True):
                text.set_text(name)


def plain(count: int) -> Colouring:
    return Colouring(to_rgba_array(INK).repeat(count, axis=0), np.full(count, "o"))


def by_column(title: str, cells: Sequence[str]) -> Colouring:
    """A scale for amounts, and classes for text or a few whole numbers. Gaps are grey."""
    values = parse_label_values(cells)
    numbers = np.array(parse_leniently(cells)) if values is None else values
    known = np.unique(numbers[np.isfinite(numbers)])
    are_codes = len(known) <= _MOST_CODES and all(known == known.round())
    if are_codes or (values is None and any(map(is_text, set(cells)))):
        return _by_class(shortened(title), cells)
    scale = ScalarMappable(
        Normalize(known[0], known[-1]), colormaps["viridis"].with_extremes(bad=GREY)
    )
    return Colouring(
        scale.to_rgba(numbers), np.full(len(cells), "o"), shortened(title), scale=scale
    )


def _natural(name: str) -> str:
    """A key that puts "type 2" before "type 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())


def _by_class(title: str, cells: Sequence[str]) -> Colouring:
    counts = Counter(filter(None, cells))
    names = [name for name, _ in counts.most_common(len(_HUES))]
    values = np.nan_to_num(parse_leniently(names), nan=np.inf)
    names = [name for *_, name in sorted(zip(values, map(_natural, names), names, strict=True))]
    classes = [(shortened(name), _HUES[i], _SHAPES[i // 10]) for i, name in enumerate(names)]
    places = {name: i for i, name in enumerate(names)}
    members = np.array([places.get(cell, len(names)) for cell in cells])
    if len(names) in members:
        rest = len(set(cells)) - len(names)
        classes.append((f"({rest:,} more)" if len(counts) > len(names) else "(empty)", GREY, "o"))
    _, hues, shapes = zip(*classes, strict=True)
    return Colouring(
        to_rgba_array(hues)[members], np.array(shapes)[members], title, classes, members
    )
