"""The floor of a box holds for every site in it, row by row: with weights, caps and groups, and on the globe."""

import numpy as np
import pytest

from explorer_core.checker import box_bound, sphere
from explorer_core.checker.aggregates import aggregate
from explorer_core.checker.evidence_kinds import supported
from explorer_core.checker.lagrangian_bound import Branch
from explorer_core.problem import globe
from explorer_core.problem.validate_problem import make_problem
from explorer_core.runtime.resumable import finish
from explorer_core.solvers.projection import Coordinates
from explorer_core.solvers.search.coreset import refined
from tests.checker.cases import over_boxes


def row_multipliers(problem, points, groups, labels, multipliers):
    """As docs/methods/certificates.md gives them."""
    power = problem.objective.power
    own = ((points - groups.means[labels]) ** 2).sum(axis=1) * (power == 2)
    if problem.fixed is None:
        return own + multipliers[labels]
    caps = problem.squared_to_each(problem.fixed).min(axis=0) ** (power / 2)
    own = np.minimum(own, caps)
    return own + (caps - own) * (multipliers / groups.caps.means)[labels]


@pytest.mark.parametrize("objective", ["means", "median"])
@pytest.mark.parametrize(("distance", "spread"), [("euclidean", 20), ("haversine", 20), ("haversine", 89)])
@pytest.mark.parametrize("existing", [0, 2])
@pytest.mark.parametrize("count", [None, 4, 20])
def test_no_site_in_a_box_gains_more_than_its_floor_allows(objective, distance, spread, existing, count):
    rng = np.random.default_rng(spread + existing)
    X = rng.uniform(-spread, spread, (60 + existing, 2)) * [1, 2]
    weights = np.exp(2 * rng.normal(size=60))
    problem = make_problem(X[:60], 3, objective, sample_weight=weights, distance=distance, fixed=X[60:])
    power = problem.objective.power
    frame = Coordinates.of(problem, np.eye(2))
    points = frame.points(problem.X)
    labels = np.arange(60) if count is None else finish(refined(points, np.zeros(60, dtype=int), count))[0]
    groups = aggregate(problem, np.eye(2), None if count is None else labels)
    typical = np.median(problem.squared_to(X[0])) ** (power / 2)
    multipliers = groups.capped(typical * rng.random(len(groups.means)))
    of_rows = row_multipliers(problem, points, groups, labels, multipliers)
    assert box_bound.value(groups, power, multipliers, 0, 1) == pytest.approx(weights @ of_rows, rel=1e-9)

    level = groups.boxes
    for _ in range(16):
        floors = np.concatenate([low for low, _ in box_bound.reduced_cost_bounds(groups, power, multipliers, level)])
        for box, floor in zip(level, floors, strict=True):
            shares = np.vstack([rng.random((8, box.shape[1])), rng.integers(2, size=(8, box.shape[1]))])
            costs = problem.squared_to_each(frame.places(box[0] + (box[1] - box[0]) * shares)) ** (power / 2)
            assert (np.minimum(costs - of_rows, 0) @ weights).min() >= floor * (1 + 1e-9)
            # The checker meets the boxes in other company than the prover did.
            [(alone, _)] = box_bound.reduced_cost_bounds(groups, power, multipliers, box[None])
            assert alone[0] == pytest.approx(floor, rel=1e-9)
        level = box_bound.halves(level[np.argsort(floors)[[0, len(level) // 2, -1]]])


def test_a_multiplier_counts_for_no_more_than_the_cost_at_a_fixed_site():
    problem = make_problem([0, 10, 20], 3, "median", fixed=[0, 10.5])
    assert supported(problem, over_boxes(1, np.full(3, 5.0), levels=8)) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("objective", ["means", "median"])
@pytest.mark.parametrize("seed", range(4))
def test_a_group_allows_for_the_differences_between_its_caps(objective, seed):
    """The axis hides all that the rows differ in, so the group is one point and only its caps are spread."""
    X = np.column_stack([np.zeros(9), 10 * np.random.default_rng(seed).random(9)])
    problem = make_problem(X, 2, objective, fixed=[[0, 0]])
    power = problem.objective.power
    groups = aggregate(problem, np.array([[1.0], [0]]), np.zeros(9, dtype=int))
    for site in np.linspace(0, 11, 45):
        [(floor, _)] = box_bound.reduced_cost_bounds(groups, power, groups.caps.means, np.full((1, 2, 1), site))
        assert floor[0] <= np.minimum(site**power - X[:, 1] ** power, 0).sum() + 1e-9


def test_no_linear_function_rises_further_over_a_disc_than_is_allowed_for():
    rng = np.random.default_rng(0)
    centres, sites = (globe.RADIUS * globe.to_vectors(rng.uniform(-90, 90, (500, 2))) for _ in range(2))
    gradients = rng.normal(size=(500, 3))
    allowed = sphere.rise(gradients, centres, np.linalg.norm(sites - centres, axis=1))
    assert ((gradients * (sites - centres)).sum(axis=1) <= allowed).all()


def test_a_branch_on_the_globe_bars_boxes_by_the_arc_and_not_the_chord():
    """Between 120° and 180° from the row lie sites whose chords are all within the reach of 120°."""
    problem = make_problem([[0, 0], [0, 170]], 1, "median", distance="haversine")
    groups = aggregate(problem, np.eye(2), None)
    path = (Branch(row=0, reach=globe.RADIUS * np.radians(120), near=False),)
    level = groups.boxes
    for _ in range(8):
        level = box_bound.halves(level)
    floors = [low.min() for low, _ in box_bound.reduced_cost_bounds(groups, 1, np.array([0, 500.0]), level, path)]
    assert min(floors) <= -500  # of a site on the second row
