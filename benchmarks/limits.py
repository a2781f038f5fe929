"""Clustering and proving under limits on size, in seconds of processor time.

python -m benchmarks.limits [--quick] [published] [cities] [equal] [large]

k-means-constrained is the peer for equal sizes. On the 100,000 rows of `large` it gets one start, and takes minutes.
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

from benchmarks.common import DATA, header, row
from explorer_core import cluster, phrases, prove, verify
from explorer_core.problem.solution import relative_gap

T = TypeVar("T")
LOCATION = DATA.parent / "location"
CITIES = DATA.parent / "user-files" / "us-cities-top-1k.csv"
SECONDS = 10
PROOF_COLUMNS = ("problem", "cost", "above the optimum", "search, s", "gap", "proof, s", "check, s")


def processor_time(work: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def solve_and_prove(name: str, optimum: float | None, gap: float, *arguments: Any, **stated: Any) -> None:
    result, searched = processor_time(partial(cluster, *arguments, **stated))
    proof, proved = processor_time(partial(prove, result, SECONDS, gap))
    _, checked = processor_time(partial(verify, proof.certificate()))
    above = "" if optimum is None else f"{abs(result.cost / optimum - 1):.2%}"
    reached = phrases.gap(relative_gap(result.cost, proof.lower_bound))
    row(name, phrases.number(result.cost, 7), above, f"{searched:.1f}", reached, f"{proved:.1f}", f"{checked:.2f}")


def published(quick: bool) -> None:
    header(*PROOF_COLUMNS)
    solve_and_prove("Iris, 3 × 50", 81.2778, 0.05 if quick else 1e-3, load_iris().data, 3, max_size=50)
    if not LOCATION.exists():
        return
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
    """Eight depots, of which those in Chicago and Denver exist, each 10% larger than the mean load."""
    if not CITIES.exists():
        return
    header(*PROOF_COLUMNS)
    table = pd.read_csv(CITIES)
    X = table[["lat", "lon"]].to_numpy()
    people = table["Population"].to_numpy(float)
    fixed = X[table["City"].isin(["Chicago", "Denver"])]
    stated = {"distance": "haversine", "sample_weight": people, "fixed": fixed, "max_size": 1.1 * people.sum() / 8}
    for objective in ("medoids",) if quick else ("medoids", "median"):
        solve_and_prove(f"1,001 US cities, {objective}", None, 0.02, X, 8, objective, **stated)


def equal_sizes(n: int, starts: int) -> None:
    from k_means_constrained import KMeansConstrained

    header("rows", "our cost", "seconds", "peer's cost", "seconds", "its starts", "times as fast")
    X = make_blobs(n, centers=12, cluster_std=1.5, random_state=0)[0]
    ours, our_time = processor_time(partial(cluster, X, 8, min_size=n // 8, max_size=n // 8))
    peer = KMeansConstrained(8, size_min=n // 8, size_max=n // 8, n_init=starts, random_state=0)
    _, peer_time = processor_time(partial(peer.fit, X))
    theirs = sum(np.var(X[peer.labels_ == j], axis=0).sum() * (n // 8) for j in range(8))
    times = f"{peer_time / our_time:.1f}"
    row(f"{n:,}", f"{ours.cost:,.2f}", f"{our_time:.1f}", f"{theirs:,.2f}", f"{peer_time:.1f}", starts, times)


def main(quick: bool, chosen: set[str]) -> None:
    parts: dict[str, Callable[[], None]] = {
        "published": partial(published, quick),
        "cities": partial(cities, quick),
        "equal": partial(equal_sizes, 1_000 if quick else 10_000, 10),
    }
    if not quick:
        parts["large"] = partial(equal_sizes, 100_000, 1)
    for name, part in parts.items():
        if name in chosen or not chosen:
            part()


if __name__ == "__main__":
    main("--quick" in sys.argv, set(sys.argv[1:]) - {"--quick"})
