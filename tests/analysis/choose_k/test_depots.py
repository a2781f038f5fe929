"""What a further depot buys and how many cover everyone, against brute force; and advice by weight."""

from itertools import combinations

import numpy as np
import pytest

from explorer_core import InputError, choose_k
from explorer_core.analysis.choose_k import depot_counts
from explorer_core.analysis.choose_k.depot_counts import covering, gaining
from explorer_core.analysis.choose_k.k_scan import advised
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.validate_problem import make_problem
from explorer_core.runtime.resumable import finish

TABLE = np.random.default_rng(0).uniform(1, 100, (14, 7))
WEIGHTS = np.arange(1.0, 15)


def trips(k, fixed=()):
    return [TABLE[:, list(sites)].min(axis=1) for sites in combinations(range(7), k) if set(fixed) <= set(sites)]


def stated(k, **more):
    return make_problem(TABLE, k, "median", sample_weight=WEIGHTS, distance="precomputed", **more)


def test_each_k_has_its_best_average_trip_and_a_bound_below_it():
    *_, gains = gaining(lambda k: stated(k, fixed=[2]), range(1, 5), 2)
    best = {k: min(np.average(trip, weights=WEIGHTS) for trip in trips(k, [2])) for k in gains.ks}
    assert gains.trips == pytest.approx(best)
    assert all(0.9 * best[k] < gains.bounds[k] <= best[k] * (1 + 1e-12) for k in best)


def test_a_known_clustering_stands_and_the_next_k_comes_before_any_bound():
    poor = Clustering.at(stated(2), np.array([[0.0], [1.0]]))
    gains = next(gains for gains in gaining(stated, range(1, 5), 2, known=poor) if gains.bounds)
    assert list(gains.trips) == [2, 3]
    assert gains.trips[2] == pytest.approx(np.average(TABLE[:, :2].min(axis=1), weights=WEIGHTS))


def test_a_k_that_the_limits_cannot_serve_says_why():
    *_, gains = gaining(lambda k: stated(k, max_size=45), range(2, 4), 3)
    assert list(gains.trips) == [3]
    assert "you need 3" in gains.refusals[2]


@pytest.mark.parametrize("k", [2, 3])
def test_the_fewest_that_cover_are_found_and_proven(k):
    longest = {j: min(trip.max() for trip in trips(j)) for j in (k - 1, k)}
    distance = (longest[k] + longest[k - 1]) / 2
    cover = finish(covering(stated(1), distance, 7))
    assert (cover.k, cover.enough) == (k, True)
    assert distance < cover.bound_for_fewer <= longest[k - 1]


def test_a_row_far_from_every_candidate_cannot_be_covered():
    cover = finish(covering(stated(1), 1, 7))
    assert (cover.k, cover.longest) == (None, pytest.approx(TABLE.min(axis=1).max()))


def groups(centres):
    return np.repeat(centres, 50, axis=0) + np.random.default_rng(0).normal(size=(50 * len(centres), 2))


def test_the_advice_follows_the_weights():
    X = groups([[0, 0], [20, 0], [0, 20], [20, 20]])
    weights = np.repeat([1, 2, 1, 1e-4], 50)
    assert advised(make_problem(X, 2, sample_weight=weights)).advice.k == 3


def test_the_advice_works_across_the_180th_meridian_and_refuses_a_table():
    places = groups([[0, 180], [20, 160], [-20, 160]])
    places[:, 1] = (places[:, 1] + 180) % 360 - 180
    assert choose_k(places, distance="haversine").k == 3
    with pytest.raises(InputError, match="a table of distances has no points"):
        choose_k(TABLE, distance="precomputed")


@pytest.fixture
def poor_search(monkeypatch):
    """It takes the first k columns."""

    def first_columns(problem, _seed):
        yield
        return Clustering.at(problem, np.arange(problem.k, dtype=float)[:, None])

    monkeypatch.setattr(depot_counts, "fitting", first_columns)


def best_three():
    sites = min(combinations(range(7), 3), key=lambda sites: TABLE[:, sites].min(axis=1).max())
    longest = TABLE[:, sites].min(axis=1).max()
    assert TABLE[:, :3].min(axis=1).max() > longest * 1.01
    return np.array(sites, dtype=float)[:, None], longest * 1.001


def test_the_count_is_never_above_a_plan_in_use(poor_search, monkeypatch):
    monkeypatch.setattr(depot_counts, "proving", lambda *_, **__: (proof for proof in ()))
    sites, distance = best_three()
    assert finish(covering(stated(1), distance, 7)).k > 3
    cover = finish(covering(stated(1), distance, 7, known=sites))
    assert (cover.k, cover.plan.sites.tolist()) == (3, sites.tolist())


def test_a_plan_that_the_proof_finds_lowers_the_count(poor_search):
    _, distance = best_three()
    cover = finish(covering(stated(1), distance, 7))
    assert (cover.k, cover.plan.k) == (3, 3)
    assert cover.plan.cost <= distance < cover.bound_for_fewer
