"""`verify` on a real proof with a tree, and on that proof with one thing changed."""

from dataclasses import replace

import numpy as np
import pytest

from explorer_core import cluster, verify
from explorer_core.checker.certificate import Certificate
from explorer_core.checker.evidence import Rejected
from explorer_core.checker.sdp_dual import LEAF
from explorer_core.problem.incumbent import Incumbent
from explorer_core.proofs.certificate_writer import write
from explorer_core.proofs.sdp import branch_and_cut
from explorer_core.runtime.resumable import last

N = 20


@pytest.fixture(scope="module")
def honest():
    for seed in range(1, 20):
        result = cluster(np.random.default_rng(seed).normal(size=(N, 30)), 3)
        incumbent = Incumbent(result)
        bound = last(branch_and_cut.bounds(incumbent, 1e-4))
        if len(bound.evidence().parts) > 1:
            claim, best = bound.value * (1 - 1e-9), incumbent.best
            return Certificate("means", False, best.cost, claim, best.X, best.sites, bound.evidence())
    pytest.fail("no proof had a tree")


def with_tree(certificate, splits, parts):
    evidence = replace(certificate.evidence, arrays={"splits": np.array(splits)}, parts=tuple(parts))
    return write(replace(certificate, evidence=evidence))


def with_leaf(certificate, number, name, change):
    """With a claim of 0, which any multipliers reach: only the check of their form can reject it."""
    parts = list(certificate.evidence.parts)
    arrays = parts[number].arrays
    values = arrays[name].astype(int if name == "triangles" else float)
    parts[number] = replace(parts[number], arrays={**arrays, name: np.asarray(change(values))})
    return with_tree(replace(certificate, lower_bound=0.0), certificate.evidence.arrays["splits"], parts)


def setting(position, value):
    def change(values):
        values.flat[position] = value
        return values

    return change


def test_the_honest_proof_holds(honest):
    assert verify(write(honest)).gap <= 1e-4


def test_a_raised_claim_is_rejected(honest):
    with pytest.raises(Rejected, match="does not reach"):
        verify(write(replace(honest, lower_bound=honest.lower_bound * (1 + 1e-8))))


def test_every_leaf_counts(honest):
    splits, parts = honest.evidence.arrays["splits"], honest.evidence.parts
    for number, leaf in enumerate(parts):
        weak = replace(leaf, arrays={**leaf.arrays, "pair_step": np.array(0.0), "weight_step": np.array(0.0)})
        with pytest.raises(Rejected, match="does not reach"):
            verify(with_tree(honest, splits, [*parts[:number], weak, *parts[number + 1 :]]))


@pytest.mark.parametrize(
    ("name", "change", "fault"),
    [
        ("pairs", setting(5, -1), "negative"),
        ("weights", setting(0, -1), "negative"),
        ("pair_step", np.negative, "negative"),
        ("weight_step", np.negative, "negative"),
        ("unit", np.negative, "negative"),
        ("unit", setting(0, 1e-320), "too small"),
        ("pairs", setting(0, 1e200), "too large"),
        ("weight_step", setting(0, 1e200), "too large"),
        ("pairs", setting(0, np.nan), "not finite"),
        ("pairs", lambda values: values[1:], "wrong shape"),
        ("weights", lambda values: values[1:], "wrong shape"),
        ("triangles", setting(0, N), "out of range"),
        ("triangles", setting(0, -1), "out of range"),
    ],
)
def test_bad_multipliers_are_rejected(honest, name, change, fault):
    with pytest.raises(Rejected, match=fault):
        verify(with_leaf(honest, 0, name, change))


def test_only_a_pair_that_is_held_apart_may_be_negative(honest):
    root = tuple(honest.evidence.arrays["splits"][0])
    negative = setting(list(zip(*np.triu_indices(N, 1), strict=True)).index(root), -1)
    assert verify(with_leaf(honest, -1, "pairs", negative)).lower_bound == 0
    with pytest.raises(Rejected, match="negative"):
        verify(with_leaf(honest, 0, "pairs", negative))


@pytest.mark.parametrize(
    ("splits", "leaves", "fault"),
    [
        ([(0, 1), LEAF], 1, "missing"),
        ([(0, 1), LEAF, LEAF], 1, "missing"),
        ([(0, 1), (0, 2), LEAF], 2, "missing"),
        ([LEAF, (0, 1), LEAF], 2, "hangs from nothing"),
        ([(1, 1), LEAF, LEAF], 2, "pair of points"),
        ([(-1, 1), LEAF, LEAF], 2, "pair of points"),
        ([(0, N), LEAF, LEAF], 2, "out of range"),
    ],
)
def test_a_tree_that_misses_a_case_is_rejected(honest, splits, leaves, fault):
    with pytest.raises(Rejected, match=fault):
        verify(with_tree(replace(honest, lower_bound=0.0), splits, honest.evidence.parts[:1] * leaves))


def test_one_branch_cannot_stand_for_the_whole(honest):
    for leaf in honest.evidence.parts:
        with pytest.raises(Rejected):
            verify(with_tree(honest, [LEAF], [leaf]))
