"""Points within a polygon."""

import numpy as np

from explorer_core.geometry.polygons import points_within


def test_a_concave_outline_holds_only_what_is_inside_it():
    corners = np.array([[0, 0], [4, 0], [4, 1], [1, 1], [1, 4], [0, 4]], dtype=float)
    xy = np.random.default_rng(0).uniform(-1, 5, (500, 2))
    inside = (xy > 0).all(axis=1) & (xy < 4).all(axis=1) & (xy < 1).any(axis=1)
    assert points_within(corners, xy).tolist() == np.flatnonzero(inside).tolist()
