"""A certificate holds the whole problem, and `verify` holds the clustering to it."""

from dataclasses import replace

import numpy as np
import pytest

from explorer_core import verify
from explorer_core.checker.certificate import Certificate
from explorer_core.checker.evidence import Evidence, Rejected
from explorer_core.problem.size_limits import SizeLimits
from explorer_core.proofs.certificate_writer import write


def claim(X, sites, cost, objective="median", on_rows=False, **fields):
    X, sites = np.array(X, dtype=float), np.array(sites, dtype=float)
    return Certificate(objective, on_rows, cost, 0.0, X, sites, Evidence("zero"), **fields)


LINE = [[0], [1], [4], [10]]
WEIGHTED = claim(LINE, [[0], [4]], 3, "means", True, sample_weight=np.array([2.0, 3, 1, 0]))
GLOBE = claim([[0, 179], [0, -179], [90, 5]], [[0, 180], [90, 77]], 2 * 111.1950802335, distance="haversine")
TABLE = claim([[1, np.inf, 5], [np.inf, 2, 7]], [[1], [0]], 3, distance="precomputed", fixed=np.array([[1]]))
# The fixed site holds one row, so the second goes past it. The two candidates at 5 differ in capacity.
LIMITED = claim(
    LINE,
    [[0], [5]],
    10,
    candidates=np.array([[5.0], [5], [9]]),
    fixed=np.zeros((1, 1)),
    limits=SizeLimits(np.ones(4), 1, np.array([1, 2, 3, np.inf])),
    labels=np.array([0, 1, 1, 1]),
)


@pytest.mark.parametrize(
    ("certificate", "words"),
    [
        (WEIGHTED, "with sites on rows"),
        (replace(WEIGHTED, objective="center", cost=1), "with sites on rows"),
        (GLOBE, "2 groups"),
        (TABLE, "with the 1 existing site and new sites on candidates"),
        (LIMITED, "on candidates that keeps the size limits"),
    ],
)
def test_the_cost_and_the_words_are_those_of_the_problem_as_stated(certificate, words):
    checked = verify(write(certificate))
    assert checked.cost == pytest.approx(certificate.cost)
    assert checked.verdict.endswith(f"{words}.")


def limits(**changes):
    return {"limits": replace(LIMITED.limits, **changes)}


@pytest.mark.parametrize(
    ("certificate", "changes", "fault"),
    [
        (WEIGHTED, {"sample_weight": None}, "another cost"),
        (WEIGHTED, {"sample_weight": np.array([2.0, 3, 1, -1])}, "weights are negative"),
        (WEIGHTED, {"sample_weight": np.ones(3)}, "wrong shape"),
        (WEIGHTED, {"sites": np.array([[0.0], [10]])}, "not on a row"),
        (WEIGHTED, {"distance": "manhattan"}, "distance is unknown"),
        (GLOBE, {"distance": "euclidean"}, "another cost"),
        (GLOBE, {"sites": np.array([[0.0, 180], [91, 0]])}, "latitude or a longitude"),
        (TABLE, {"sites": np.array([[1], [0.5]])}, "not a column"),
        (TABLE, {"sites": np.array([[1.0], [1]]), "cost": np.inf}, "another cost"),
        (TABLE, {"sites": np.array([[0.0], [1]])}, "fixed site is missing"),
        (TABLE, {"X": -TABLE.X}, "negative"),
        (LIMITED, {"sites": np.array([[0.0], [4]])}, "not on a candidate"),
        (LIMITED, {"labels": np.array([0, 0, 1, 1]), "cost": 7}, "above its greatest size"),
        (LIMITED, {"labels": np.array([0, 1, 1, 2])}, "out of range"),
        (LIMITED, {"labels": None}, "labels” is missing"),
        (LIMITED, {"cost": 7}, "another cost"),
        (LIMITED, limits(least=2), "below its least size"),
        (LIMITED, limits(most=2), "above its greatest size"),
        (LIMITED, limits(most=np.array([1, 2, 2, np.inf])), "above its greatest size"),
        (LIMITED, limits(most=np.ones(3)), "for each possible site"),
        (LIMITED, {"sites": np.array([[0.0], [9], [9]]), **limits(least=0)}, "one place"),
    ],
)
def test_a_clustering_that_breaks_its_problem_is_rejected(certificate, changes, fault):
    with pytest.raises(Rejected, match=fault):
        verify(write(replace(certificate, **changes)))
