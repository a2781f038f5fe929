"""Proofs for many rows: the gap reached, the certificate's size and check, and the speed-up from workers.

python -m benchmarks.blocks [--quick | --long] [narrow] [wide] [million] [wide_million] [others] [workers]
"""

import sys
import time
from functools import partial

from benchmarks.common import header, row, timed
from benchmarks.other_proofs import blobs
from explorer_core import cluster, phrases, verify
from explorer_core.problem.clustering import Clustering
from explorer_core.proofs.decomposition import blocks
from explorer_core.proofs.decomposition.block_plans import block_plan
from explorer_core.proofs.prover import proving_for
from explorer_core.runtime.pools import ExecutorContext, inline, local_cores, local_processes, on_dask
from explorer_core.runtime.resumable import last

QUICK, LONG = "--quick" in sys.argv, "--long" in sys.argv


def table(cases: list[tuple[int, int, str, float, float]]) -> None:
    """Each case is rows, columns, objective, the gap at which to stop, and the seconds allowed."""
    header(
        *("overlapping blobs, k = 5", "problem", "asked for", "proven gap", "seconds", "first estimate", "method"),
        *("certificate, MB", "check, s"),
    )
    for n, d, objective, gap, seconds in cases:
        n, seconds = (n // 4, 2) if QUICK else (n, seconds)
        result = cluster(blobs(n, d), 5, objective)
        start, estimate = time.perf_counter(), "–"
        proofs = proving_for(result, seconds, gap)
        proof = next(proofs)
        for later in proofs:
            proof = later
            if proof.estimate and estimate == "–":
                estimate = f"{phrases.gap(1 - proof.estimate / result.cost)} after {time.perf_counter() - start:.1f} s"
        took, certificate = time.perf_counter() - start, proof.certificate()
        row(
            *(f"{n:,} × {d}", result.problem.title, f"{gap:.1%} or {seconds:g} s"),
            *(phrases.gap(proof.gap), f"{took:.1f}", estimate, proof.method, f"{len(certificate) / 1e6:.1f}"),
            f"{timed(partial(verify, certificate))[1]:.1f}",
        )


def narrow() -> None:
    table([(n, d, "means", gap, s) for n, gap, s in ((20_000, 0.03, 40), (100_000, 0.01, 900)) for d in (2, 3)])


def wide() -> None:
    cases = [(20_000, 10, "means", 0.01, 40.0 if LONG else 20.0)]
    if LONG:
        cases.append((100_000, 10, "means", 0.01, 900))
    table(cases)


def million() -> None:
    seconds = 900 if LONG else 15
    table([(10**6, d, "means", 0.01, seconds) for d in (2, 3)])


def wide_million() -> None:
    table([(10**6, 10, "means", 0.1, 30), (10**6, 10, "means", 0.01, 90)])


def others() -> None:
    cases = [(100_000, d, objective, 1e-3, 8) for d in (2, 10) for objective in ("median", "center")]
    table([*cases, (100_000, 2, "medoids", 1e-3, 8), (10_000, 10, "medoids", 1e-3, 20)])


def one_pass(result: Clustering, executor: ExecutorContext) -> float:
    """With no time to spare, the blocks have the same size and the same processor time for any number of workers."""
    return last(blocks.bounds(result, 1e-4, 0, block_plan(result.problem), executor, once=True)).value


def workers() -> None:
    from distributed import LocalCluster

    result, cores = cluster(blobs(4_000 if QUICK else 40_000, 10), 5), local_cores()
    header(f"one pass over {len(result.X):,} × 10", "seconds, with start-up", "speed-up", "proven gap")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    alone = 0.0
    with LocalCluster(n_workers=cores, threads_per_worker=1, scheduler_port=0, **loopback) as dask:
        executors = {"one process": inline(), f"joblib, {cores} workers": local_processes()}
        for name, executor in (
            executors | {f"Dask on loopback, {cores} workers": on_dask(dask.scheduler_address)}
        ).items():
            bound, took = timed(partial(one_pass, result, executor))
            alone = alone or took
            row(name, f"{took:.1f}", f"{alone / took:.2f}×", phrases.gap(1 - bound / result.cost))


if __name__ == "__main__":
    for part in (narrow, wide, million, wide_million, others, workers):
        if part.__name__ in sys.argv or not set(sys.argv[1:]) - {"--quick", "--long"}:
            part()
