"""The search for many free sites, against a proof's bound and known optima."""

import numpy as np
import pytest

from explorer_core import cluster
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.validate_problem import make_problem
from explorer_core.proofs.lagrangian import many_sites
from explorer_core.solvers.search.search_methods import search_for

NAME = "search for many sites"


def test_it_takes_only_many_free_sites_among_many_rows_in_the_plane():
    X = np.random.default_rng(0).random((600, 3))
    plane = X[:, :2]
    assert search_for(make_problem(plane, 40, "median", distance="haversine")).name == NAME
    others = [
        make_problem(X, 40),
        make_problem(plane, 39),
        make_problem(plane, 200),
        make_problem(plane[:400], 40),
        make_problem(plane[:100].repeat(6, axis=0), 40),
        make_problem(plane, 40, "center"),
        make_problem(plane, 40, "median", on_rows=True),
        make_problem(plane, 40, outliers=3),
    ]
    assert all(search_for(problem).name != NAME for problem in others)


@pytest.mark.parametrize("objective", ["means", "median"])
def test_far_apart_groups_get_a_site_each(objective):
    rng = np.random.default_rng(0)
    groups = np.arange(500) % 40
    X = rng.random((40, 2))[groups] + 1e-9 * rng.normal(size=(500, 2))
    assert len(set(zip(groups, cluster(X, 40, objective).labels, strict=True))) == 40


def test_weighted_places_with_fixed_sites_come_within_half_a_per_cent_of_a_bound():
    rng = np.random.default_rng(0)
    X = 20 * rng.random((620, 2))
    result = cluster(X, 62, "median", distance="haversine", sample_weight=rng.lognormal(size=620), fixed=X[:2])
    assert search_for(result.problem).name == NAME
    assert np.array_equal(result.sites[:2], X[:2])
    assert any(bound.value > 0.995 * result.cost for bound in many_sites.bounds(Incumbent(result), 1e-3))
