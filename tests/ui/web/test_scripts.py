"""The stage's scripts by themselves, against the Python that they mirror."""

from functools import partial

import numpy as np
import pytest

from explorer_core import phrases
from explorer_core.geometry.voronoi_diagram import power_diagram
from explorer_core.problem.euclidean import nearest

BOX = [-6, -5, 6, 5]
RANDOM = np.random.default_rng(0)
LAYOUTS = {
    "one": [[0, 0]],
    "two": [[0, 0], [2, 0]],
    "collinear": [[0, 0], [2, 0], [4, 0]],
    "square with a centre": [[0, 0], [4, 0], [0, 4], [4, 4], [2, 2]],
    "far away": [[0, 0], [1, 1], [1e6, 3], [-40, 9e5]],
    "many": RANDOM.uniform(-7, 7, (40, 2)).tolist(),
}


@pytest.fixture(scope="module")
def call(call_script):
    return partial(call_script, ["kit", "diagram", "stage/measure", "stage/axes"])


def area(corners):
    x, y = np.reshape(corners, (-1, 2)).T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_cells_and_edges_are_pythons(call, layout, weighted):
    sites = LAYOUTS[layout]
    offsets = np.random.default_rng(1).uniform(0, 9 * weighted, len(sites))
    diagram = power_diagram(np.array(sites, dtype=float), tuple(BOX), offsets)
    cells = call("powerCells", sites, BOX, offsets.tolist())
    assert [area(cell) for cell in cells] == pytest.approx([area(cell) for cell in diagram.cells], abs=1e-6)
    assert call("delaunayEdges", sites, offsets.tolist()) == sorted(sorted(map(int, edge)) for edge in diagram.edges)


def test_a_drag_breaks_ties_as_python_does(call):
    X = RANDOM.integers(0, 4, (200, 3)).astype(float)
    sites = X[:5].copy()
    for j in range(5):
        moved = np.vstack([sites[:j], X[9 + j], sites[j + 1 :]])
        drag = "(flat, sites, j, to) => [...assignerFor({flat, stride: 3, n: 200}, sites, j)(to).labels]"
        assert call(drag, X.ravel().tolist(), sites.tolist(), j, moved[j].tolist()) == nearest(X, moved)[0].tolist()


@pytest.mark.parametrize("value", [0, 1, 78.85144, 0.00123456, 1234.56, 2370689.7, -15.5, 3.21987e-9])
def test_numbers_are_written_alike(call, value):
    assert call("formatNumber", value) == phrases.number(value)


def test_ticks_stand_where_their_values_are(call):
    axis = {"plane": [-1, 1], "units": [100, 300], "curved": False}
    assert call("ticksOf", axis, -2, 2, 4) == [[-2, "0"], [-1, "100"], [0, "200"], [1, "300"], [2, "400"]]
