"""The proofs for k-means: sound at every moment, and as tight as asked."""

from itertools import islice, pairwise

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine

from explorer_core import cluster
from explorer_core.checker.evidence_kinds import supported
from explorer_core.checker.sdp_dual import MAX_POINTS
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.solution import relative_gap
from explorer_core.proofs.sdp import branch_and_cut
from explorer_core.relaxations.sdp.admm import Admm
from explorer_core.runtime.resumable import last
from tests.brute import optimum
from tests.problems import clustering_at
from tests.relaxations.sdp.cases import KINDS, awkward, blobs, costs, partitions, poor
from tests.support import optima, points

IRIS, WINE = load_iris().data, load_wine().data


def without_cuts(monkeypatch):
    monkeypatch.setattr(Admm, "renew_cuts", lambda solver: ())


def checked(result, bound):
    return supported(result.problem, bound.evidence())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("k", [1, 2, 3, 5])
def test_every_bound_is_sound_and_checks_and_the_last_closes_the_gap(kind, k):
    X = awkward(kind, k)
    result, best = poor(X, k), optimum(X, k, "means")
    incumbent = Incumbent(result)
    bounds = list(dict.fromkeys(branch_and_cut.bounds(incumbent, 1e-4)))
    for bound in bounds:  # only now, as evidence must outlast the solver's later steps
        assert bound.value * (1 - 1e-10) <= checked(result, bound) <= best
    assert all(a.value <= b.value for a, b in pairwise(bounds))
    found = incumbent.best
    assert relative_gap(found.cost, bounds[-1].value) <= 1e-4
    assert found.steps[-1].cost == found.cost <= result.cost


@pytest.mark.parametrize("seed", range(5))
def test_each_leaf_bounds_its_own_partitions_and_the_leaves_share_them_all_out(seed, monkeypatch):
    monkeypatch.setattr(branch_and_cut, "SLOW", -1)
    monkeypatch.setattr(branch_and_cut, "ROUND", 2)
    X, labels = awkward(("ring", "wide")[seed % 2], seed, 8), partitions(8, 3)
    if seed >= 3:
        without_cuts(monkeypatch)
    search = branch_and_cut._Search(Incumbent(poor(X, 3)), 0, branch=True)
    for _ in search.run():
        if len(search.leaves) > 12:
            break
    assert len(search.leaves) > 2
    holders = np.zeros(len(labels))
    for leaf in search.leaves:
        inside = np.all([(labels[:, i] != labels[:, j]) == apart for i, j, apart in leaf.path], axis=0)
        holders += inside
        assert leaf.bound <= costs(X, labels[inside]).min(initial=np.inf)
    assert (holders == 1).all()
    assert checked(search.incumbent.best, search.latest) == pytest.approx(search.latest.value, rel=1e-10)


@pytest.mark.parametrize(
    ("X", "k"),
    [
        (IRIS, 3),
        ((WINE - WINE.mean(axis=0)) / WINE.std(axis=0), 3),
        (WINE, 3),
        (np.vstack([IRIS, [9999] * 4]), 3),
        (blobs(150, 5, 5, 1000), 5),
        (blobs(150, 5, 5, 1000), 6),
    ],
    ids=["iris", "wine", "unscaled wine", "outlier", "far apart", "far apart, one split"],
)
def test_hard_scales_are_proved_from_a_poor_start(X, k):
    result = poor(X, k)
    incumbent = Incumbent(result)
    bound = last(branch_and_cut.bounds(incumbent, 1e-4))
    assert 0 < incumbent.gap(checked(result, bound)) <= 1e-4


@pytest.mark.parametrize(
    "row",
    [row for row in optima() if row["objective"] == "means" and row["dataset"] not in ("pcb3038", "u1060")],
    ids=lambda row: f"{row['dataset']}-{row['k']}",
)
def test_no_bound_exceeds_a_published_optimum(row):
    X, value = points(row["dataset"]), float(row["value"])
    gap = 1e-4 if len(X) < 100 else 1e-3 if len(X) < 300 else 0.15
    bound = last(branch_and_cut.bounds(Incumbent(cluster(X, int(row["k"]), init="k-means++")), gap))
    assert value * (1 - gap) - float(row["tolerance"]) <= bound.value <= value + float(row["tolerance"])


def test_lloyds_worst_resting_place_is_beaten():
    result = cluster([[0, 0], [0, 1], [4, 0], [4, 1]], 2, init=[[2, 0], [2, 1]])
    incumbent = Incumbent(result)
    bound = last(branch_and_cut.bounds(incumbent, 1e-4))
    assert (incumbent.cost, bound.value) == pytest.approx((1, 1), rel=1e-4)


@pytest.mark.parametrize("X", [[[0.0], [1], [5]], [[0.0], [0], [5], [5]]], ids=["k = n", "too few distinct rows"])
def test_a_block_that_can_cost_nothing_gets_0(X):
    result = clustering_at(np.array(X), np.array([[1.0], [2], [3]]), "means", False)
    assert last(branch_and_cut.bounds(Incumbent(result), 1e-4)).value == 0


def test_too_many_points_get_the_pca_bound_only():
    bounds = list(branch_and_cut.bounds(Incumbent(poor(blobs(MAX_POINTS + 1, 4, 2, 1), 2)), 1e-4))
    assert {(bound.method, bound.value > 0) for bound in bounds} == {("principal components", True)}


def test_without_cuts_it_ends_at_the_plain_value(monkeypatch):
    without_cuts(monkeypatch)
    bound = last(branch_and_cut.bounds(Incumbent(cluster(IRIS, 3)), 1e-4, branch=False))
    assert (bound.method, bound.value) == ("SDP", pytest.approx(75.537, abs=0.05))


NOISE = np.random.default_rng(0).normal(size=(30, 40))


@pytest.mark.parametrize(("limit", "value"), [("MAX_LEAVES", 3), ("MAX_MEMORY", 10**5), ("MAX_EVIDENCE", 10**4)])
def test_a_tree_that_outgrows_a_limit_ends_with_a_valid_bound(limit, value, monkeypatch):
    monkeypatch.setattr(branch_and_cut, limit, value)
    result = cluster(NOISE, 3)
    bounds = list(islice(branch_and_cut.bounds(Incumbent(result), 1e-4), 2_000))
    assert len(bounds) < 2_000
    assert len(bounds[-1].evidence().parts) <= 5
    assert 0.97 * result.cost < checked(result, bounds[-1]) < 0.9999 * result.cost


def test_a_gap_of_0_ends_at_what_the_arithmetic_can_show():
    result = cluster(blobs(40, 3, 3, 2), 3)
    assert 0 < relative_gap(result.cost, last(branch_and_cut.bounds(Incumbent(result), 0)).value) < 1e-5


def test_a_loose_gap_takes_one_leaf_of_two_bytes_a_pair():
    result = cluster(blobs(200, 10, 5, 0.8), 5)
    bound = last(branch_and_cut.bounds(Incumbent(result), 0.01, branch=False))
    (leaf,) = bound.evidence().parts
    assert relative_gap(result.cost, bound.value) <= 0.01
    assert leaf.arrays["pairs"].itemsize <= 2
