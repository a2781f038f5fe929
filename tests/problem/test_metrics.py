"""Every metric keeps the same contract, and the engine asks a metric instead of comparing its name."""

import re

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from explorer_core.problem.metrics import METRICS
from explorer_core.problem.validate_problem import make_problem
from tests import support

POINTS = np.random.default_rng(0).uniform(1, 60, (30, 2))


def stated(name):
    return make_problem(cdist(POINTS, POINTS[:7]) if name == "precomputed" else POINTS, 3, on_rows=True, distance=name)


@pytest.mark.parametrize("name", METRICS)
def test_the_ways_to_measure_agree(name):
    problem = stated(name)
    metric, sites = problem.metric, problem.places[[4, 0, 2]]
    assert metric is METRICS[name]
    assert sites.shape[1] == metric.site_width(problem.X.shape[1])
    squared = metric.squared_from_sites(sites, problem.flat_rows)
    assert metric.squared_from_rows(problem.X, metric.to_flat(sites)) == pytest.approx(squared.T)
    labels, least = metric.nearest(problem.flat_rows, sites)
    assert least == pytest.approx(squared.min(axis=0))
    assert least == pytest.approx(squared[labels, np.arange(30)])
    assert np.array_equal(problem.places[metric.nearest_places(problem, sites)], sites)
    own = problem.squared_to(metric.site_at(problem.X[9]))[9]
    assert own == pytest.approx(problem.squared_to_each(problem.places)[:, 9].min())


@pytest.mark.parametrize("name", [name for name, metric in METRICS.items() if metric.has_coordinates])
def test_flat_coordinates_keep_places_and_distances(name):
    problem = stated(name)
    metric, flat = problem.metric, problem.flat_rows
    assert metric.from_flat(flat) == pytest.approx(problem.X)
    assert metric.flat_distances(flat, flat) ** 2 == pytest.approx(problem.squared_to_each(problem.X))
    assert np.allclose(cdist(flat, flat), metric.flat_distances(flat, flat)) == metric.is_euclidean


def test_the_engine_compares_no_name_of_a_metric():
    comparison = re.compile(rf"""(==|!=| in) \(?"({"|".join(METRICS)})"|isinstance\(.*, (Shape|Cosine)\)""")
    folders = ("problem", "solvers", "checker", "relaxations", "proofs", "geometry", "lessons")
    paths = [path for folder in folders for path in (support.ROOT / "explorer_core" / folder).rglob("*.py")]
    assert [path.name for path in paths if comparison.search(path.read_text(encoding="utf-8"))] == ["metrics.py"]
