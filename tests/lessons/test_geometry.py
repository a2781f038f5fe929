"""Slabs, lines of best fit and the curse of dimensionality."""

import numpy as np
import pytest
from scipy.spatial import cKDTree

from explorer_core import voronoi
from explorer_core.lessons import dimensionality, linear_fits
from explorer_core.lessons.point_location import box_around, more_sites, most_comparisons, slabs
from explorer_core.problem.euclidean import nearest

RANDOM = np.random.default_rng(0).random((100, 2))
GRID = np.mgrid[:4, :4].reshape(2, -1).T * 1.0


@pytest.mark.parametrize("sites", [RANDOM, GRID, RANDOM * [1, 0], RANDOM[:9] * [0, 1], RANDOM[:1]])
def test_a_slab_lists_the_cells_that_a_vertical_line_meets_in_order(sites):
    box = box_around(sites)
    found = slabs(voronoi(sites, box).cells)
    assert (found.walls[0], found.walls[-1]) == pytest.approx(box[::2])
    for left, right, stack in zip(found.walls, found.walls[1:], found.stacks, strict=False):
        line = np.column_stack([np.full(200, 0.3 * left + 0.7 * right), np.linspace(*box[1::2], 200)])
        levels = [stack.index(j) for j in nearest(line, sites)[0]]
        assert levels == sorted(levels)
    assert most_comparisons(found) <= 2 * np.log2(len(sites)) + 2


def test_more_sites_are_the_given_ones_and_then_the_farthest_points():
    sites, points = np.array([[0.0], [1], [0]]), np.array([[1.0], [4], [9], [9]])
    assert more_sites(sites, points, 99).ravel().tolist() == [0, 1, 9, 4]
    assert more_sites(sites, points, 1).ravel().tolist() == [0]


def test_no_line_beats_regression_along_y_or_pca_at_right_angles():
    A = (RANDOM - RANDOM.mean(axis=0)) @ [[1, -2], [0, 1]]
    angles = np.linspace(-1.5, 1.5, 3001)
    along_y = ((A[:, [1]] - A[:, [0]] * np.tan(angles)) ** 2).sum(axis=0)
    square_on = ((A @ [-np.sin(angles), np.cos(angles)]) ** 2).sum(axis=0)
    for line, costs in ((linear_fits.regression(A), along_y), (linear_fits.principal(A), square_on)):
        assert costs.min() * (1 - 1e-4) <= line.cost <= costs.min()
        assert np.sin(line.angle - angles[costs.argmin()]) == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("rank", range(5))
def test_what_a_truncation_drops_is_the_sum_of_the_squared_residuals(rank):
    A = np.diag([3.0, 2, 1])
    assert linear_fits.truncation(A, rank) == pytest.approx(([14, 5, 1, 0, 0][rank],) * 2)


def test_the_diagram_swells_and_the_tree_loses_its_advantage(monkeypatch):
    monkeypatch.setattr(dimensionality, "DIMENSIONS", (2, 4, 7, 24))
    *_, (plane, four, seven, many) = dimensionality.measuring(seconds=np.inf)
    assert plane.vertices <= 2 * dimensionality.DIAGRAM_SITES - 5 < four.vertices < seven.vertices
    assert many.vertices is None
    assert 0 < plane.looked_at < 0.02 < seven.looked_at < 0.9 < many.looked_at <= 1


def test_a_tree_must_look_at_the_leaves_within_reach_only():
    tree, query = cKDTree(np.arange(8.0)[:, None], leafsize=2), np.array([[0.5]])
    assert [dimensionality._visited(tree.tree, query, query * 0, np.array([r**2])) for r in (0.5, 2, 9)] == [2, 4, 8]


def test_measuring_ends_at_its_time_limit():
    assert [len(measures) for measures in dimensionality.measuring(seconds=-1)] == [1]


def test_a_coarse_thread_clock_does_not_spoil_the_timings(monkeypatch):
    monkeypatch.setattr(dimensionality.time, "thread_time", lambda: 0.0)
    assert 0 < next(dimensionality.measuring())[0].speed_up < np.inf
