"""Proofs for free sites with weights, fixed sites and on the globe, each beside the plain problem on the same rows.

python -m benchmarks.free_site_proofs [--quick]
"""

import sys
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import DATA, header, row, timed
from benchmarks.other_proofs import blobs
from explorer_core import cluster, phrases, prove, verify
from explorer_core.arrays import Array
from explorer_core.problem.solution import relative_gap

CITIES = DATA.parent / "user-files" / "us-cities-top-1k.csv"
SECONDS = 10


def compare(name: str, X: Array, k: int, objective: str, gap: float, variants: dict[str, dict[str, Any]]) -> None:
    for variant, stated in {"plain": {}, **variants}.items():
        proof, took = timed(partial(prove, cluster(X, k, objective, **stated), SECONDS, gap))
        _, checked = timed(partial(verify, proof.certificate()))
        reached = phrases.gap(relative_gap(proof.best.cost, proof.lower_bound))
        row(name, objective, k, variant, f"{gap:.2%}", reached, f"{took:.2f}", f"{checked:.2f}")


def with_weights(X: Array, weights: Array, on_globe: bool) -> dict[str, dict[str, Any]]:
    """Each variant adds to the one before. The fixed sites are the first two rows."""
    stated: dict[str, Any] = {"sample_weight": weights}
    variants = {"weights": stated}
    if on_globe:
        stated = stated | {"distance": "haversine"}
        variants["and the globe"] = stated
    return variants | {"and two fixed sites": stated | {"fixed": X[:2]}}


def main(quick: bool) -> None:
    header("rows", "objective", "k", "problem", "gap asked for", "gap", "seconds", "check, s")
    rng = np.random.default_rng(0)
    if CITIES.exists():
        cities = pd.read_csv(CITIES)
        X = cities[["lat", "lon"]].to_numpy()
        variants = with_weights(X, cities["Population"].to_numpy(float), on_globe=True)
        for objective in ("median",) if quick else ("median", "means", "center"):
            compare(f"{len(X):,} US cities", X, 8, objective, 5e-3, variants)
    sizes = [(300, 8, 1e-3)] if quick else [(300, 8, 1e-3), (100_000, 2, 1e-2), (10_000, 8, 2e-2)]
    for n, d, gap in sizes:
        X = blobs(n, d)
        variants = with_weights(X, np.exp(rng.normal(size=n)), on_globe=d == 2)
        compare(f"blobs, {n:,} × {d}", X, 5, "means", gap, variants)


if __name__ == "__main__":
    main("--quick" in sys.argv)
