"""Opening costs: OR-Library's problems beside HiGHS, and the US cities. Each certificate is verified.

python -m benchmarks.opening_costs [published] [peer] [cities]

Times are CPU seconds for the search and the proof together.
"""

import csv
import sys
import time
from typing import Any

import numpy as np
from scipy.optimize import milp

from benchmarks.common import DATA, header, row
from benchmarks.coverage import cpu_timed, us_cities
from explorer_core import cluster, phrases, prove, verify
from explorer_core.arrays import Array
from explorer_core.problem.solution import relative_gap
from explorer_core.proofs.proof import Proof
from tests.facilities import textbook_model

PUBLISHED = DATA.parent / "opening"
PEER_TIME = 40  # times ours: HiGHS is stopped there, as the target is 20


def proven(X: Array, gap: float, **options: Any) -> tuple[Proof, float]:
    return cpu_timed(lambda: prove(cluster(X, None, "median", **options), 60, gap))


def figures(proof: Proof) -> tuple[int, str]:
    """Return the number of sites, and the gap that the certificate supports."""
    return proof.best.k, phrases.gap(relative_gap(proof.best.cost, verify(proof.certificate()).lower_bound))


def or_library(name: str) -> tuple[Array, Array]:
    """Return each site's opening cost (m,), and each customer's cost at each site (n, m)."""
    table = np.loadtxt(PUBLISHED / f"{name}.csv", delimiter=",")
    return table[0], table[1:]


def published() -> None:
    header("problem", "customers × sites", "above the optimum", "open", "gap", "seconds")
    for known in csv.DictReader((PUBLISHED / "optima.csv").read_text().splitlines()):
        opening, costs = or_library(known["dataset"])
        proof, seconds = proven(costs, 1e-4, distance="precomputed", opening_cost=opening)
        excess = max(0, proof.best.cost / float(known["value"]) - 1)
        row(known["dataset"], "{:,} × {:,}".format(*costs.shape), f"{excess:.4%}", *figures(proof), f"{seconds:.2f}")


def peer() -> None:
    header("problem", "seconds", "HiGHS, s", "its gap then", "times as fast")
    for name in ("capa", "capc"):
        opening, costs = or_library(name)
        start = time.perf_counter()
        _, ours = proven(costs, 1e-4, distance="precomputed", opening_cost=opening)
        options = {"mip_rel_gap": 1e-4, "time_limit": PEER_TIME * (time.perf_counter() - start)}
        model = textbook_model(costs.T, opening)
        solved, theirs = cpu_timed(lambda: milp(**model, options=options))  # noqa: B023
        gap = phrases.gap(min(solved.mip_gap, 1)) if solved.x is not None else "no answer"
        row(name, f"{ours:.2f}", f"{theirs:.1f}", gap, f"{'' if solved.success else 'over '}{theirs / ours:.0f}")


def cities() -> None:
    """The opening cost is in person-km, and so is the capacity in people."""
    X, people = us_cities()
    variants: dict[str, dict[str, Any]] = {
        "anywhere": {},
        "on cities": {"on_rows": True},
        "on 100 cities, 20 million each": {"candidates": X[:100], "max_size": 2e7},
    }
    header("sites", "opening cost", "open", "gap", "seconds")
    for name, options in variants.items():
        for cost in (1e9,) if "max_size" in options else (1e10, 1e9, 1e8):
            gap = 1e-4 if "on_rows" in options else 1e-2
            proof, seconds = proven(X, gap, distance="haversine", sample_weight=people, opening_cost=cost, **options)
            row(name, f"{cost:.0e}", *figures(proof), f"{seconds:.1f}")


if __name__ == "__main__":
    proven(np.random.default_rng(0).random((50, 2)), 1e-2, on_rows=True, opening_cost=1)  # imports are not timed
    for table in (published, peer, cities) if PUBLISHED.exists() else (cities,):
        if table.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            table()
