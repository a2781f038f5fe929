"""Proofs for free sites that are hard to bound: hundreds of sites in the plane, and many columns.

python -m benchmarks.hard_proofs [many_sites] [many_columns]

Each proof has 20 seconds of CPU, after those of `cluster`.
"""

import sys
import time
from contextlib import closing
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import header, row
from benchmarks.other_proofs import data
from benchmarks.places import LOCATION
from explorer_core import cluster, phrases, verify
from explorer_core.arrays import Array
from explorer_core.problem.solution import relative_gap
from explorer_core.proofs.prover import proving

SECONDS = 20
COLUMNS = ("k", "objective", "saved by the proof's search", "verified gap", "CPU, s", "certificate, kB", "check, s")


def towns(n: int) -> tuple[Array, Array]:
    """Return places and their people: the 3,000 towns, or more that are scattered about those."""
    table = pd.read_csv(LOCATION / "towns3000.csv")
    X, people = table[["lat", "lon"]].to_numpy(), table["people"].to_numpy()
    if n == len(X):
        return X, people
    rng = np.random.default_rng(0)
    return rng.choice(X, n) + 0.3 * rng.normal(size=(n, 2)), rng.choice(people, n)


def measure(name: str, X: Any, k: int, objective: str, gap: float, **stated: Any) -> None:
    result = cluster(X, k, objective, **stated)
    start = time.process_time()
    with closing(proving(result, gap, SECONDS)) as proofs:
        proof = next(proofs)
        while proof.stop_reason == "interrupted" and time.process_time() - start < SECONDS:
            proof = next(proofs)
    took = time.process_time() - start
    certificate = proof.certificate()
    start = time.process_time()
    reached = relative_gap(proof.best.cost, verify(certificate).lower_bound)
    row(
        *(name, k, objective, f"{relative_gap(result.cost, proof.best.cost):.2%}", phrases.gap(reached)),
        *(f"{took:.1f}", f"{len(certificate) / 1e3:,.0f}", f"{time.process_time() - start:.1f}"),
    )


def many_sites() -> None:
    header("weighted places on the globe", *COLUMNS)
    for n, objective in [(3_000, "median"), (3_000, "means"), (30_000, "median")] if LOCATION.exists() else []:
        X, people = towns(n)
        measure(f"{n:,}", X, 200, objective, 1e-3, sample_weight=people, distance="haversine")


def many_columns() -> None:
    header("data", *COLUMNS)
    for name, k in [("Wine, z-scored", 3), ("digits", 10)]:
        for objective in ("median", "center"):
            measure(name, data(name), k, objective, 1e-4)


if __name__ == "__main__":
    for part in (many_sites, many_columns):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
