"""What the pictures show, read back from the figures and from SVG."""

from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import colormaps
from matplotlib.colors import to_rgba
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

from hb_reduce import colours, plots
from hb_reduce.command.measures import Measures

POINTS = np.random.default_rng(0).normal(size=(6, 4))


def figure_of(axes, colouring=None, names=()):
    return plots.map_figure("t", [plots.Panel("p", POINTS[:, :axes], "abcd")], colouring, names)


def test_users_text_stays_text(tmp_path):
    cells = ["$5 to $10", r"$\frac$", "_hidden", "<b>&", "bell\a", "東京"]
    figure = figure_of(2, colours.by_column("$x^$", cells), [f"{x}!" for x in cells])
    plots.save(figure, tmp_path / "m.svg")
    shown = set(ElementTree.parse(tmp_path / "m.svg").getroot().itertext())
    assert {"$x^$", *cells[:4], "bell ", "東京", "$5 to $10!"} <= shown
    with pytest.warns(UserWarning, match="font lacks") as caught:
        plots.save(figure, tmp_path / "m.png")
    assert len(caught) == 1


def test_each_point_has_the_colour_that_the_legend_gives_its_class():
    cells = ["b", "a", "", "b", "c", "a"]
    figure = figure_of(2, colours.by_column("kind", cells))
    (legend,), (dots,) = figure.legends, figure.axes[0].collections
    key = {
        x.get_text(): m.get_color()
        for x, m in zip(legend.texts, legend.legend_handles, strict=True)
    }
    drawn = dict(zip(map(tuple, dots.get_offsets().data), dots.get_facecolors(), strict=True))
    for point, cell in zip(POINTS[:, :2], cells, strict=True):
        assert tuple(drawn[tuple(point)][:3]) == to_rgba(key[cell or "(empty)"])[:3]


@pytest.mark.parametrize("names", [["-1", "2", "10"], ["a 2", "A 10", "b"]])
def test_classes_are_in_natural_order(names):
    assert [name for name, _, _ in colours.by_column("c", names[::-1]).classes] == names


def test_the_commonest_classes_are_distinct_and_the_rest_are_counted():
    cells = [f"{'long ' * 30}{i}" for i in [*range(40), *range(10, 40)]]
    names, hues, _ = zip(*colours.by_column("c", cells).classes, strict=True)
    assert len(set(names)) == len(set(hues)) == 31
    assert (names[0][-3:], len(names[0]), names[-1]) == (" 10", 40, "(10 more)")


def test_amounts_get_a_scale():
    colouring = colours.by_column("c", ["1,5", "", "3,5", "2,5", "NA", "2,5"])
    expected = [*colormaps["viridis"]([0.0, 1.0, 0.5]), to_rgba(colours.GREY)]
    assert colouring.colours[[0, 2, 3, 1]] == pytest.approx(np.array(expected))
    assert figure_of(2, colouring).axes[-1].get_ylim() == (1.5, 3.5)


@pytest.mark.parametrize(("axes", "views"), [(1, ["arow"]), (2, ["ab"]), (4, ["ab", "ac", "bc"])])
def test_the_axes_shown(axes, views):
    figure = figure_of(axes)
    assert [plot.get_xlabel() + plot.get_ylabel() for plot in figure.axes] == views
    across = figure.axes[-1].collections[0].get_offsets()[:, 0]
    assert sorted(across) == sorted(POINTS[:, "abcd".index(views[-1][0])])


def test_scree_and_shepard_draw_the_right_numbers():
    measures = Measures(POINTS, "euclidean", None)
    amounts, are_shares = measures.spectrum()
    (plot,) = plots.scree_figure("t", amounts, 2, are_shares=are_shares).axes
    shares = PCA().fit(POINTS).explained_variance_ratio_
    assert [bar.get_height() for bar in plot.patches] == pytest.approx(shares)
    assert plot.lines[0].get_ydata() == pytest.approx(shares.cumsum())
    (plot,) = plots.shepard_figure("t", [plots.Panel("p", measures.pairs(POINTS[:, :2]))]).axes
    assert plot.lines[0].get_xdata() == pytest.approx(pdist(POINTS))
    assert plot.lines[0].get_ydata() == pytest.approx(pdist(POINTS[:, :2]))


@pytest.mark.parametrize("cells", [["980.5", "1,234", "NA"], ["980.5 g", "1234 g", ""]])
def test_a_colour_bar_reads_numbers_as_the_table_reader_does(cells):
    norm = colours.by_column("mass", cells).scale.norm
    assert (norm.vmin, norm.vmax) == (980.5, 1234)
