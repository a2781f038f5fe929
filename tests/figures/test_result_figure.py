import numpy as np
import pytest

from explorer_core.data.place_display import PlaceDisplay
from explorer_core.figures.picture import picture_of
from explorer_core.figures.result_figure import result_figure
from tests.analysis.support import fitted

COLUMNS = {"a": [1, 2, 3, 41, 42, 44], "b": [50, 52, 51, 10, 12, 11], "c": [1, 2, 1, 9, 8, 9]}


def drawn(columns, **options):
    data, result = fitted({name: COLUMNS[name] for name in columns}, 2, **options)
    display = PlaceDisplay(data)
    return result, result_figure(display, result, ["<b>x</b>", "y"]), picture_of(display, result)


@pytest.mark.parametrize(
    ("columns", "distance"),
    [("a", "euclidean"), ("ab", "euclidean"), ("abc", "euclidean"), ("ab", "cosine"), ("abc", "shape")],
)
def test_plotly_and_the_still_picture_put_everything_in_the_same_place(columns, distance):
    result, fig, picture = drawn(columns, distance=distance)
    dots, _, sites, *legend = fig.data
    x, y = np.append(dots.x, sites.x), np.append(dots.y, sites.y)
    pixels = np.vstack([picture.dots[:, :2], picture.sites])
    scale = np.ptp(pixels[:, 0]) / np.ptp(x)
    np.testing.assert_allclose(pixels - pixels[0], scale * np.column_stack([x - x[0], y[0] - y]), atol=1e-6)
    assert dots.marker.color.tolist() == picture.labels.tolist() == result.labels.tolist()
    assert [entry.name for entry in legend] == ["1 · &lt;b&gt;x&lt;/b&gt;", "2 · y"]


def test_axes_have_the_columns_names_and_units_and_a_dot_names_its_row():
    result, fig, _ = drawn("ab", scale="range")
    assert (fig.layout.xaxis.title.text, fig.layout.yaxis.title.text) == ("a", "b")
    assert fig.layout.xaxis.ticktext == ("10", "20", "30", "40")
    assert fig.data[0].hovertext[3] == f"Row 4<br>{fig.data[3 + result.labels[3]].name}"
