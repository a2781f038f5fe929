"""The stages of the search under limits on size that only many sites get, against exact solvers."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.spatial.distance import cdist

from explorer_core import cluster
from explorer_core.problem.assignment.transport import transport
from explorer_core.problem.validate_problem import make_problem
from explorer_core.runtime.resumable import Meter, finish
from explorer_core.solvers import tuning
from explorer_core.solvers.capacitated.capacitated_lloyd import evaluate
from explorer_core.solvers.capacitated.priced_swaps import swap_bounds
from explorer_core.solvers.capacitated.relaxation import pivoted
from explorer_core.solvers.capacitated.site_moves import PlacedSites
from tests.solvers.capacitated.test_clustering import check_steps


def regions(n):
    """Rows in a dense region, a middling one and two sparse ones."""
    rng = np.random.default_rng(0)
    region = rng.choice(4, n, p=[0.55, 0.25, 0.1, 0.1])
    return rng.normal(size=(n, 2)) * np.array([1, 2, 4, 4])[region, None] + 30 * np.column_stack(divmod(region, 2))


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr(tuning, "limited_budget", lambda k: 1e8)


def test_many_sites_reach_the_optimum_of_an_integer_programme():
    X = regions(72)
    costs = cdist(X[:18], X)
    m, n = costs.shape
    served = sparse.kron(sparse.eye(m), np.ones((1, n)))
    constraints = [
        LinearConstraint(sparse.hstack([sparse.kron(np.ones((1, m)), sparse.eye(n)), sparse.csr_array((n, m))]), 1, 1),
        LinearConstraint(sparse.hstack([served, -7 * sparse.eye(m)]), ub=0),
        LinearConstraint(sparse.hstack([sparse.eye(m * n), -served.T]), ub=0),
        LinearConstraint(is_site := np.repeat([0, 1], [m * n, m]), 12, 12),
    ]
    optimum = milp(np.append(costs, np.zeros(m)), constraints=constraints, integrality=is_site, bounds=Bounds(0, 1)).fun
    assert cluster(X, 12, "median", candidates=X[:18], max_size=7).cost == pytest.approx(optimum, rel=1e-3)


@pytest.mark.parametrize("kind", ["free", "rows", "table", "priced"])
def test_every_kind_of_site_keeps_the_limits(kind):
    X = regions(280)
    rng = np.random.default_rng(1)
    weights = rng.integers(0, 5, len(X)).astype(float)
    mean = weights.sum() / 14
    table = np.where(rng.random((len(X), 40)) < 0.1, np.inf, cdist(X, X[:40]))
    arguments = {
        "free": {"X": X, "fixed": X[:2], "min_size": 0.7 * mean, "max_size": 1.2 * mean},
        "rows": {"X": X, "on_rows": True, "min_size": 0.8 * mean},
        "table": {"X": table, "distance": "precomputed", "fixed": [3], "max_size": mean * rng.uniform(0.8, 1.6, 40)},
        "priced": {"X": X, "candidates": X[:40], "opening_cost": 50 * rng.random(40), "max_size": 1.2 * mean},
    }
    check_steps(cluster(k=14, objective="median", sample_weight=weights, **arguments[kind]))


@pytest.mark.parametrize("least", [None, 10])
def test_no_swap_costs_less_than_its_bound(least):
    X = regions(60)
    rng = np.random.default_rng(2)
    stated = {"candidates": X[:10], "opening_cost": 20 * rng.random(10), "max_size": rng.integers(16, 22, 10)}
    mover = PlacedSites(make_problem(X, 4, "median", min_size=least, **stated))
    now = finish(evaluate(mover, np.arange(4), None, Meter()))
    bounds = swap_bounds(mover, now)[0][4:]
    changes = np.empty_like(bounds)
    for place, j in np.ndindex(bounds.shape):
        layout = np.where(np.arange(4) == j, 4 + place, now.layout)
        changes[place, j] = finish(transport(mover.task(layout))).value + mover.opening_cost(layout) - now.cost
    assert (bounds <= changes + 1e-9).all()
    assert np.corrcoef(bounds.ravel(), changes.ravel())[0, 1] > 0.5


def test_rounding_keeps_the_count_of_each_region():
    rng = np.random.default_rng(3)
    counts = [1, 3, 2]
    openings = np.concatenate([count * rng.dirichlet(np.full(8, 20)) for count in counts])
    spots = rng.random(24) + 10 * np.arange(3).repeat(8)
    rounded = pivoted(openings, np.abs(spots - spots[:, None]), rng)
    assert rounded == pytest.approx(rounded.round(), abs=1e-9)
    assert rounded.reshape(3, 8).sum(axis=1) == pytest.approx(counts)
