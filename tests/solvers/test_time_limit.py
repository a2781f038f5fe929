from itertools import count, pairwise

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from explorer_core import InputError, cluster
from explorer_core.problem.validate_problem import make_problem
from explorer_core.runtime import timing
from explorer_core.solvers.fit import TIME_UP, fitting

X = np.random.default_rng(1).random((90, 2))
WEIGHTS = np.random.default_rng(2).integers(1, 4, 90)
CASES = {
    "means": {},
    "medoids": {"objective": "medoids"},
    "center": {"objective": "center"},
    "globe": {"objective": "median", "distance": "haversine"},
    "table": {"X": cdist(X, X[:30]), "objective": "median", "distance": "precomputed"},
    "cosine": {"distance": "cosine"},
    "weightless rows": {"sample_weight": np.arange(90) < 70},
    "ties": {"X": np.indices((6, 6)).reshape(2, -1).T},
    "sizes": {"min_size": 14, "max_size": 16},
    "demands": {"objective": "medoids", "demand": WEIGHTS, "max_size": WEIGHTS.sum() // 6 + 3},
}


@pytest.fixture(autouse=True)
def a_second_a_step(monkeypatch):
    ticks = count()
    monkeypatch.setattr(timing, "now", lambda: next(ticks))


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("seconds", [0, 2, 4])
def test_a_stopped_search_gives_a_valid_clustering(case, seconds):
    options = {"X": X, "k": 6, **CASES[case]}
    result = cluster(**options, seconds=seconds)
    assert (result.stop_reason, result.notes[-1]) == ("interrupted", TIME_UP)
    assert list(dict.fromkeys(result.labels)) == list(range(6))
    assert options.get("min_size", 1) <= result.loads.min() <= result.loads.max() <= options.get("max_size", 90)
    assert result.cost == pytest.approx(result.problem.labelled(result.solution.sites, result.labels).cost)
    assert result.steps[-1].cost == result.cost


def test_more_time_is_never_worse_and_enough_changes_nothing():
    results = [cluster(X, 6, seconds=seconds) for seconds in (0, 2, 4, 8, 16, 1e9)]
    assert all(after.cost <= before.cost for before, after in pairwise(results))
    assert results[-1].cost < results[0].cost
    assert (results[-1].stop_reason, results[-1].notes) == ("converged", ())
    assert results[-1].sites.tobytes() == cluster(X, 6).sites.tobytes()


def test_the_time_between_steps_is_not_charged():
    def costs(idle):
        return [(step.cost, [timing.now() for _ in range(idle)])[0] for step in fitting(make_problem(X, 6), seconds=4)]

    assert costs(idle=10) == costs(idle=0)


def test_a_stopped_start_keeps_its_numbers_and_has_no_empty_cluster():
    result = cluster([0, 1, 10, 11, 20, 21], 3, init=[20, 1e6, 10], seconds=0)
    assert (result.stop_reason, result.labels.tolist()) == ("interrupted", [1, 1, 2, 2, 0, 0])


@pytest.mark.parametrize("seconds", [-1, float("nan"), "3"])
def test_a_bad_time_limit_is_refused(seconds):
    with pytest.raises(InputError, match="time for the search must be 0 seconds or more"):
        cluster(X, 3, seconds=seconds)
