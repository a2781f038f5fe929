from dataclasses import replace

import numpy as np
import pytest

from explorer_core import InputError, animate, cluster
from explorer_core.figures.result_figure import in_units
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.euclidean import nearest
from explorer_core.problem.validate_problem import make_problem
from tests.analysis.support import blobs, fitted


def test_each_frame_is_a_step_and_the_figure_rests_on_the_result():
    X = blobs(3, apart=3)
    result = cluster(X, 3, init=X[[0, 3, 6]])
    fig = animate(result, ["<b>x</b>", "b", "c"], ["a%{x}", "b"])
    assert len(fig.frames) == len(result.steps) > 2
    for frame, step in zip(fig.frames, result.steps, strict=True):
        np.testing.assert_array_equal(frame.data[0].marker.color, nearest(X, step.sites)[0])
        np.testing.assert_allclose(np.column_stack([frame.data[2].x, frame.data[2].y]), step.sites)
    np.testing.assert_array_equal(fig.data[0].marker.color, result.labels)
    assert fig.layout.yaxis.scaleanchor == "x"
    assert (fig.data[3].name, fig.layout.xaxis.title.text) == ("1 · &lt;b&gt;x&lt;/b&gt;", "a&#37;{x}")


def test_a_long_run_on_many_points_is_thinned_and_says_so():
    result = cluster(blobs(2, 2_500, d=4), 2, init="farthest")
    fig = animate(replace(result, steps=result.steps[:1] * 99 + result.steps[-1:]))
    assert (len(fig.frames), fig.frames[-1].name, len(fig.data[0].x)) == (40, "99", 2_000)
    subtitle = fig.layout.title.subtitle.text.replace("<br>", " ")
    assert all(words in subtitle for words in ("PCA", "2,000 of the 2,500", "40 of the 100"))


@pytest.mark.parametrize(("X", "k"), [([[3.0]], 1), ([0, 1, 10, 11], 4), ([[1, 1], [1, 2], [1, 9]], 2)])
def test_the_smallest_data_stays_in_the_frame(X, k):
    fig = animate(cluster(X, k))
    for values, (low, high) in ((fig.data[0].x, fig.layout.xaxis.range), (fig.data[0].y, fig.layout.yaxis.range)):
        assert low < min(values) <= max(values) < high


def test_scaled_axes_are_ticked_in_the_users_units():
    data, result = fitted({"a": [0, 10, 90, 100], "b": [1, 10, 100, 1000]}, 2, scale="range", log=("b",))
    layout = in_units(animate(result), data).layout
    assert layout.xaxis.ticktext == ("0", "20", "40", "60", "80", "100")
    assert layout.yaxis.ticktext == ("1", "10", "100", "1,000")
    np.testing.assert_allclose(layout.yaxis.tickvals, [0, 1 / 3, 2 / 3, 1], atol=1e-12)


def test_wrong_arguments_are_input_errors():
    with pytest.raises(InputError, match="1 name cannot name 2 clusters"):
        animate(cluster([0, 1], 2), ["a"])
    with pytest.raises(InputError, match="result of cluster"):
        animate(np.zeros((3, 2)))


def test_places_across_the_180th_meridian_stay_together_with_north_up():
    result = cluster([[0, 178], [1, -179], [10, 179], [11, -178]], 2, distance="haversine")
    dots = animate(result).data[3]
    assert np.ptp(dots.x) == pytest.approx(4 * 111.2, rel=0.02)
    assert dots.y.argsort().tolist() == [0, 1, 2, 3]
    assert dots.marker.color.tolist() == [0, 0, 1, 1]


def test_rows_past_their_nearest_site_keep_their_own_colour():
    result = Clustering.at(make_problem([0, 1, 2, 10], 2, max_size=2), np.array([[0.5], [6.0]]))
    assert animate(result).data[0].marker.color.tolist() == [0, 0, 1, 1]


def test_a_table_of_distances_is_refused():
    with pytest.raises(InputError, match="cannot be animated"):
        animate(Clustering.at(make_problem([[0, 1], [1, 0]], 1, distance="precomputed"), np.array([[0]])))
