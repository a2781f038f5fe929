"""The circles of coverage in a picture."""

import numpy as np
import pytest

from explorer_core.geometry.place_view import PlaceView
from explorer_core.geometry.reach_circles import reach_circles
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.validate_problem import make_problem


@pytest.mark.parametrize(
    ("places", "pieces"),
    [([[70, 10], [60, 30]], 1), ([[60, 178], [0, 0], [-30, 80], [0, -90], [9, 130], [0, -130], [5, 40], [5, -45]], 3)],
)
def test_a_circle_on_a_map_is_the_radius_from_its_site_along_the_ground(places, pieces):
    problem = make_problem(places, 1, "coverage", distance="haversine", radius=900)
    layout = PlaceView.on_map(problem.X, np.arange(len(places)))
    [circle] = reach_circles(layout, problem, Clustering.at(problem, problem.X[:1]).steps[-1])
    assert len(circle) == pieces  # the world's map cuts it at the 180th meridian
    rim = make_problem(layout.projection.invert(np.vstack(circle)), 1, distance="haversine")
    assert np.sqrt(rim.squared_to(problem.X[0])) == pytest.approx(900)
