"""Projections, outlines and the cells' borders on a map."""

import numpy as np
import pytest

from explorer_core import cluster
from explorer_core.geometry.map_projection import projection_for
from explorer_core.geometry.outlines import outlines
from explorer_core.geometry.place_view import PlaceView, cell_shifts
from explorer_core.problem import globe

REGIONS = {
    "USA": [[48, -123], [25, -80], [45, -68], [33, -117]],
    "180th meridian": [[-18, 178], [-14, -172], [-41, 175]],
    "pole": [[70, 0], [65, 90], [62, 180], [68, -90]],
    "opposite China": [[-20, -70], [-45, -65], [-30, -50]],
    "world": [[50, 0], [35, 140], [-34, 151], [40, -74], [-23, -46], [34, -118], [19, 73], [21, -158]],
    "Pacific rim": [[35, 140], [-34, 151], [34, -118], [-33, -71], [1, 104]],
}
LAND = [[39, -100], [-30, -64], [-25, 135], [50, 20], [65, 100], [-80, 40], [66.8, -178]]
WATER = [[30, -45], [0, -150], [-40, -45], [88, 0], [47.6, -87.5], [42, 50.5], [-25, 179]]


@pytest.mark.parametrize("name", REGIONS)
def test_a_projection_fits_its_places_with_north_up_and_can_be_undone(name):
    places = np.array(REGIONS[name], dtype=float)
    projection = projection_for(places)
    xy = projection.project(places)
    assert projection.whole_world == (name in ("world", "Pacific rim"))
    assert globe.to_vectors(projection.invert(xy)) == pytest.approx(globe.to_vectors(places))
    if name != "pole":
        north = projection.project(np.array([[projection.latitude + 1, projection.longitude]]))
        assert north[0] == pytest.approx([0, 111.2], abs=0.1)
    if not projection.whole_world:
        vectors = globe.to_vectors(places)
        assert np.linalg.norm(xy[:, None] - xy, axis=2) == pytest.approx(globe.arcs_between(vectors, vectors), rel=0.04)


def winding(rings, point):
    angles = np.arctan2(*(rings - point).T[::-1])
    return round(np.nansum((np.diff(angles) + np.pi) % (2 * np.pi) - np.pi) / (2 * np.pi))


@pytest.mark.parametrize("name", REGIONS)
def test_land_is_filled_and_seas_and_lakes_are_not(name):
    places = np.array(REGIONS[name], dtype=float)
    projection = projection_for(places)
    xy = projection.project(places)
    shores = outlines(projection, xy)["shores"]
    for known, expected in ((LAND, 1), (WATER, 0)):
        points = projection.project(np.array(known, dtype=float))
        near = points[np.hypot(*points.T) < (np.inf if projection.whole_world else 8_000)]
        assert [winding(shores, point) for point in near] == [expected] * len(near) != []


def test_a_town_gets_no_coast():
    town = np.array([[37.7, -122.5], [37.8, -122.4]])
    assert not len(PlaceView.on_map(town, np.arange(2)).outlines["shores"])


@pytest.mark.parametrize("limit", [None, 20])
def test_a_border_runs_where_two_sites_tie(limit):
    places = np.random.default_rng(0).normal([60, 175], [6, 15], (60, 2))
    result = cluster(places, 3, "median", distance="haversine", max_size=limit, init="k-means++")
    layout = PlaceView.on_map(places, np.arange(60))
    step = result.steps[-1]
    ends = np.array(layout.cell_borders(result.problem, step, np.array([-2e3, -2e3, 2e3, 2e3])))[:, 0]
    shifts = cell_shifts(result.problem, step)
    sites = globe.to_vectors(result.sites)
    scores = np.sort(globe.arcs_between(globe.to_vectors(layout.projection.invert(ends)), sites) + shifts)
    assert len(ends) > 100
    assert np.quantile(scores[:, 1] - scores[:, 0], 0.95) < 2
    own = globe.arcs_between(globe.to_vectors(places), sites) + shifts
    assert own[np.arange(60), result.labels] == pytest.approx(own.min(axis=1))
    assert shifts.any() == bool(limit)


def test_a_sketch_of_true_distances_keeps_them():
    points = np.random.default_rng(0).normal(size=(20, 2))
    table = np.linalg.norm(points[:, None] - points, axis=2)
    layout = PlaceView.sketched(table, np.arange(20))
    drawn = np.linalg.norm(layout.xy[:, None] - layout.columns, axis=2)
    assert drawn / drawn.max() == pytest.approx(table / table.max(), abs=1e-6)
