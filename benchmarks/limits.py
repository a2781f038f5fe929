"""Clustering and proving under limits on size, in seconds of processor time.

python -m benchmarks.limits [--quick] [published] [cities] [equal] [large] [iris] [towns] [uneven]

The search and the proof share 10 s. k-means-constrained is the peer for equal sizes. It makes its default of 10 starts,
but begins none after a minute. `towns` and `uneven` also time the search with no limits, and 3,000 towns get 30 s.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, make_blobs

from benchmarks.common import header, row
from benchmarks.places import CITIES, LOCATION, run
from explorer_core import cluster, phrases, verify
from explorer_core.arrays import Array

T = TypeVar("T")
SECONDS = 10
TOWNS_SECONDS = 30
PROOF_COLUMNS = ("problem", "cost", "above the optimum", "verified gap", "search, s", "in all, s", "check, s")
EXISTING = [("Chicago", "Denver"), ("New York", "Los Angeles"), ("Seattle", "Miami")]
PEER_STARTS = 10
PEER_SECONDS = 60


def processor_time(work: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def solve_and_prove(
    name: str, optimum: float | None, gap: float, X: Any, k: int, objective: str, **stated: Any
) -> None:
    found = run(X, k, objective, SECONDS, gap, **stated)
    checked, check_time = processor_time(partial(verify, found.proof.certificate()))
    cost = found.result.cost
    above = "" if optimum is None else f"{abs(cost / optimum - 1):.2%}"
    times = f"{found.clustering_seconds:.1f}", f"{found.seconds:.1f}", f"{check_time:.2f}"
    row(name, phrases.number(cost, 7), above, phrases.gap(checked.gap), *times)


def iris(quick: bool) -> None:
    header(*PROOF_COLUMNS)
    solve_and_prove("Iris, 3 × 50", 81.2778, 0.05 if quick else 1e-3, load_iris().data, 3, "means", max_size=50)


def published(quick: bool) -> None:
    if not LOCATION.exists():
        return
    header(*PROOF_COLUMNS)
    instances = pd.read_csv(LOCATION / "optima.csv").dropna(subset="capacity").to_dict("records")
    for known in instances[:2] if quick else instances:
        name = known["dataset"]
        places = pd.read_csv(LOCATION / f"{name}.csv")
        table = cdist(places[["x", "y"]], places[["x", "y"]])
        if name.startswith("pmedcap"):
            table = np.floor(table)
        stated = {"distance": "precomputed", "demand": places["demand"], "max_size": known["capacity"]}
        solve_and_prove(name, known["value"], 0.015, table, known["k"], "median", **stated)


def cities(quick: bool) -> None:
    """Eight depots, of which two exist, each 10% larger than the mean load."""
    if not CITIES.exists():
        return
    header(*PROOF_COLUMNS)
    table = pd.read_csv(CITIES)
    X = table[["lat", "lon"]].to_numpy()
    people = table["Population"].to_numpy(float)
    stated = {"distance": "haversine", "sample_weight": people, "max_size": 1.1 * people.sum() / 8}
    for pair in EXISTING[: 1 if quick else None]:
        fixed = X[table["City"].isin(pair)]
        for objective in ("medoids",) if quick else ("medoids", "median"):
            solve_and_prove(f"{objective}; {' and '.join(pair)}", None, 0.02, X, 8, objective, fixed=fixed, **stated)


def towns(quick: bool) -> None:
    """Depots on 500 candidates, each 20% larger than the mean load. For 30,000 places each town is scattered in ten."""
    if not LOCATION.exists():
        return
    header("places", "k", "cost", "search, s", "with no limit, s", "times as long", "verified gap", "proof, s")
    table = pd.read_csv(LOCATION / "towns3000.csv")
    candidates = pd.read_csv(LOCATION / "towns3000_candidates.csv")[["lat", "lon"]].to_numpy()
    X, people = table[["lat", "lon"]].to_numpy(), table["people"].to_numpy()
    rng = np.random.default_rng(0)
    scattered = X.repeat(10, axis=0) + rng.normal(0, 0.3, (10 * len(X), 2)), rng.choice(people, 10 * len(X))
    for places, weights in [(X, people)] if quick else [(X, people), scattered]:
        for k in (10,) if quick else (10, 50):
            stated = {"distance": "haversine", "candidates": candidates, "sample_weight": weights}
            free_time = processor_time(partial(cluster, places, k, "median", **stated))[1]
            seconds = TOWNS_SECONDS if places is X else 0
            found = run(places, k, "median", seconds, 0.02, max_size=1.2 * weights.sum() / k, **stated)
            search = found.clustering_seconds
            proof = (phrases.gap(verify(found.proof.certificate()).gap), f"{found.seconds - search:.1f}")
            times = f"{search:.1f}", f"{free_time:.1f}", f"{search / free_time:.1f}"
            row(f"{len(places):,}", k, phrases.number(found.result.cost, 6), *times, *(proof if seconds else ("", "")))


def peer_cost(X: Array, k: int, least: int, most: int) -> tuple[float, float, int]:
    """Return the least cost that k-means-constrained finds, its seconds, and how many starts it made."""
    from k_means_constrained import KMeansConstrained

    random_state = np.random.RandomState(0)
    costs: list[float] = []
    seconds = 0.0
    while len(costs) < PEER_STARTS and seconds < PEER_SECONDS:
        peer = KMeansConstrained(k, size_min=least, size_max=most, n_init=1, random_state=random_state)
        seconds += processor_time(partial(peer.fit, X))[1]
        clusters = (X[peer.labels_ == j] for j in range(k))
        costs.append(sum(np.var(rows, axis=0).sum() * len(rows) for rows in clusters))
    return min(costs), seconds, len(costs)


def uneven(quick: bool) -> None:
    """Six blobs in 50 columns hold 2% to 50% of the rows, and each of ten clusters must hold 5% to 20%."""
    n = 2_300 if quick else 23_000
    X = make_blobs([n * percent // 100 for percent in (50, 25, 12, 7, 4, 2)], 50, random_state=0)[0]
    header("rows", "our cost", "seconds", "with no limit", "peer's cost", "seconds", "its starts")
    free_time = processor_time(partial(cluster, X, 10))[1]
    ours, our_time = processor_time(partial(cluster, X, 10, min_size=n // 20, max_size=n // 5))
    cost, peer_time, starts = peer_cost(X, 10, n // 20, n // 5)
    row(
        f"{n:,}", f"{ours.cost:,.0f}", f"{our_time:.1f}", f"{free_time:.2f}", f"{cost:,.0f}", f"{peer_time:.1f}", starts
    )


def equal_sizes(n: int) -> None:
    header("rows", "our cost", "seconds", "peer's cost", "seconds", "its starts", "times as fast")
    shapes = {
        "blobs in 2 columns": make_blobs(n, centers=12, cluster_std=1.5, random_state=0)[0],
        "blobs in 10 columns": make_blobs(n, 10, centers=12, cluster_std=4, random_state=1)[0],
    }
    for shape, X in shapes.items():
        ours, our_time = processor_time(partial(cluster, X, 8, min_size=n // 8, max_size=n // 8))
        cost, peer_time, starts = peer_cost(X, 8, n // 8, n // 8)
        theirs = f"{cost:,.2f}", f"{peer_time:.1f}", starts, f"{peer_time / our_time:.1f}"
        row(f"{n:,} {shape}", f"{ours.cost:,.2f}", f"{our_time:.2f}", *theirs)


def main(quick: bool, chosen: set[str]) -> None:
    parts: dict[str, Callable[[], None]] = {
        "published": partial(published, quick),
        "cities": partial(cities, quick),
        "equal": partial(equal_sizes, 1_000 if quick else 10_000),
        "iris": partial(iris, quick),
        "towns": partial(towns, quick),
        "uneven": partial(uneven, quick),
    }
    if not quick:
        parts["large"] = partial(equal_sizes, 100_000)
    run(np.arange(12.0), 2, "medoids", gap=0.5, demand=np.arange(12), max_size=40)  # imports are not timed
    for name, part in parts.items():
        if name in chosen or not chosen:
            part()


if __name__ == "__main__":
    main("--quick" in sys.argv, set(sys.argv[1:]) - {"--quick"})
