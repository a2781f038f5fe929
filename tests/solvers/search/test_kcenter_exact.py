"""The exact answers behind k-center's search and proofs."""

from itertools import combinations

import numpy as np
import pytest

from explorer_core.checker.ball_cover import balls_cover, places_cover
from explorer_core.checker.set_cover import set_cover
from explorer_core.problem.objectives import CENTER
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import finish
from explorer_core.solvers.search.kcenter_exact import narrowing
from tests import brute
from tests.solvers.cases import plain_cost, tiny


def test_set_cover_agrees_with_trying_every_choice():
    answers = set()
    for seed in range(40):
        sets = np.random.default_rng(seed).random((14, 14)) < 0.33
        chosen = finish(set_cover(sets, 4))
        assert (chosen is not None) == any(sets[list(few)].any(axis=0).all() for few in combinations(range(14), 4))
        assert chosen is None or (len(chosen) <= 4 and sets[chosen].any(axis=0).all())
        answers.add(chosen is None)
    assert answers == {True, False}


@pytest.mark.parametrize("on_rows", [False, True])
def test_balls_cover_at_the_optimum_and_not_below(on_rows):
    for seed in range(15):
        X, k = tiny(seed, 14 if on_rows else 8)
        best = brute.optimum(X, k, "center", on_rows)
        at, below = (
            finish(places_cover(Problem(X, k), X, radius) if on_rows else balls_cover(X, k, radius))
            for radius in (best, best * (1 - 1e-6))
        )
        assert len(at) <= k
        assert plain_cost(X, at, "center") <= best * (1 + 1e-9)
        assert below is None or best == 0


@pytest.mark.parametrize("on_rows", [False, True])
def test_narrowing_closes_in_on_the_optimum_from_both_sides(on_rows):
    for seed in range(6):
        X, k = tiny(seed, 14 if on_rows else 8)
        best = brute.optimum(X, k, "center", on_rows)
        states = list(narrowing(Problem(X, k, CENTER, on_rows), np.unique(X, axis=0)[:k]))
        assert all(state.lower <= best <= state.cost * (1 + 1e-12) for state in states)
        assert states[-1].lower >= states[-1].cost * (1 - 1e-4)
