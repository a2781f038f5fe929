"""Blocks, and the workers that prove them."""

import gc
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import numpy as np
import psutil
import pytest

from explorer_core import InputError, cluster, limits, prove, verify
from explorer_core.checker.sdp_dual import pca_bound
from explorer_core.proofs.decomposition import blocks
from explorer_core.proofs.decomposition.block_plans import Plan, block_plan
from explorer_core.proofs.decomposition.blocks import anticluster
from explorer_core.proofs.portfolio import NO_BOUND
from explorer_core.proofs.prover import proving
from explorer_core.runtime import pools
from explorer_core.runtime.resumable import finish
from tests.brute import optimum
from tests.proofs.cases import blobs, checked, poor, rising
from tests.support import ROOT

LOOPBACK = {
    "host": "127.0.0.1",
    "scheduler_port": 0,
    "dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard": False},
}


@pytest.fixture(scope="module")
def large():
    return cluster(blobs(2_100, 8, k=2, apart=1), 2, init="k-means++")


def small_blocks(result, workers, seconds=0.0, once=True):
    # A pace so slow that every block has time to reach the gap, on any machine.
    plan = replace(
        block_plan(result.problem), block_seconds=lambda rows: 4 * (rows / 140) ** 1.1, smallest=32, largest=140
    )
    return blocks.bounds(result, 0.02, seconds, replace(plan, sweeps=()), workers, once)


def until(condition):
    """Wait for something that will happen. The limit is only there to end a test that has failed."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def pool_processes():
    return [psutil.Process(pid) for pid in pools._POOL.executor._processes] if pools._POOL.executor else []


@pytest.mark.parametrize(("n", "d"), [(4_096, 2), (3_001, 10), (1_000, 60)])
def test_blocks_are_even_and_keep_each_clusters_mean(n, d):
    result = cluster(blobs(n, d), 3, init="k-means++")
    partition = finish(anticluster(result, 16))
    assert np.ptp(np.bincount(partition, minlength=16)) <= 4

    def loss(partition):
        groups = [(partition == block) & (result.labels == j) for block in np.unique(partition) for j in range(3)]
        return sum(
            rows.sum() * ((result.X - result.sites[result.labels])[rows].mean(axis=0) ** 2).sum() for rows in groups
        )

    for joined in (partition, partition // 2):
        assert loss(joined) < (0.3 if d < 20 else 0.9) * loss(np.random.default_rng(0).permutation(joined))


@pytest.mark.parametrize(("objective", "d"), [("means", 2), ("means", 6), ("median", 2), ("median", 6)])
def test_blocks_stay_below_the_optimum_from_a_poor_clustering(objective, d):
    points = blobs(8, d)
    result = poor(np.repeat(points, 16, axis=0), 2, objective, False)  # copies multiply the optimum, which is known
    found = rising(small_blocks(result, pools.inline()))
    assert 0.5 < found[-1].value / (16 * optimum(points, 2, objective)) <= 1
    for bound in (found[0], found[-1]):
        assert checked(result, bound.evidence()) == pytest.approx(bound.value, rel=1e-10)


def test_larger_blocks_replace_their_parts_and_the_evidence_keeps_up():
    result = cluster(blobs(257, 6), 3)
    found = rising(small_blocks(result, pools.inline(), seconds=0.01, once=False))
    counts = [len(bound.evidence().parts) for bound in found]
    assert counts[0] == 8 > counts[-1]
    assert 0.95 * result.cost < found[-1].value < result.cost
    for bound in found:
        assert checked(result, bound.evidence()) == pytest.approx(bound.value, rel=1e-10)


def test_a_larger_block_that_proves_less_than_its_parts_is_left_out():
    result, sizes = cluster(blobs(128, 2), 2), set()

    def weaker_when_large(block, gap):
        sizes.add(len(block.problem.X))
        yield replace(NO_BOUND, value=block.cost / len(block.problem.X))

    *_, bound = blocks.bounds(
        result, 0.05, 0, Plan(weaker_when_large, lambda rows: (rows / 64) ** 2, 32, 64), pools.inline()
    )
    assert sizes == {32, 64}
    assert len(bound.evidence().parts) == 4


def test_an_estimate_comes_first_and_is_named_as_one(large):
    proofs = proving(large, seconds=1)
    proof = next(proof for proof in proofs if proof.estimate)
    proofs.close()
    assert proof.lower_bound < proof.estimate <= large.cost
    assert "an estimate from a sample, not a proof" in proof.verdict
    assert verify(proof.certificate()).lower_bound == proof.lower_bound


def test_the_block_size_suits_the_time(large):
    def first_size(seconds):
        sizes = []
        with pools.inline() as here:

            @contextmanager
            def workers():
                yield replace(here, submit=lambda *call: sizes.append(len(call[2][0].X)) or here.submit(*call))

            next(
                _ for _ in blocks.bounds(large, 1e-4, seconds, block_plan(large.problem), workers(), once=True) if sizes
            )
        return sizes[0]

    assert first_size(0.5) < first_size(3) < first_size(1_000)


def test_blocks_stop_before_the_certificate_outgrows_what_verify_reads(large, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", large.X.nbytes + 100_000)
    *_, bound = small_blocks(large, pools.inline(), once=False)
    done = sum(bool(part.arrays) for part in bound.evidence().parts)
    assert 0 < done < len(bound.evidence().parts)


def test_local_workers_are_shared_rest_when_paused_outlive_a_kill_and_end_with_the_proofs(large, monkeypatch):
    monkeypatch.setattr(pools, "local_cores", lambda: 2)
    submitted, submit = [], pools._POOL.submit
    monkeypatch.setattr(pools._POOL, "submit", lambda *call: submitted.append(submit(*call)) or submitted[-1])
    first, second = small_blocks(large, pools.local_processes()), proving(large, seconds=5)
    next(bound for bound in first if bound.estimate)
    next(proof for proof in second if proof.estimate)
    assert len(pool_processes()) == 2
    assert sum(not task.done() for task in submitted) <= 8
    until(lambda: all(task.done() for task in submitted))

    next(first)
    pool_processes()[0].kill()
    *_, bound = first
    assert all(part.arrays for part in bound.evidence().parts)
    assert checked(large, bound.evidence()) == pytest.approx(bound.value, rel=1e-10)

    processes = pool_processes()
    assert processes
    del second
    gc.collect()
    until(lambda: not any(process.is_running() for process in processes))


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_proofs_that_end_with_blocks_in_the_queue_leave_no_worker(large, monkeypatch):
    monkeypatch.setattr(pools, "local_cores", lambda: 2)
    proofs = [small_blocks(large, pools.local_processes()) for _ in range(3)]
    for proof in proofs:
        next(bound for bound in proof if bound.value)
    for proof in proofs:
        next(proof)
    processes = pool_processes()
    for proof in proofs:
        proof.close()
    assert len(processes) == 2
    until(lambda: not any(process.is_running() for process in processes))


INTERRUPTED = """
from explorer_core import cluster
from explorer_core.proofs import prover
from explorer_core.runtime import pools
from tests.proofs.cases import blobs
pools.local_cores = lambda: 2
result = cluster(blobs(5_000, 8), 3, init="k-means++")
try:
    told = False
    for proof in prover.proving_for(result, 600, gap=0):
        if not told and pools._POOL.executor and pools._POOL.executor._processes:
            told = print("started", flush=True) is None
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_ctrl_c_stops_a_proof_and_its_workers_in_silence():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A test run in the background inherits SIGINT ignored.
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + INTERRUPTED
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, start_new_session=True, **pipes) as run:
        try:
            assert run.stdout.readline() == "started\n"
            os.killpg(run.pid, signal.SIGINT)
            # The pipes only close when every worker has ended.
            assert run.communicate(timeout=120) == ("stopped\n", "")
        finally:
            run.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_workers_end_when_their_parent_is_terminated():
    script = "from explorer_core.runtime import pools; pools._IDLE = 600" + INTERRUPTED
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, stdout=subprocess.PIPE, text=True) as run:
        try:
            assert run.stdout.readline() == "started\n"
            run.terminate()
            # The pipe only closes when every worker has ended.
            assert run.communicate(timeout=120) == ("", None)
        finally:
            run.kill()


def test_a_lost_scheduler_ends_the_proof_with_the_bound_so_far(large):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **LOOPBACK
    ) as dask:
        proofs = proving(large, 0, 1, dask.scheduler_address)
        midway = next(proof for proof in proofs if proof.estimate)
    *_, proof = proofs
    assert proof.stop_reason == "scheduler lost"
    assert proof.verdict.endswith("the Dask scheduler was lost.")
    assert 0 < midway.lower_bound <= proof.lower_bound == verify(proof.certificate()).lower_bound


def test_a_dask_cluster_finishes_when_a_worker_is_killed(large):
    distributed = pytest.importorskip("distributed")
    with ExitStack() as stack:
        dask = stack.enter_context(distributed.LocalCluster(n_workers=0, **LOOPBACK))
        command = [sys.executable, "-m", "distributed.cli.dask_worker", dask.scheduler_address, "--host=127.0.0.1"]
        command += ["--no-nanny", "--no-dashboard", "--dashboard-address=127.0.0.1:0", "--nthreads=1"]
        hands = [subprocess.Popen([*command, f"--name={name}"], cwd=ROOT, stderr=subprocess.DEVNULL) for name in "ab"]
        for hand in hands:
            stack.callback(hand.wait)
            stack.callback(hand.kill)
        until(lambda: len(dask.scheduler.workers) == 2)
        doomed = dask.scheduler.workers[dask.scheduler.aliases["a"]]

        bounds = small_blocks(large, pools.on_dask(dask.scheduler_address))
        midway = next(bound for bound in bounds if bound.estimate and doomed.processing)
        hands[0].kill()
        *_, bound = bounds
        assert len(dask.scheduler.workers) == 1
        assert midway.value < bound.value < large.cost
        assert all(part.arrays for part in bound.evidence().parts)
        assert checked(large, bound.evidence()) == pytest.approx(bound.value, rel=1e-10)

        tasks = dask.scheduler.n_tasks
        *_, proof = proving(large, 0.95 * (1 - pca_bound(large.X, 2) / large.cost), 1, dask.scheduler_address)
        assert dask.scheduler.n_tasks > tasks
        assert verify(proof.certificate()).lower_bound > pca_bound(large.X, 2)


def test_a_scheduler_that_does_not_answer_is_named(large, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(pools, "_CONNECT", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers at tcp:"):
            prove(large, seconds=600, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
