"""Sites on candidates, tables and rows: published optima, spopt with HiGHS as the peer, and large instances.

python -m benchmarks.places [--quick] [--all] [tables] [spopt] [cities] [stores] [large]

Times are seconds of CPU, for `cluster` and then the proof. The peer is stopped at 60 times ours. It gets the tables of
200 to 400 places, or with --all every one from 200, which takes a quarter of an hour.
"""

import multiprocessing
import resource
import signal
import sys
import time
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import shortest_path

from benchmarks.common import DATA, header, row
from explorer_core import cluster, phrases, verify
from explorer_core.arrays import Array
from explorer_core.problem.clustering import Clustering
from explorer_core.proofs.proof import Proof
from explorer_core.proofs.prover import proving

LOCATION = DATA.parent / "location"
CITIES = DATA.parent / "user-files" / "us-cities-top-1k.csv"
PEER_LIMIT = 60  # times our time: a little over the 50 that is aimed for


@dataclass(frozen=True)
class Run:
    result: Clustering
    proof: Proof
    clustering_seconds: float
    seconds: float  # in all

    def cells(self) -> tuple[str, ...]:
        gap = verify(self.proof.certificate()).gap
        costs = (f"{cost:,.8g}" for cost in (self.result.cost, self.proof.best.cost))
        return *costs, phrases.gap(gap), f"{self.clustering_seconds:.2f}", f"{self.seconds:.2f}"


COLUMNS = ("cost from cluster", "after the proof", "verified gap", "cluster, s", "in all, s")


def run(X: Any, k: int, objective: str, seconds: float = 60, gap: float = 1e-4, **arguments: Any) -> Run:
    """The search and the proof share the `seconds`, which are of CPU so that a busy machine proves as much."""
    start = time.process_time()
    result = cluster(X, k, objective, **arguments)
    clustered = time.process_time()
    with closing(proving(result, gap, max(seconds - (clustered - start), 0))) as proofs:
        proof = next(proofs)
        while proof.stop_reason == "interrupted" and time.process_time() - start < seconds:
            proof = next(proofs)
    return Run(result, proof, clustered - start, time.process_time() - start)


def pmed(name: str) -> Array:
    """An OR-Library graph's shortest paths. Where an edge is listed twice, the last length counts."""
    edges = pd.read_csv(LOCATION / f"{name}.csv").to_numpy()
    lengths = np.zeros((edges[:, :2].max(),) * 2)
    for first, second, length in edges:
        lengths[first - 1, second - 1] = lengths[second - 1, first - 1] = length
    return shortest_path(lengths)


def published(most_rows: float) -> list[Any]:
    optima = pd.read_csv(LOCATION / "optima.csv")
    return list(optima[optima["capacity"].isna() & (optima["n"] <= most_rows)].itertuples())


def tables(quick: bool) -> None:
    header("table", "n", "k", "objective", "optimum", *COLUMNS)
    for case in published(200 if quick else np.inf):
        found = run(pmed(case.dataset), case.k, case.objective, 20, distance="precomputed")
        row(case.dataset, case.n, case.k, case.objective, f"{case.value:,g}", *found.cells())
        if found.proof.lower_bound > case.value:
            sys.exit("A bound is above a published optimum.")


def spopt(quick: bool) -> None:
    """With --quick, on the median of the table that suits the peer best."""
    import pulp
    from spopt.locate import PCenter, PMedian

    def solve(table: Array, k: int, objective: str, seconds: float, answers: Any) -> None:
        signal.setitimer(signal.ITIMER_PROF, seconds)  # ends this process, in building the programme too
        start = time.process_time()
        if objective == "median":
            model = PMedian.from_cost_matrix(table, np.ones(len(table)), k)
        else:
            model = PCenter.from_cost_matrix(table, k)
        model.solve(pulp.HiGHS(msg=False, threads=1), results=False)
        answers.put((model.problem.objective.value(), time.process_time() - start))

    processes = multiprocessing.get_context("fork")
    header("table", "n", "k", "objective", "optimum", "ours, s", "spopt's cost", "spopt, s", "ratio")
    for case in published(np.inf if "--all" in sys.argv else 400):
        if case.n < 200 or (quick and (case.dataset, case.objective) != ("pmed10", "median")):
            continue
        table = pmed(case.dataset)
        ours = run(table, case.k, case.objective, distance="precomputed").seconds
        answers = processes.SimpleQueue()
        peer = processes.Process(target=solve, args=(table, case.k, case.objective, PEER_LIMIT * ours, answers))
        peer.start()
        peer.join()
        if peer.exitcode == -signal.SIGPROF:
            theirs = ("stopped", f"{PEER_LIMIT * ours:.1f}", f"over {PEER_LIMIT}×")
        elif peer.exitcode:
            sys.exit("The peer failed.")
        else:
            cost, seconds = answers.get()
            theirs = (f"{cost:,g}", f"{seconds:.1f}", f"{seconds / ours:,.0f}×")
        row(case.dataset, case.n, case.k, case.objective, f"{case.value:,g}", f"{ours:.2f}", *theirs)


def cities(quick: bool) -> None:
    places = pd.read_csv(CITIES)
    X = places[["lat", "lon"]]
    header("1,001 weighted cities, on rows", "k", "fixed", *COLUMNS)
    for objective in ("median", "means", "center"):
        for k, existing in [(8, 0), (8, 2), (30, 2)][: 1 if quick else 3]:
            arguments = {"sample_weight": places["Population"], "distance": "haversine", "fixed": X[:existing]}
            row(objective, k, existing, *run(X, k, objective, on_rows=True, **arguments).cells())
    header("1,001 weighted cities, free sites", "k", *COLUMNS)
    row("median", 8, *run(X, 8, "median", 5, 5e-3, sample_weight=places["Population"], distance="haversine").cells())


def stores(quick: bool) -> None:
    routes = pd.read_csv(LOCATION / "sf_road_distances.csv")
    table = routes.pivot(index="DestinationName", columns="name", values="distance")
    people = routes.groupby("DestinationName")["demand"].first()
    header("4 of San Francisco's stores", "stores", "metres", *COLUMNS)
    for objective in ("median", "center"):
        found = run(table, 4, objective, sample_weight=people, distance="precomputed")
        metres = found.result.cost / (people.sum() if objective == "median" else 1)
        row(objective, ", ".join(sorted(table.columns[found.result.site_indices])), f"{metres:,.3f}", *found.cells())


def large(quick: bool) -> None:
    """Places scattered about the cities, or evenly over their range, with uneven weights."""
    rng = np.random.default_rng(0)
    n = 5_000 if quick else 50_000
    centres = pd.read_csv(CITIES)[["lat", "lon"]].to_numpy()
    about_cities = rng.choice(centres, n) + 0.7 * rng.normal(size=(n, 2))
    even = rng.uniform([25, -125], [49, -67], (n, 2))
    weights = rng.lognormal(7, 1.2, n)
    header(f"{n:,} places, 1,000 candidates, k = 50", "distance", *COLUMNS, "peak memory so far, MB")
    for name, X, distance in [("about cities", about_cities, "haversine"), ("even", even, "euclidean")]:
        found = run(X, 50, "median", 60, 5e-3, sample_weight=weights, distance=distance, candidates=X[:1_000])
        row(name, distance, *found.cells(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)


if __name__ == "__main__":
    if not LOCATION.exists():
        sys.exit(f"There is no reference data in {LOCATION}.")
    run(np.random.default_rng(0).random((60, 20)), 4, "median", distance="precomputed")  # imports are not timed
    for part in (tables, cities, stores, large, spopt):
        if part.__name__ in sys.argv or not set(sys.argv[1:]) - {"--quick", "--all"}:
            part("--quick" in sys.argv)
