"""The circles of coverage in a picture."""

import numpy as np
import pytest

from explorer_core.geometry.place_view import PlaceView
from explorer_core.geometry.reach_circles import in_frame, reach_circles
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


@pytest.mark.parametrize(("radius", "framed"), [(30, [True, True, True, False]), (300, [True] * 4)])
def test_far_places_leave_the_frame_only_if_the_circles_would_be_too_small(radius, framed):
    problem = make_problem(
        [[39, -9], [41, -8], [37, -8], [38, -28]], 2, "coverage", distance="haversine", radius=radius
    )
    layout, step = PlaceView.on_map(problem.X, np.arange(4)), Clustering.at(problem, problem.X[:2]).steps[-1]
    assert in_frame(layout, problem, step).tolist() == framed
