"""Following the advice in a refusal works."""

import re

import numpy as np
import pytest
from scipy import sparse

from explorer_core import InputError, cluster
from explorer_core.problem import feasibility
from explorer_core.problem.feasibility import TooFewSites
from tests.solvers.capacitated.test_clustering import check_steps

TOWNS = [[52.62, 10.08], [52.15, 9.95], [52.42, 10.79], [52.15, 10.33], [51.54, 9.92], [52.1, 9.36], [51.91, 10.43]]
TOWNS += [[52.32, 10.23]]
PEOPLE = [69_000, 101_000, 124_000, 104_000, 118_000, 57_000, 50_000, 49_000]
NUMBER = r"(\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?)"
CHANGES = {"k": "(?:need|use k =)", "max_size": "greatest size (?:to|of)", "min_size": "least size to"}


def refusal(**arguments):
    with pytest.raises(InputError) as caught:
        cluster(**arguments)
    return caught.value


def advice_in(error):
    """Each piece of advice, as the arguments that a reader would change."""
    changes = []
    for piece in str(error).partition(": ")[2].split(", or "):
        found = {name: re.search(f"{words} {NUMBER}", piece) for name, words in CHANGES.items()}
        texts = {name: match[1].replace(",", "") for name, match in found.items() if match}
        assert texts, f"no advice in {error}"
        changes.append({name: int(text) if name == "k" else float(text) for name, text in texts.items()})
    return changes


@pytest.mark.parametrize("k", [3, 5])
def test_towns_that_do_not_pack_need_more_sites_than_their_total_suggests(k):
    arguments = {"X": TOWNS, "k": k, "distance": "haversine", "sample_weight": PEOPLE, "max_size": 150_000}
    error = refusal(**arguments)
    assert isinstance(error, TooFewSites)
    assert error.needed == 6
    labellings = np.indices([k] * 8).reshape(8, -1).T
    least_possible = np.max([(labellings == j) @ PEOPLE for j in range(k)], axis=0).min()
    assert advice_in(error) == [{"k": 6}, {"max_size": least_possible}]
    for change in advice_in(error):
        check_steps(cluster(**arguments | change))


def tight_limits(seed):
    rng = np.random.default_rng(seed)
    n = (7, 14, 25)[seed % 3]
    k = int(rng.integers(2, 6))
    demand = [np.ones(n), np.full(n, 0.1), rng.integers(20, 60, n), 10 ** rng.uniform(-3, 3, n)][seed // 3 % 4]
    mean = demand.sum() / k
    arguments = {"X": rng.random((n, 2)), "k": k, "demand": demand * (rng.random(n) < 0.95)}
    arguments["min_size"] = mean * rng.choice([0, 0, 0.99, 1.3])
    arguments["max_size"] = mean * rng.choice([0.4, 0.8, 1.001, 3])
    placing = rng.choice(["free", "rows", "candidates", "table"])
    if placing == "rows":
        arguments |= {"on_rows": True, "fixed": [[0, 0]]}
    if placing == "candidates":
        arguments["candidates"] = rng.random((6, 2))
    if placing == "table":
        arguments |= {"X": np.where(rng.random((n, 6)) < 0.1, np.inf, rng.random((n, 6))), "distance": "precomputed"}
        arguments["sample_weight"] = rng.integers(3, size=n)
    if placing in ("candidates", "table") and rng.random() < 0.5:
        arguments["max_size"] *= rng.uniform(0.5, 1.5, 6)
    return arguments | {"init": "k-means++"}


@pytest.mark.parametrize("seed", range(72))
def test_limits_on_size_are_kept_or_every_piece_of_advice_works(seed):
    arguments = tight_limits(seed)
    try:
        results = [cluster(**arguments)]
    except InputError as error:
        results = [cluster(**arguments | change) for change in advice_in(error)]
    for result in results:
        check_steps(result)
        assert result.cost < np.inf


@pytest.mark.parametrize("seed", range(12))
def test_limits_are_kept_where_the_heaviest_of_many_rows_exactly_fills_a_site(seed):
    rng = np.random.default_rng(seed)
    weights = 10 ** rng.uniform(0, 8, 16)
    weights[0] = weights[1:].sum()
    result = cluster(rng.random((16, 2)), 2, sample_weight=weights, max_size=weights[0], init="random", seed=seed)
    assert sorted(result.sizes) == [1, 15]


def test_no_k_is_advised_that_the_rows_have_no_places_for():
    error = refusal(X=[0, 0, 0, 1, 1, 1], k=2, max_size=2)
    assert advice_in(error) == [{"max_size": 3}]


ROUTES = np.where(np.eye(4), 1, np.inf)
LINE = np.arange(4.0)[:, None]
TINY = LINE * 1e-170


@pytest.mark.parametrize(
    ("arguments", "advice", "change"),
    [
        ({"X": ROUTES, "distance": "precomputed"}, "4 would", {"k": 4}),
        ({"X": ROUTES, "distance": "precomputed", "fixed": [1]}, "4 would with the fixed", {"k": 4}),
        ({"X": ROUTES, "distance": "precomputed", "max_size": 3}, "you need 4", {"k": 4}),
        ({"objective": "medoids", "candidates": LINE}, "use median", {"objective": "median"}),
        ({"distance": "precomputed", "k": 1, "candidates": LINE}, "leave out candidates", {"candidates": None}),
        ({"demand": [1, 2, 3, 4]}, "give one of those too", {"max_size": 5}),
        ({"objective": "center", "max_size": 2}, "offered for means and median", {"objective": "median"}),
        ({"X": sparse.csr_array(LINE)}, r"X.toarray\(\)", {"X": sparse.csr_array(LINE).toarray()}),
        ({"X": TINY}, "multiply them by a large number", {"X": TINY * 1e170}),
        ({"X": [[-122, 37]], "k": 1, "distance": "haversine"}, "latitude comes first", {"X": [[37, -122]]}),
        ({"fixed": [[9]], "init": [[0], [9]]}, "begin with the fixed", {"init": [[9], [0]]}),
        ({"fixed": [[9]], "init": [[0], [9]]}, "only the new ones", {"init": [[0]]}),
        ({"k": 5}, "only 4 distinct points", {"k": 4}),
        ({"fixed": LINE[:3]}, "3 sites exist already", {"k": 3}),
        ({"k": 4, "max_size": 2, "X": np.arange(6)}, "use fewer rows or clusters", {"k": 3}),
    ],
)
def test_other_advice_works(arguments, advice, change, monkeypatch):
    monkeypatch.setattr(feasibility, "MAX_CELLS", 20)
    arguments = {"X": LINE, "k": 2} | arguments
    assert re.search(advice, str(refusal(**arguments)))
    assert cluster(**arguments | change).cost < np.inf
