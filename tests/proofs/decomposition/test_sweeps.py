"""The sweeps that go ahead of the passes when the blocks are many."""

from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

from explorer_core import cluster
from explorer_core.checker.float_errors import trusted
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import FalseBound, Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.proofs.decomposition import blocks
from explorer_core.proofs.decomposition.block_plans import Plan, Sweep, block_plan
from explorer_core.proofs.portfolio import NO_BOUND
from explorer_core.proofs.sdp import branch_and_cut
from explorer_core.runtime import pools
from tests.brute import optimum
from tests.checker.cases import claiming
from tests.checker.exact import bounds as exact
from tests.checker.exact.reading import read
from tests.proofs.cases import SHAPES, blobs, checked, poor, rising

RANGES = {
    "huge": lambda X: X * 1e95,
    "underflowing": lambda X: X * 1e-145,
    "far apart": lambda X: X + 1e12 * (np.arange(len(X)) % 2)[:, None],
}


def no_bounds(block, gap):
    yield NO_BOUND


def swept(result, sweeps=slice(None)):
    """The bounds of the sweeps alone."""
    plan = block_plan(result.problem)
    plan = replace(plan, method=no_bounds, instant_bound=None, sweeps=plan.sweeps[sweeps])
    return rising(blocks.bounds(result, 1e-4, 0, plan, pools.inline()))


@pytest.mark.parametrize("shape", [*SHAPES, *RANGES])
@pytest.mark.parametrize(
    "effort",
    [
        branch_and_cut.SweepEffort(0, 0, 1e-3),
        branch_and_cut.SweepEffort(6, 0, 1e-3, compact=False),
        branch_and_cut.SweepEffort(10, 12, 3e-4),
    ],
)
def test_a_few_steps_stay_below_the_optimum_from_any_start(shape, effort):
    X = (SHAPES | RANGES)[shape](blobs(9, 3))
    for start in (cluster(X, 3, init="k-means++"), poor(X, 3, "means", False)):
        for bound in rising(branch_and_cut.sweep_bounds(Incumbent(start), 0.01, effort)):
            assert bound.value <= optimum(X, 3, "means") * (1 + 1e-9)
            assert checked(start, bound.evidence()) == pytest.approx(bound.value, rel=1e-10, abs=0)


def test_a_few_steps_that_prove_nothing_give_no_evidence():
    X = np.tile(np.eye(3)[:2], (5, 1))
    for sites in (np.eye(3), 2 * np.eye(3)):  # which cost nothing, and something
        found = branch_and_cut.sweep_bounds(
            Incumbent(Clustering.at(Problem(X, 3), sites)), 0, branch_and_cut.SweepEffort(6, 0, 1e-3)
        )
        assert all(bound is NO_BOUND for bound in found)


def test_the_evidence_of_a_few_steps_holds_exactly():
    result = cluster(np.random.default_rng(0).normal(size=(9, 3)), 3)
    [bound] = rising(branch_and_cut.sweep_bounds(Incumbent(result), 0, branch_and_cut.SweepEffort(10, 12, 3e-4)))
    assert len(bound.evidence().parts[0].arrays["triangles"])
    claim = trusted(bound.value * (1 - 1e-9), result.problem)
    assert exact.holds(read(claiming(result.problem, claim, bound.evidence())))


def test_each_sweep_narrows_the_gap_and_the_evidence_keeps_up():
    result = cluster(blobs(1_000, 10, k=5, apart=1), 5, init="k-means++")
    first, both = swept(result, slice(1)), swept(result)
    assert 0.95 * result.cost < first[-1].value < 0.99 * result.cost < both[-1].value
    assert len(both[-1].evidence().parts) == 4
    for bound in both:
        assert checked(result, bound.evidence()) == pytest.approx(bound.value, rel=1e-10)


@pytest.mark.parametrize("stated", [{"sample_weight": np.arange(300) % 3 + 1.0}, {"fixed": np.zeros((1, 8))}])
def test_sweeps_take_weights_and_fixed_sites(stated):
    result = cluster(blobs(300, 8), 3, init="k-means++", **stated)
    bound = swept(result)[-1]
    assert 0.8 * result.cost < bound.value < result.cost
    assert checked(result, bound.evidence()) == pytest.approx(bound.value, rel=1e-10)


def test_a_block_with_fewer_distinct_rows_than_sites_proves_nothing():
    X = np.tile(np.eye(8)[:2], (150, 1))
    assert not swept(Clustering.at(Problem(X, 3), np.eye(8)[2:5]))


def test_sweeps_come_in_batches_and_only_when_a_pass_would_take_long():
    result = cluster(blobs(2_048, 2), 2, init="k-means++")

    def half(block, gap):
        yield replace(NO_BOUND, value=block.cost / 2)

    def batches(pace):
        tasks = []

        @contextmanager
        def workers():
            with pools.inline() as here:
                yield replace(here, submit=lambda *call: tasks.append(call) or here.submit(*call))

        plan = Plan(no_bounds, lambda rows: pace, 64, 128, sweeps=(Sweep(half, lambda rows: 0.02),))
        found = rising(blocks.bounds(result, 0.05, 10, plan, workers()))
        return [len(problems) for _, method, problems, *_ in tasks if method is half], found

    sizes, found = batches(pace=1)
    assert sorted(sizes) == [1, 5, 5, 5]
    assert found[-1].value == pytest.approx(result.cost / 2)
    assert batches(pace=0.01) == ([], [])


def test_the_first_sweep_is_the_quickest_that_should_reach_the_gap_in_time():
    plan = block_plan(Problem(blobs(300, 10), 5))
    light, middle, strong = plan.sweeps
    assert plan.sweeps_for(0.1, lambda _: True) == (light, strong)
    assert plan.sweeps_for(0.01 - 1e-8, lambda _: True) == (middle, strong)
    assert plan.sweeps_for(0.008, lambda _: True) == (strong,)
    assert plan.sweeps_for(0.01, lambda sweep: sweep is light) == (light, strong)
    assert plan.sweeps_for(1e-4, lambda _: True) == (light, strong)


def test_swept_blocks_keep_to_the_plans_largest_size():
    result = cluster(blobs(256, 8), 2)
    plan = replace(block_plan(result.problem), method=no_bounds, largest=64)
    assert len(rising(blocks.bounds(result, 0.05, 0, plan, pools.inline()))[-1].evidence().parts) == 4


def test_a_sweeps_bound_above_its_blocks_cost_is_a_fault():
    def too_high(block, gap):
        yield replace(NO_BOUND, value=1.01 * block.cost)

    plan = Plan(no_bounds, lambda rows: 1, 32, 32, sweeps=(Sweep(too_high, lambda rows: 0.02),))
    with pytest.raises(FalseBound):
        list(blocks.bounds(cluster(blobs(128, 2), 2), 0.05, 0, plan, pools.inline()))
