"""The global search against brute force and published optima."""

import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest

from explorer_core import InputError, cluster
from explorer_core.problem.objectives import OBJECTIVES
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import finish
from explorer_core.solvers.fit import fitting
from explorer_core.solvers.search import search_methods
from explorer_core.solvers.search.swaps import Service
from tests import brute, support
from tests.solvers.cases import PROBLEMS, blobs, plain_cost, tiny

problems = pytest.mark.parametrize(("objective", "on_rows"), PROBLEMS)


def assert_optimal(X, k, objective, on_rows, seed):
    """At the data's own place and scale, or far away, or tiny, or huge. Floats near 1.7e9 are 2.4e-7 apart."""
    offset, scale = [(0, 1), (1.7e9, 1), (0, 1e-9), (0, 1e90)][seed % 4]
    X = X * scale + offset
    best = brute.optimum((X - offset) / scale, k, objective, on_rows) * scale ** OBJECTIVES[objective].power
    assert cluster(X, k, objective, on_rows, seed).cost == pytest.approx(best, rel=1e-8, abs=offset * 1e-15)


@problems
def test_tiny_inputs_get_the_optimum_at_any_offset_or_scale(objective, on_rows):
    for seed in range(24):
        assert_optimal(*tiny(seed, 5 + seed % 3), objective, on_rows, seed)


def test_a_median_that_a_local_search_misses():
    X = [[3, 2, 4], [2, 3, 0], [3, 1, 0], [3, 1, 1], [0, 2, 3], [1, 0, 4], [2, 1, 3], [2, 2, 1]]
    assert cluster(X, 4, "median").cost == pytest.approx(brute.optimum(X, 4, "median"))


@problems
def test_the_search_for_larger_inputs_finds_small_optima_too(objective, on_rows, monkeypatch):
    monkeypatch.setattr(
        search_methods, "SEARCHES", [search for search in search_methods.SEARCHES if "every" not in search.name]
    )
    for seed in range(8):
        assert_optimal(*tiny(seed, 18 if on_rows else 7), objective, on_rows, seed)


def published(objective):
    return [case for case in support.optima() if case["objective"] == objective]


def solve(case):
    return cluster(support.points(case["dataset"]), int(case["k"]), case["objective"], case["on_rows"] == "True").cost


def test_the_proven_k_means_optima_are_reached():
    support.shared("benchmarks/optima.csv")
    proven = [case for case in published("means") if case["status"] == "proven"]
    missed = [case for case in proven if abs(solve(case) - float(case["value"])) > float(case["tolerance"])]
    assert len(proven) == 29
    assert len(missed) <= 1, missed


@pytest.mark.parametrize(
    "case",
    [case for case in published("median") + published("center") if case["dataset"] != "pcb3038" and case["k"] != "30"],
    ids=lambda case: f"{case['dataset']}-{case['k']}",
)
def test_published_center_and_medoids_values_are_met_within_1_percent(case):
    assert solve(case) == pytest.approx(float(case["value"]), rel=0.01)


def test_nine_balls_cover_a_square_grid_as_a_grid():
    X = np.mgrid[:12, :12].reshape(2, -1).T
    assert cluster(X, 9, "center").cost <= np.hypot(1.5, 1.5) * 1.001


@problems
@pytest.mark.parametrize("apart", [10, 1e8])
def test_every_group_gets_a_site_however_far_apart_they_are(objective, on_rows, apart):
    X, centres = blobs(300, 4, 6, apart=10)
    X[::6] += apart
    best = [cluster(X[j::6], 1, objective, on_rows).sites[0] for j in range(len(centres))]
    assert cluster(X, 6, objective, on_rows).cost <= plain_cost(X, np.array(best), objective) * (1 + 1e-7)


@pytest.mark.parametrize("objective", ["means", "median"])
def test_a_far_row_does_not_blunt_the_search(objective):
    X = np.random.default_rng(0).random((400, 3))
    with_far_row = cluster(np.vstack([X, [1e9, 0, 0]]), 7, objective)
    assert with_far_row.cost == pytest.approx(cluster(X, 6, objective).cost, rel=1e-3)


@problems
def test_a_wide_table_gives_what_its_narrow_form_gives(objective, on_rows):
    X, _ = blobs(40, 3, 4, apart=2)
    wide = 100 + X @ np.linalg.qr(np.random.default_rng(0).normal(size=(600, 3)))[0].T
    assert cluster(wide, 3, objective, on_rows).cost == pytest.approx(cluster(X, 3, objective, on_rows).cost)


@problems
def test_k_may_be_the_number_of_distinct_points_or_one_less(objective, on_rows):
    X = np.repeat(np.arange(30.0) ** 2, 2)
    assert cluster(X, 30, objective, on_rows).cost == 0
    assert cluster(X[12:], 23, objective, on_rows).cost == cluster(X[12:16], 1, objective, on_rows).cost


def test_a_swap_is_priced_at_what_it_changes():
    D = np.random.default_rng(0).random((7, 30))
    after = [[np.vstack([np.delete(D[:3], j, 0), new]).min(axis=0).sum() for j in range(3)] for new in D[3:]]
    assert Service(D[:3]).changes(D[3:]) == pytest.approx(after - D[:3].min(axis=0).sum())


@pytest.mark.parametrize("init", [None, "random"])
def test_a_new_field_of_the_problem_is_refused_until_a_method_names_it(init):
    @dataclass(frozen=True, eq=False)
    class Tolled(Problem):
        tolls: np.ndarray | None = None

    X, _ = blobs(50, 2, 3, apart=5)
    assert finish(fitting(Tolled(X, 3), init=init)).cost == cluster(X, 3, init=init).cost
    tolled = Tolled(X, 3, tolls=np.ones(50))
    with pytest.raises(InputError, match="not offered with tolls"):
        finish(fitting(tolled, init=init))
    assert replace(search_methods.search_for(Problem(X, 3)), extras=("tolls",)).applies(tolled)


def test_clustering_imports_nothing_slow():
    script = (
        "import sys, numpy as np, explorer_core\n"
        f"for problem in {PROBLEMS}:\n"
        "    explorer_core.cluster(np.random.default_rng(0).random((100, 2)), 2, *problem)\n"
        "print(*{'sklearn', 'pandas', 'scipy.optimize'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=support.ROOT, text=True).split() == []
