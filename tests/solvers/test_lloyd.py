"""Lloyd's loop with weights, fixed sites and the globe."""

import numpy as np
import pytest
from scipy.optimize import minimize

from explorer_core import InputError, cluster
from explorer_core.solvers.seeding import STARTS

OBJECTIVES = ["means", "median", "center"]


def places(rng, around, spread, n):
    """Degrees (n, 2), scattered about a direction in space."""
    x, y, z = (around + spread * rng.normal(size=(n, 3))).T
    return np.degrees(np.column_stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]))


def cost_on_globe(site, X, weights, objective):
    (lat, lon), (lats, lons) = np.radians(site), np.radians(X).T
    h = np.sin((lats - lat) / 2) ** 2 + np.cos(lat) * np.cos(lats) * np.sin((lons - lon) / 2) ** 2
    r = 2 * 6371.0088 * np.arcsin(np.sqrt(np.clip(h, 0, 1)))
    return {"means": weights @ r**2, "median": weights @ r, "center": r.max()}[objective]


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("on_rows", [False, True])
@pytest.mark.parametrize("d", [1, 2, 20])
def test_a_whole_weight_is_that_many_copies(objective, on_rows, d):
    rng = np.random.default_rng(d)
    X = rng.normal(size=(40, d))
    weights = rng.integers(0, 4, size=40)
    init = X[weights > 0][:3]
    weighted = cluster(X, 3, objective, on_rows, init=init, sample_weight=weights)
    copied = cluster(X.repeat(weights, axis=0), 3, objective, on_rows, init=init)
    assert weighted.cost == pytest.approx(copied.cost)


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("init", STARTS)
@pytest.mark.parametrize("distance", ["euclidean", "haversine"])
def test_fixed_sites_stay_and_costs_fall(objective, init, distance):
    rng = np.random.default_rng(0)
    X = places(rng, [-1, 0, 0], 0.3, 60)
    weights = rng.integers(0, 3, size=60)
    fixed = np.array([[0.0, 0.0], X[0]])
    result = cluster(X, 5, objective, init=init, sample_weight=weights, distance=distance, fixed=fixed)
    assert all(np.array_equal(step.sites[:2], fixed) for step in result.steps)
    assert np.all(np.diff([step.cost for step in result.steps]) <= 0)
    assert result.sizes[0] == 0
    assert result.loads[2:].all()


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize(("around", "spread"), [([-1, 0, 0], 0.2), ([0, 0, 1], 0.2), ([1, 1, 1], 1e-5), ([0, 1, 0], 1)])
def test_no_place_on_the_globe_is_a_better_site(objective, around, spread):
    rng = np.random.default_rng(1)
    X = places(rng, around, spread, 15)
    weights = rng.uniform(1, 5, size=15)
    result = cluster(X, 1, objective, init="random", sample_weight=weights, distance="haversine")
    arguments = (X, weights, objective)
    assert result.cost == pytest.approx(cost_on_globe(result.sites[0], *arguments))
    rivals = [minimize(cost_on_globe, start, arguments, "Nelder-Mead").fun for start in (result.sites[0], *X[:3])]
    assert result.cost <= min(rivals) * (1 + 1e-6)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_site_for_places_all_over_the_globe_is_not_left_where_it_first_rests(objective):
    rng = np.random.default_rng(0)
    rivals = places(rng, [0, 0, 0], 1, 300)
    for _ in range(6):
        X = places(rng, [0, 0, 0], 1, 7)
        result = cluster(X, 1, objective, init=X[:1], distance="haversine")
        assert result.cost <= min(cost_on_globe(site, X, np.ones(7), objective) for site in rivals)


@pytest.mark.parametrize("candidates", [None, [0, 1, 100]])
def test_a_start_is_drawn_by_the_weighted_cost(candidates):
    for seed in range(5):
        result = cluster([0, 1, 100], 2, seed=seed, init="k-means++", sample_weight=[1, 1, 1e-9], candidates=candidates)
        assert sorted(result.steps[0].sites.ravel()) == [0, 1]


def test_init_holds_every_site_or_the_new_ones():
    X = [0, 1, 10, 11]
    assert cluster(X, 2, "median", init=[9], fixed=[3]).cost == 6
    assert cluster(X, 2, "median", init=[3, 9], fixed=[3]).cost == 6
    assert cluster(X, 2, "median", init="random", fixed=[3, 100]).cost == 20
    with pytest.raises(InputError, match="must begin with the fixed sites"):
        cluster(X, 2, init=[4, 9], fixed=[3])


def test_a_pole_is_one_place():
    with pytest.raises(InputError, match="only 1 distinct point"):
        cluster([[90, 0], [90, 50]], 2, distance="haversine")
